"""Semantic comparison of two results, through the API and the command."""

import json

import pytest

from tests.support.comparison import compare_specs
from tests.support.helpers import POINTS_CSV, REPOSITORY_ROOT, build_spec, run_command

ESTIMATORS = "{fisher: , gaussian: , linear: {method: gaussian, shared: true}, parzen: {h: 2, shrink: sqrt_n}, knn: {k: 2}, mse: }"
EXPERIMENT = "priors: {A: 0.3, B: 0.7}\nevaluation: {loo: , resubstitution: , kfold: {k: 5}}"


@pytest.mark.parametrize(
    "extra_rows", ["", "0.5,0.4,C\n0.9,0.1,C\n0.2,0.9,C\n0.7,0.8,C\n0.1,0.2,C\n1.0,0.6,C\n"], ids=["two", "three"]
)
def test_names_order_and_grouping_are_ignored(workspace, extra_rows):
    workspace.write_file("points.csv", POINTS_CSV + extra_rows)
    _, *rows = (POINTS_CSV + extra_rows).replace("A", "z").replace("B", "p").splitlines()
    workspace.write_file("other.txt", "\n".join(" ".join(row.split(",")[::-1]) for row in ["u,v,w", *rows]))
    priors = "{A: 0.3, B: 0.5, C: 0.2}" if extra_rows else "{A: 0.3, B: 0.7}"
    first = build_spec(estimators=ESTIMATORS, experiment=EXPERIMENT.replace("{A: 0.3, B: 0.7}", priors))
    result = compare_specs(
        workspace,
        first,
        f"""
datasets: {{mine: {{file: other.txt, label: w}}}}
experiments:
  two: &two
    train: mine
    priors: {priors.replace("A", "z").replace("B", "p")}
    estimators: {{a: {{method: mse}}, b: {{method: knn, k: 2}}, c: {{method: parzen, h: 2.0, shrink: sqrt_n, empty: prior}}}}
    evaluation: {{cv: {{method: kfold, k: 5}}, own: {{method: holdout, data: mine}}, loo: }}
  one: {{<<: *two, estimators: {{gaussian: {{sweep: {{shared: [true, false]}}}}, fisher: }}}}
""",
    )
    assert result.same, result
    assert not result.summary["causes"]
    assert result.summary["agreeing"] > 30


def test_text_output_starts_with_the_cause(workspace):
    key = (REPOSITORY_ROOT / "specs" / "height-weight.yaml").read_text("utf-8")
    result = compare_specs(
        workspace, key, key.replace(", shrink: sqrt_n", ""), data_dir=REPOSITORY_ROOT / "data" / "height-weight"
    )
    difference_count = len(result.summary["differences"])
    assert (
        repr(result).splitlines()[0]
        == f"`shrink` is `none`, the key has `sqrt_n`; {difference_count} values differ as a result"
    )
    assert difference_count >= 6
    assert not result.summary["missing"]


def test_missing_items_are_listed(workspace):
    result = compare_specs(workspace, build_spec(estimators="{fisher: , knn: {k: 1}}"), build_spec())
    assert result.summary["missing"] == ["e/knn resubstitution", "e/knn predictions.d"]


def test_extra_items_are_a_difference(workspace):
    result = compare_specs(workspace, build_spec(), build_spec(estimators="{fisher: , knn: {k: 1}}"))
    assert not result.same
    assert len(result.summary["extra"]) == 2


def test_either_label_of_a_tied_row_is_correct(workspace):
    rows = "{label: 2, rows: [[1.1, A], [1.3, A], [1.6, A], [1.6, B], [1.9, B], [2.1, B], [1.6, '?']]}"
    first, second = (build_spec(rows, top_level=f"classes: {order}") for order in ("[A, B]", "[B, A]"))
    assert workspace.run_spec(first).runs[0].predictions != workspace.run_spec(second).runs[0].predictions
    assert compare_specs(workspace, first, second).same


def test_another_separator_agrees_only_if_the_key_allows_it(workspace):
    key = (REPOSITORY_ROOT / "specs" / "midges-key.yaml").read_text("utf-8")
    other, data_directory = (
        key.replace("perceptron:\n", "perceptron: {start: mean, scan: restart}\n"),
        REPOSITORY_ROOT / "data" / "midges",
    )
    assert compare_specs(workspace, key, other, data_dir=data_directory).same
    assert not compare_specs(
        workspace, key.replace("any_separator: true", "any_separator: false"), other, data_dir=data_directory
    ).same
    assert not compare_specs(
        workspace, key, key.replace("perceptron:\n", "perceptron: {max_updates: 2}\n"), data_dir=data_directory
    ).same


@pytest.mark.parametrize(
    ("arguments", "expected_status"),
    [
        ("lab.yaml out", 0),
        ("out perturbed.json", 1),
        ("out perturbed.json --relative 0.001", 0),
        ("out later.json", 2),
        ("out points.csv", 2),
    ],
)
def test_command_exit_status(workspace, arguments, expected_status):
    workspace.run_spec(build_spec(estimators="{gaussian: }"))
    results = json.loads((workspace.output_directory / "results.json").read_bytes())
    results["runs"][0]["model"]["means"]["A"][0] *= 1.0001
    workspace.write_file("perturbed.json", json.dumps(results))
    workspace.write_file("later.json", json.dumps(results | {"format": 2}))
    assert run_command("diff", *arguments.split(), cwd=workspace.path).returncode == expected_status


def test_command_writes_json_and_html_together(workspace):
    workspace.run_spec(build_spec(estimators="{gaussian: }"))
    workspace.write_file("other.yaml", build_spec(estimators="{gaussian: {shared: true}}"))
    process = run_command("diff", "out/results.json", "other.yaml", "--json", "--html", "diff.html", cwd=workspace.path)
    assert json.loads(process.stdout)["causes"][0]["name"] == "shared"
    assert (workspace.path / "diff.html").read_text("utf-8").count("<svg") == 1
