"""Parzen windows, and the reference implementation of the estimate: a sum over every pair of rows.

With u = (x − xₖ)/h, the windows are

    gaussian       φ ∝ exp(−‖u‖²/2)        box            φ = 1 where every |uⱼ| ≤ ½
    exponential    φ ∝ exp(−‖u‖)           epanechnikov   φ ∝ 1 − ‖u‖² where ‖u‖ < 1
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from labreport.core.arrays import Floats, Ints
from labreport.numerics.blocks import map_blocks, split_into_blocks
from labreport.numerics.geometry import compute_distance_tolerance, compute_distances, compute_log_ball_volume

WindowShape = Literal["gaussian", "box", "exponential", "epanechnikov"]
DistanceMetric = Literal["sqeuclidean", "euclidean"]

MIN_EXPONENT = -700.0
"""e⁻⁷⁰⁰ does not change a sum that contains a 1, and below it exp takes a slow path."""


@dataclass(frozen=True)
class Window:
    """A window function φ with width h. If `shrinks` is true, a class of n rows uses the width h/√n."""

    shape: WindowShape
    h: float
    shrinks: bool = False

    @property
    def is_smooth(self) -> bool:
        """Whether the window has the form exp(−rate · D), where `metric` defines D."""
        return self.shape in ("gaussian", "exponential")

    @property
    def metric(self) -> DistanceMetric:
        """The distance D of a smooth window."""
        return "sqeuclidean" if self.shape == "gaussian" else "euclidean"

    def compute_width(self, n: int) -> float:
        """Return the width for a class of n rows."""
        return self.h / math.sqrt(n) if self.shrinks else self.h

    def compute_rate(self, n: int) -> float:
        """Return a smooth window's decay rate for n rows, clamped to be finite and nonzero to avoid 0 × ∞."""
        h = self.compute_width(n)
        rate = 0.5 / h / h if self.shape == "gaussian" else 1 / h
        return min(max(rate, 5e-324), 1e308)

    def compute_log_density(self, X: Floats, rows: Floats, left_out: Ints | None = None) -> Floats:
        """Return ln p(x) for each row of X of (m, d), estimated from one class's `rows` of (n, d).

        `left_out` of (m,) gives, for each x, the index of the row to exclude from its sum.
        """
        n = len(rows) if left_out is None else len(rows) - 1
        evaluate_window = self._evaluate_log_smooth if self.is_smooth else self._evaluate_compact

        def compute_log_sums(block: slice) -> Floats:
            terms = evaluate_window(X[block], rows, n)
            if left_out is not None:
                terms[np.arange(len(terms)), left_out[block]] = -np.inf if self.is_smooth else 0.0
            with np.errstate(divide="ignore"):
                return compute_log_sum_exp(terms) if self.is_smooth else np.log(terms.sum(axis=1))

        query_blocks = split_into_blocks(len(X), len(rows))
        results = map_blocks(compute_log_sums, query_blocks, len(X) * len(rows))
        log_sums = np.empty(len(X))
        for block, block_log_sums in zip(query_blocks, results, strict=True):
            log_sums[block] = block_log_sums
        return log_sums - self.compute_log_normalizer(n, X.shape[1])

    def compute_log_normalizer(self, n: int, d: int) -> float:
        """Return the log of the divisor that makes a sum of n windows in d dimensions integrate to 1."""
        log_volumes = {
            "gaussian": d / 2 * math.log(2 * math.pi),
            "box": 0.0,
            "exponential": compute_log_ball_volume(d) + math.lgamma(d + 1),
            "epanechnikov": compute_log_ball_volume(d) + math.log(2 / (d + 2)),
        }
        return math.log(n) + d * math.log(self.compute_width(n)) + log_volumes[self.shape]

    def _evaluate_log_smooth(self, X: Floats, rows: Floats, n: int) -> Floats:
        """Return ln φ for every pair. Logarithms prevent underflow for distant rows."""
        D = compute_distances(X, rows, self.metric)
        if self.shape == "gaussian":
            D *= -self.compute_rate(n)
        else:
            D /= -self.compute_width(n)
        return D

    def _evaluate_compact(self, X: Floats, rows: Floats, n: int) -> Floats:
        """Return φ for every pair. A row within rounding error of the window's edge counts as exactly on it."""
        h = self.compute_width(n)
        tolerance = compute_distance_tolerance(X, h)[:, None]
        if self.shape == "box":
            return (compute_distances(X, rows, "chebyshev") <= h / 2 + tolerance).astype(float)
        r = compute_distances(X, rows, "euclidean")
        return np.asarray((1 - (np.minimum(r, h) / h) ** 2) * (r < h - tolerance))


def compute_clipped_exp(exponents: Floats, lower_bound: float = -np.inf) -> Floats:
    """Compute exp(max(exponents, MIN_EXPONENT)) in place. A known `lower_bound` may make the clipping unnecessary."""
    if not lower_bound > MIN_EXPONENT:
        np.maximum(exponents, MIN_EXPONENT, out=exponents)
    return np.asarray(np.exp(exponents, out=exponents))


def compute_log_sum_exp(terms: Floats) -> Floats:
    """Return ln Σ exp along each row, overwriting `terms`. SciPy's version copies, and is several times slower."""
    row_maxima = terms.max(axis=1)
    terms -= np.where(np.isfinite(row_maxima), row_maxima, 0.0)[:, None]
    return np.asarray(row_maxima + np.log(compute_clipped_exp(terms).sum(axis=1)))
