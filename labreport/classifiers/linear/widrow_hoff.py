"""The Widrow–Hoff, or least-mean-squares, rule, which minimizes ‖Ya − 1‖² one row at a time, from a = 0.

    a ← a + ρₖ(1 − a·y)y

As the rates ρₖ decrease, a tends to the minimum squared error solution, whether or not the classes are separable.
"""

from typing import Literal

import numpy as np
from pydantic import Field

from labreport.classifiers.base import estimators
from labreport.classifiers.linear.iterative import IterativeLinearEstimator, SolverResult, make_history, require_finite
from labreport.classifiers.linear.least_squares import compute_orthonormal_basis
from labreport.core.arrays import Floats, Ints
from labreport.core.options import Count, Positive
from labreport.numerics.covariance import compute_row_dots
from labreport.utils.progress import track_progress

BLOCK_ROWS = 64
"""The number of consecutive updates that are computed as one triangular system."""
MAX_RELATIVE_EXCESS = 0.01
"""A converged squared error is at most this fraction above the least-squares minimum."""
MAX_EXCESS_PER_ROW = 1e-4
"""An absolute allowance in addition, since the minimum can be zero."""
MAX_PASS_GAIN = 100
"""The automatic ρ keeps ρ Σ‖y‖²/(d + 1) at most this, or a long file's last rows would dominate every pass."""


@estimators.register("widrow_hoff")
class WidrowHoff(IterativeLinearEstimator):
    """The Widrow–Hoff (least-mean-squares) rule."""

    trace_measure = "squared_error"

    rate: Literal["auto"] | Positive = "auto"
    """ρ, the first step. `auto` is 1/‖y‖² for the longest row y, which cannot diverge, or less for many rows."""
    decay: Literal["pass", "update", "none"] = "pass"
    """The step is ρ/k, where k counts passes through the rows or single updates; or it stays at ρ."""
    tolerance: Positive = 1e-4
    """Stop when a whole pass moves a by less than this fraction of its length, and the squared error is within 1% of
    its minimum."""
    max_passes: Count = Field(1000, le=1_000_000)
    """Stop after this many passes, converged or not."""

    def solve(self, Y: Floats) -> SolverResult:
        """Make passes through the rows until a is stationary and near the minimum. A step is one pass."""
        n = len(Y)
        rate = _compute_auto_rate(Y) if self.rate == "auto" else self.rate
        error_limit = (1 + MAX_RELATIVE_EXCESS) * _compute_minimum_error(Y) + MAX_EXCESS_PER_ROW * n
        a = np.zeros(Y.shape[1])
        squared_errors = [float(n)]
        converged = False
        for pass_number in track_progress(range(1, self.max_passes + 1), self.max_passes, "Passes"):
            previous_a = a
            a = _run_pass(a, Y, self._compute_rate_divisors(pass_number, n) / rate)
            squared_errors.append(require_finite(((Y @ a - 1) ** 2).sum()))
            # A small change alone does not show convergence, since the rates decrease regardless of a.
            is_stationary = np.linalg.norm(a - previous_a) <= self.tolerance * np.linalg.norm(a)
            converged = bool(is_stationary and squared_errors[-1] <= error_limit)
            if converged:
                break
        parameters = {"passes": pass_number, "converged": converged, "criterion": squared_errors[-1]}
        return SolverResult(a, pass_number, make_history(squared_errors), parameters, converged, updates_per_step=n)

    def _compute_rate_divisors(self, pass_number: int, n: int) -> Ints:
        """Return the k of ρₖ = ρ/k for each of the n rows of a pass."""
        if self.decay == "update":
            return (pass_number - 1) * n + np.arange(1, n + 1)
        return np.full(n, pass_number if self.decay == "pass" else 1)


def _compute_auto_rate(Y: Floats) -> float:
    """Return the first step ρ for `rate: auto`."""
    squared_norms = compute_row_dots(Y, Y)
    return float(min(1 / squared_norms.max(), MAX_PASS_GAIN * Y.shape[1] / squared_norms.sum()))


def _compute_minimum_error(Y: Floats) -> float:
    """Return the minimum of ‖Ya − 1‖² over a, which is the criterion of `mse`."""
    signs = Y[:, -1]
    _, U, _ = compute_orthonormal_basis(Y[:, :-1] * signs[:, None])
    residuals = signs - signs.mean() - U @ (signs @ U)
    return float(residuals @ residuals)


def _run_pass(a: Floats, Y: Floats, inverse_rates: Floats) -> Floats:
    """Return a after one update for each row, computed in blocks.

    Within a block, row k adds uₖyₖ to the a at the start of the block, where

        uₖ/ρₖ + Σⱼ uⱼ yⱼ·yₖ = 1 − a·yₖ,    summed over the rows j before k.

    Forward substitution in this triangular system is the row-by-row rule, but it runs in compiled code.
    """
    from scipy.linalg.blas import dtrsv

    for start in range(0, len(Y), BLOCK_ROWS):
        rows = Y[start : start + BLOCK_ROWS]
        system = rows @ rows.T.copy()
        system.flat[:: len(rows) + 1] = inverse_rates[start : start + BLOCK_ROWS]
        u = dtrsv(system.T, 1 - rows @ a, lower=1)
        a = a + u @ rows
    return a
