# The batch perceptron, Ho–Kashyap on classes that can and cannot be parted, and least squares on four classes.
title: Training Linear Classifiers
seed: 1
names:
  classes: {w1: ω₁, w2: ω₂, w3: ω₃, w4: ω₄}

datasets:
  train:
    generate: &source
      method: gaussian
      n: 32
      classes:
        w1: {n: 8, mean: [4, 5], covariance: 6}
        w2: {n: 8, mean: [5, -3], covariance: 3}
        w3: {n: 8, mean: [-2, 2], covariance: 6}
        w4: {n: 8, mean: [-2, -6], covariance: 4}
  test: {generate: *source, n: 8}

experiments:
  perceptron:
    title: The batch perceptron from a zero start
    train: [train, test]
    sweep: {classes: [[w1, w2], [w3, w2]]}
    estimators:
      perceptron: {update: batch, start: zeros}
    figures: {boundary: , progress: }
    discussion: |
      The perceptron parts ω₁ from ω₂ in {{ perceptron.perceptron[1].model.updates }}
      steps, and ω₃ from ω₂ in {{ perceptron.perceptron[2].model.updates }}.

  ho-kashyap:
    title: The Ho–Kashyap procedure
    train: [train, test]
    sweep: {classes: [[w1, w3], [w2, w4]]}
    estimators:
      ho_kashyap:
    figures: {regions: }
    discussion: |
      For ω₁ and ω₃ the error vector ends with no positive part, which shows that no
      line parts them. More steps would not mend the
      {{ ho-kashyap.ho_kashyap[1].resubstitution.errors }} rows that are left wrong.
      For ω₂ and ω₄ the least-squares start already parts the classes.

  mse:
    title: Least squares on all four classes
    train: train
    estimators:
      mse:
    evaluation:
      resubstitution:
      holdout: {data: test}
    figures: {regions: , tested: {method: regions, data: test}}

report:
  text:
    aims: |
      Count the steps that the batch perceptron takes on two pairs of classes, and
      run the Ho–Kashyap procedure on two other pairs. Then train a least-squares
      classifier on eight points of each class, and test it on the other two.
      Generated points stand in for the textbook’s table.
