"""A formula is read as its cached value, and is an error without one."""

import openpyxl
import pytest
import xlsxwriter

from labreport import InputError
from tests.support.helpers import build_spec, load_features_and_labels

ROWS = [["x", "kind", "y"], [1.5, "a", 3], [2.5, "a", 1], [7.5, "b", 4], [8.5, "b", 2]]
FORMULA_ROWS = [ROWS[0], *([x, label, "=A2*2"] for x, label, _ in ROWS[1:])]


def write_with_openpyxl(path, rows):
    workbook = openpyxl.Workbook()
    sheet = workbook.create_sheet("data")
    for row in rows:
        sheet.append(row)
    workbook.save(path)


def write_with_xlsxwriter(path, rows, cached_values=()):
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)
        for index, value in enumerate(cached_values, 1):
            sheet.write_formula(index, 2, "=A2*2", None, value)


@pytest.mark.parametrize("write_workbook", [write_with_openpyxl, write_with_xlsxwriter])
@pytest.mark.parametrize(
    ("rows", "line", "column"),
    [
        (FORMULA_ROWS, 2, 3),
        ([ROWS[0][:2], *FORMULA_ROWS[1:]], 2, 3),
        ([*ROWS, [3.5, "=B2", 1]], 6, 2),
        ([*ROWS, ["=A2", "=B2", "=C2"]], 6, 2),
    ],
    ids=["column", "unnamed column", "label", "row"],
)
def test_uncomputed_formula_is_a_located_error(workspace, write_workbook, rows, line, column):
    write_workbook(workspace.path / "t.xlsx", rows)
    with pytest.raises(
        InputError, match=rf"t\.xlsx:{line}:{column}: the formula in column {column} has no computed value"
    ):
        load_features_and_labels(workspace, None, "t.xlsx", missing="drop")


def test_cached_values_are_read_including_zero(workspace):
    write_with_xlsxwriter(workspace.path / "t.xlsx", ROWS, cached_values=[0, 5, 15, 17])
    assert load_features_and_labels(workspace, None, "t.xlsx")[0] == [[1.5, 0], [2.5, 5], [7.5, 15], [8.5, 17]]


@pytest.mark.parametrize("write_workbook", [write_with_openpyxl, write_with_xlsxwriter])
def test_row_range_excludes_uncomputed_totals(workspace, write_workbook):
    write_workbook(workspace.path / "t.xlsx", [*ROWS, ["=SUM(A2:A5)", None, "=SUM(C2:C5)"]])
    assert load_features_and_labels(workspace, None, "t.xlsx", row_range="1-4")[0] == [
        [1.5, 3],
        [2.5, 1],
        [7.5, 4],
        [8.5, 2],
    ]


def test_array_formula_covers_its_whole_range(workspace):
    with xlsxwriter.Workbook(workspace.path / "t.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ROWS[0])
        for index, row in enumerate(ROWS[1:], 1):
            sheet.write_row(index, 0, row[:2])
        sheet.write_array_formula("C2:C5", "{=A2:A5*2}")
    with pytest.raises(InputError, match=r"t\.xlsx:3:3: the formula in column 3"):
        load_features_and_labels(workspace, None, "t.xlsx", row_range="2-4")


def test_uncomputed_formula_in_transposed_sheet_is_a_located_error(workspace):
    write_with_openpyxl(workspace.path / "t.xlsx", zip(*FORMULA_ROWS, strict=True))
    with pytest.raises(InputError, match=r"t\.xlsx:3:2: the formula"):
        load_features_and_labels(workspace, None, "t.xlsx", samples="columns")


@pytest.mark.parametrize("write_workbook", [write_with_openpyxl, write_with_xlsxwriter])
def test_uncomputed_formula_outside_the_listed_features_is_ignored(workspace, write_workbook):
    write_workbook(workspace.path / "t.xlsx", FORMULA_ROWS)
    assert load_features_and_labels(workspace, None, "t.xlsx", features=["x"])[0] == [[1.5], [2.5], [7.5], [8.5]]


@pytest.mark.parametrize(
    ("dataset_keys", "features"),
    [("", "[x, y]"), ("categorical: [y]", "[y]"), ("where: {y: 3}", "[x]")],
    ids=["feature", "categorical feature", "where"],
)
def test_uncomputed_formula_in_a_named_column_is_an_error(workspace, dataset_keys, features):
    write_with_openpyxl(workspace.path / "t.xlsx", FORMULA_ROWS)
    spec = build_spec(f"{{file: t.xlsx, label: kind, {dataset_keys}}}", "{naive_bayes: }", f"features: {features}")
    assert "t.xlsx:2:3: the formula in column 3" in workspace.get_error_message(spec)
