# Has a typing slip in one estimator. The other still earns its marks.
datasets:
  midges: {file: midges.csv, label: species}
experiments:
  linear:
    train: midges
    estimators:
      fisher:
      perceptron: {strat: mean}
