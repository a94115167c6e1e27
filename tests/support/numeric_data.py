"""Numerically difficult data, and helpers for the tests of linear classifiers."""

import numpy as np

from tests.support.helpers import make_sample

DATA_KINDS = ["normal", "ties", "duplicates", "offset", "outlier", "clusters", "tiny", "huge"]


def make_features(kind, n, d, seed=0):
    """Return an (n, d) array with the property that `kind` names."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, d))
    return {
        "normal": X,
        "ties": (2 * X).round() / 10,
        "duplicates": X[rng.integers(0, n // 4, n)],
        "offset": X.round(1) + 1e9,
        "outlier": X * np.where(np.arange(n) == 3, 1e20, 1)[:, None],
        "clusters": X + 1e4 * rng.integers(0, 2, (n, 1)),
        "tiny": X * 1e-100,
        "huge": X * 1e100,
    }[kind]


def make_imbalanced_sample(X):
    """Assign the rows to two large classes at random, and two of them to a third class."""
    y = np.random.default_rng(1).integers(0, 2, len(X))
    y[[5, 17]] = 2
    return make_sample(X, y)


def make_alternating_sample(kind, n):
    """Return two shifted classes with three features, whose rows alternate."""
    y = np.arange(n) % 2
    return make_sample(make_features(kind, n, 3) + y[:, None] * 2, y)


def normalize_rows(data):
    """Return Y: the rows augmented with 1, and negated outside the first class."""
    return np.column_stack([data.X, np.ones(len(data.y))]) * np.where(data.y == 0, 1, -1)[:, None]


def get_weight_vector(classifier):
    """Return a two-class linear rule's weights, followed by its bias."""
    parameters = classifier.parameters()
    return np.append(parameters["weights"], parameters["bias"])
