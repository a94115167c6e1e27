"""Excel and OpenDocument workbooks are read as tables."""

import openpyxl
import pytest

from labreport import InputError
from tests.support.datasets import NAMED_DATA, SHEET_ROWS
from tests.support.helpers import POINTS_CSV, build_spec, load_features_and_labels
from tests.support.spreadsheets import write_ods, write_xls, write_xlsx

for_each_format = pytest.mark.parametrize(
    ("name", "write_workbook"), [("t.xlsx", write_xlsx), ("t.XLS", write_xls), ("t.ods", write_ods)]
)
TWO_DATA_SHEETS = {"train": SHEET_ROWS, "test": SHEET_ROWS[:3] + SHEET_ROWS[-2:]}


@for_each_format
def test_table_is_found_in_the_only_sheet_with_numbers(workspace, name, write_workbook):
    offset_rows = [["A title"], [None], *([None, *row] for row in SHEET_ROWS)]
    write_workbook(workspace.path / name, {"about": [["Measured in spring"]], "数据": offset_rows})
    assert (
        load_features_and_labels(workspace, None, name)
        == load_features_and_labels(workspace, None, name, label=4)
        == NAMED_DATA
    )


@for_each_format
def test_several_data_sheets_require_sheet(workspace, name, write_workbook):
    write_workbook(workspace.path / name, TWO_DATA_SHEETS)
    with pytest.raises(InputError, match="`sheet: train`"):
        load_features_and_labels(workspace, None, name)


@for_each_format
def test_sheet_is_selected_by_name_or_position(workspace, name, write_workbook):
    write_workbook(workspace.path / name, TWO_DATA_SHEETS)
    assert (
        load_features_and_labels(workspace, None, name, sheet="Test")[1]
        == load_features_and_labels(workspace, None, name, sheet=2)[1]
        == ["A", "A", "B", "B"]
    )


def test_error_cell_is_a_located_error_and_not_a_missing_value(workspace):
    write_xlsx(workspace.path / "t.xlsx", {"s": [[], *SHEET_ROWS, [1, "#DIV/0!", "A"]]})
    assert workspace.get_error_message(build_spec("{file: t.xlsx, label: kind, missing: drop}")).startswith(
        "t.xlsx:13:2: `y` holds `#DIV/0!`"
    )


def test_vertically_merged_label_applies_to_all_its_rows(workspace):
    workbook = openpyxl.Workbook()
    for row in SHEET_ROWS:
        workbook.active.append(row)
    workbook.active.merge_cells("C2:C6")
    workbook.save(workspace.path / "t.xlsx")
    assert load_features_and_labels(workspace, None, "t.xlsx") == NAMED_DATA


def test_text_file_with_xls_extension_is_read_as_text(workspace):
    assert load_features_and_labels(workspace, POINTS_CSV.replace(",", "\t"), "t.xls") == load_features_and_labels(
        workspace, POINTS_CSV
    )


def test_decimal_comma_does_not_affect_numeric_cells(workspace):
    write_xlsx(
        workspace.path / "t.xlsx", {"s": [["x", "kind"], [1.234, "A"], ["2,5", "A"], [3.5, "B"], ["4,125", "B"]]}
    )
    assert load_features_and_labels(workspace, None, "t.xlsx", decimal=",")[0] == [[1.234], [2.5], [3.5], [4.125]]
