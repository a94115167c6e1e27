"""The minimum squared error rule.

Augment each row to y = (x, 1) and negate the second class. Then a = Y⁺b minimizes ‖Ya − b‖² for the margins
b, and g(x) = a·y. With more than two classes, each class's function is fitted to 1 on its rows and 0 elsewhere.
"""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from labreport.classifiers.base import ClassScores, Estimator, LinearModel, estimators
from labreport.core.arrays import Floats, Ints
from labreport.numerics.covariance import MIN_EIGENVALUE, compute_row_dots
from labreport.numerics.rounding import ROUNDING_TOLERANCE, compute_mean_row
from labreport.numerics.sample import Sample


@estimators.register("mse")
class MSE(Estimator):
    """The minimum squared error linear rule. With more than two classes, one-hot least squares."""

    margins: Literal["ones", "fisher"] = "ones"
    """The targets b of two classes: all 1, or N/Nᵢ, which gives Fisher's rule with the weighted threshold."""

    def fit(self, data: Sample) -> LinearModel:
        """Fit the one-hot targets. The two-class rule is a combination of those fits, since a is linear in b."""
        mean, U, M = compute_orthonormal_basis(data.X)
        weights = (M @ (U.T @ data.membership)).T
        frequencies = data.counts / len(data.y)
        biases = frequencies - weights @ mean
        if len(data.classes) > 2:
            return LinearModel(weights, biases, share_scores=frequencies)
        signed_margins = self._compute_margins(data.counts) * [1, -1]
        frequency_term = np.array([signed_margins @ frequencies, 0])
        return LinearModel.two_class(
            signed_margins @ weights, float(signed_margins @ biases), share_scores=frequency_term
        )

    def score_leave_one_out(self, data: Sample) -> ClassScores:
        """Divide each row's residual by 1 − leverage, which gives its residual in the fit without it."""
        n = len(data.y)
        targets = data.membership
        mean, U, M = compute_orthonormal_basis(data.X)
        leverage_complement = 1 - 1 / n - compute_row_dots(U, U)
        residuals = targets - data.counts / n - U @ (U.T @ targets)
        scores = targets - residuals / leverage_complement[:, None]
        frequency_term = (data.counts - targets) / (n - 1)
        if len(data.classes) == 2:
            margins = self._compute_margins(data.counts - targets)
            scores *= margins
            frequency_term *= margins
        condition_number = 1 + (np.abs(mean) + np.ptp(data.X, axis=0)) @ np.abs(M).sum(axis=1) * np.sqrt(n)
        relative_error = 300 * ROUNDING_TOLERANCE * condition_number / leverage_complement
        error_bound = np.where(leverage_complement > 1e-4, relative_error, np.inf) * (1 + np.abs(scores).max(axis=1))
        return ClassScores(scores, error_bound=error_bound, share_scores=frequency_term)

    def get_unused_options(self, quantity: str, d: int, c: int, parameters: Mapping[str, Any]) -> set[str]:
        """Return `margins` if there are more than two classes."""
        return {"margins"} if c > 2 else set()

    def _compute_margins(self, counts: Ints) -> Floats:
        """Return the margin b of each of two classes, for class sizes of (2,) or (n, 2)."""
        return np.asarray(counts.sum(axis=-1, keepdims=True) / counts if self.margins == "fisher" else [1.0, 1.0])


def compute_orthonormal_basis(X: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the mean m of (d,), an orthonormal basis U of (n, rank), and the M of (d, rank) with (X − m)M = U.

    Columns are scaled first, so the rank does not depend on their units. Constant and dependent columns add no rank.
    """
    mean = compute_mean_row(X)
    scale = np.linalg.norm(X - mean, axis=0)
    scale[scale == 0] = np.inf
    U, s, Vt = np.linalg.svd((X - mean) / scale, full_matrices=False)
    is_nonzero = s**2 > MIN_EIGENVALUE
    return mean, U[:, is_nonzero], Vt[is_nonzero].T / s[is_nonzero] / scale[:, None]
