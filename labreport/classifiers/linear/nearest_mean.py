"""The minimum-distance classifier, which assigns x to the class with the nearest mean.

    D²(x, mᵢ) = (x − mᵢ)ᵀ Σ⁻¹ (x − mᵢ)      gᵢ(x) = mᵢᵀΣ⁻¹x − ½ mᵢᵀΣ⁻¹mᵢ

Σ is I for the Euclidean distance, and the pooled covariance for the Mahalanobis distance.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from labreport.classifiers.base import ClassScores, Estimator, LinearModel, Polynomial, estimators
from labreport.classifiers.linear.fisher import Fisher
from labreport.classifiers.parametric.gaussian import Gaussian
from labreport.core.arrays import Floats
from labreport.core.options import NonNegative
from labreport.numerics.covariance import compute_row_dots
from labreport.numerics.rounding import ROUNDING_TOLERANCE
from labreport.numerics.sample import Sample


@dataclass(eq=False, kw_only=True)
class NearestMeanModel(LinearModel):
    """A linear model whose weights are relative to the center of the means, for precision far from the origin."""

    textbook_polynomial: Polynomial

    def get_polynomial(self) -> Polynomial:
        """Return the uncentered gᵢ(x), which differ from the scores by a term common to all classes."""
        return self.textbook_polynomial


@estimators.register("nearest_mean")
class NearestMean(Estimator):
    """The minimum-distance classifier, which takes the nearest class mean."""

    metric: Literal["euclidean", "mahalanobis"] = "euclidean"
    """`mahalanobis` measures by the covariance pooled over the classes, which is the scatter over N."""
    ridge: NonNegative = 0.0
    """λ: adds λI to that covariance."""

    def fit(self, data: Sample) -> NearestMeanModel:
        """Compute the class means and, for the Mahalanobis distance, the pooled covariance."""
        m = data.means
        center = m.mean(axis=0)
        parameters: dict[str, Any] = {"means": dict(zip(data.classes, m, strict=True))}
        weights = m
        centered_weights = m - center
        if self.metric == "mahalanobis":
            pooled_model = Gaussian(shared=True, ridge=self.ridge).fit(data)
            parameters["covariance"] = pooled_model.covariances[0]
            Sigma_inverse = pooled_model.whiteners[0].inverse
            weights = weights @ Sigma_inverse
            centered_weights = centered_weights @ Sigma_inverse
        biases = -compute_row_dots(centered_weights, (m + center) / 2)
        polynomial = Polynomial(weights, -compute_row_dots(weights, m) / 2)
        return NearestMeanModel(centered_weights, biases, parameters, share_scores=0.0, textbook_polynomial=polynomial)

    def score_leave_one_out(self, data: Sample) -> ClassScores | None:
        """Scale each row's distance to its class mean by N/(N − 1), which is the effect of removing the row."""
        if self.metric == "mahalanobis":
            # Fisher's midpoint rule is the same rule with S_w = nΣ in place of Σ.
            n = len(data.y) - 1
            class_scores = Fisher(ridge=self.ridge * n).score_leave_one_out(data)
            if class_scores is None:
                return None
            return replace(class_scores, scores=class_scores.scores * n, error_bound=class_scores.error_bound * n)
        size_ratios = data.counts / (data.counts - data.membership)
        D = size_ratios * np.column_stack([np.linalg.norm(data.X - mean, axis=1) for mean in data.means])
        max_distances: Floats = D.max(axis=1)
        error_bound = 300 * ROUNDING_TOLERANCE * max_distances * (max_distances + np.abs(data.X).sum(axis=1))
        return ClassScores(-(D**2) / 2, error_bound=error_bound)

    def get_unused_options(self, quantity: str, d: int, c: int, parameters: Mapping[str, Any]) -> set[str]:
        """Return every option for the means, and otherwise `ridge` for the Euclidean distance."""
        if quantity == "means":
            return {"metric", "ridge"}
        return {"ridge"} if self.metric == "euclidean" else set()
