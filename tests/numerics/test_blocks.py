"""Blockwise computation in threads."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from labreport import estimators
from labreport.classifiers.nonparametric import parzen_fast_paths
from labreport.numerics import blocks, neighbors
from tests.support.numeric_data import make_features, make_imbalanced_sample


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a small job use many blocks, threads and the fast paths."""
    monkeypatch.setattr(blocks, "MIN_THREADED_CELLS", 1)
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 2000)
    monkeypatch.setattr(neighbors, "BATCH_PAIRS", 50_000)
    monkeypatch.setattr(parzen_fast_paths, "FAST_PATH_MIN_PAIRS", 0)


@pytest.mark.parametrize(("method", "options"), [("parzen", {"h": 0.5}), ("knn", {"k": 5}), ("knn_density", {})])
def test_scores_are_identical_for_any_thread_count(method, options, small_blocks, monkeypatch):
    data = make_imbalanced_sample(make_features("offset", 500, 6))
    estimator = estimators[method](**options)
    results = []
    for thread_count in ("1", "2"):
        monkeypatch.setenv("LABREPORT_THREADS", thread_count)
        results.append([estimator.fit(data).scores(data.X), estimator.score_leave_one_out(data).scores])
    np.testing.assert_array_equal(*results)


def test_blockwise_parzen_scores_match_the_formula(small_blocks):
    data = make_imbalanced_sample(make_features("offset", 500, 6))
    log_means = [logsumexp(-2 * cdist(data.X, rows, "sqeuclidean"), axis=1, b=1 / len(rows)) for rows in data.groups]
    scores = estimators["parzen"](h=0.5).fit(data).scores(data.X)
    np.testing.assert_allclose(scores.T, np.array(log_means) - 3 * math.log(math.pi / 2))
