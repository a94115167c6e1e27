"""The multilayer perceptron, fitted by scikit-learn.

Each hidden layer computes h = f(Wx + b) from the previous layer, and the outputs estimate P(ω|x).
Back-propagation gives the gradient of the cross-entropy, which the optimizer minimizes from random initial weights.
"""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from labreport.classifiers.base import Estimator, Trace, estimators
from labreport.classifiers.sklearn.adapter import SklearnPosteriorModel, fit_sklearn_estimator, get_random_state
from labreport.core.options import Count, NonNegative, Positive
from labreport.numerics.sample import Sample

BATCH_SIZE = 200
LayerSize = Annotated[Count, Field(le=10_000)]


@estimators.register("mlp")
class MLP(Estimator):
    """A multilayer perceptron, trained by back-propagation."""

    is_randomized = True

    hidden: LayerSize | Annotated[list[LayerSize], Field(min_length=1, max_length=10)] = 10
    """The number of hidden units, or a list with one number for each hidden layer."""
    activation: Literal["relu", "tanh", "logistic"] = "relu"
    """f, the hidden units' function."""
    solver: Literal["adam", "sgd", "lbfgs"] = "adam"
    """The optimizer. The first two take batches of 200 rows."""
    rate: Positive = 0.01
    """The step size of `adam` and `sgd`."""
    penalty: NonNegative = 1e-4
    """The weight of the L2 penalty, which scikit-learn calls alpha."""
    max_iterations: Count = Field(1000, le=1_000_000)
    """Stop after this many passes through the rows, converged or not."""

    def fit(self, data: Sample) -> SklearnPosteriorModel:
        """Train the network, and keep its loss curve if the solver records one."""
        from sklearn.neural_network import MLPClassifier

        network = MLPClassifier(
            self.hidden,
            self.activation,
            solver=self.solver,
            alpha=self.penalty,
            batch_size=min(BATCH_SIZE, len(data.y)),
            learning_rate_init=self.rate,
            max_iter=self.max_iterations,
            random_state=get_random_state(data),
        )
        converged = fit_sklearn_estimator(network, data.X, data.y)
        trace = None
        if self.solver != "lbfgs":
            update_counts = math.ceil(len(data.y) / BATCH_SIZE) * np.arange(1, network.n_iter_ + 1)
            trace = Trace("cross_entropy", update_counts, np.array(network.loss_curve_))
        parameters = {"iterations": int(network.n_iter_), "loss": float(network.loss_), "converged": converged}
        return SklearnPosteriorModel(network, parameters, converged, training_trace=trace, class_sizes=data.counts)

    def get_unused_options(self, quantity: str, d: int, c: int, parameters: Mapping[str, Any]) -> set[str]:
        """Return `rate` for `lbfgs`, which chooses its step sizes by line search."""
        return {"rate"} if self.solver == "lbfgs" else set()
