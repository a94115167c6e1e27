"""Builders for test data and specs, and helpers that run labreport."""

import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

import labreport
from labreport.classifiers.base import estimators
from labreport.classifiers.decision import Classifier, Priors
from labreport.evaluation.base import FitContext, protocols
from labreport.evaluation.outcome import compute_outcome
from labreport.execution.loading import load_prepared_plan
from labreport.numerics.sample import Sample

REPOSITORY_ROOT = Path(__file__).resolve().parents[2]
COURSE_FILES_DIRECTORY = REPOSITORY_ROOT.parent / "shared"
needs_course_files = pytest.mark.skipif(
    not COURSE_FILES_DIRECTORY.is_dir(), reason="the course files are not beside the checkout"
)

POINTS_CSV = """\
x,y,kind
1.0,2.1,A
1.4,2.9,A
2.1,2.2,A
0.7,1.2,A
1.9,3.3,A
3.1,0.8,B
3.9,1.9,B
4.2,0.7,B
2.0,2.6,B
3.5,1.1,B
2.5,2.0,?
"""


def make_sample(X, y):
    """Return a `Sample` with classes c0, c1, ... and features f0, f1, ..."""
    X = np.asarray(X, dtype=float).reshape(len(y), -1)
    y = np.asarray(y)
    class_names = tuple(f"c{i}" for i in range(y.max() + 1))
    feature_names = tuple(f"f{j}" for j in range(X.shape[1]))
    return Sample(X, y, class_names, feature_names)


def make_blobs(seed, d=2, c=2, size=14, spread=1.6, decimals=None):
    """Return `c` Gaussian classes in `d` dimensions, with unequal covariances and shuffled rows.

    Class i has `size` + 5i rows, and `spread` is the standard deviation of the class means.
    """
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(c), size + 5 * np.arange(c)))
    transforms = np.eye(d) + 0.3 * rng.standard_normal((c, d, d)) / np.sqrt(d)
    means = spread * rng.standard_normal((c, d))
    X = means[y] + np.einsum("nij,nj->ni", transforms[y], rng.standard_normal((len(y), d)))
    return make_sample(X if decimals is None else X.round(decimals), y)


def make_queries(data, n=60):
    """Return random query points that cover `data`, of shape (n, n_features)."""
    noise = np.random.default_rng(99).standard_normal((n, data.X.shape[1]))
    return data.X.mean(axis=0) + 1.3 * data.X.std(axis=0) * noise


def fit_classifier(method, data, priors=None, **options):
    """Fit the registered estimator `method` and return its `Classifier`. The priors default to empirical."""
    priors = Priors().compute(data.counts) if priors is None else np.asarray(priors)
    return Classifier(estimators[method](**options).fit(data), priors, data.classes)


def evaluate_estimator(estimator, data, protocol="loo", priors=None, seed=0, **options):
    """Return the `Outcome` of `estimator` under the registered `protocol`, which receives `options`."""
    fold_scores = protocols[protocol](**options).score(FitContext(estimator, data, seed), data)
    return compute_outcome(fold_scores, data, priors or Priors())


def run_command(*arguments, cwd=None, env=None):
    """Run the command line in a subprocess and capture its output."""
    argv = [sys.executable, "-m", "labreport", *map(str, arguments)]
    return subprocess.run(argv, capture_output=True, encoding="utf-8", errors="replace", cwd=cwd, env=env, timeout=200)


def build_spec(dataset="{file: points.csv, label: kind}", estimators="{fisher: }", experiment="", top_level=""):
    """Return a spec with its dataset on line 2 and its estimators on line 6. Extra keys start on line 7."""
    lines = ["datasets:", f"  d: {dataset}", "experiments:", "  e:", "    train: d", f"    estimators: {estimators}"]
    lines += [f"    {line}" for line in dedent(experiment).strip().splitlines()]
    lines.append(dedent(top_level))
    return "\n".join(lines) + "\n"


class Workspace:
    """A temporary directory that contains points.csv, in which specs are written and run."""

    def __init__(self, path):
        self.path = path
        self.output_directory = path / "out"
        self.write_file("points.csv", POINTS_CSV)

    def write_file(self, name, content):
        """Write text or bytes to the relative path `name`, and return the full path."""
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def run_spec(self, spec, formats="json", **options):
        """Write `spec` to lab.yaml, run it, and return the report."""
        return labreport.run(self.write_file("lab.yaml", dedent(spec)), self.output_directory, formats, **options)

    def get_error_message(self, spec, **options):
        """Assert that running `spec` raises `InputError`, and return its message with relative paths."""
        with pytest.raises(labreport.InputError) as raised:
            self.run_spec(spec, **options)
        return str(raised.value).replace(f"{self.path}{os.sep}", "")


def load_features_and_labels(workspace, content, name="table.txt", features=None, **dataset_options):
    """Return the features and labels that a spec loads from the file `name`, which must exist if `content` is None."""
    path = workspace.path / name if content is None else workspace.write_file(name, content)
    dataset = {"file": path, "label": "kind"} | dataset_options
    dataset = {key: value for key, value in dataset.items() if value is not None}
    experiment = {"train": "d", "features": features, "estimators": {"mse": None}}
    (instance,) = load_prepared_plan({"datasets": {"d": dataset}, "experiments": {"e": experiment}}, None).instances
    rows = instance.training_context.rows["d"]
    label_names = [*instance.training_context.classes.names, "?"]
    return rows.X.tolist(), [label_names[class_index] for class_index in rows.y]
