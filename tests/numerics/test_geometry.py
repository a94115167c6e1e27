"""Pairwise distances, against SciPy."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from labreport.numerics.geometry import compute_distances
from tests.support.numeric_data import DATA_KINDS, make_features


@pytest.mark.parametrize("metric", ["sqeuclidean", "euclidean", "chebyshev"])
@pytest.mark.parametrize("kind", DATA_KINDS)
def test_distances_match_scipy(kind, metric):
    X = make_features(kind, 40, 3)
    np.testing.assert_allclose(compute_distances(X, X[:9], metric), cdist(X, X[:9], metric), rtol=1e-15)
