"""Bayesian estimation of the mean, against numerical integration and the precision form."""

import numpy as np
import pytest
from scipy import stats

from tests.support.helpers import fit_classifier, make_blobs


def test_posterior_matches_numerical_integration():
    data = make_blobs(0, 1, size=3)
    mu = np.linspace(-15, 15, 6001)
    model = fit_classifier("bayes_mean", data, prior_mean={"c0": 1, "c1": -2}, prior_variance=0.5, covariance=4).model
    for i, (rows, prior) in enumerate(zip(data.groups, (1, -2), strict=True)):
        posterior = stats.norm(prior, 0.5**0.5).pdf(mu) * stats.norm(mu, 2).pdf(rows).prod(axis=0)
        posterior /= posterior.sum()
        actual = {key: value[f"c{i}"].item() for key, value in model.parameters().items()}
        assert actual["ml_means"] == pytest.approx(rows.mean())
        assert actual["means"] == pytest.approx(posterior @ mu)
        assert actual["posterior_covariances"] == pytest.approx(posterior @ (mu - posterior @ mu) ** 2)
        assert np.exp(model.scores(data.X)[:, i]) == pytest.approx(stats.norm(mu, 2).pdf(data.X) @ posterior)


def test_posterior_matches_the_sum_of_precisions():
    data = make_blobs(1)
    rows = data.groups[0]
    Sigma_0 = np.array([[2, 0.7], [0.7, 1]])
    sample_precision = len(rows) * np.linalg.inv(np.cov(rows.T, ddof=0))
    Sigma_N = np.linalg.inv(np.linalg.inv(Sigma_0) + sample_precision)
    mu_N = Sigma_N @ (sample_precision @ rows.mean(0) + np.linalg.solve(Sigma_0, [1, 2]))
    parameters = fit_classifier("bayes_mean", data, prior_mean=[1, 2], prior_variance=Sigma_0.tolist()).parameters()
    assert parameters["posterior_covariances"]["c0"] == pytest.approx(Sigma_N)
    assert parameters["means"]["c0"] == pytest.approx(mu_N)
