"""The Bayes classifier for normal densities.

    ln p(x|ωᵢ) = −½ (x − μᵢ)ᵀ Σᵢ⁻¹ (x − μᵢ) − ½ ln|Σᵢ| − (d/2) ln 2π

μᵢ is the class mean, and Σᵢ = Sᵢ/Nᵢ for the class's scatter matrix Sᵢ. The decision boundary is quadratic, or linear
if Σ is shared.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from labreport.classifiers.base import ClassScores, DensityModel, Estimator, Polynomial, estimators
from labreport.core.arrays import Floats
from labreport.core.exceptions import InputError
from labreport.core.options import NonNegative
from labreport.numerics.covariance import (
    DiagonalDowndate,
    Downdate,
    Whitener,
    compute_row_dots,
    compute_scatter_matrices,
    estimate_downdate_error,
)
from labreport.numerics.rounding import LOG_TIE_TOLERANCE
from labreport.numerics.sample import Sample


@dataclass(eq=False)
class GaussianModel(DensityModel):
    """A normal density for each class, with `means` of (c, d) and `covariances` of (c, d, d)."""

    classes: tuple[str, ...]
    means: Floats
    covariances: Floats
    whiteners: list[Whitener]
    shared: bool
    """Whether all classes have the same covariance."""
    extra_parameters: Mapping[str, Floats] = field(default_factory=dict)
    """Other quantities to report, each with an entry per class."""

    @classmethod
    def from_moments(
        cls, data: Sample, means: Floats, covariances: Floats, **extra_parameters: Floats
    ) -> "GaussianModel":
        """Create the model, or raise InputError if a covariance is singular."""
        whiteners = [Whitener.from_matrix(Sigma, data, i) for i, Sigma in enumerate(covariances)]
        is_shared = bool((covariances == covariances[0]).all())
        return cls(data.classes, means, covariances, whiteners, is_shared, extra_parameters)

    def scores(self, X: Floats) -> Floats:
        """Return ln p(x|ωᵢ) of (n, c)."""
        columns = [
            _compute_log_normal(whitener.compute_squared_distances(X - mu), whitener.log_determinant, len(mu))
            for mu, whitener in zip(self.means, self.whiteners, strict=True)
        ]
        return np.column_stack(columns)

    def compute_class_scores(self, X: Floats) -> ClassScores:
        """Return the log densities, with the tie tolerance of closed-form log-likelihoods."""
        return ClassScores(self.scores(X), self.prior_weight, tolerance=LOG_TIE_TOLERANCE)

    def parameters(self) -> dict[str, Any]:
        """Return the means, the covariances and `extra_parameters`, each by class name."""
        quantities = {"means": self.means, "covariances": self.covariances, **self.extra_parameters}
        return {key: dict(zip(self.classes, values, strict=True)) for key, values in quantities.items()}

    def get_polynomial(self) -> Polynomial:
        """Return gᵢ(x) = −½ xᵀΣᵢ⁻¹x + μᵢᵀΣᵢ⁻¹x − ½ μᵢᵀΣᵢ⁻¹μᵢ − ½ ln|Σᵢ|, without the terms common to all classes."""
        inverses = np.array([whitener.inverse for whitener in self.whiteners])
        weights = np.einsum("cij,cj->ci", inverses, self.means)
        biases = -compute_row_dots(weights, self.means) / 2
        if self.shared:
            return Polynomial(weights, biases)
        log_determinants = np.array([whitener.log_determinant for whitener in self.whiteners])
        return Polynomial(weights, biases - log_determinants / 2, -inverses / 2)


@estimators.register("gaussian")
class Gaussian(Estimator):
    """The Bayes classifier with a normal density for each class."""

    covariance: Literal["full", "diagonal", "spherical"] = "full"
    """`diagonal` takes the features as independent; `spherical` also gives them one variance."""
    shared: bool = False
    """Pool one covariance over the classes, which makes the rule linear."""
    estimate: Literal["ml", "unbiased"] = "ml"
    """`ml` divides the scatter by N; `unbiased` by N − 1, or by N − classes when shared."""
    ridge: NonNegative = 0.0
    """λ: adds λI to each covariance."""

    def fit(self, data: Sample) -> GaussianModel:
        """Estimate the mean and the covariance of each class."""
        scatters, divisors = self._compute_scatters(data)
        if not divisors.all():
            class_name = data.classes[divisors.argmin()]
            raise InputError(f"class `{class_name}` has 1 training row, and `estimate: unbiased` needs 2")
        covariances = np.array([self._apply_constraints(S / N) for S, N in zip(scatters, divisors, strict=True)])
        if self.shared:
            whiteners = [Whitener.from_matrix(covariances[0], data)] * len(covariances)
        else:
            whiteners = [Whitener.from_matrix(Sigma, data, i) for i, Sigma in enumerate(covariances)]
        return GaussianModel(data.classes, data.means, covariances, whiteners, self.shared)

    def score_leave_one_out(self, data: Sample) -> ClassScores | None:
        """Downdate the fit: removing x, with u = x − μ, changes μ by −u/(N − 1) and S by −uuᵀ·N/(N − 1)."""
        scatters, divisors = self._compute_scatters(data)
        if divisors.min() < 2:
            return None
        scores = self.fit(data).scores(data.X)
        relative_error = np.empty(len(data.y))
        for i, rows in enumerate(data.groups):
            members = np.flatnonzero(data.y == i)
            size_ratio = len(rows) / (len(rows) - 1)
            U = rows - data.means[i]
            A = self._apply_constraints(scatters[i] / (divisors[i] - 1))
            whitener = Whitener.from_matrix(A, data, None if self.shared else i)
            downdate = self._build_downdate(A, whitener, U, size_ratio / (divisors[i] - 1))
            log_determinant = whitener.log_determinant + downdate.log_determinant_change
            affected_classes = range(len(data.classes)) if self.shared else [i]
            for j in affected_classes:
                R = size_ratio * U if j == i else rows - data.means[j]
                scores[members, j] = _compute_log_normal(downdate.compute_squared_distances(R), log_determinant, len(A))
            relative_error[members] = estimate_downdate_error(whitener, downdate.retained_fraction, rows)
        error_bound = relative_error * (100 + np.abs(scores.max(axis=1)))
        return ClassScores(scores, prior_weight=1.0, tolerance=LOG_TIE_TOLERANCE, error_bound=error_bound)

    def get_unused_options(self, quantity: str, d: int, c: int, parameters: Mapping[str, Any]) -> set[str]:
        """Return every option for the means, and otherwise `covariance` if there is one feature."""
        if quantity == "means":
            return set(type(self).model_fields)
        return {"covariance"} if d == 1 else set()

    def _compute_scatters(self, data: Sample) -> tuple[Floats, Floats]:
        """Return scatter matrices of (c, d, d), and the divisors of (c,) that make them covariances."""
        scatters = compute_scatter_matrices(data)
        divisors = data.counts.astype(float) - (self.estimate == "unbiased")
        if self.shared:
            return np.broadcast_to(scatters.sum(axis=0), scatters.shape), np.full_like(divisors, sum(divisors))
        return scatters, divisors

    def _apply_constraints(self, Sigma: Floats) -> Floats:
        """Restrict a full covariance matrix to the form `covariance`, and add the ridge."""
        d = len(Sigma)
        if self.covariance == "full":
            return Sigma + self.ridge * np.eye(d)
        variances = np.diag(Sigma) if self.covariance == "diagonal" else np.full(d, np.diag(Sigma).mean())
        return np.diag(variances + self.ridge)

    def _build_downdate(self, A: Floats, whitener: Whitener, U: Floats, b: float) -> Downdate | DiagonalDowndate:
        """Return A − b·uuᵀ for each row u of U, restricted to the form `covariance`."""
        if self.covariance == "full":
            return Downdate(whitener, U, b)
        squares = U**2 if self.covariance == "diagonal" else (U**2).mean(axis=1, keepdims=True)
        return DiagonalDowndate(np.diag(A), b * squares)


def _compute_log_normal(squared_distances: Floats, log_determinant: Floats | float, d: int) -> Floats:
    return np.asarray(-(squared_distances + log_determinant + d * np.log(2 * np.pi)) / 2)
