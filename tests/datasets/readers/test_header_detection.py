"""Headers, titles and unit rows are detected, and an ambiguous layout is an error."""

import pytest

from tests.support.datasets import MEASUREMENTS, format_measurements
from tests.support.helpers import POINTS_CSV, build_spec, load_features_and_labels

NUMERIC_HEADER_TEXT = POINTS_CSV.replace("x,y,kind", "0,1,2").replace("A", "5").replace("B", "6")
HEADER = "h,w,kind\n"


@pytest.mark.parametrize("first_row", ["#N/A,A", "1.1B,A", "abc,A", "?,A", "A"])
def test_invalid_first_row_is_not_a_header_or_a_title(workspace, first_row):
    workspace.write_file("points.csv", f"{first_row}\n1.5,A\n2.5,A\n7.5,B\n8.5,B\n")
    assert workspace.get_error_message(build_spec("{file: points.csv, label: 2}")).startswith("points.csv:1")


def test_numeric_header_requires_header_option(workspace):
    workspace.write_file("points.csv", NUMERIC_HEADER_TEXT)
    assert "`header: true`" in workspace.get_error_message(build_spec("{file: points.csv, label: 3}"))


def test_header_option_selects_a_numeric_header(workspace):
    assert (
        load_features_and_labels(workspace, NUMERIC_HEADER_TEXT, label=3, header=True)[0]
        == load_features_and_labels(workspace, POINTS_CSV)[0]
    )


def test_label_name_identifies_a_numeric_header(workspace):
    assert load_features_and_labels(workspace, POINTS_CSV.replace("x,y", "2019,2020")) == load_features_and_labels(
        workspace, POINTS_CSV
    )


@pytest.mark.parametrize(
    ("text", "keys", "expected_message"),
    [
        (format_measurements(prefix="w,h,gender\n"), "columns: [h, w, sex], label: sex", "follow the file's order"),
        (format_measurements(prefix="0,1,class\n"), "label: 3", "`header: true`"),
        (format_measurements(prefix="400,500,class\n"), "label: 3", "`header: true`"),
        (format_measurements("n{i},{h},{w},{sex}", suffix="平均,169,62,\n"), "label: 4", "`row_range: 1-8`"),
        (format_measurements("{i},{h},{w},{sex}"), "label: 4", "`features: [2, 3]`"),
        (format_measurements("{h}cm,{w},{sex}"), "label: 3", "with a unit"),
        (format_measurements("{h} {w} {sex}", prefix="X = [161 51 F\n"), "label: 3", "points.csv:1"),
        (format_measurements(), "label: 2", "not a column of classes"),
        (format_measurements(suffix="170,60,未知\n"), "label: 3", "a class or a missing value"),
        ("F,160,50\n,162,53\n,158,48\nM,175,70\n,178,72\n,172,66\n", "label: 1", "written once"),
        ("height\n1,60\n1,62\n1,75\n", "label: 1", "`decimal: ','`"),
    ],
)
def test_ambiguous_table_is_rejected_with_its_cause(workspace, text, keys, expected_message):
    workspace.write_file("points.csv", text)
    assert expected_message in workspace.get_error_message(build_spec(f"{{file: points.csv, {keys}}}"))


@pytest.mark.parametrize("unit_row", ["(cm),(kg),(F/M)\n", "cm,kg,\n"])
def test_unit_row_is_skipped(workspace, unit_row):
    assert load_features_and_labels(
        workspace, format_measurements(prefix=HEADER + unit_row)
    ) == load_features_and_labels(workspace, format_measurements(prefix=HEADER))


def test_named_row_counter_in_a_short_file_is_not_a_feature(workspace):
    numbered_text = format_measurements("{i},{h},{w},{sex}", prefix="样本," + HEADER)
    assert load_features_and_labels(workspace, numbered_text) == load_features_and_labels(
        workspace, format_measurements(prefix=HEADER)
    )


def test_samples_in_columns_are_transposed(workspace):
    columns = zip(("h", "w", "kind"), *MEASUREMENTS, strict=True)
    transposed_text = "\n".join(" ".join(map(str, values)) for values in columns)
    assert load_features_and_labels(workspace, transposed_text, samples="columns") == load_features_and_labels(
        workspace, format_measurements(prefix=HEADER)
    )
