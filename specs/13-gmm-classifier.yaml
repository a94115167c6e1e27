# A Gaussian mixture for each class, fitted by EM: first in the plane, then on digits with one to five components.
title: Classification with Gaussian mixtures
datasets:
  train:
    generate: &source
      method: gaussian
      classes:
        a:
          n: 200
          components:
            - {weight: 0.6, mean: [0, 0], covariance: [[2, 0.8], [0.8, 1]]}
            - {weight: 0.4, mean: [8, 3], covariance: [1, 2]}
        b:
          n: 200
          components:
            - {weight: 0.5, mean: [3, 4], covariance: [[2, -0.6], [-0.6, 1]]}
            - {weight: 0.5, mean: [12, 6], covariance: 1.5}
  test: {generate: *source, n: 1000}
  digits: {builtin: digits}
names:
  estimators: {mixture: GMM}
experiments:
  plane:
    title: Two classes in the plane
    train: train
    estimators:
      gaussian:
      gmm: {components: 2}
      optimal:
    evaluation: {holdout: {data: test}}
    figures: {regions: }
    text: Each class is drawn from two Gaussians. One Gaussian for each class and the true densities are the yardsticks.
    discussion: >-
      The mixtures make {{ plane.gmm.holdout.errors }} errors on the test set, and the true densities
      {{ plane.optimal.holdout.errors }}. A single Gaussian cannot follow a class with two clusters, and makes
      {{ plane.gaussian.holdout.errors }}.
  digits:
    title: A mixture for each digit
    train: digits
    steps: {pca: {components: 6}}
    estimators:
      mixture: {method: gmm, ridge: 1, sweep: {components: [1, 2, 3, 4, 5]}}
    evaluation: {resubstitution: , holdout: {fraction: 0.3}}
    figures: {sweep: }
    text: >-
      The leading principal components of the built-in digits stand in for the MNIST features. To use separate
      files of samples and labels, write the dataset as `{file: samples.csv, label_file: labels.csv}`.
report:
  text:
    aims: |
      1. Fit a Gaussian mixture to each class by the EM algorithm, and classify by Bayes' rule.
      2. Find how the accuracy on handwritten digits depends on the number of components.
