"""Feature columns are selected, matched between files, and converted to a design matrix."""

import pytest

from tests.support.datasets import format_measurements, load_training_contexts, map_lines
from tests.support.helpers import POINTS_CSV, build_spec

HOLDOUT_SPEC = build_spec(
    "{file: points.csv, label: kind}\n  t: {file: t.csv, label: kind}", experiment="evaluation: {holdout: {data: t}}"
)


def test_test_file_is_matched_by_column_name(workspace):
    workspace.write_file("t.csv", "KIND,y,x\na,3,1\nB,1,4\n")
    assert workspace.run_spec(HOLDOUT_SPEC).runs[0].evaluations["holdout"].errors == 0


def test_unknown_class_in_a_test_file_is_a_located_error(workspace):
    workspace.write_file("t.csv", "kind,y,x\nA,3,1\nC,1,4\n")
    assert workspace.get_error_message(HOLDOUT_SPEC).startswith("t.csv:3:1: the label `C`")


def test_a_row_counter_is_never_paired_with_a_measurement(workspace):
    workspace.write_file("points.csv", format_measurements("{i},{h},{w},{sex}", prefix="id,h,w,kind\n"))
    spec = build_spec("{file: points.csv, label: kind}\n  t: {file: t.csv}", experiment="predict: t")
    workspace.write_file("t.csv", "160,50\n175,70\n")
    assert workspace.run_spec(spec).runs[0].predictions == {"t": ["F", "M"]}
    workspace.write_file("t.csv", "160,50,1\n175,70,7\n")
    assert "cannot be paired" in workspace.get_error_message(spec)


@pytest.mark.parametrize(
    "identifiers",
    [
        [2021000 + 37 * index for index in range(11)],
        [3, 1, 2, 7, 5, 4, 6, 9, 8, 11, 10],
        [1, 2, 3, 5, 6, 7, 9, 10, 11, 12, 14],
        [1] * 5 + [2] * 6,
    ],
    ids=["long", "shuffled", "non-consecutive", "class encoding"],
)
def test_identifier_column_makes_features_required(workspace, identifiers):
    cells = ["a", *identifiers]
    workspace.write_file("points.csv", map_lines(lambda line, index: f"{cells[index]},{line}")(POINTS_CSV))
    assert "`features: [x, y]`" in workspace.get_error_message(build_spec())


def test_rows_with_missing_values_are_dropped_and_counted(workspace):
    workspace.write_file("points.csv", POINTS_CSV + "?,1,A\n2,,B\n")
    report = workspace.run_spec(
        build_spec("{file: points.csv, label: kind, missing: drop}", experiment="figures: {}"), "html"
    )
    assert (report.runs[0].n_by_class, report.runs[0].dropped) == ({"A": 5, "B": 5}, {"d": 2})
    assert "2 rows with missing values were dropped" in report.page


def test_subset_of_the_pixels_has_no_image_shape():
    assert load_training_contexts({"d": {"builtin": "digits"}}, features="1-32")[0].image_shape is None
