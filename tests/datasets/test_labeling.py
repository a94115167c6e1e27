"""Labels are read from a column, one-hot columns or a label file, and are mapped to classes."""

import pytest

from labreport import InputError
from tests.support.datasets import CODES, LABELS, NAMED_DATA, X, format_measurements, load_training_contexts
from tests.support.helpers import POINTS_CSV, build_spec, load_features_and_labels

FEATURE_TEXT = "\n".join(f"{x} {y}" for x, y in X)
ONE_HOT_TEXT = "\n".join(f"{x},{y},{2 - code},{code - 1}" for (x, y), code in zip(X, CODES, strict=True))
MIXED_CASE_TEXT = POINTS_CSV.replace("2.9,A", "2.9,a").replace("3.3,A", "3.3,a")


def test_classes_are_text_in_natural_order(workspace):
    rows = "[[0, c10], [1, c10], [2, c9], [3, c9], [4, 10], [5, '10.0'], [6, 2.0], [7, '2']]"
    (run,) = workspace.run_spec(build_spec(f"{{label: 2, rows: {rows}}}", experiment="features: [1]")).runs
    assert run.n_by_class == {"2": 2, "10": 2, "c9": 2, "c10": 2}
    assert run.classes == ["2", "10", "c9", "c10"]


@pytest.mark.parametrize(
    ("classes", "expected"), [("[A, B]", {"A": 5, "B": 5}), ("[A, a, B]", {"A": 3, "a": 2, "B": 5})]
)
def test_declared_classes_determine_whether_case_matters(workspace, classes, expected):
    workspace.write_file("points.csv", MIXED_CASE_TEXT)
    assert workspace.run_spec(build_spec(top_level=f"classes: {classes}")).runs[0].n_by_class == expected


def test_undeclared_label_is_a_located_error(workspace):
    workspace.write_file("points.csv", MIXED_CASE_TEXT)
    assert workspace.get_error_message(build_spec(top_level="classes: [A, C]")).startswith(
        "points.csv:7:3: the label `B` in `kind`"
    )


@pytest.mark.parametrize("labels", ["\n".join(LABELS), "\n".join(["kind", *LABELS]), " ".join(LABELS)])
def test_label_file_is_a_column_or_a_row(workspace, labels):
    assert (
        load_features_and_labels(workspace, FEATURE_TEXT, label=None, label_file=workspace.write_file("y.txt", labels))
        == NAMED_DATA
    )


def test_label_file_with_the_wrong_length_is_rejected(workspace):
    with pytest.raises(InputError, match="11 labels, but the data has 10 rows"):
        load_features_and_labels(
            workspace, FEATURE_TEXT, label=None, label_file=workspace.write_file("y.txt", "\n".join(["A", *LABELS]))
        )


def test_label_file_in_another_order_is_rejected(workspace):
    workspace.write_file("points.csv", format_measurements("{i},{h},{w}", prefix="id,h,w\n"))
    workspace.write_file(
        "y.csv", "id,sex\n" + "".join(reversed(format_measurements("{i},{sex}").splitlines(keepends=True)))
    )
    assert "sort both files alike" in workspace.get_error_message(
        build_spec("{file: points.csv, label_file: y.csv, label: sex}")
    )


def test_one_hot_classes_are_the_column_names(workspace):
    assert load_features_and_labels(workspace, "x,y,A,B\n" + ONE_HOT_TEXT, label=["A", "B"]) == NAMED_DATA


def test_unnamed_one_hot_classes_are_numbered_from_zero(workspace):
    assert load_features_and_labels(workspace, ONE_HOT_TEXT, label="3-4") == (X.tolist(), ["0"] * 5 + ["1"] * 5)


def test_one_hot_row_with_two_classes_is_rejected(workspace):
    with pytest.raises(InputError, match=r":11: .*more than one"):
        load_features_and_labels(workspace, ONE_HOT_TEXT + "\n1,1,1,1", label="3-end")


@pytest.mark.parametrize("keys", [{}, {"label": "kind", "where": {"kind": ["A", "?"]}}])
def test_an_analysis_uses_every_row_of_data_without_classes(workspace, keys):
    dataset = {"d": {"file": workspace.path / "points.csv", **keys}}
    (training_context,) = load_training_contexts(dataset, estimators={}, analyses={"kmeans": {"clusters": 2}})
    assert (training_context.train.classes, training_context.train.y.tolist()) == (("all",), [0] * (6 if keys else 11))
