"""Helpers for the tests of preprocessing steps."""

from dataclasses import replace

import numpy as np

from labreport.preprocessing.base import steps
from tests.support.helpers import make_blobs


def make_steps(options_by_name):
    """Return the registered steps that `options_by_name` configures, by name."""
    return {name: steps[name](**options) for name, options in options_by_name.items()}


def make_unstandardized_sample(seed):
    """Return two classes with three features of very different means and scales."""
    data = make_blobs(seed, d=3)
    return replace(data, X=data.X * [10, 1, 0.1] + [170, 60, -5])


def compute_scatter_matrices(data, columns=slice(None)):
    """Return the within-class and between-class scatter matrices of `columns`, divided by the row count."""
    X = data.X[:, columns]
    S_w = sum((data.y == c).mean() * np.atleast_2d(np.cov(X[data.y == c].T, ddof=0)) for c in set(data.y))
    S_t = np.atleast_2d(np.cov(X.T, ddof=0))
    return S_w, S_t - S_w
