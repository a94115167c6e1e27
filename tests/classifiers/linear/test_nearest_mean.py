"""The minimum-distance classifier, against scikit-learn and its formula."""

import numpy as np
import pytest
from sklearn.neighbors import NearestCentroid

from tests.support.helpers import fit_classifier, make_blobs, make_queries


@pytest.mark.parametrize("c", [2, 3])
def test_euclidean_decisions_match_sklearn(c):
    data = make_blobs(0, 3, c)
    X = make_queries(data)
    expected = NearestCentroid().fit(data.X, data.y).predict(X)
    assert np.array_equal(fit_classifier("nearest_mean", data).decide(X).labels, expected)


@pytest.mark.parametrize("c", [2, 3])
def test_mahalanobis_decisions_match_the_formula(c):
    data = make_blobs(0, 3, c)
    X = make_queries(data)
    inverse = np.linalg.inv(np.cov((data.X - data.means[data.y]).T, ddof=0))
    distances = [[(x - m) @ inverse @ (x - m) for m in data.means] for x in X]
    assert np.array_equal(
        fit_classifier("nearest_mean", data, metric="mahalanobis").decide(X).labels, np.argmin(distances, 1)
    )
