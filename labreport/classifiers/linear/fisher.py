"""Fisher's linear discriminant: the direction that best separates the class means, relative to the scatter.

    J(w) = (wᵀm₁ − wᵀm₂)² / wᵀS_w w   is maximized by   w = S_w⁻¹(m₁ − m₂)

S_w is the sum of the classes' scatter matrices. The rule is g(x) = w·x − y₀, for a threshold y₀.
With c > 2 classes, x is projected onto the c − 1 leading solutions of S_b w = λ S_w w, scaled so that
wᵀS_w w = 1, and is assigned to the nearest projected mean.
"""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from labreport.classifiers.base import ClassScores, Estimator, LinearModel, estimators
from labreport.core.arrays import Floats
from labreport.core.options import NonNegative
from labreport.numerics.covariance import (
    Downdate,
    Whitener,
    compute_row_dots,
    compute_scatter_matrices,
    estimate_downdate_error,
)
from labreport.numerics.rounding import ROUNDING_TOLERANCE
from labreport.numerics.sample import Sample
from labreport.numerics.thresholds import find_best_threshold


@estimators.register("fisher")
class Fisher(Estimator):
    """Fisher's linear discriminant. With more than two classes, the nearest mean after projection."""

    threshold: Literal["midpoint", "weighted", "prior", "best"] = "midpoint"
    """The threshold between two classes: halfway between the projected means, at their mean weighted by class
    size, at the midpoint minus ln(P₁/P₂)/(N − 2), or where the training errors are fewest."""
    ridge: NonNegative = 0.0
    """λ: adds λI to the within-class scatter."""

    def fit(self, data: Sample) -> LinearModel:
        """Compute w and y₀, or the projection for more than two classes."""
        m = data.means
        S_w = self._compute_within_scatter(data)
        whitener = Whitener.from_matrix(S_w, data)
        parameters: dict[str, Any] = {"means": dict(zip(data.classes, m, strict=True)), "within_scatter": S_w}
        if len(data.classes) > 2:
            return _fit_multiclass(data, whitener, parameters)

        w = whitener.inverse @ (m[0] - m[1])
        y0 = np.average(m @ w, weights=data.counts if self.threshold == "weighted" else None)
        frequency_term = None
        if self.threshold == "best":
            y0 = _find_min_error_threshold(data, w, y0)
        else:
            frequency_term = np.array([np.average(m @ w) - y0, 0])
        prior_weight = self._compute_prior_weight(len(data.y), 2)
        return LinearModel.two_class(
            w, -y0, fitted=parameters, prior_weight=prior_weight, directions=w[:, None], share_scores=frequency_term
        )

    def score_leave_one_out(self, data: Sample) -> ClassScores | None:
        """Downdate S_w by rank 1 for each row. The midpoint rule selects the nearest mean in the metric S_w⁻¹."""
        n = len(data.y)
        c = len(data.classes)
        if self.threshold == "best" and c == 2:
            return None
        size_ratios = data.counts[data.y] / (data.counts[data.y] - 1)
        whitener = Whitener.from_matrix(self._compute_within_scatter(data), data)
        downdate = Downdate(whitener, data.X - data.means[data.y], size_ratios)

        def compute_residuals(j: int) -> Floats:
            """Return x − mⱼ for each row x, where mⱼ is computed without x."""
            return np.asarray((data.X - data.means[j]) * np.where(data.y == j, size_ratios, 1)[:, None])

        scores = np.column_stack([-downdate.compute_squared_distances(compute_residuals(j)) / 2 for j in range(c)])
        error_bound = estimate_downdate_error(whitener, downdate.retained_fraction, data.X) * np.abs(scores).max(axis=1)
        frequency_term = np.zeros_like(scores)
        if c == 2 and self.threshold == "weighted":
            first_class_fraction = (data.counts[0] - data.membership[:, 0]) / (n - 1)
            separation = downdate.compute_squared_distances(compute_residuals(1) - compute_residuals(0))
            frequency_term[:, 0] = (0.5 - first_class_fraction) * separation
        prior_weight = self._compute_prior_weight(n - 1, c)
        return ClassScores(scores + frequency_term, prior_weight, error_bound=error_bound, share_scores=frequency_term)

    def get_unused_options(self, quantity: str, d: int, c: int, parameters: Mapping[str, Any]) -> set[str]:
        """Return `threshold` except for two-class decisions, and for the means also `ridge`."""
        if quantity == "means":
            return {"threshold", "ridge"}
        return set() if quantity == "decisions" and c == 2 else {"threshold"}

    def _compute_within_scatter(self, data: Sample) -> Floats:
        return np.asarray(compute_scatter_matrices(data).sum(axis=0) + self.ridge * np.eye(len(data.features)))

    def _compute_prior_weight(self, n: int, c: int) -> float:
        return 1 / max(n - 2, 1) if c == 2 and self.threshold == "prior" else 0.0


def _find_min_error_threshold(data: Sample, w: Floats, midpoint: float) -> float:
    """Return the threshold with the fewest training errors, and among those the one nearest to `midpoint`."""
    projections = data.X @ w
    tolerance = 4 * ROUNDING_TOLERANCE * (np.abs(data.X) @ np.abs(w)).max()
    padding = np.ptp(projections) / len(projections) or 1.0
    return find_best_threshold(projections, data.y == 0, midpoint, tolerance, padding)[0]


def _fit_multiclass(data: Sample, whitener: Whitener, parameters: dict[str, Any]) -> LinearModel:
    """Return the linear model that selects the nearest class mean after projection onto W of (d, c − 1)."""
    overall_mean = np.average(data.means, axis=0, weights=data.counts)
    centered_means = data.means - overall_mean
    # After S_w is whitened to I, the solutions are the principal axes of the size-weighted means.
    axes = np.linalg.svd(np.sqrt(data.counts)[:, None] * centered_means @ whitener.T, full_matrices=False).Vh
    W = whitener.T @ axes[: len(data.classes) - 1].T
    W *= np.sign(W[np.abs(W).argmax(axis=0), np.arange(W.shape[1])])  # Make each column's largest entry positive.
    weights = centered_means @ W @ W.T
    biases = -compute_row_dots(weights, overall_mean + centered_means / 2)
    return LinearModel(weights, biases, {**parameters, "projection": W}, directions=W, share_scores=0.0)
