"""Estimates of each class's mean and covariance.

    m = 1/N · Σₖ xₖ,    Σ̂ = 1/N · Σₖ (xₖ − m)(xₖ − m)ᵀ

With Σ known and the prior μ ~ N(μ₀, Σ₀), the posterior of the mean is N(μ_N, Σ_N), where

    K = Σ₀ (Σ₀ + Σ/N)⁻¹,    μ_N = μ₀ + K (m − μ₀),    Σ_N = K Σ/N
"""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from labreport.analysis.base import Analysis, Finding, analyses
from labreport.analysis.sampling import select_first_rows
from labreport.classifiers.parametric.bayes_mean import compute_mean_posteriors
from labreport.core.arrays import Floats
from labreport.core.exceptions import InputError, OptionError, format_names
from labreport.core.options import Count, Number, Positive, Text
from labreport.numerics.covariance import compute_scatter_matrices
from labreport.numerics.covariance_options import convert_covariance
from labreport.numerics.sample import Sample

Vector = Number | list[Number]
Covariance = Positive | list[Positive] | list[list[Number]]


@dataclass(frozen=True, eq=False)
class Moments:
    """Means of (c, d) and covariances of (c, d, d)."""

    means: Floats
    covariances: Floats


@dataclass(frozen=True, eq=False)
class ParameterEstimates(Finding):
    """The estimated mean and covariance of each class."""

    data: Sample
    """The rows that were used."""
    sample: Moments
    posterior: Moments | None
    """The posterior distribution of each class's mean, for `estimate: bayes`."""

    @property
    def true_moments(self) -> Moments | None:
        """The true moments of each class, or None unless the data was generated from Gaussians."""
        if not self.data.truth:
            return None
        means = []
        covariances = []
        for mixture in self.data.truth:
            mean = mixture.weights @ mixture.means
            deviations = mixture.means - mean
            within_components = np.tensordot(mixture.weights, mixture.covariances, 1)
            between_components = deviations.T * mixture.weights @ deviations
            means.append(mean)
            covariances.append(within_components + between_components)
        return Moments(np.array(means), np.array(covariances))

    def parameters(self) -> dict[str, Any]:
        """Return the sample, posterior and true moments, each keyed by class."""
        parameters: dict[str, Any] = {"rows": self.data.counts}
        for prefix, moments in (("", self.sample), ("posterior_", self.posterior), ("true_", self.true_moments)):
            if moments:
                parameters |= {f"{prefix}means": moments.means, f"{prefix}covariances": moments.covariances}
        return {key: dict(zip(self.data.classes, values, strict=True)) for key, values in parameters.items()}


@analyses.register("parameters")
class ParameterEstimation(Analysis):
    """The mean and covariance of each class, by maximum likelihood or by Bayesian estimation of the mean."""

    estimate: Literal["ml", "unbiased", "bayes"] = "ml"
    """`ml` divides the scatter by N, and `unbiased` by N − 1. `bayes` adds the mean's posterior to `ml`."""
    prior_mean: Vector | dict[Text, Vector] | None = None
    """μ₀, for `bayes`: a number for each feature, or a mapping from each class to those."""
    prior_covariance: Covariance | None = None
    """Σ₀, for `bayes`: one variance, a variance for each feature, or a matrix."""
    known_covariance: Covariance | None = None
    """Σ, for `bayes`, in the same forms. By default, each class's maximum-likelihood estimate."""
    rows: Count | None = None
    """Use only this many rows, from the start of each class."""

    @model_validator(mode="after")
    def _check_prior_matches_estimate(self) -> Self:
        if self.estimate == "bayes" and None in (self.prior_mean, self.prior_covariance):
            raise ValueError("`estimate: bayes` needs `prior_mean` and `prior_covariance`")
        if self.estimate != "bayes" and (self.prior_mean, self.prior_covariance, self.known_covariance) != (None,) * 3:
            raise ValueError("a prior or a known covariance is used only by `estimate: bayes`; add that")
        return self

    def run(self, data: Sample) -> ParameterEstimates:
        """Estimate the moments of each class."""
        data = select_first_rows(data, self.rows)
        divisors = data.counts - (self.estimate == "unbiased")
        if not divisors.all():
            raise InputError(f"class `{data.classes[divisors.argmin()]}` has 1 row, and `estimate: unbiased` needs 2")
        sample = Moments(data.means, compute_scatter_matrices(data) / divisors[:, None, None])
        return ParameterEstimates(
            data, sample, self._compute_posterior(data, sample) if self.estimate == "bayes" else None
        )

    def _compute_posterior(self, data: Sample, sample: Moments) -> Moments:
        mean = self._convert_prior_means(data)
        assert self.prior_covariance is not None  # The validator requires it for `estimate: bayes`.
        prior_covariance = convert_covariance(self.prior_covariance, data, "prior_covariance")
        known_covariances = sample.covariances
        if self.known_covariance is not None:
            known_covariances = convert_covariance(self.known_covariance, data, "known_covariance")
        return Moments(*compute_mean_posteriors(data, mean, prior_covariance, known_covariances))

    def _convert_prior_means(self, data: Sample) -> Floats:
        """Return `prior_mean` as a (c, d) array in the features after the steps."""
        means_by_class = (
            self.prior_mean if isinstance(self.prior_mean, dict) else dict.fromkeys(data.classes, self.prior_mean)
        )
        if set(means_by_class) != set(data.classes):
            raise InputError(f"`prior_mean` should name exactly the classes {format_names(data.classes)}")
        means = [np.array(means_by_class[name], dtype=float) for name in data.classes]
        d = len(data.original_features)
        if any(mean.shape not in ((), (d,)) for mean in means):
            message = f"`prior_mean` should have one number for each feature, {d} in all{data.units.size_hint}"
            raise OptionError(message, "prior_mean")
        return data.units.map_means(np.array([np.broadcast_to(mean, d) for mean in means]), "prior_mean")
