"""The Gaussian classifier, against SciPy and scikit-learn."""

import numpy as np
import pytest
from scipy import stats
from sklearn.naive_bayes import GaussianNB

from tests.support.helpers import fit_classifier, make_blobs, make_queries


@pytest.mark.parametrize(("d", "c"), [(1, 2), (2, 2), (4, 3)])
@pytest.mark.parametrize("covariance", ["full", "diagonal", "spherical"])
@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize(("estimate", "ridge"), [("ml", 0), ("unbiased", 0), ("ml", 0.4)])
def test_log_densities_match_scipy(d, c, covariance, shared, estimate, ridge):
    data = make_blobs(0, d, c)
    ddof = int(estimate == "unbiased")
    matrices = [np.atleast_2d(np.cov(rows.T, ddof=ddof)) for rows in data.groups]
    if shared:
        matrices = [np.average(matrices, axis=0, weights=data.counts - ddof)] * c
    constraints = {
        "full": lambda S: S,
        "diagonal": lambda S: np.diag(np.diag(S)),
        "spherical": lambda S: np.trace(S) / d * np.eye(d),
    }
    expected = [
        stats.multivariate_normal(rows.mean(axis=0), constraints[covariance](S) + ridge * np.eye(d)).logpdf(
            make_queries(data)
        )
        for rows, S in zip(data.groups, matrices, strict=True)
    ]
    model = fit_classifier("gaussian", data, covariance=covariance, shared=shared, estimate=estimate, ridge=ridge).model
    assert model.scores(make_queries(data)) == pytest.approx(np.transpose(expected))


def test_diagonal_gaussian_decides_as_naive_bayes():
    data = make_blobs(1, 4, 3)
    priors = [0.7, 0.2, 0.1]
    expected = GaussianNB(priors=priors, var_smoothing=0).fit(data.X, data.y).predict(make_queries(data))
    assert np.array_equal(
        fit_classifier("gaussian", data, priors, covariance="diagonal").decide(make_queries(data)).labels, expected
    )
