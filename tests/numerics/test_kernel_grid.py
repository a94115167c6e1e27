"""Gaussian window sums on a lattice, against the sum over all pairs."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from labreport.numerics.kernel_grid import Lattice
from tests.support.numeric_data import make_features


@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize("h", [0.03, 0.4, 50])
@pytest.mark.parametrize("kind", ["normal", "ties", "duplicates", "offset"])
def test_lattice_sums_match_pairwise_sums(kind, h, d):
    rows = make_features(kind, 80, d)
    X = np.vstack([make_features(kind, 40, d, seed=1), rows.max(axis=0) + h * np.arange(0, 40, 2)[:, None]])
    expected = logsumexp(cdist(X, rows, "sqeuclidean") / (-2 * h * h), axis=1)
    actual = np.log(Lattice(rows, h).compute_sums(X))
    assert not np.isnan(actual[expected > -100]).any()
    np.testing.assert_allclose(np.where(np.isnan(actual), expected, actual), expected, rtol=0, atol=1e-12)
