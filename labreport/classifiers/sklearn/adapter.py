"""Fitting a scikit-learn estimator, and converting its output to scores. Only a fit imports scikit-learn."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from labreport.classifiers.base import ClassScores, Model, Polynomial, Trace
from labreport.core.arrays import Floats, Ints
from labreport.core.exceptions import InputError
from labreport.numerics.rounding import LOG_TIE_TOLERANCE
from labreport.numerics.sample import Sample
from labreport.utils.progress import run_interruptibly

ResultT = TypeVar("ResultT")

_WARNINGS_LOCK = threading.RLock()
"""Warning filters are global to the process, so only one thread at a time may change them."""


def fit_sklearn_estimator(sklearn_estimator: Any, X: Floats, y: Ints | None = None) -> bool:
    """Fit the estimator in place, and return whether it converged."""
    from sklearn.exceptions import ConvergenceWarning

    with _translate_errors(sklearn_estimator) as caught_warnings:
        _call_interruptibly(sklearn_estimator, lambda: sklearn_estimator.fit(X, y))
    # MLPClassifier catches KeyboardInterrupt and only warns, so it would appear to be trained.
    if any("interrupted by user" in str(warning.message) for warning in caught_warnings):
        raise KeyboardInterrupt
    return not any(issubclass(warning.category, ConvergenceWarning) for warning in caught_warnings)


def get_random_state(data: Sample) -> int:
    """Return the sample's seed in the range that scikit-learn accepts."""
    return data.seed % 2**32


@contextmanager
def _translate_errors(sklearn_estimator: Any) -> Iterator[list[warnings.WarningMessage]]:
    """Record warnings, and convert exceptions to InputError, since they are caused by the options or the data."""
    with _WARNINGS_LOCK, warnings.catch_warnings(record=True) as caught_warnings:
        warnings.simplefilter("always")
        try:
            yield caught_warnings
        except Exception as error:
            reason = " ".join(str(error).split()) or type(error).__name__
            raise InputError(f"scikit-learn's {type(sklearn_estimator).__name__} failed: {reason}") from None


def _call_interruptibly(sklearn_estimator: Any, function: Callable[[], ResultT]) -> ResultT:
    """Call `function` so that Ctrl-C works for SVMs and trees too, which run in a single compiled call."""
    blocks_signals = type(sklearn_estimator).__module__.startswith(("sklearn.svm", "sklearn.tree"))
    return run_interruptibly(function) if blocks_signals else function()


@dataclass(eq=False)
class SklearnModel(Model):
    """A fitted scikit-learn classifier, with scores that reproduce its `predict`."""

    sklearn_estimator: Any
    fitted_parameters: dict[str, Any] = field(default_factory=dict)
    converged: bool = True
    discriminants: Polynomial | None = None
    training_trace: Trace | None = None

    def scores(self, X: Floats) -> Floats:
        """Return scores of (n, c). X may have no rows, which scikit-learn does not allow."""
        c = len(self.sklearn_estimator.classes_)
        if not len(X):
            return np.empty((0, c))
        with _translate_errors(self.sklearn_estimator):
            return _call_interruptibly(self.sklearn_estimator, lambda: self._compute_scores(X, c))

    def parameters(self) -> dict[str, Any]:
        """Return `fitted_parameters`."""
        return self.fitted_parameters

    def get_polynomial(self) -> Polynomial | None:
        """Return `discriminants`."""
        return self.discriminants

    def get_trace(self) -> Trace | None:
        """Return `training_trace`."""
        return self.training_trace

    def _compute_scores(self, X: Floats, c: int) -> Floats:
        """Use `decision_function`, or else `predict_proba`, or else the one-hot predictions."""
        y_pred = self.sklearn_estimator.predict(X)
        score_function: Callable[[Floats], Floats] | None = getattr(self.sklearn_estimator, "decision_function", None)
        score_function = score_function or getattr(self.sklearn_estimator, "predict_proba", None)
        scores = np.array(score_function(X), dtype=float) if score_function else np.eye(c)[y_pred]
        if scores.ndim == 1:
            scores = np.column_stack([-scores, np.zeros(len(X))])
        if scores.shape[1] != c:
            scores = np.eye(c)[y_pred]
        # `predict` may break a tied vote differently from the scores, and it takes precedence.
        mismatches = np.flatnonzero(scores.argmax(axis=1) != y_pred)
        scores[mismatches, y_pred[mismatches]] = np.nextafter(scores[mismatches].max(axis=1), np.inf)
        return scores


@dataclass(eq=False, kw_only=True)
class SklearnPosteriorModel(SklearnModel):
    """A model with the scores ln P(ωᵢ|x) − ln(Nᵢ/N). Empirical priors reproduce the estimator's posteriors."""

    class_sizes: Ints
    prior_weight = 1.0

    def compute_class_scores(self, X: Floats) -> ClassScores:
        """Return the scores, with the tie tolerance of log-likelihoods."""
        return ClassScores(self.scores(X), self.prior_weight, tolerance=LOG_TIE_TOLERANCE)

    def _compute_scores(self, X: Floats, c: int) -> Floats:
        posteriors = np.maximum(self.sklearn_estimator.predict_proba(X), np.finfo(float).tiny)
        return np.asarray(np.log(posteriors) - np.log(self.class_sizes / self.class_sizes.sum()))
