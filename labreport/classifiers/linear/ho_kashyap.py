"""The Ho–Kashyap procedure, which minimizes ‖Ya − b‖² over both the weights a and the margins b > 0.

    a = Y⁺b      e = Ya − b      b ← b + ρ(e + |e|)

Each row of Y is an augmented feature vector, negated for the second class.
Ya > 0 shows that the classes are linearly separable. An e ≠ 0 with no positive component proves that they are not:
Yᵀe = 0 always, whereas a separating a would make aᵀYᵀe negative.
"""

from typing import Literal

import numpy as np
from pydantic import Field

from labreport.classifiers.base import estimators
from labreport.classifiers.linear.iterative import IterativeLinearEstimator, SolverResult, make_history, require_finite
from labreport.classifiers.linear.least_squares import compute_orthonormal_basis
from labreport.core.arrays import Floats
from labreport.core.options import Count, Positive
from labreport.utils.progress import track_progress

PROOF_TOLERANCE = 1e-12
"""The relative size below which a value in the proof of inseparability is rounding error."""


@estimators.register("ho_kashyap")
class HoKashyap(IterativeLinearEstimator):
    """The Ho–Kashyap procedure, which finds a separating line or proves that there is none."""

    trace_measure = "squared_error"

    rate: Positive = Field(0.5, le=1)
    """ρ, the size of a step."""
    margin: Positive = 1.0
    """The initial value of every margin."""
    stop: Literal["separated", "residual"] = "separated"
    """Stop as soon as every row is classified correctly, or continue until Ya = b to within the tolerance."""
    tolerance: Positive = Field(1e-6, lt=1)
    """A component of e counts as zero when it is within this fraction of `margin`."""
    max_updates: Count = Field(100_000, le=1_000_000)
    """Stop after this many updates, even if separability is still unknown."""

    def solve(self, Y: Floats) -> SolverResult:
        """Update b until the classes are shown to be separable or inseparable, or `max_updates` is reached."""
        # Y⁺ is applied in an orthonormal basis, so the result does not depend on the features' units or offsets.
        signs = Y[:, -1]
        mean, U, M = compute_orthonormal_basis(Y[:, :-1] * signs[:, None])
        b = np.full(len(Y), self.margin)
        squared_errors = []
        proof_threshold = self.tolerance * self.margin
        for update_count in track_progress(range(self.max_updates + 1), self.max_updates, "Updates"):
            targets = signs * b
            coefficients = targets @ U
            intercept = targets.mean()
            Ya = signs * (U @ coefficients + intercept)
            e = Ya - b
            squared_errors.append(require_finite(e @ e))
            separable, converged = self._test_separation(Ya, e)
            if not separable and e.max() <= proof_threshold:
                if _has_inseparability_proof(np.column_stack([signs[:, None] * U, signs]), e / self.margin):
                    separable = False
                    converged = True
                proof_threshold = e.max() / 2  # A failed proof is repeated only after e has changed.
            if converged or update_count == self.max_updates:
                break
            b = b + self.rate * (e + np.abs(e))
        w = M @ coefficients
        a = np.append(w, intercept - w @ mean)
        parameters = {"converged": converged, "separable": separable, "criterion": squared_errors[-1]}
        return SolverResult(a, update_count, make_history(squared_errors), parameters, converged)

    def _test_separation(self, Ya: Floats, e: Floats) -> tuple[bool | None, bool]:
        """Return `(separable, converged)`. `separable` is True if `Ya` separates the classes, and otherwise None."""
        absolute_tolerance = self.tolerance * self.margin
        if Ya.min() > absolute_tolerance:
            return True, self.stop == "separated" or bool(np.abs(e).max() <= absolute_tolerance)
        return None, False


def _has_inseparability_proof(Y: Floats, e: Floats) -> bool:
    """Return whether the negative part of `e`, in units of the margin, gives a u ≤ 0 with u ≠ 0 and Yᵀu = 0.

    A small positive part of e is no proof, since narrowly separated classes have one too.
    """
    rows = np.flatnonzero(e < 0)
    while len(rows):
        u = e[rows] - Y[rows] @ np.linalg.lstsq(Y[rows], e[rows], rcond=PROOF_TOLERANCE)[0]
        if u.max() <= PROOF_TOLERANCE:
            return bool(u.min() < -0.5)  # At the limit of the procedure, a misclassified row has e ≤ −1.
        rows = rows[u <= PROOF_TOLERANCE]
    return False
