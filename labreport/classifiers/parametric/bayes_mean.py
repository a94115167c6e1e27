"""Bayesian estimation of each class's mean, for normal densities.

With the prior μ ~ N(μ₀, Σ₀), and N rows of mean m and covariance Σ, the posterior is N(μ_N, Σ_N):

    K = Σ₀(Σ₀ + Σ/N)⁻¹      μ_N = μ₀ + K(m − μ₀)      Σ_N = KΣ/N

The Bayes rule then uses the predictive density N(μ_N, Σ + Σ_N).
"""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from labreport.classifiers.base import Estimator, estimators
from labreport.classifiers.parametric.gaussian import Gaussian, GaussianModel
from labreport.core.arrays import Floats
from labreport.core.options import NonNegative, Text
from labreport.numerics.covariance_options import Covariance, Mean, convert_covariance, convert_mean, expand_by_class
from labreport.numerics.sample import Sample


@estimators.register("bayes_mean")
class BayesMean(Estimator):
    """The Bayes classifier for normal densities, with a normal prior on each class's mean."""

    prior_mean: Literal["overall"] | Mean | dict[Text, Mean] = "overall"
    """μ₀: the mean of all the training rows, a number for each feature, or a mapping that gives each class its own."""
    prior_variance: Covariance | dict[Text, Covariance]
    """Σ₀: one variance, one for each feature or a matrix; or a mapping that gives each class its own."""
    covariance: Literal["ml", "unbiased"] | Covariance | dict[Text, Covariance] = "ml"
    """Σ: how to estimate it from each class's rows, or its known value, written like `prior_variance`."""
    ridge: NonNegative = 0.0
    """λ: adds λI to an estimated covariance."""

    def fit(self, data: Sample) -> GaussianModel:
        """Compute the predictive density of each class."""
        if self.prior_mean == "overall":
            mu_0 = np.tile(data.X.mean(axis=0), (len(data.classes), 1))
        else:
            prior_means = expand_by_class(self.prior_mean, data, "prior_mean")
            mu_0 = np.array([convert_mean(mean, data, "prior_mean") for mean in prior_means])
        Sigma_0 = self._convert_covariances("prior_variance", data)
        if isinstance(self.covariance, str):
            Sigma = Gaussian(estimate=self.covariance, ridge=self.ridge).fit(data).covariances
        else:
            Sigma = self._convert_covariances("covariance", data)
        mu_N, Sigma_N = compute_mean_posteriors(data, mu_0, Sigma_0, Sigma)
        return GaussianModel.from_moments(
            data, mu_N, Sigma + Sigma_N, ml_means=data.means, posterior_covariances=Sigma_N
        )

    def get_unused_options(self, quantity: str, d: int, c: int, parameters: Mapping[str, Any]) -> set[str]:
        """Return every option for the sample means, and otherwise `ridge` if the covariance is known."""
        if quantity == "ml_means":
            return set(type(self).model_fields)
        return set() if isinstance(self.covariance, str) else {"ridge"}

    def _convert_covariances(self, option: str, data: Sample) -> Floats:
        """Return the value of the option as matrices of (c, d, d)."""
        values = expand_by_class(getattr(self, option), data, option)
        return np.array([convert_covariance(value, data, option) for value in values])


def compute_mean_posteriors(data: Sample, mu_0: Floats, Sigma_0: Floats, Sigma: Floats) -> tuple[Floats, Floats]:
    """Return μ_N of (c, d) and Σ_N of (c, d, d), for μ₀ of (c, d), and Σ₀ and Σ of (c, d, d) or (d, d)."""
    N = data.counts[:, None, None]
    K = np.linalg.solve(Sigma_0 + Sigma / N, Sigma_0).mT
    mu_N = mu_0 + np.einsum("cij,cj->ci", K, data.means - mu_0)
    Sigma_N = K @ Sigma / N
    return mu_N, (Sigma_N + Sigma_N.mT) / 2
