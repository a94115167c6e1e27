# Cross-validation chooses a network's width at five sample sizes, and the order of a Gaussian mixture.
title: Choosing a Model by Cross-validation
seed: 19

datasets:
  train:
    generate: &source
      method: gaussian
      n: 400
      classes:
        A: {mean: [2, 0, 0], covariance: [1, 2, 1]}
        B: {mean: [0, 2.5, 0], covariance: [[1, 0.5, 0], [0.5, 1, 0], [0, 0, 2]]}
        C: {mean: [0, 0, 2.5], covariance: 1}
        D: {mean: [-1.5, -1.5, -1], covariance: [2, 1, 1]}
  test: {generate: *source, n: 2000}
  blend:
    generate:
      method: gaussian
      classes:
        all:
          n: 300
          components:
            - {weight: 0.4, mean: [0, 0], covariance: [[1, 0.5], [0.5, 1]]}
            - {weight: 0.3, mean: [4, -2], covariance: 0.5}
            - {weight: 0.2, mean: [0, 6], covariance: [2, 0.5]}
            - {weight: 0.1, mean: [7, 4], covariance: 0.7}

experiments:
  network:
    title: The width of a network
    train: train
    priors: equal
    text: |
      To keep the many fits quick, training stops early, after a fixed number of iterations.
    sweep: {datasets.train.generate.n: [40, 80, 160, 320, 640]}
    estimators:
      optimal:
      mlp:
        activation: tanh
        solver: lbfgs
        penalty: 1
        max_iterations: 20
        tune: {hidden: [2, 4, 8]}
        tune_by: {kfold: {k: 10}}
    evaluation:
      holdout: {data: test}
    figures: {sweep: , tuning: }
  order:
    title: The order of a mixture
    train: blend
    analyses:
      mixture: {clusters: [1, 2, 3, 4, 5, 6], folds: 10}

report:
  text:
    aims: |
      Train a network with one hidden layer on four Gaussian classes at five sample sizes. Choose its width by
      ten-fold cross-validation, and compare its test error with that of the optimal classifier. Choose the number of
      components of a Gaussian mixture in the same way.
