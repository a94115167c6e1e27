# PCA and Fisher projections before Gaussian and mixture classifiers, beside a perceptron and three SVM kernels.
title: Projections, the perceptron and support vector machines
datasets:
  separable:
    generate:
      method: gaussian
      classes:
        a: {n: 60, mean: [0, 0], covariance: [[1, 0.5], [0.5, 1]]}
        b: {n: 60, mean: [7, 0], covariance: [[1, -0.4], [-0.4, 1]]}
        c: {n: 60, mean: [3, 7], covariance: 1}
  moons: {generate: {method: moons, n: 200, noise: 0.15, classes: [a, b]}}
  wine: {builtin: wine}
names:
  estimators: {linear: Linear SVM, poly: Polynomial SVM, rbf: Gaussian SVM}
experiments:
  separable:
    title: Linearly separable classes
    train: separable
    estimators:
      gaussian:
      perceptron: {sweep: {margin: [0, 50]}}
      linear: {method: svm, kernel: linear}
    evaluation: &split {holdout: {fraction: 0.3}}
    figures: {regions: }
  moons:
    title: Classes that no line separates
    train: moons
    estimators:
      gaussian:
      gmm: {components: 3}
      fisher:
      linear: {method: svm, kernel: linear, C: 10}
      poly: {method: svm, kernel: poly, degree: 3, coef0: 1, C: 10}
      rbf: {method: svm, C: 10}
    evaluation: *split
    figures: {regions: }
  pca:
    title: Classifying after PCA
    train: wine
    steps: [standardize, pca]
    sweep: {steps.pca.components: [1, 2, 4]}
    estimators: &densities
      gaussian:
      gmm: {components: 2, ridge: 0.01}
    evaluation: *split
    figures: {eigenvalues: , sweep: }
    text: The wine data stands in for the features of scene images.
  fisher:
    title: Classifying after Fisher’s projection
    train: wine
    steps: [standardize, fisher]
    estimators: *densities
    evaluation: *split
    metrics: [precision, recall, f1]
    figures: {reduced: , confusion: }
  kernels:
    title: Kernels and the cost of errors
    train: wine
    steps: [standardize]
    estimators:
      linear: {method: svm, kernel: linear, sweep: &costs {C: [0.01, 0.1, 1, 10]}}
      poly: {method: svm, kernel: poly, coef0: 1, sweep: *costs}
      rbf: {method: svm, sweep: *costs}
    evaluation: *split
    figures: {sweep: }
report:
  text:
    aims: |
      1. Compare the perceptron and support vector machines with Gaussian, mixture and Fisher classifiers in the plane.
      2. Reduce many features by PCA and by Fisher's projection, and classify what is left.
      3. Find how the kernel and the cost of errors affect a support vector machine.
