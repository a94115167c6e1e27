"""The pooled ranking of several folds does not depend on each fold's class proportions."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from labreport.classifiers.base import estimators
from labreport.classifiers.decision import Priors
from labreport.evaluation.metric import metrics
from tests.support.evaluation import disable_fast_paths
from tests.support.helpers import evaluate_estimator, fit_classifier, make_blobs, make_sample

METHODS_FOR_CONSTANT_DATA = [
    ("gaussian", {"ridge": 1}),
    ("parzen", {"h": 1}),
    ("parzen", {"h": 1, "window": "box"}),
    ("knn", {"k": 3}),
    ("knn_density", {"k": 2}),
    ("mse", {}),
    ("mse", {"margins": "fisher"}),
    ("fisher", {"ridge": 1, "threshold": "prior"}),
    ("nearest_mean", {}),
    ("perceptron", {"max_updates": 20}),
    ("widrow_hoff", {"max_passes": 3}),
    ("ho_kashyap", {}),
    ("logistic", {}),
    ("svm", {}),
    ("tree", {}),
    ("mlp", {"solver": "lbfgs", "hidden": 2}),
    ("sklearn", {"classifier": "DummyClassifier"}),
]


def compute_metric(name, outcome, data):
    return metrics[name]().of(outcome, fit_classifier("nearest_mean", data))


@pytest.mark.parametrize(("method", "options"), METHODS_FOR_CONSTANT_DATA)
@pytest.mark.parametrize("protocol", ["loo", "kfold"])
@pytest.mark.parametrize("class_sizes", [(8, 8), (6, 11), (6, 7, 8)])
def test_constant_classifier_has_auc_one_half(method, options, protocol, class_sizes):
    y = np.repeat(np.arange(len(class_sizes)), class_sizes)
    data = make_sample(np.full(len(y), 3.0), y)
    outcome = evaluate_estimator(estimators[method](**options), data, protocol)
    assert compute_metric("auc", outcome, data) == pytest.approx(0.5)


def test_constant_classifier_has_the_least_error_of_the_majority_class():
    data = make_sample(np.ones(17), [0] * 6 + [1] * 11)
    assert compute_metric("least_error", evaluate_estimator(estimators["mse"](), data), data) == pytest.approx(6 / 17)


@pytest.mark.parametrize("priors", [Priors(), Priors("equal"), Priors("given", (0.2, 0.8))])
@pytest.mark.parametrize("k", [1, 3, 5])
def test_equal_votes_stay_tied(priors, k):
    data = make_blobs(1, size=30, spread=0.3)
    votes = cross_val_predict(KNeighborsClassifier(k), data.X, data.y, cv=LeaveOneOut(), method="predict_proba")
    outcome = evaluate_estimator(estimators["knn"](k=k), data, priors=priors)
    assert compute_metric("auc", outcome, data) == pytest.approx(roc_auc_score(data.y, votes[:, 1]))


def test_tree_with_pure_leaves_is_ranked_by_its_decisions():
    data = make_blobs(1, size=20, spread=0.3)
    outcome = evaluate_estimator(estimators["tree"](), data)
    assert compute_metric("auc", outcome, data) == pytest.approx(roc_auc_score(data.y, outcome.decided))


def test_densities_are_ranked_by_their_likelihood_ratio():
    data = make_blobs(3, spread=0.4)
    log_ratios = []
    for index, x in enumerate(data.X):
        groups = data.take(np.arange(len(data.y)) != index).groups
        first, second = (multivariate_normal(rows.mean(0), np.cov(rows.T, ddof=0)).logpdf(x) for rows in groups)
        log_ratios.append(second - first)
    outcome = evaluate_estimator(estimators["gaussian"](), data)
    assert compute_metric("auc", outcome, data) == pytest.approx(roc_auc_score(data.y, log_ratios))


@pytest.mark.parametrize(("method", "options"), [("svm", {"C": 1e-4}), ("logistic", {"penalty": 1e6})])
def test_bias_that_follows_the_majority_class_does_not_invert_the_ranking(method, options):
    y = np.repeat([0, 1], 15)
    data = make_sample(np.random.default_rng(0).normal(8 * y), y)
    assert compute_metric("auc", evaluate_estimator(estimators[method](**options), data), data) > 0.95


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("method", "options"), [("mse", {}), ("mse", {"margins": "fisher"}), ("fisher", {"threshold": "weighted"})]
)
def test_closed_form_gives_the_pooled_scores_of_refits(seed, method, options):
    data = make_blobs(seed, spread=0.5)
    estimator = estimators[method](**options)
    expected = evaluate_estimator(disable_fast_paths(estimator), data).favour(0)
    assert evaluate_estimator(estimator, data).favour(0) == pytest.approx(expected)
