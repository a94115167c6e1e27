"""Logistic regression, fitted by scikit-learn.

    P(ωᵢ|x) = exp gᵢ(x) / Σⱼ exp gⱼ(x)      gᵢ(x) = wᵢ·x + bᵢ

The weights minimize −Σ ln P(ω|x) + (λ/2)‖w‖² over the training rows. Two classes need only one g.
"""

import numpy as np
from pydantic import Field

from labreport.classifiers.base import Estimator, LinearModel, estimators
from labreport.classifiers.sklearn.adapter import fit_sklearn_estimator
from labreport.core.options import Count, NonNegative
from labreport.numerics.sample import Sample


@estimators.register("logistic")
class Logistic(Estimator):
    """Logistic regression. With more than two classes, softmax regression."""

    penalty: NonNegative = 0.0
    """λ: adds (λ/2)‖w‖² to the loss. It is 1/C in scikit-learn's terms."""
    max_iterations: Count = Field(1000, le=1_000_000)
    """Stop the optimizer after this many iterations, converged or not."""

    def fit(self, data: Sample) -> LinearModel:
        """Fit on centered features, and convert the weights back to the original ones."""
        from sklearn.linear_model import LogisticRegression

        # Centering helps the optimizer and does not change the minimum. Without a penalty, the same holds for scaling.
        center = data.X.mean(axis=0)
        is_variable = np.ptp(data.X, axis=0) > 0
        scale = 1.0 if self.penalty else np.where(is_variable, data.X.std(axis=0), 1.0)
        C = 1 / self.penalty if self.penalty else np.inf
        sklearn_estimator = LogisticRegression(C=C, tol=1e-8, max_iter=self.max_iterations)
        converged = fit_sklearn_estimator(sklearn_estimator, (data.X - center) / scale, data.y)

        weights = sklearn_estimator.coef_ / scale
        biases = sklearn_estimator.intercept_ - weights @ center
        if len(data.classes) == 2:
            weights = np.array([-weights[0], np.zeros_like(center)])
            biases = np.array([-biases[0], 0.0])
        # The biases include the log class frequencies. They are removed, so that the experiment's priors replace them.
        biases -= np.log(data.counts / len(data.y))
        parameters = {"iterations": int(sklearn_estimator.n_iter_[0]), "converged": converged}
        return LinearModel(weights, biases, parameters, prior_weight=1.0, converged=converged)
