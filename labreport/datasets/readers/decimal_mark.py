"""Inference of the decimal mark from the whole file, where its first rows leave it undetermined."""

import re
from dataclasses import replace

from labreport.datasets.cell_parsing import Notation, is_number, parse_both_notations
from labreport.datasets.table import Column, Table
from labreport.utils.text import FULL_WIDTH_TO_ASCII, clean_text

_UNGROUPED_INTEGER = re.compile(r"[+-]?[1-9]\d{1,2}")
_MARK = re.compile("[.,．，。]")


def resolve_notation(table: Table, separator: str | None = None) -> Table:
    """Set the notation of each column from all rows, and flag columns in which `1.042` could mean 1042.

    Three decimal places are common, so a point is ambiguous only with evidence of digit grouping: semicolons, which
    locales with a decimal comma use as the separator, or an integer such as `886` in the same column. A comma as
    the `separator` implies a decimal point.
    """
    if any(column.notation.decimal for column in table.columns):
        return table
    marked_numbers = {column: find_marked_numbers(column) for column in table.columns}
    notation = Notation.infer(cell for cells in marked_numbers.values() for cell in cells)
    columns = []
    for column, cells in marked_numbers.items():
        is_ambiguous = False
        if cells and separator != "," and notation.decimal is None and Notation.infer(cells).decimal != ".":
            is_ambiguous = separator == ";" or _has_ungrouped_integer(column)
        columns.append(replace(column, notation=replace(notation, ambiguous_point=is_ambiguous)))
    return replace(table, columns=columns)


def find_marked_numbers(column: Column) -> list[str]:
    """Return the distinct text cells that are numbers and contain a point or a comma."""
    return [cell for cell in filter(_MARK.search, column.texts or ()) if is_number(cell)]


def is_ambiguous_number(cell: str) -> bool:
    """Return whether the value of `cell` depends on the decimal mark."""
    point_value, comma_value = parse_both_notations(cell)
    return point_value is not None and comma_value is not None and point_value != comma_value


def _has_ungrouped_integer(column: Column) -> bool:
    """Ignore single digits, which are usual among decimals: `0`, `1.125`, `2`."""
    return any(
        _UNGROUPED_INTEGER.fullmatch(clean_text(cell).translate(FULL_WIDTH_TO_ASCII)) for cell in column.texts or ()
    )
