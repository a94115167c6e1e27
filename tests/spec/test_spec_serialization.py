"""The spec stored in results.json includes its defaults, and reproduces the results."""

import json

import labreport
from tests.support.helpers import build_spec
from tests.support.pipeline_spec import PIPELINE_SPEC

SWEPT_SPEC = build_spec(
    estimators="{fisher: , knn: {sweep: {k: [1, 3]}}}", experiment="sweep: {priors: [equal, {A: 0.2, B: 0.8}]}"
)


def test_the_stored_spec_includes_defaults(workspace):
    stored_spec = workspace.run_spec(SWEPT_SPEC).results.spec
    assert stored_spec["seed"] == 0
    assert stored_spec["experiments"]["e"]["estimators"]["fisher"]["threshold"] == "midpoint"


def test_a_stored_spec_with_sweeps_reproduces_the_runs(workspace):
    expected = workspace.run_spec(SWEPT_SPEC).results
    assert workspace.run_spec(json.dumps(expected.spec)).runs == expected.runs


def test_a_stored_spec_with_steps_tuning_metrics_and_analyses_reproduces_the_results(workspace):
    workspace.run_spec(PIPELINE_SPEC)
    expected = json.loads((workspace.output_directory / "results.json").read_text("utf-8"))
    labreport.run(expected["spec"], workspace.path / "rerun", "json")
    actual = json.loads((workspace.path / "rerun" / "results.json").read_text("utf-8"))
    assert actual | {"spec": None} == expected | {"spec": None}
