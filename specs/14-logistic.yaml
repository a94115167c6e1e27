# Logistic regression with and without a penalty, on independent features, correlated features and real data.
title: Logistic regression
datasets:
  independent:
    generate: &independent
      method: gaussian
      classes:
        a: {n: 50, mean: [0, 0], covariance: 1}
        b: {n: 50, mean: [2, 1], covariance: 1}
  independent_test: {generate: *independent, n: 2000}
  correlated:
    generate: &correlated
      method: gaussian
      classes:
        a: {n: 50, mean: [0, 0], covariance: [[1, 0.8], [0.8, 1]]}
        b: {n: 50, mean: [2, 0.5], covariance: [[1, 0.8], [0.8, 1]]}
  correlated_test: {generate: *correlated, n: 2000}
  tumours: {builtin: breast_cancer}
experiments:
  independent:
    title: Independent features
    train: independent
    estimators: &compared
      logistic: {sweep: {penalty: [0, 5]}}
      naive_bayes:
    evaluation: {holdout: {data: independent_test}}
    figures: {boundary: }
    text: Within each class the features are independent, as naive Bayes assumes.
  correlated:
    title: Correlated features
    train: correlated
    estimators: *compared
    evaluation: {holdout: {data: correlated_test}}
    figures: {boundary: }
    discussion: >-
      The classes share a covariance, so the log-odds are still linear and the logistic model still holds. Without a
      penalty it makes {{ correlated.logistic[penalty=0].holdout.errors }} errors. Naive Bayes ignores the
      correlation, and makes {{ correlated.naive_bayes.holdout.errors }}.
  tumours:
    title: Breast cancer data from the UCI repository
    train: tumours
    features: [mean_radius, mean_texture, mean_smoothness, mean_concavity, mean_symmetry]
    steps: [standardize]
    estimators:
      logistic: {sweep: {penalty: [0, 1, 10, 100, 1000]}}
    evaluation: {resubstitution: , holdout: {fraction: 0.3}}
    figures: {sweep: }
    text: The features are standardised, so that the penalty weighs on them all alike.
report:
  text:
    aims: |
      1. Fit logistic regression with an iterative optimiser, with and without a penalty on the weights.
      2. See whether it needs the features to be independent within each class.
      3. Test it on real data.
