"""The base class of the iterative linear classifiers.

Each row is augmented to y = (x, 1), the rows of the second class are negated, and all are stacked as Y. A solver
then seeks an a with Ya > 0, and g(x) = a·y. With more than two classes, it solves one problem for each class against
the rest, and x is assigned to the largest gᵢ(x).
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from labreport.classifiers.base import MAX_TRACE_LENGTH, Estimator, LinearModel, Trace
from labreport.core.arrays import Floats, Ints
from labreport.core.exceptions import InputError
from labreport.numerics.sample import Sample
from labreport.utils.progress import track_progress

History = Callable[[Floats, Ints], Floats]
"""Maps Y and an array of step numbers to the criterion after each of those steps. Step 0 is the initial state."""


@dataclass(frozen=True, eq=False)
class SolverResult:
    """The solution of one two-class problem."""

    a: Floats
    """(d + 1,): the weights, followed by the bias."""
    step_count: int
    history: History
    parameters: dict[str, Any]
    """Additional values to store in results.json."""
    converged: bool = True
    updates_per_step: int = 1


def make_history(criteria: list[float]) -> History:
    """Return the history of a solver that recorded its criterion at every step."""
    return partial(_get_recorded_criteria, np.array(criteria))


def _get_recorded_criteria(criteria: Floats, Y: Floats, steps: Ints) -> Floats:
    return criteria[steps]


def require_finite(criterion: float) -> float:
    """Return `criterion`, or raise InputError if it shows that the solver has diverged."""
    if not np.isfinite(criterion):
        raise InputError("the weights diverged. Use a smaller `rate`, or standardize the features")
    return float(criterion)


class IterativeLinearEstimator(Estimator):
    """A linear classifier that is defined by an iterative solver for two classes."""

    trace_measure: ClassVar[str]
    """The message catalog key of the criterion in the training history."""

    @abstractmethod
    def solve(self, Y: Floats) -> SolverResult:
        """Seek an a with Ya > 0, for the augmented and sign-normalized rows Y of (n, d + 1)."""

    def fit(self, data: Sample) -> LinearModel:
        """Solve the two-class problem, or one problem for each class against the rest."""
        with np.errstate(over="ignore", invalid="ignore"):
            results = [self.solve(Y) for Y in _iter_two_class_problems(data)]
        A = np.array([result.a for result in results])
        converged = all(result.converged for result in results)
        records = [{"updates": result.step_count * result.updates_per_step, **result.parameters} for result in results]
        tracer = partial(self._compute_trace, data, results)
        if len(results) == 1:
            return LinearModel.two_class(A[0, :-1], A[0, -1], fitted=records[0], converged=converged, tracer=tracer)
        parameters: dict[str, Any] = {
            key: {name: record[key] for name, record in zip(data.classes, records, strict=True)} for key in records[0]
        }
        if "converged" in parameters:
            parameters["converged"] = converged
        return LinearModel(A[:, :-1], A[:, -1], parameters, converged=converged, tracer=tracer)

    def _compute_trace(self, data: Sample, results: list[SolverResult]) -> Trace:
        """Sum the criterion over the problems. A problem that has finished contributes its last value."""
        max_step_count = max(result.step_count for result in results)
        steps = np.linspace(0, max_step_count, min(max_step_count + 1, MAX_TRACE_LENGTH)).round().astype(int)
        criteria = [
            result.history(Y, np.minimum(steps, result.step_count))
            for Y, result in zip(_iter_two_class_problems(data), results, strict=True)
        ]
        return Trace(self.trace_measure, steps * results[0].updates_per_step, np.sum(criteria, axis=0))


def _iter_two_class_problems(data: Sample) -> Iterator[Floats]:
    """Yield Y for each class against the rest. With two classes, yield it only for the first."""
    Y = np.column_stack([data.X, np.ones(len(data.X))])
    problem_count = 1 if len(data.classes) == 2 else len(data.classes)
    for class_index in track_progress(range(problem_count), problem_count, "Classes"):
        yield np.where(data.y[:, None] == class_index, Y, -Y)
