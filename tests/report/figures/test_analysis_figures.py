"""`figures` selects among the figures of analyses."""

import pytest

import labreport

ROWS = [[150, 45, "a"], [154, 49, "a"], [158, 46, "a"], [176, 70, "b"], [180, 78, "b"], [184, 73, "b"]]
TREE = {"hierarchical": {"clusters": 2}}


def build_spec(**experiment):
    return {
        "datasets": {"d": {"columns": ["height", "weight", "kind"], "label": "kind", "rows": ROWS}},
        "experiments": {"e": {"train": "d", **experiment}},
    }


def list_figure_ids(directory, **experiment):
    labreport.run(build_spec(**experiment), directory, ["svg"])
    return {path.stem[path.stem.index("e.") :] for path in directory.glob("figures/*e.*.svg")}


def test_default_figures_have_their_released_ids(tmp_path):
    analyses = {**TREE, "parameters": None, "density": {"h": 6}}
    assert list_figure_ids(tmp_path, analyses=analyses) == {"e.clusters", "e.dendrogram", "e.histograms", "e.densities"}


def test_listing_an_analysis_figure_excludes_the_others(tmp_path):
    figures = {"tree": {"method": "cluster_dendrogram"}}
    assert list_figure_ids(tmp_path, analyses=TREE, estimators={"fisher": None}, figures=figures) == {"e.tree"}


def test_listing_only_classifier_figures_keeps_the_analysis_figures(tmp_path):
    figure_ids = list_figure_ids(tmp_path, analyses=TREE, estimators={"fisher": None}, figures={"scatter": None})
    assert figure_ids == {"e.scatter", "e.clusters", "e.dendrogram"}


@pytest.mark.parametrize(
    ("figure", "message"),
    [
        ("density_estimates", "it needs one of these analyses: `density`"),
        ("analysis_plots", "it needs a plug-in analysis"),
        ("boundary", "the experiment has no estimators"),
    ],
)
def test_an_inapplicable_figure_is_an_error(tmp_path, figure, message):
    with pytest.raises(labreport.InputError, match=message):
        list_figure_ids(tmp_path, analyses=TREE, figures={figure: None})


PLUGIN = '''
import labreport

class Blank(labreport.Finding):
    def parameters(self):
        return {}

    def plots(self):
        yield labreport.Plot("Blank.")

@labreport.analyses.register("blank")
class BlankAnalysis(labreport.Analysis):
    """Draws an empty plot."""

    def run(self, data):
        return Blank()
'''


def test_the_plots_of_a_plugin_finding_are_named_after_its_analysis(tmp_path):
    (tmp_path / "blank.py").write_text(PLUGIN, "utf-8")
    labreport.run(build_spec(analyses={"blank": None}), tmp_path, ["svg"], plugins=[tmp_path / "blank.py"])
    (path,) = tmp_path.glob("figures/*.svg")
    assert path.stem.endswith("e.blank.plot")
