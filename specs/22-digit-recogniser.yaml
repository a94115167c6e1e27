# A digit recogniser held to one error target with many examples of each class, and to a looser one with ten.
title: Designing a digit recogniser
seed: 22
datasets:
  design: {builtin: digits, row_range: 1-1297}
  benchmark: {builtin: digits, row_range: 1298-end}
names:
  estimators:
    pixels_nn: 1-NN on pixels
    upright_nn: 1-NN on components
    pixels_svm: SVM on pixels
    upright_svm: SVM on upright digits
experiments:
  many:
    title: All the examples, and a target of 5%
    text: >-
      The built-in digits stand in for NIST's, with a benchmark set that is never trained on. Three representations
      are compared: the raw pixels, digits that have been set upright, and the principal components of those.
      The margin to the target stands in for the course's scoring routine.
    train: design
    estimators: &designs
      pixels_nn: {method: knn, k: 1}
      upright_nn: {method: knn, k: 1, steps: {deskew: , pca: {components: 30}}}
      pixels_svm: {method: svm, C: 10}
      upright_svm: &chosen {method: svm, C: 10, steps: [deskew]}
    evaluation: {holdout: {data: benchmark}}
    metrics: {margin: {target: 0.05}}
    figures: {images: }
    discussion: The SVM on upright digits gets {{ many.upright_svm.holdout.error_rate }} wrong, which meets the target.
  few:
    title: Ten examples of each class, and a target of 25%
    train: design
    estimators: *designs
    evaluation: {subsample: {per_class: 10, repeats: 3, data: benchmark}}
    metrics: {margin: {target: 0.25}}
    figures: {}
    discussion: The same design now gets {{ few.upright_svm.subsample.error_rate }} wrong, which meets the looser target.
  curve:
    title: How the error falls with more examples
    train: design
    estimators:
      pixels_nn: {method: knn, k: 1}
      upright_svm: *chosen
    evaluation: {subsample: {repeats: 2, data: benchmark}}
    sweep: {evaluation.subsample.per_class: [5, 10, 30, 100]}
    figures: {sweep: }
report:
  text:
    aims: |
      1. Choose a representation and a classifier for handwritten digits.
      2. Meet one error target with many examples of each class, and a looser one with few.
