"""Leave-one-out for tuning candidates that share their distances."""

import numpy as np
import pytest

from labreport import estimators
from labreport.classifiers.decision import Priors, decide
from labreport.classifiers.nonparametric import parzen_fast_paths
from labreport.evaluation.base import FitContext, protocols
from labreport.evaluation.outcome import compute_outcome
from labreport.numerics import kernel_sums
from tests.support.numeric_data import make_features, make_imbalanced_sample

CANDIDATES = {
    "knn": [{"k": 4}, {"k": 1}, {"k": 3, "metric": "manhattan"}, {"k": 29}],
    "knn_density": [{"k": 1}, {}],
    "parzen": [
        {"h": 0.002},
        {"h": 0.6, "window": "box", "empty": "prior"},
        {"h": 2, "shrink": "sqrt_n"},
        {"h": 0.3, "window": "exponential"},
        {"h": 1e3},
    ],
}


@pytest.mark.parametrize("method", CANDIDATES)
@pytest.mark.parametrize(("kind", "d"), [("ties", 1), ("ties", 6), ("duplicates", 2), ("offset", 2), ("clusters", 8)])
def test_candidates_that_share_distances_match_refits(method, kind, d, monkeypatch):
    monkeypatch.setattr(kernel_sums, "TILE_ROWS", 6)
    monkeypatch.setattr(parzen_fast_paths, "MAX_WINDOWS_PER_PASS", 3)
    data = make_imbalanced_sample(make_features(kind, 30, d))
    folds = [data.take(np.arange(30) != row) for row in range(30)]
    candidates = [estimators[method](**options) for options in CANDIDATES[method]]
    protocol = protocols["loo"]()
    joint_results = protocol.score_candidates([FitContext(candidate, data) for candidate in candidates])
    for candidate, (joint_result,) in zip(candidates, joint_results, strict=True):
        refits = [candidate.fit(fold).compute_class_scores(data.X[[row]]) for row, fold in enumerate(folds)]
        expected_scores = [refit.scores[0] for refit in refits]
        np.testing.assert_allclose(candidate.score_leave_one_out(data).scores, expected_scores, rtol=1e-12, atol=1e-12)
        tolerance = kernel_sums.APPROXIMATION_ERROR if joint_result.class_scores.is_approximate else 1e-12
        np.testing.assert_allclose(joint_result.class_scores.scores, expected_scores, rtol=1e-12, atol=tolerance)

        expected_labels = [
            decide(refit, Priors().compute(fold.counts)).labels[0] for refit, fold in zip(refits, folds, strict=True)
        ]
        assert (
            list(compute_outcome(protocol.score(FitContext(candidate, data), data), data, Priors()).decided)
            == expected_labels
        )
        assert list(compute_outcome([joint_result], data, Priors()).decided) == expected_labels


@pytest.mark.parametrize("method", ["knn", "knn_density"])
def test_a_candidate_with_too_few_rows_has_no_closed_form_scores(method):
    estimator_class = estimators[method]
    data = make_imbalanced_sample(make_features("normal", 30, 2))
    results = estimator_class.score_candidates_leave_one_out([estimator_class(k=30), estimator_class(k=1)], data)
    assert [result is None for result in results] == [True, False]
