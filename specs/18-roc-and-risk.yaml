# ROC curves and their best thresholds, minimum-risk decisions among four classes, and ridge Gaussians on real data.
title: ROC Curves, Risk and Regularised Gaussians
seed: 18
names:
  estimators: {naive: Naive Bayes}

datasets:
  pair:
    generate:
      method: gaussian
      n: 10000
      classes:
        absent: {prior: 0.65, mean: [0, 0, 0], covariance: [[1, -0.7, 0], [-0.7, 1, 0], [0, 0, 1]]}
        present: {prior: 0.35, mean: [1, 0, 0.5], covariance: [[2, 1, 0], [1, 2, 0], [0, 0, 1]]}
  four:
    generate:
      method: gaussian
      n: 2000
      classes:
        A: {mean: [-2, 0], covariance: [1, 2]}
        B: {mean: [0, 2], covariance: [[1, 0.5], [0.5, 1]]}
        C: {mean: [2, 0], covariance: [[2, -0.5], [-0.5, 1]]}
        D: {mean: [0, -1.5], covariance: 1}
  wine: {builtin: wine}
  tumours: {builtin: breast_cancer}

experiments:
  roc:
    title: Three ROC curves
    train: pair
    classes: [present, absent]
    priors: {present: 0.35, absent: 0.65}
    estimators:
      optimal:
      naive: {method: gaussian, covariance: diagonal}
      fisher:
    metrics: [auc, best_threshold, least_error]
    figures: {roc: }
    discussion: |
      With the true densities, $g(x)$ is the log ratio of the posteriors, so the best threshold in
      theory is 0: a likelihood ratio of 0.65/0.35. The sample puts it at
      {{ roc.optimal.resubstitution.metrics.best_threshold }}. Ignoring the correlations, or keeping to a
      linear rule, costs errors that no threshold wins back.
  risk:
    title: Four classes under two losses
    train: four
    priors: equal
    sweep:
      loss:
        - null
        - {A: {B: 1, C: 1, D: 1}, B: {A: 1, C: 1, D: 1}, C: {A: 1, B: 1, D: 1}, D: {A: 10, B: 10, C: 10}}
    estimators: {optimal: }
    figures: {regions: , confusion: }
    discussion: |
      Missing a D is costly under the second loss, so its region grows. Fewer of its rows are
      missed, and more of every other class’s.
  wine:
    title: Wines
    train: wine
    steps: [standardize]
    estimators:
      gaussian: {ridge: 0.1}
    evaluation: &both {resubstitution: , kfold: }
    figures: &views {scatter: , confusion: }
  tumours:
    title: Tumours
    train: tumours
    steps: [standardize]
    estimators:
      gaussian: {ridge: 0.1}
    evaluation: *both
    figures: *views

report:
  text:
    aims: |
      Trace the ROC curves of three classifiers and find the best threshold on each. See how a lopsided loss moves
      the decisions among four Gaussians. Fit regularised Gaussians to real data, and view the data by PCA.
      Built-in sets of wines and tumours stand in for the wine-quality and human-activity data.
