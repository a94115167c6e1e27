# Nearest neighbours on handwritten digits: leave-one-out accuracy for three values of k, checked against a library.
title: Handwritten digits by nearest neighbours
datasets:
  digits: {builtin: digits}
names:
  estimators: {library: scikit-learn}
experiments:
  neighbours:
    title: Leave-one-out accuracy
    train: digits
    estimators:
      knn: {sweep: {k: [1, 3, 5]}}
    evaluation: {loo: }
    metrics: [nmi]
    figures: {confusion: , images: }
    text: >-
      The built-in 8 × 8 digits stand in for Semeion's. To use that file, with its one-hot labels, write the dataset
      as `{file: semeion.data, label: 257-266, image: [16, 16]}`.
    discussion: >-
      The accuracy is {{ neighbours.knn[k=1].loo.accuracy }} with one neighbour,
      {{ neighbours.knn[k=3].loo.accuracy }} with three and {{ neighbours.knn[k=5].loo.accuracy }} with five.
  check:
    title: A check against scikit-learn
    train: digits
    estimators:
      knn: {sweep: {k: [1, 3, 5]}}
      library:
        method: sklearn
        classifier: KNeighborsClassifier
        params: {algorithm: ball_tree}
        sweep: {params.n_neighbors: [1, 3, 5]}
    evaluation: {holdout: {fraction: 0.3}}
    metrics: [nmi]
    figures: {}
    text: Both meet the same split. They break ties by different rules, so a few decisions may differ.
report:
  text:
    aims: |
      1. Classify images of digits by their k nearest neighbours, and find the leave-one-out accuracy for three values of k.
      2. Check the accuracy and the normalised mutual information against a library's.
