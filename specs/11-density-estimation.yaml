# Three Gaussians under equal and skewed priors: the MAP rule, a Parzen width chosen by cross-validation, and k-NN densities.
title: Parametric and Non-parametric Density Estimation
seed: 11

datasets:
  equal:
    generate:
      method: gaussian
      n: 1000
      classes:
        A: &a {prior: 1/3, mean: [0, 3], covariance: 2}
        B: &b {prior: 1/3, mean: [3, 0], covariance: 2}
        C: &c {prior: 1/3, mean: [6, 4], covariance: 2}
  skewed:
    generate:
      method: gaussian
      n: 1000
      classes:
        A: {<<: *a, prior: 0.6}
        B: {<<: *b, prior: 0.3}
        C: {<<: *c, prior: 0.1}

experiments:
  equal:
    title: Equal priors
    train: equal
    priors: equal
    estimators: &rules
      gaussian:
      parzen: {tune: {h: [0.1, 0.5, 1, 1.5, 2]}, tune_by: {kfold: {k: 5}}}
    evaluation: &folds
      kfold: {k: 5}
    figures: &figures {regions: , tuning: }
  skewed:
    title: Skewed priors
    train: skewed
    priors: {A: 0.6, B: 0.3, C: 0.1}
    estimators: *rules
    evaluation: *folds
    figures: *figures
  neighbours:
    title: Nearest-neighbour density estimates
    train: equal
    analyses:
      density: {estimate: knn_density, pooled: true, sweep: {k: [5, 20, 80]}}
    discussion: |
      A small $k$ follows the accidents of the sample, and a large one gives smooth contours.

report:
  text:
    aims: |
      Draw two sets from the same three Gaussians, one with equal priors and one with skewed priors. On each, find
      the error rate of the maximum a posteriori (MAP) rule, first with fitted Gaussians and then with a Gaussian
      window whose width is chosen by cross-validation. Last, estimate the density from the $k$ nearest neighbours.
