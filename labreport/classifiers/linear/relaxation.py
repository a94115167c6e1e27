"""The relaxation rule, which minimizes J(a) = ½ Σ (b − a·y)²/‖y‖² over the rows that violate the margin b.

    a ← a + ρ (b − a·y) y/‖y‖²

It starts from a = 0, and each step moves ρ times the distance to the plane a·y = b. The batch rule sums the steps of
all violating rows.
"""

from functools import partial
from itertools import islice, pairwise
from typing import Literal

import numpy as np
from pydantic import Field

from labreport.classifiers.base import estimators
from labreport.classifiers.linear.iterative import IterativeLinearEstimator, SolverResult, make_history, require_finite
from labreport.classifiers.linear.row_scanning import iter_margin_violations
from labreport.core.arrays import Floats, Ints
from labreport.core.options import Count, Positive
from labreport.numerics.covariance import compute_row_dots
from labreport.utils.progress import track_progress

AUTO_RATE = 1.5


@estimators.register("relaxation")
class Relaxation(IterativeLinearEstimator):
    """The relaxation rule with a margin."""

    has_multiple_solutions = True
    trace_measure = "relaxation_criterion"

    update: Literal["single", "batch"] = "single"
    """Correct for one row at a time, in file order, or for the sum of all rows below the margin."""
    rate: Literal["auto"] | Positive = "auto"
    """ρ, which should be below 2. `auto` is 1.5, divided in the batch rule by the number of rows below the margin."""
    margin: Positive = 1.0
    """b, which every a·y should reach."""
    tolerance: Positive = Field(1e-3, lt=1)
    """A row has reached the margin when it is within this fraction of it. Small steps never reach it exactly."""
    max_updates: Count = Field(10_000, le=1_000_000)
    """Stop after this many updates, converged or not."""

    def solve(self, Y: Floats) -> SolverResult:
        """Run the single-sample or the batch rule."""
        return self._solve_batch(Y) if self.update == "batch" else self._solve_single_sample(Y)

    def _solve_batch(self, Y: Floats) -> SolverResult:
        a = np.zeros(Y.shape[1])
        squared_norms = compute_row_dots(Y, Y)
        criteria = []
        for update_count in track_progress(range(self.max_updates + 1), self.max_updates, "Updates"):
            deficits = np.maximum(self.margin - Y @ a, 0)
            step_sizes = deficits / squared_norms
            criteria.append(require_finite(float(deficits @ step_sizes) / 2))
            is_violated = deficits > self.tolerance * self.margin
            converged = not is_violated.any()
            if converged or update_count == self.max_updates:
                break
            rate = AUTO_RATE / is_violated.sum() if self.rate == "auto" else self.rate
            a = a + rate * (step_sizes * is_violated) @ Y
        return SolverResult(a, update_count, make_history(criteria), {"converged": converged}, converged)

    def _solve_single_sample(self, Y: Floats) -> SolverResult:
        a = np.zeros(Y.shape[1])
        squared_norms = compute_row_dots(Y, Y)
        rate = AUTO_RATE if self.rate == "auto" else self.rate
        violations = iter_margin_violations(Y, a, self.margin * (1 - self.tolerance))
        updated_rows = []
        step_sizes = []
        for row, row_margin in track_progress(islice(violations, self.max_updates), self.max_updates, "Updates"):
            step_size = rate * ((self.margin - row_margin) / squared_norms[row])
            a += step_size * Y[row]
            updated_rows.append(row)
            step_sizes.append(step_size)
        require_finite(self._compute_criterion(Y, squared_norms, a))
        converged = next(violations, None) is None
        history = partial(self._rebuild_history, np.array(updated_rows), np.array(step_sizes))
        return SolverResult(a, len(updated_rows), history, {"converged": converged}, converged)

    def _rebuild_history(self, updated_rows: Ints, step_sizes: Floats, Y: Floats, steps: Ints) -> Floats:
        """Replay the updates to compute J after each of `steps`. J needs every row, so the fit does not record it."""
        increments = [step_sizes[start:end] @ Y[updated_rows[start:end]] for start, end in pairwise([0, *steps])]
        squared_norms = compute_row_dots(Y, Y)
        return np.array([self._compute_criterion(Y, squared_norms, a) for a in np.cumsum(increments, axis=0)])

    def _compute_criterion(self, Y: Floats, squared_norms: Floats, a: Floats) -> float:
        deficits = np.maximum(self.margin - Y @ a, 0)
        return float(deficits @ (deficits / squared_norms) / 2)
