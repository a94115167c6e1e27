# Bayes decisions with normal densities, under three priors and then under a table of losses.
title: Bayes Decisions on Height and Weight
data_dir: ../data/height-weight
classes: [female, male]
names:
  columns: {height: height (cm), weight: weight (kg)}
  estimators: {correlated: Full Σ, independent: Diagonal Σ}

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
  height:
    title: Height alone
    train: train
    features: [height]
    sweep: &priors
      priors:
        - {female: 0.1, male: 0.9}
        - {female: 0.5, male: 0.5}
        - {female: 0.75, male: 0.25}
    estimators:
      gaussian:
    evaluation: &errors
      resubstitution:
      holdout: {data: test}

  both:
    title: Both features, with and without correlation
    train: train
    sweep: *priors
    estimators: &two
      correlated: {method: gaussian}
      independent: {method: gaussian, covariance: diagonal}
    evaluation: *errors
    figures: {boundary: }

  height-risk:
    title: Least risk on height alone
    train: train
    features: [height]
    loss: &loss {female: {male: 4}, male: {female: 1}}  # true, then decided
    sweep: *priors
    estimators:
      gaussian:
    evaluation: *errors

  both-risk:
    title: Least risk on both features
    train: train
    loss: *loss
    sweep: *priors
    estimators: *two
    evaluation: *errors
    figures: {boundary: }
    discussion: |
      Taking a woman for a man is now the dearer mistake, so the boundaries move
      towards the men. With equal priors and a full Σ, the test errors on women go
      from {{ both.correlated[2].holdout.errors_by_class.female }}
      to {{ both-risk.correlated[2].holdout.errors_by_class.female }}, and those on
      men from {{ both.correlated[2].holdout.errors_by_class.male }}
      to {{ both-risk.correlated[2].holdout.errors_by_class.male }}.

report:
  text:
    aims: |
      Fit a normal density to each sex, first to height and then to height and
      weight. Write out the decision rules, and see how the priors change the
      training and test errors. Then make one kind of mistake dearer than the
      other, and decide by least risk.
