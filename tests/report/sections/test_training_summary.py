"""The report's summary of each fit."""

import json

from tests.support.helpers import build_spec


def render_report(workspace, estimator):
    spec = build_spec(estimators=f"{{{estimator}}}", experiment="figures: {}")
    return {path.suffix: path.read_text("utf-8") for path in workspace.run_spec(spec, ["json", "html"]).files}


def test_report_states_the_update_count_and_separability(workspace):
    files = render_report(workspace, "ho_kashyap: ")
    model = json.loads(files[".json"])["runs"][0]["model"]
    assert f"{model['updates']} updates, {'' if model['separable'] else 'not '}linearly separable" in files[".html"]


def test_report_states_the_leaf_count(workspace):
    assert "2 leaves" in render_report(workspace, "tree: {max_depth: 1}")[".html"]
