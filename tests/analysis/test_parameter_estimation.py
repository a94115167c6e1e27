"""Estimates of the mean and covariance, against their definitions."""

from dataclasses import replace

import numpy as np
import pytest

from labreport import InputError
from labreport.numerics.gaussian import Mixture
from tests.support.analyses import make_unlabeled_sample, run_analysis
from tests.support.helpers import make_blobs


@pytest.mark.parametrize(("estimate", "ddof"), [("ml", 0), ("unbiased", 1)])
def test_estimates_are_the_moments_of_the_first_rows_of_each_class(estimate, ddof):
    data = make_blobs(0, d=3)
    result = run_analysis("parameters", data, estimate=estimate, rows=10)
    for name, rows in zip(data.classes, data.groups, strict=True):
        assert result["means"][name] == pytest.approx(rows[:10].mean(axis=0))
        assert result["covariances"][name] == pytest.approx(np.cov(rows[:10].T, ddof=ddof))


def test_the_posterior_of_the_mean_matches_sequential_updates():
    data = make_blobs(1)
    covariance = [[2, 0.5], [0.5, 1]]
    prior_means = {"c0": [1, -1], "c1": 3}
    options = {"prior_mean": prior_means, "prior_covariance": [1, 4], "known_covariance": covariance}
    result = run_analysis("parameters", data, estimate="bayes", **options)
    for name, rows in zip(data.classes, data.groups, strict=True):
        mean = np.ones(2) * prior_means[name]
        precision = np.diag([1, 1 / 4])
        for x in rows:
            updated_precision = precision + np.linalg.inv(covariance)
            mean = np.linalg.solve(updated_precision, precision @ mean + np.linalg.solve(covariance, x))
            precision = updated_precision
        assert result["posterior_means"][name] == pytest.approx(mean)
        assert result["posterior_covariances"][name] == pytest.approx(np.linalg.inv(precision))


def test_true_moments_combine_the_components_of_a_mixture():
    mixture = Mixture(np.array([0.25, 0.75]), np.array([[0.0], [4.0]]), np.array([[[1.0]], [[2.0]]]))
    result = run_analysis("parameters", replace(make_unlabeled_sample([0, 1]), truth=(mixture,)))
    assert result["true_means"]["all"].item() == 3
    assert result["true_covariances"]["all"].item() == 1.75 + 3  # Within the components, plus between them.


def test_more_rows_than_a_class_has_are_rejected():
    with pytest.raises(InputError, match="`c0` has only 14"):
        run_analysis("parameters", make_blobs(0, d=3), rows=15)


@pytest.mark.parametrize(
    ("mean", "covariance", "message"),
    [
        ([0, 0], 1, "3 in all"),
        ({"c0": 0}, 1, "exactly the classes"),
        (0, [[1], [1, 2], []], "3 × 3"),
        (0, [[0] * 3] * 3, "positive definite"),
    ],
)
def test_an_invalid_prior_is_rejected(mean, covariance, message):
    with pytest.raises(InputError, match=message):
        run_analysis("parameters", make_blobs(0, d=3), estimate="bayes", prior_mean=mean, prior_covariance=covariance)
