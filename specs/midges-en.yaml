# Tell two species of midge apart, and classify five unknown specimens.
title: Telling Two Species of Midge Apart
data_dir: ../data/midges
classes: [Apf, Af]              # g(x) ≥ 0 means the first
names:
  columns: {antenna: antenna length (mm), wing: wing length (mm)}

datasets:
  midges: {file: midges.csv, label: species}     # rows labelled ? are classified

experiments:
  linear:
    title: Three linear discriminants
    train: midges
    estimators:
      fisher:
      perceptron: {start: mean, scan: restart}
      mse:
    evaluation:
      resubstitution:
      loo:
    discussion: |
      Specimen 17 lies almost on Fisher’s line in {{ figure.linear.boundary }}, so its class,
      {{ linear.fisher.predictions.midges.17 }}, is the least certain. The perceptron took
      {{ linear.perceptron.model.updates }} updates to find a line that parts the species.

report:
  text:
    aims: |
      Fifteen midges of the species *Apf* and *Af* have been measured. Find a linear discriminant
      $g(x) = w^T x + b$ by each of three criteria, and use it to classify five more.
