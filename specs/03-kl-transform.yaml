# The first principal component, the K-L axis chosen by the class means and Fisher's direction, side by side.
title: The K-L Transform of Height and Weight
data_dir: ../data/height-weight
classes: [female, male]
names:
  columns: {height: height (cm), weight: weight (kg)}
  estimators: {both: PCA (both axes), pca: PCA (first axis), kl: Supervised K-L}

datasets:
  train:
    files: {female: FEMALE.TXT, male: MALE.TXT}
    columns: [height, weight]
  test:
    file: test2.txt
    columns: [height, weight, sex]
    label: sex
    codes: {1: male, 2: female}

experiments:
  directions:
    title: The nearest mean along each direction
    train: train
    estimators:
      both: {method: nearest_mean, steps: [pca]}
      pca: {method: nearest_mean, steps: {pca: {components: 1}}}
      kl: {method: nearest_mean, steps: [kl]}
      fisher:
    evaluation:
      resubstitution:
      holdout: {data: test}
    figures: {axes: , reduced: , projection: , boundary: }
    discussion: |
      Both K-L transforms must choose among eigenvectors, and here they choose nearly
      the same one ({{ figure.directions.axes }}). Fisher’s direction is not so bound:
      it gives more weight to height, which varies less within each sex. The test
      errors are {{ directions.pca.holdout.error_rate }} along the first principal
      component, {{ directions.kl.holdout.error_rate }} along the supervised axis and
      {{ directions.fisher.holdout.error_rate }} along Fisher’s.

report:
  text:
    aims: |
      Reduce height and weight to one feature, first by principal components,
      which ignore the classes, and then by the K-L transform that uses the class
      means. Classify along each direction, and compare both with Fisher’s.
