"""The base class of models that wrap another model, and functions to unwrap them."""

from dataclasses import dataclass
from typing import Any, TypeVar

from labreport.classifiers.base import ClassScores, Model, Polynomial, Trace
from labreport.core.arrays import Floats, Ints

ModelT = TypeVar("ModelT", bound=Model)


@dataclass(frozen=True, eq=False)
class Wrapper(Model):
    """A model that delegates everything to `inner`. A subclass overrides what it changes."""

    inner: Model

    @property
    def prior_weight(self) -> float:  # type: ignore[override]
        """The inner model's prior weight."""
        return self.inner.prior_weight

    @property
    def converged(self) -> bool:  # type: ignore[override]
        """Whether the inner model converged."""
        return self.inner.converged

    @property
    def share_scores(self) -> Floats | float | None:  # type: ignore[override]
        """The inner model's class-frequency term."""
        return self.inner.share_scores

    def scores(self, X: Floats) -> Floats:
        """Return the inner model's scores."""
        return self.inner.scores(X)

    def compute_class_scores(self, X: Floats) -> ClassScores:
        """Return the inner model's scores and tie tolerances."""
        return self.inner.compute_class_scores(X)

    def parameters(self) -> dict[str, Any]:
        """Return the inner model's parameters."""
        return self.inner.parameters()

    def get_polynomial(self) -> Polynomial | None:
        """Return the inner model's discriminants."""
        return self.inner.get_polynomial()

    def get_projection(self) -> Floats | None:
        """Return the inner model's projection."""
        return self.inner.get_projection()

    def get_trace(self) -> Trace | None:
        """Return the inner model's training history."""
        return self.inner.get_trace()

    def get_support_indices(self) -> Ints | None:
        """Return the inner model's support vector indices."""
        return self.inner.get_support_indices()


def find_wrapped_model(model: Model, model_class: type[ModelT]) -> ModelT | None:
    """Return the outermost instance of `model_class` among `model` and the models that it wraps, or None."""
    if isinstance(model, model_class):
        return model
    return find_wrapped_model(model.inner, model_class) if isinstance(model, Wrapper) else None


def unwrap_model(model: Model) -> Model:
    """Return the model inside all wrappers."""
    return unwrap_model(model.inner) if isinstance(model, Wrapper) else model
