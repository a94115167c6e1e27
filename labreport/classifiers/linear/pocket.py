"""The pocket algorithm: a perceptron that keeps the best weights so far.

From a = 0, each misclassified row in cyclic order gives a ← a + y. Whenever the new a has fewer errors than the weights
in the pocket, it replaces them. The result is therefore useful even if the classes are not linearly separable.
"""

import numpy as np
from pydantic import Field

from labreport.classifiers.base import estimators
from labreport.classifiers.linear.iterative import IterativeLinearEstimator, SolverResult, make_history
from labreport.core.arrays import Floats, Mask
from labreport.core.options import Count
from labreport.numerics.rounding import ROUNDING_TOLERANCE
from labreport.utils.progress import track_progress


@estimators.register("pocket")
class Pocket(IterativeLinearEstimator):
    """The pocket algorithm, a perceptron for classes that may overlap."""

    trace_measure = "pocket_errors"

    max_updates: Count = Field(1000, le=1_000_000)
    """The number of updates, unless every row is classified correctly sooner."""

    def solve(self, Y: Floats) -> SolverResult:
        """Run the perceptron rule, and return the first weights that had the fewest errors."""
        a = np.zeros(Y.shape[1])
        pocket = a
        pocket_errors = [float(len(Y))]
        is_misclassified = np.ones(len(Y), dtype=bool)
        rounding_tolerances = 2 * ROUNDING_TOLERANCE * np.abs(Y).max(axis=0)
        row = -1
        for _ in track_progress(range(self.max_updates), self.max_updates, "Updates"):
            row = _find_next_row(is_misclassified, row)
            a = a + Y[row]
            is_misclassified = Y @ a <= np.abs(a) @ rounding_tolerances
            error_count = float(np.count_nonzero(is_misclassified))
            if error_count < pocket_errors[-1]:
                pocket = a
            pocket_errors.append(min(error_count, pocket_errors[-1]))
            if not error_count:
                break
        # Reaching `max_updates` is the normal end for overlapping classes, so the result counts as converged.
        parameters = {"best_update": pocket_errors.index(pocket_errors[-1]), "wrong_rows": int(pocket_errors[-1])}
        return SolverResult(pocket, len(pocket_errors) - 1, make_history(pocket_errors), parameters)


def _find_next_row(is_misclassified: Mask, previous_row: int) -> int:
    """Return the first misclassified row after `previous_row`, in cyclic order."""
    row = is_misclassified.tobytes().find(1, previous_row + 1)
    return row if row >= 0 else int(is_misclassified.argmax())
