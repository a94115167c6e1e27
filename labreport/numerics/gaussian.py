"""A Gaussian mixture with known parameters: p(x) = Σₖ αₖ N(x; μₖ, Σₖ)."""

from dataclasses import dataclass

import numpy as np

from labreport.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Mixture:
    """m components in d dimensions: weights (m,), means (m, d) and covariances (m, d, d). One Gaussian has m = 1."""

    weights: Floats
    means: Floats
    covariances: Floats

    def get_marginal(self, features: list[int]) -> "Mixture":
        """Return the marginal distribution of the features with these indices."""
        return Mixture(self.weights, self.means[:, features], self.covariances[:, features][:, :, features])

    def compute_log_density(self, X: Floats) -> Floats:
        """Return ln p(x) for each row of X of (n, d)."""
        log_terms = []
        for weight, mean, L in zip(self.weights, self.means, np.linalg.cholesky(self.covariances), strict=True):
            Z = (X - mean) @ np.linalg.inv(L).T
            log_coefficient = np.log(weight) - np.log(np.diag(L)).sum() - len(mean) / 2 * np.log(2 * np.pi)
            log_terms.append(log_coefficient - np.einsum("nd,nd->n", Z, Z) / 2)
        return np.asarray(np.logaddexp.reduce(log_terms, axis=0))
