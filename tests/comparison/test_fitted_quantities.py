"""Equivalence of steps, metrics and analyses under changes of order, sign and numbering."""

import json

import numpy as np
import pytest

import labreport
from tests.support.comparison import build_composite_spec, compare_specs, write_overlapping_classes

EIGENVECTORS = "model/steps/pca/eigenvectors"
CLUSTERING = "studies/hierarchical"


@pytest.fixture(autouse=True)
def overlapping_classes(workspace):
    write_overlapping_classes(workspace)


def test_order_of_features_classes_and_rows_is_ignored(workspace):
    reordered_spec = build_composite_spec("reversed.csv", "[z, x, y]", "[B, A]")
    result = compare_specs(workspace, build_composite_spec(), reordered_spec, html=workspace.path / "d.html")
    assert result.same, result
    assert not result.summary["causes"]


def list_differences(workspace, run_id, key_path, transform):
    """Apply `transform` to one value of results.json, and return the labels of the items that then differ."""
    results = json.loads((workspace.output_directory / "results.json").read_text("utf-8"))
    node = next(run for run in results["runs"] if run["id"] == run_id)
    *parent_keys, leaf_key = key_path.split("/")
    for key in parent_keys:
        node = node[key]
    node[leaf_key] = np.array(transform(np.array(node[leaf_key]))).tolist()
    result = labreport.diff(workspace.output_directory, workspace.write_file("other.json", json.dumps(results)))
    return [difference["unit"].partition(" ")[2] for difference in result.summary["differences"]]


@pytest.mark.parametrize(
    ("run_id", "key_path", "transform"),
    [
        ("reduced/a", EIGENVECTORS, lambda U: U * [[1], [-1]]),
        (CLUSTERING, "model/labels", lambda labels: labels % 3 + 1),
        (CLUSTERING, "model/centres", lambda centers: centers[::-1]),
    ],
)
def test_sign_and_numbering_are_ignored(workspace, run_id, key_path, transform):
    workspace.run_spec(build_composite_spec())
    assert list_differences(workspace, run_id, key_path, transform) == []


@pytest.mark.parametrize(
    ("run_id", "key_path", "transform", "expected_label"),
    [
        ("reduced/a", EIGENVECTORS, lambda U: U * [1, -1, 1], "pca.eigenvectors"),
        ("reduced/a", EIGENVECTORS, lambda U: U[::-1], "pca.eigenvectors"),
        (CLUSTERING, "model/labels", lambda labels: np.roll(labels, 1), "labels"),
        (CLUSTERING, "model/centres", lambda centers: centers[[0, 0, 1]], "centres"),
        ("costly/gaussian", "evaluations/resubstitution/risk", lambda risk: risk + 1, "resubstitution"),
        ("costly/gaussian", "evaluations/resubstitution/rejected", lambda count: count + 1, "resubstitution"),
        ("reduced/a", "evaluations/resubstitution/metrics/auc", lambda auc: auc + 1, "resubstitution.auc"),
    ],
)
def test_changed_value_is_a_difference(workspace, run_id, key_path, transform, expected_label):
    workspace.run_spec(build_composite_spec())
    assert list_differences(workspace, run_id, key_path, transform) == [expected_label]
