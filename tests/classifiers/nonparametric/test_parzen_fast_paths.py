"""The Parzen fast paths, against the reference implementation."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from labreport import estimators
from labreport.classifiers.decision import Costs, Priors
from labreport.classifiers.nonparametric import parzen_fast_paths
from labreport.evaluation.base import FitContext, protocols
from labreport.evaluation.outcome import compute_outcome
from labreport.numerics.kernel_grid import Lattice
from tests.support.helpers import make_sample
from tests.support.numeric_data import DATA_KINDS, make_features, make_imbalanced_sample


@pytest.mark.parametrize("window", ["gaussian", "exponential"])
@pytest.mark.parametrize("kind", DATA_KINDS)
def test_single_and_double_precision_tuning_give_the_same_decisions(kind, window):
    """The widest windows give margins far below single precision."""
    data = make_imbalanced_sample(make_features(kind, 150, 3))
    unit = {"tiny": 1e-100, "huge": 1e100}.get(kind, 1)
    fit_contexts = [FitContext(estimators["parzen"](h=h * unit, window=window), data) for h in (0.01, 0.4, 30, 1e5)]
    protocol = protocols["loo"]()
    losses = Costs(((0, 1, 2), (3, 0, 1), (1, 1, 0)))
    with np.errstate(all="ignore"):
        for fit_context, approximate in zip(fit_contexts, protocol.score_candidates(fit_contexts), strict=True):
            assert approximate[0].class_scores.is_approximate
            exact = protocol.score(fit_context, data)
            for rule in [(Priors(), losses), (Priors("equal"),)]:
                np.testing.assert_array_equal(
                    compute_outcome(approximate, data, *rule).decided, compute_outcome(exact, data, *rule).decided
                )


@pytest.mark.parametrize("shrink", ["none", "sqrt_n"])
@pytest.mark.parametrize("kind", ["normal", "duplicates", "offset"])
def test_lattice_scores_match_pairwise_scores(kind, shrink, monkeypatch):
    data = make_imbalanced_sample(make_features(kind, 120, 2))
    parzen = estimators["parzen"](h=0.5, shrink=shrink)
    X = np.vstack([data.X + 0.05, data.X[:1] + 9, data.X[:1] + 90])
    expected = parzen.score_leave_one_out(data).scores, parzen.fit(data).scores(X)
    monkeypatch.setattr(parzen_fast_paths, "FAST_PATH_MIN_PAIRS", 0)
    monkeypatch.setattr(Lattice, "estimate_cost", lambda *_: 0)
    actual = parzen.score_leave_one_out(data).scores, parzen.fit(data).scores(X)
    np.testing.assert_allclose(np.vstack(actual), np.vstack(expected), rtol=1e-14, atol=5e-12)


@pytest.mark.parametrize("h", [0.03, 0.3, 3])
@pytest.mark.parametrize("kind", ["normal", "ties", "duplicates", "offset", "clusters"])
def test_leave_one_out_scores_are_within_their_error_bound(kind, h):
    data = make_imbalanced_sample(make_features(kind, 300, 5))
    terms = cdist(data.X, data.X, "sqeuclidean") / (-2 * h * h)
    np.fill_diagonal(terms, -np.inf)
    sums = np.column_stack([logsumexp(terms[:, data.y == c], axis=1) for c in range(3)])
    expected = sums - np.log(data.counts - data.membership) - 2.5 * math.log(2 * math.pi * h * h)
    actual = estimators["parzen"](h=h).score_leave_one_out(data)
    np.testing.assert_allclose(actual.scores, expected, rtol=1e-14, atol=actual.error_bound / 2)


@pytest.mark.parametrize("h", [0.03, 0.3, 3])
@pytest.mark.parametrize("kind", DATA_KINDS)
def test_fast_scores_match_the_reference_and_preserve_ties(kind, h, monkeypatch):
    """The classes mirror each other, so that queries on the axis of symmetry tie exactly."""
    first_class_rows = make_features(kind, 100, 2)
    X = make_features(kind, 60, 2, seed=1)
    X[:20, 0] = 0
    X[-1] = 50
    model = estimators["parzen"](h=h).fit(
        make_sample(np.vstack([first_class_rows, first_class_rows * [-1, 1]]), np.repeat([0, 1], 100))
    )
    exact = model.scores(X)
    monkeypatch.setattr(parzen_fast_paths, "FAST_PATH_MIN_PAIRS", 0)
    fast = model.scores(X)
    np.testing.assert_allclose(fast, exact, rtol=0, atol=1e-11)
    np.testing.assert_array_equal(fast[:20], exact[:20])
