"""The base classes of analyses, which study a dataset without producing a classifier."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from labreport.classifiers.decision import Costs
from labreport.core.arrays import Floats
from labreport.core.options import Options
from labreport.core.registry import Registry, find_registrations
from labreport.numerics.sample import Sample


class Finding(ABC):
    """The result of an analysis. A subclass must define `parameters`, and may define `plots`."""

    @abstractmethod
    def parameters(self) -> dict[str, Any]:
        """Return the values to store in results.json.

        Returns
        -------
        dict
            Numbers, arrays and mappings of them, by name.
        """

    def apply_priors(self, priors: Floats) -> "Finding":
        """Return the finding under the experiment's priors, of (c,). Called if the analysis `uses_priors`."""
        return self

    def apply_costs(self, costs: Costs) -> "Finding":
        """Return the finding under the experiment's `loss` and `reject`. Called if the analysis `uses_costs`."""
        return self


class Analysis(Options):
    """The options of an analysis. Unlabeled rows are passed to it as one class."""

    seeded: ClassVar[bool] = False
    """Whether it draws random numbers, which must then come from `data.seed`."""

    @property
    def uses_priors(self) -> bool:
        """Whether the finding depends on the experiment's priors, so that a sweep over them repeats the analysis."""
        return False

    @property
    def uses_costs(self) -> bool:
        """Whether the finding depends on `loss` and `reject`, so that a sweep over them repeats the analysis."""
        return False

    @abstractmethod
    def run(self, data: Sample) -> Finding:
        """Run the analysis.

        Parameters
        ----------
        data : Sample
            The experiment's training rows after any steps, with `X` of shape (n, d).

        Returns
        -------
        Finding
            The result, which is stored and reported.
        """


analyses: Registry[Analysis] = Registry(
    "analysis", Analysis, "labreport.analysis", find_registrations(__file__, "analyses")
)
