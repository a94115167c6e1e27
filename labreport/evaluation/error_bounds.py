"""The Bayes error of the Gaussians that a classifier assumes, and two upper bounds on it."""

import math
from typing import ClassVar

import numpy as np

from labreport.classifiers.decision import Classifier
from labreport.core.arrays import Floats
from labreport.evaluation.metric import Metric, TwoClassMetric, metrics
from labreport.evaluation.outcome import Outcome
from labreport.utils.progress import track_progress

SOBOL_POINT_COUNT = 2**17
SOBOL_BATCH_SIZE = 2**11


def extract_gaussians(classifier: Classifier) -> tuple[Floats, Floats] | None:
    """Return the means (c, d) and covariances (c, d, d), or None unless the model has one Gaussian for each class."""
    parameters = classifier.model.parameters()
    parameters = parameters.get("after_steps", parameters)
    if not all(isinstance(parameters.get(key), dict) for key in ("means", "covariances")):
        return None
    means = np.array(list(parameters["means"].values()))
    covariances = np.array(list(parameters["covariances"].values()))
    return (means, covariances) if means.ndim == 2 and covariances.ndim == 3 else None


def compute_chernoff_bound(means: Floats, covariances: Floats, priors: Floats, beta: float) -> float:
    """Compute P₁^β P₂^(1−β) ∫ p₁^β p₂^(1−β) dx for two Gaussians."""
    difference = means[0] - means[1]
    blended_covariance = (1 - beta) * covariances[0] + beta * covariances[1]
    log_determinants = np.linalg.slogdet([blended_covariance, *covariances]).logabsdet
    mean_term = beta * (1 - beta) * difference @ np.linalg.solve(blended_covariance, difference)
    covariance_term = log_determinants @ [1, beta - 1, -beta]
    return float(priors[0] ** beta * priors[1] ** (1 - beta) * np.exp(-(mean_term + covariance_term) / 2))


def find_best_beta(means: Floats, covariances: Floats, priors: Floats) -> float:
    """Find the β in [0, 1] that minimizes the Chernoff bound."""
    from scipy.optimize import minimize_scalar

    def compute_log_bound(beta: float) -> float:
        return math.log(max(compute_chernoff_bound(means, covariances, priors, beta), 1e-300))

    # The bounded search never evaluates the endpoints, so they are compared afterwards.
    result = minimize_scalar(compute_log_bound, bounds=(0.0, 1.0), args=(), method="bounded", options={"xatol": 1e-9})
    return min(float(result.x), 0.0, 1.0, key=compute_log_bound)


class _ErrorBound(TwoClassMetric):
    theoretical: ClassVar[bool] = True


@metrics.register("chernoff")
class Chernoff(_ErrorBound):
    """The Chernoff bound on the Bayes error of two Gaussians, at the best β."""

    def of(self, outcome: Outcome, classifier: Classifier) -> float | None:
        """Return the bound, or None if the model has no Gaussians."""
        moments = extract_gaussians(classifier)
        if moments is None:
            return None
        return compute_chernoff_bound(*moments, classifier.priors, find_best_beta(*moments, classifier.priors))


@metrics.register("bhattacharyya")
class Bhattacharyya(_ErrorBound):
    """The Chernoff bound at β = 1/2."""

    def of(self, outcome: Outcome, classifier: Classifier) -> float | None:
        """Return the bound, or None if the model has no Gaussians."""
        moments = extract_gaussians(classifier)
        return None if moments is None else compute_chernoff_bound(*moments, classifier.priors, 0.5)


@metrics.register("bayes_error")
class BayesError(Metric):
    """The least error that any rule has on the classifier's Gaussians. Exact for two with one covariance."""

    theoretical: ClassVar[bool] = True

    def of(self, outcome: Outcome, classifier: Classifier) -> float | None:
        """Return the Bayes error, or None if the model has no Gaussians."""
        moments = extract_gaussians(classifier)
        if moments is None:
            return None
        means, covariances = moments
        if len(means) == 2 and np.array_equal(*covariances):
            return _compute_linear_bayes_error(means, covariances[0], classifier.priors)
        return _estimate_bayes_error(means, covariances, classifier.priors)


def _compute_linear_bayes_error(means: Floats, covariance: Floats, priors: Floats) -> float:
    """Compute P₁ Q(r/2 + t/r) + P₂ Q(r/2 − t/r), for the Mahalanobis distance r and t = ln(P₁/P₂)."""
    difference = means[0] - means[1]
    r = math.sqrt(difference @ np.linalg.solve(covariance, difference))
    if not r:
        return float(priors.min())
    shift = math.log(priors[0] / priors[1]) / r
    class_errors = [math.erfc((r / 2 + sign * shift) / math.sqrt(2)) / 2 for sign in (1, -1)]
    return float(priors @ class_errors)


def _estimate_bayes_error(means: Floats, covariances: Floats, priors: Floats) -> float:
    """Average 1 − max P(ω|x) over unscrambled Sobol points, which are the same on every machine."""
    from scipy.special import ndtri
    from scipy.stats.qmc import Sobol

    class_count, feature_count = means.shape
    cholesky_factors = np.linalg.cholesky(covariances)
    inverse_factors = np.linalg.inv(cholesky_factors)
    log_weights = np.log(priors) - np.log(np.diagonal(cholesky_factors, 0, 1, 2)).sum(axis=1)
    sobol = Sobol(feature_count, scramble=False)
    error_sums = np.zeros(class_count)
    batch_count = SOBOL_POINT_COUNT // SOBOL_BATCH_SIZE
    for _ in track_progress(range(batch_count), batch_count, "Bayes error"):
        z = ndtri(sobol.random(SOBOL_BATCH_SIZE) + 0.5 / SOBOL_POINT_COUNT).T.copy()  # (d, n) standard normal points
        for class_index in range(class_count):
            x = cholesky_factors[class_index] @ z + means[class_index][:, None]
            whitened = (inverse @ (x - mean[:, None]) for inverse, mean in zip(inverse_factors, means, strict=True))
            squared_distances = np.array([np.einsum("dn,dn->n", points, points) for points in whitened])
            log_joint = log_weights[:, None] - squared_distances / 2
            max_posteriors = 1 / np.exp(log_joint - log_joint.max(axis=0)).sum(axis=0)
            error_sums[class_index] += (1 - max_posteriors).sum()
    return float(priors @ error_sums / SOBOL_POINT_COUNT)
