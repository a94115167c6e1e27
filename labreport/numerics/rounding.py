"""Tolerances for floating-point rounding, and a mean that is exact for constant columns."""

import numpy as np

from labreport.core.arrays import Floats

ROUNDING_TOLERANCE = 32 * float(np.finfo(float).eps)
"""A bound on the relative error of a short sequence of floating-point operations."""

LOG_TIE_TOLERANCE = 1e-11
"""Closed-form log-likelihoods that differ by less than this are treated as equal."""


def compute_mean_row(X: Floats) -> Floats:
    """Return the column means of X of (n, d). Shifting by the first row makes them exact for constant columns."""
    return np.asarray(X[0] + (X - X[0]).mean(axis=0))
