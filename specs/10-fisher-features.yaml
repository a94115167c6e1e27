# Fisher's discriminant on three-class Iris and on a 30-feature set, with the error against the number of features.
title: Fisher’s discriminant and the number of features
datasets:
  iris: {builtin: iris}
  tumours: {builtin: breast_cancer}
experiments:
  iris:
    title: Three classes of iris
    train: iris
    estimators: {fisher: }
    evaluation:
      holdout: {fraction: 0.3, repeats: 10}
      kfold: {k: 10}
      loo:
    figures: {projection: , confusion: {evaluation: loo}}
  iris_count:
    title: Iris, by the number of features
    train: iris
    estimators:
      fisher: {steps: [select], sweep: {steps.select.count: [1, 2, 3, 4]}}
    evaluation: {kfold: {k: 10}}
    figures: {sweep: }
    text: The features are chosen afresh in each fold, so the test rows play no part in the choice.
  tumours:
    title: Two classes with many features
    train: tumours
    estimators: {fisher: }
    evaluation: {kfold: {k: 10}}
    figures: {projection: }
    text: The breast cancer data stands in for Sonar. It too has two classes and many correlated features.
  tumours_count:
    title: Tumours, by the number of features
    train: tumours
    estimators:
      fisher: {steps: [select], sweep: {steps.select.count: [1, 2, 3, 5, 10, 20]}}
    evaluation: {resubstitution: , kfold: {k: 5}}
    figures: {sweep: }
report:
  text:
    aims: |
      1. Apply Fisher’s discriminant to three classes, and to two classes with many features.
      2. Estimate its error by repeated random splits, k-fold cross-validation and leave-one-out.
      3. Find how the error depends on the number of features.
