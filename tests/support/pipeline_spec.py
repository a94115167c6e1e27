"""A spec that uses steps, tuning, metrics and analyses in both their short and long forms."""

PIPELINE_SPEC = """\
datasets:
  d: {builtin: iris}
experiments:
  e:
    train: d
    steps: [standardize, {pca: {components: 3}}]
    estimators:
      knn: {tune: {k: [1, 5]}, tune_by: {kfold: {k: 3}}}
      gaussian: {steps: fisher}
      near: {method: knn, k: 3, steps: {pca: }, tune: {steps.pca.components: [1, 2]}, tune_by: loo}
    metrics: [precision, recall]
  c:
    train: d
    analyses: {kmeans: {steps: [standardize], sweep: {clusters: [2, 3]}}}
"""
