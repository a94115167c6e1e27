"""The base class of the figures that show analysis runs."""

from typing import ClassVar

from labreport.analysis.base import Finding
from labreport.core.exceptions import format_names
from labreport.report.figures.base import Figure
from labreport.report.view import View
from labreport.results.instances import ExperimentInstance

CLUSTERING_METHODS = ("kmeans", "fuzzy", "hierarchical", "mixture", "spectral")


class AnalysisFigure(Figure):
    """A figure of analysis runs. `draw` receives a view of the runs whose findings are of `finding_type`."""

    shows_analyses = True
    displayed_fit = "none"

    finding_type: ClassVar[type[Finding]]
    analysis_methods: ClassVar[tuple[str, ...]]
    """The built-in analyses that it can show."""
    default_name: ClassVar[str]
    """The last part of its id, when the spec does not list it."""

    def get_incompatibility(self, instance: ExperimentInstance) -> str | None:
        """Require one of `analysis_methods`, or a plug-in analysis, whose finding type is unknown until it runs."""
        for analysis in instance.config.analyses:
            is_plugin = not type(analysis.options).__module__.startswith("labreport.")
            if is_plugin or analysis.method in self.analysis_methods:
                return None
        if not self.analysis_methods:
            return "it needs a plug-in analysis"
        return f"it needs one of these analyses: {format_names(self.analysis_methods)}"

    def split_view(self, view: View) -> dict[str, View]:
        """Return the views to draw separately, each under the prefix of its figures' names."""
        return {"": view}
