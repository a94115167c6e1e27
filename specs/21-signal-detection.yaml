# Discriminability from yes/no trials, k-NN with k chosen by leave-one-out, and Parzen posteriors at three points.
title: ROC curves, nearest neighbours and Parzen windows
seed: 21
datasets:
  trials: {generate: {method: trials, d: 1.5, criterion: 1}}
  two:
    generate:
      method: gaussian
      classes:
        a: {n: 100, mean: [0.35, 0.4], covariance: 0.025}
        b: {n: 100, mean: [0.65, 0.6], covariance: 0.025}
  four:
    generate:
      method: gaussian
      classes:
        a: {n: 50, mean: [0.3, 0.3], covariance: 0.02}
        b: {n: 50, mean: [0.3, 0.7], covariance: 0.02}
        c: {n: 50, mean: [0.7, 0.3], covariance: 0.02}
        d: {n: 50, mean: [0.7, 0.7], covariance: 0.02}
  space:
    generate:
      method: gaussian
      classes:
        a: {n: 10, mean: [-1, 0, 0], covariance: 1}
        b: {n: 10, mean: [1, 1, 0], covariance: 0.5}
        c: {n: 10, mean: [0, -1, 1], covariance: 2}
experiments:
  detection:
    title: Discriminability from yes/no trials
    text: >-
      Generated data stands in for the course's files throughout. Here a simulated observer says whether a signal was
      present. With Gaussian noise of equal variance, the hit rate $H$ and the false-alarm rate $F$ give
      $d' = \Phi^{-1}(H) - \Phi^{-1}(F)$, wherever the observer puts the criterion.
    train: trials
    analyses: {discriminability: }
  regions:
    title: The regions of k-NN
    train: two
    estimators: {knn: {sweep: {k: [1, 3, 5, 7]}}}
    evaluation: {loo: }
    figures: {regions: }
  two:
    title: Choosing k for two classes
    train: two
    estimators: &tuned
      knn: {tune: {k: [1, 3, 5, 7, 9, 15, 25, 45, 75, 125]}, tune_by: loo}
    figures: {tuning: }
  four:
    title: Choosing k for four classes
    train: four
    estimators: *tuned
    figures: {tuning: , regions: }
  parzen:
    title: Parzen densities, posteriors and labels at two widths
    train: space
    analyses: {density: {at: [[-1, 0.5, 0], [0.8, 0.6, 0.2], [0.2, -1.5, 1]], sweep: {h: [1, 2]}}}
    figures: {}
report:
  text:
    aims: |
      1. Draw theoretical ROC curves, and recover an observer's discriminability from yes/no answers.
      2. See how k shapes the regions of k-NN, and choose it by leave-one-out.
      3. Classify three points by Parzen estimates of two widths.
