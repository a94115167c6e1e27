"""Metrics of decisions and scores, against scikit-learn and their definitions."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import f1_score, normalized_mutual_info_score, precision_score, recall_score, roc_auc_score

from labreport.classifiers.base import estimators
from labreport.evaluation.metric import metrics
from tests.support.evaluation import compute_joint_densities, count_neighbor_votes
from tests.support.helpers import build_spec, evaluate_estimator, fit_classifier, make_blobs, make_sample

SEEDS = range(4)
BEST_THRESHOLD_SPEC = build_spec(
    "{rows: [[0, a], [1, a], [2, a], [9, a], [3, b], [4, b], [5, b], [8, b]], columns: [x, y], label: y}",
    experiment="metrics: [best_threshold, least_error]",
)


@pytest.fixture(params=[(seed, c) for seed in SEEDS for c in (2, 3)], ids=str)
def rounded_data(request):
    seed, class_count = request.param
    return make_blobs(seed, c=class_count, spread=0.7, decimals=0)


def compute_metric(name, data, method="gaussian", protocol="resubstitution", **options):
    outcome = evaluate_estimator(estimators[method](**options), data, protocol)
    return metrics[name]().of(outcome, fit_classifier(method, data, **options))


def predict_training_rows(data):
    return evaluate_estimator(estimators["gaussian"](), data, "resubstitution").decided


def compute_expected_auc(y_true, scores):
    """Return the one-versus-rest AUC of each class, or a single value for two classes."""
    areas = [roc_auc_score(y_true == c, class_scores) for c, class_scores in enumerate(scores.T)]
    return areas[0] if len(areas) == 2 else areas


@pytest.mark.parametrize(
    ("name", "compute_expected"),
    [("precision", precision_score), ("recall", recall_score), ("sensitivity", recall_score), ("f1", f1_score)],
)
def test_a_per_class_metric_matches_scikit_learn(rounded_data, name, compute_expected):
    expected = compute_expected(rounded_data.y, predict_training_rows(rounded_data), average=None)
    assert compute_metric(name, rounded_data) == pytest.approx(expected)


def test_specificity_is_the_true_negative_rate(rounded_data):
    y_pred = predict_training_rows(rounded_data)
    expected = [(y_pred[rounded_data.y != c] != c).mean() for c in range(len(rounded_data.classes))]
    assert compute_metric("specificity", rounded_data) == pytest.approx(expected)


def test_nmi_matches_scikit_learn(rounded_data):
    expected = normalized_mutual_info_score(rounded_data.y, predict_training_rows(rounded_data))
    assert compute_metric("nmi", rounded_data) == pytest.approx(expected)


def test_auc_matches_scikit_learn(rounded_data):
    posteriors = softmax(np.log(compute_joint_densities(rounded_data, rounded_data.X)), axis=1)
    assert compute_metric("auc", rounded_data) == pytest.approx(compute_expected_auc(rounded_data.y, posteriors))


@pytest.mark.parametrize("protocol", ["loo", "resubstitution"])
@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize("seed", SEEDS)
def test_auc_treats_equal_vote_counts_as_ties(seed, class_count, protocol):
    data = make_blobs(seed, c=class_count, spread=0.6, size=30)
    expected = compute_expected_auc(data.y, count_neighbor_votes(data, protocol, k=5))
    assert compute_metric("auc", data, "knn", protocol, k=5) == pytest.approx(expected)


@pytest.mark.parametrize("protocol", ["loo", "resubstitution"])
@pytest.mark.parametrize("seed", SEEDS)
def test_least_error_treats_equal_vote_counts_as_ties(seed, protocol):
    data = make_blobs(seed, spread=0.6, size=30)
    votes = count_neighbor_votes(data, protocol, k=5)
    expected = min(((votes[:, 0] < min_votes) != data.y).mean() for min_votes in range(7))
    assert compute_metric("least_error", data, "knn", protocol, k=5) == pytest.approx(expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_auc_keeps_the_ranking_of_scores_spaced_more_closely_than_their_tolerance(seed):
    y = np.arange(4000) % 2
    data = make_sample(1e12 + y + np.random.default_rng(seed).standard_normal(len(y)), y)
    assert compute_metric("auc", data, "fisher") == pytest.approx(roc_auc_score(y, data.X[:, 0]), abs=1e-3)


def test_the_results_have_the_best_threshold_and_its_error_rate(workspace):
    (run,) = workspace.run_spec(BEST_THRESHOLD_SPEC).runs
    g = run.model["weights"][0] * 2.5 + run.model["bias"]
    assert run.evaluations["resubstitution"].metrics == pytest.approx({"best_threshold": g, "least_error": 1 / 8})


def test_the_report_marks_the_best_threshold(workspace):
    assert "A ring marks" in workspace.run_spec(BEST_THRESHOLD_SPEC, "html").page


def test_an_unknown_metric_is_rejected(workspace):
    assert "unknown metric `f2`" in workspace.get_error_message(build_spec(experiment="metrics: [f2]"))
