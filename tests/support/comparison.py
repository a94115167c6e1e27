"""Specs and data for the tests of diff and scoring."""

import numpy as np

import labreport
from tests.support.helpers import build_spec

LOSS = "loss: {A: {B: 1}, B: {A: 6}}"
_COMPOSITE_TEMPLATE = """
datasets:
  d: {file: FILE, label: kind}
experiments:
  reduced:
    train: d
    features: FEATURES
    classes: CLASSES
    estimators:
      a: {method: gaussian, shared: true, steps: [standardize, {pca: {components: 2}}]}
      b: {method: gaussian, steps: [pca, kl]}
      c: {method: gaussian, steps: [fisher]}
      d: {method: gaussian, steps: [{select: {count: 2}}]}
      knn: {tune: {k: [1, 3]}, tune_by: loo}
    metrics: [precision, auc]
  costly: {train: d, features: FEATURES, classes: CLASSES, estimators: {gaussian: }, reject: 0.7, LOSS}
  constrained: {train: d, features: FEATURES, classes: CLASSES, estimators: {gaussian: }, neyman_pearson: {A: 0.1}}
  studies:
    train: d
    features: FEATURES
    classes: CLASSES
    analyses:
      hierarchical: {clusters: 3, linkage: ward}
      parameters:
      tree: {method: hierarchical, clusters: 2, linkage: ward, steps: [{pca: {components: 2}}]}
""".replace("LOSS", LOSS)
_ORDER_DEPENDENT_ANALYSES = """\
      kmeans: {clusters: 2}
      fuzzy: {clusters: 2}
      mixture: {clusters: 2}
      spectral: {clusters: 2, width: 2}
      density: {method: density, at: [[0, 0, 0], [1, 2, 0]], h: 2}
"""


def compare_specs(workspace, expected_spec, actual_spec, **options):
    """Write both specs and return their diff."""
    return labreport.diff(
        workspace.write_file("a.yaml", expected_spec), workspace.write_file("b.yaml", actual_spec), **options
    )


def build_composite_spec(file="points.csv", features="[x, y, z]", classes="[A, B]", with_all_analyses=False):
    """Return a spec with steps, tuning, losses, metrics and analyses, for the data of `write_overlapping_classes`."""
    spec = _COMPOSITE_TEMPLATE.replace("FILE", file).replace("FEATURES", features).replace("CLASSES", classes)
    return spec + _ORDER_DEPENDENT_ANALYSES if with_all_analyses else spec


def build_tied_spec(class_order):
    """Return a spec with a loss matrix and metrics, in which the two rows at 1.6 lie on the decision boundary."""
    dataset = "{label: 2, rows: [[1.1, A], [1.3, A], [1.6, A], [1.6, B], [1.9, B], [2.1, B]]}"
    experiment = "loss: {A: {B: 3}, B: {A: 1}}\nmetrics: [precision, recall, specificity, f1, nmi, best_threshold]"
    return build_spec(dataset, experiment=experiment, top_level=f"classes: {class_order}")


def write_overlapping_classes(workspace):
    """Write 56 labeled and 8 unlabeled rows to points.csv, reordered to reversed.csv, and 30 of them to secret.csv."""
    rng = np.random.default_rng(3)
    X = rng.normal(size=(64, 3)) @ [[2, 1, 0], [0, 1, 0.5], [0, 0, 1]] + np.tile([[0, 0, 0], [1, 1.5, 0]], (32, 1))
    labels = "AB" * 28 + "?" * 8
    rows = [f"{x:.3f},{y:.3f},{z:.3f},{label}" for (x, y, z), label in zip(X, labels, strict=True)]
    workspace.write_file("points.csv", "\n".join(["x,y,z,kind", *rows]))
    workspace.write_file("reversed.csv", "\n".join(["x,y,z,kind", *rows[55::-1], *rows[56:]]))
    workspace.write_file("secret.csv", "\n".join(["x,y,z,kind", *rows[:30]]))
