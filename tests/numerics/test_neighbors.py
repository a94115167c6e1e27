"""The nearest-neighbor search, against a full sort of all distances."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from labreport.numerics.neighbors import NeighborIndex
from tests.support.numeric_data import DATA_KINDS, make_features


@pytest.mark.parametrize("d", [1, 3, 12])
@pytest.mark.parametrize("kind", DATA_KINDS)
def test_neighbors_match_a_full_sort(kind, d):
    X = make_features(kind, 240, d)
    points = X[:120]
    all_distances = cdist(X, X[:120])
    for first_rank, last_rank in [(1, 1), (1, 3), (1, 7), (11, 11), (5, 40), (1, 120), (120, 120)]:
        distances, indices = NeighborIndex(points).find_nearest(X, last_rank, first_rank)
        np.testing.assert_allclose(distances, np.sort(all_distances, axis=1)[:, first_rank - 1 : last_rank], rtol=1e-14)
        np.testing.assert_allclose(distances, np.take_along_axis(all_distances, indices, axis=1), rtol=1e-14)
        assert (np.diff(np.sort(indices, axis=1), axis=1) > 0).all()


@pytest.mark.parametrize("kind", [*DATA_KINDS, "binary"])
def test_neighbors_in_many_groups_match_a_full_sort(kind):
    X = np.sign(make_features("normal", 3100, 16)) if kind == "binary" else make_features(kind, 3100, 16)
    points = X[:3001]
    X = X[2990:]
    sorted_distances = np.sort(cdist(X, points), axis=1)
    for first_rank, last_rank in [(1, 2), (1, 9), (55, 55)]:
        distances, indices = NeighborIndex(points).find_nearest(X, last_rank, first_rank)
        np.testing.assert_allclose(distances, sorted_distances[:, first_rank - 1 : last_rank], rtol=1e-14)
        np.testing.assert_allclose(distances, np.linalg.norm(points[indices] - X[:, None], axis=2), rtol=1e-14)
