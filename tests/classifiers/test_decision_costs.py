"""Decisions under a loss matrix and a reject threshold, against their definitions."""

import numpy as np
import pytest
from scipy.special import softmax

from labreport.classifiers.base import estimators
from labreport.classifiers.decision import Classifier, Priors
from tests.support.evaluation import compute_joint_densities, generate_costs
from tests.support.helpers import fit_classifier, make_blobs, make_queries

REJECT_THRESHOLD = 0.7

pytestmark = pytest.mark.parametrize("seed", range(4))


def fit_with_costs(data, seed):
    costs = generate_costs(seed, len(data.classes), REJECT_THRESHOLD)
    return Classifier(estimators["gaussian"]().fit(data), Priors().compute(data.counts), data.classes, costs)


def compute_posteriors(data, X):
    return softmax(np.log(compute_joint_densities(data, X) + 1e-300), axis=1)


@pytest.mark.parametrize("class_count", [2, 4])
def test_decisions_minimize_the_conditional_risk(seed, class_count):
    data = make_blobs(seed, c=class_count, spread=0.8)
    X = make_queries(data, 300)
    classifier = fit_with_costs(data, seed)
    expected = (compute_posteriors(data, X) @ classifier.costs.loss).argmin(axis=1).tolist()
    assert classifier.decide(X).labels.tolist() == expected
    assert fit_classifier("gaussian", data).decide(X).labels.tolist() != expected


@pytest.mark.parametrize("class_count", [2, 4])
def test_rows_whose_highest_posterior_is_below_the_threshold_are_rejected(seed, class_count):
    data = make_blobs(seed, c=class_count, spread=0.8)
    X = make_queries(data, 300)
    expected = compute_posteriors(data, X).max(axis=1) < REJECT_THRESHOLD
    assert fit_with_costs(data, seed).decide(X).rejected.tolist() == expected.tolist()


def test_the_two_class_polynomial_includes_the_losses(seed):
    data = make_blobs(seed, spread=0.8)
    X = make_queries(data, 300)
    classifier = fit_with_costs(data, seed)
    polynomial = classifier.get_polynomial()
    g = ((X @ polynomial.quadratic[0]) * X).sum(axis=1) + X @ polynomial.weights[0] + polynomial.biases[0]
    assert (g < 0).tolist() == classifier.decide(X).labels.astype(bool).tolist()
