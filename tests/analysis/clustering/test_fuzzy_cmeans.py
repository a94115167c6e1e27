"""Fuzzy C-means, against numerical minimization of its criterion."""

import numpy as np
import pytest
from scipy.optimize import minimize

from labreport import InputError
from tests.support.analyses import run_analysis
from tests.support.helpers import make_blobs

DATA = make_blobs(1, spread=3)
FUZZINESS_VALUES = [1.5, 2, 3]


def run_fuzzy_cmeans(b):
    return run_analysis("fuzzy", DATA, clusters=2, fuzziness=b, restarts=2)


def compute_criterion(centers, b):
    """Return the criterion at `centers`, with the optimal memberships substituted."""
    squared_distances = ((DATA.X[:, None] - centers.reshape(2, 2)) ** 2).sum(axis=2)
    return ((squared_distances ** (1 / (1 - b))).sum(axis=1) ** (1 - b)).sum()


@pytest.mark.parametrize("b", FUZZINESS_VALUES)
def test_centers_minimize_the_criterion(b):
    result = run_fuzzy_cmeans(b)
    class_order = list(dict.fromkeys(DATA.y))
    minimum = minimize(compute_criterion, DATA.means[class_order].ravel(), args=(b,))
    assert result["criterion"] == pytest.approx(minimum.fun)
    assert result["centres"].ravel() == pytest.approx(minimum.x, abs=1e-3)


@pytest.mark.parametrize("b", FUZZINESS_VALUES)
def test_memberships_sum_to_one(b):
    assert run_fuzzy_cmeans(b)["memberships"].sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("b", FUZZINESS_VALUES)
def test_the_label_is_the_cluster_with_the_highest_membership(b):
    result = run_fuzzy_cmeans(b)
    assert np.array_equal(result["memberships"].argmax(axis=1) + 1, result["labels"])


def test_starts_with_too_few_coordinates_are_rejected():
    with pytest.raises(InputError, match="of 3 numbers"):
        run_analysis("fuzzy", make_blobs(0, d=3), clusters=2, starts=[[0, 0], [1, 1]])
