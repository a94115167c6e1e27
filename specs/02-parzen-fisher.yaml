# Parzen windows and Fisher's line against the normal fit, with leave-one-out beside the test error.
title: Parzen Windows and Fisher’s Discriminant
data_dir: ../data/height-weight
classes: [female, male]
names:
  columns: {height: height (cm), weight: weight (kg)}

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
  densities:
    title: Parzen windows against the normal fit
    train: train
    features: [height]
    sweep:
      priors:
        - {female: 0.1, male: 0.9}
        - {female: 0.5, male: 0.5}
        - {female: 0.75, male: 0.25}
    estimators:
      gaussian:
      parzen: {h: 2}
    evaluation:
      resubstitution:
      holdout: {data: test}

  lines:
    title: Fisher’s line against the Bayes boundary
    train: train
    priors: equal
    estimators:
      fisher:
      gaussian:
    evaluation:
      resubstitution:
      loo:
      holdout: {data: test}
    figures: {boundary: , projection: }
    discussion: |
      For Fisher’s line, leave-one-out gives {{ lines.fisher.loo.error_rate }} and
      the test set {{ lines.fisher.holdout.error_rate }}. Leave-one-out is nearly
      unbiased, but it rests on only {{ lines.fisher.loo.n }} rows, so its interval
      in {{ table.lines.loo }} is wide.

report:
  text:
    aims: |
      Replace the normal fit by a Parzen estimate, and compare the two
      classifiers. Find Fisher’s discriminant on height and weight, and draw it
      beside the Bayes boundary. See how near leave-one-out comes to the test
      error.
