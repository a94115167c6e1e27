"""Distances, volumes and row ordering for the distance-based methods."""

import math
from typing import Literal

import numpy as np

from labreport.core.arrays import Floats, Ints
from labreport.numerics.rounding import ROUNDING_TOLERANCE


def compute_distances(X: Floats, rows: Floats, metric: Literal["sqeuclidean", "euclidean", "chebyshev"]) -> Floats:
    """Return the (m, n) distances between X of (m, d) and `rows` of (n, d).

    They are computed from coordinate differences, so no precision is lost to cancellation.
    """
    if X.shape[1] > 4 or len(rows) > 500:
        from scipy.spatial.distance import cdist

        return np.asarray(cdist(X, rows, metric))
    # The same operations in the same order as SciPy, whose import would cost more than it saves on small inputs.
    distances = np.zeros((len(X), len(rows)))
    with np.errstate(over="ignore"):
        for query_column, row_column in zip(X.T, rows.T.copy(), strict=True):
            differences = query_column[:, None] - row_column
            if metric == "chebyshev":
                np.maximum(distances, np.abs(differences, out=differences), out=distances)
            else:
                distances += np.square(differences, out=differences)
    return np.sqrt(distances, out=distances) if metric == "euclidean" else distances


def compute_row_order(X: Floats) -> Ints:
    """Return the indices that sort the rows lexicographically, with the last feature as the primary key."""
    order = X[:, -1].argsort()
    has_ties = not np.diff(X[order, -1]).all()
    return np.lexsort(X.T) if has_ties else order  # Sorting by one key is faster, and often sufficient.


def compute_log_ball_volume(d: int) -> float:
    """Return the log volume of the unit ball in d dimensions."""
    return d / 2 * math.log(math.pi) - math.lgamma(d / 2 + 1)


def compute_distance_tolerance(X: Floats, distance: Floats | float) -> Floats:
    """Return a bound on the rounding error of a distance from each row of X, as an array of (n,).

    Distances that are equal in decimal arithmetic may differ in floats, as 1.3 − 1.2 and 1.2 − 1.1 do.
    """
    return np.asarray(ROUNDING_TOLERANCE / 4 * (np.abs(X).sum(axis=1) + distance))
