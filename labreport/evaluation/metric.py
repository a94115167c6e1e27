"""The base class of metrics, which are reported beside the error counts."""

from abc import abstractmethod
from typing import ClassVar

from labreport.classifiers.decision import Classifier
from labreport.core.arrays import Floats
from labreport.core.options import Options
from labreport.core.registry import Registry, find_registrations
from labreport.evaluation.outcome import Outcome


class Metric(Options):
    """A number, or one number for each class, that is computed from the outcome of an evaluation."""

    theoretical: ClassVar[bool] = False
    """Whether it is a property of the fitted model, and so the same under every evaluation."""
    is_error_rate: ClassVar[bool] = False
    """Whether the report prints it as a percentage, as it does the errors."""

    def get_incompatibility(self, classes: tuple[str, ...]) -> str | None:
        """Return why the metric is undefined for `classes`, or None if it is defined."""
        return None

    @abstractmethod
    def of(self, outcome: Outcome, classifier: Classifier) -> float | Floats | None:
        """Compute the metric.

        Parameters
        ----------
        outcome : Outcome
            The decisions on the tested rows.
        classifier : Classifier
            The model of the whole training set, with its priors.

        Returns
        -------
        float, ndarray of shape (c,), or None
            NaN stands for 0/0. None means that the metric does not apply to this classifier.
        """


class TwoClassMetric(Metric):
    """A metric that is defined only for two classes."""

    def get_incompatibility(self, classes: tuple[str, ...]) -> str | None:
        """Return an explanation unless there are exactly two classes."""
        return None if len(classes) == 2 else f"it needs two classes, and the experiment has {len(classes)}"


metrics: Registry[Metric] = Registry("metric", Metric, "labreport.evaluation", find_registrations(__file__, "metrics"))
