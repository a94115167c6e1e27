# Right, under other names, with the features and the classes the other way round.
datasets:
  insects: {file: midges.csv, label: species}
experiments:
  mine:
    train: insects
    features: [wing, antenna]
    estimators:
      lda: {method: fisher}
      rosenblatt: {method: perceptron, start: mean, scan: restart}
