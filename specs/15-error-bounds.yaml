# Bayes rules with the true parameters, against the Chernoff and Bhattacharyya bounds and the nearest mean.
title: The Bayes Classifier and Bounds on Its Error
seed: 15

datasets:
  alike:
    generate:
      method: gaussian
      classes:
        A: &a {n: 10000, mean: [1, 1], covariance: 1}
        B: {n: 10000, mean: [4, 4], covariance: 1}
  unlike:
    generate:
      method: gaussian
      classes:
        A: *a
        B: {n: 10000, mean: [4, 4], covariance: [4, 8]}

experiments:
  alike: &experiment
    title: Equal covariances
    train: alike
    sweep: {priors: [equal, {A: 0.2, B: 0.8}]}
    estimators:
      optimal:
      nearest_mean:
    metrics: [bayes_error, chernoff, bhattacharyya]
    figures: {boundary: , chernoff: }
    discussion: |
      With one spherical covariance and equal priors, the Bayes rule is the nearest-mean rule. The
      two differ here only because the latter estimates its means from the sample. The sample has
      classes of equal size, so under unequal priors its total error rate does not estimate the
      Bayes error; weight each class’s rate by its prior to compare them.
  unlike:
    <<: *experiment
    title: Unequal covariances
    train: unlike
    discussion: |
      The Bayes boundary is now an ellipse, which the nearest mean’s line cannot follow. The
      Chernoff bound is tighter than Bhattacharyya’s, and both lie well above the Bayes error.

report:
  text:
    aims: |
      Classify two pairs of Gaussians with their true parameters, under equal and unequal priors, and count each
      class’s errors. Minimise the Chernoff bound, give the Bhattacharyya bound, and compare the Bayes rule with
      the nearest mean.
