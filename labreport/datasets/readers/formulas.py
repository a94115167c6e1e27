"""Detection of the formula cells of an xlsx sheet that were saved without a computed value.

Calamine returns only cached values, so it reports these cells as empty or as zero.
"""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import product
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from labreport.core.exceptions import InputError
from labreport.datasets.table import check_cell_count

WORKBOOK_PART = "xl/workbook.xml"
RELATIONSHIPS_PART = "xl/_rels/workbook.xml.rels"

_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
_FORMULA_WITHOUT_VALUE = re.compile(rb"(?:</(?:\w+:)?f>|<(?:\w+:)?f(?:\s[^<>]*)?/>)(?!<(?:\w+:)?v>[^<])")
_REFERENCE = re.compile(r"([A-Z]{1,3})([1-9]\d{0,6})")


class _Formula(NamedTuple):
    rows: range
    columns: range
    """Both count from 1. An array formula covers several cells."""
    cached_value: str | None


def find_uncomputed_cells(path: Path, sheet_name: str) -> list[tuple[int, int]]:
    """Return the sorted row and column numbers, from 1, of formula cells without a computed value.

    openpyxl writes no value. XlsxWriter writes 0 and requests a recalculation on load, so in a workbook with that
    request, a column in which every formula has the value 0 is uncomputed too.
    """
    if not is_zipfile(path):
        return []
    try:
        xml, requests_recalculation = _read_sheet_xml(path, sheet_name)
        pattern = _FORMULA if requests_recalculation else _FORMULA_WITHOUT_VALUE
        formulas = list(_parse_formulas(xml)) if pattern.search(xml) else []
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise InputError(f"this workbook is damaged ({error}); open it and save it again") from None
    computed_columns = {formula.columns for formula in formulas if formula.cached_value not in (None, "0")}
    cells = set[tuple[int, int]]()
    for formula in formulas:
        is_placeholder = requests_recalculation and formula.columns not in computed_columns
        if formula.cached_value is None or is_placeholder:
            check_cell_count(path, formula.rows.stop - 1, formula.columns.stop - 1)
            cells.update(product(formula.rows, formula.columns))
    return sorted(cells)


def _read_sheet_xml(path: Path, sheet_name: str) -> tuple[bytes, bool]:
    """Return the sheet's XML, which is empty for other formats, and the workbook's `fullCalcOnLoad` flag."""
    with ZipFile(path) as archive:
        members = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        if WORKBOOK_PART not in members:
            return b"", False
        workbook = ElementTree.fromstring(archive.read(members[WORKBOOK_PART]))
        relationships = ElementTree.fromstring(archive.read(members[RELATIONSHIPS_PART]))
        sheets = {sheet.get("name"): sheet for sheet in workbook.iterfind("{*}sheets/{*}sheet")}
        attributes = {key.rpartition("}")[2]: value for key, value in sheets[sheet_name].items()}
        targets = {relationship.get("Id"): relationship.get("Target", "") for relationship in relationships}
        target = targets[attributes["id"]].lower().removeprefix("/").removeprefix("xl/")
        flags = [element.get("fullCalcOnLoad") for element in workbook.iterfind("{*}calcPr")]
        return archive.read(members[f"xl/{target}"]), "1" in flags or "true" in flags


def _parse_formulas(xml: bytes) -> Iterator[_Formula]:
    """Yield each formula. Rows and cells without an `r` attribute follow their predecessor."""
    row_number = 0
    for _, row in ElementTree.iterparse(BytesIO(xml)):
        if row.tag.rpartition("}")[2] != "row":
            continue
        namespace = row.tag.removesuffix("row")
        row_number = int(row.get("r", row_number + 1))
        column_number = 0
        for cell in row:
            reference = cell.get("r")
            column_number = _parse_reference(reference)[1] if reference else column_number + 1
            formula = cell.find(f"{namespace}f")
            if formula is None:
                continue
            last_row, last_column = row_number, column_number
            if formula.get("t") == "array" and ":" in formula.get("ref", ""):
                last_row, last_column = _parse_reference(formula.attrib["ref"].partition(":")[2])
            value = cell.findtext(f"{namespace}v")
            if cell.get("t") == "inlineStr":
                value = ""
            elif not value and cell.get("t") != "str":  # Only a string result can be empty.
                value = None
            yield _Formula(range(row_number, last_row + 1), range(column_number, last_column + 1), value)
        row.clear()


def _parse_reference(reference: str) -> tuple[int, int]:
    """Convert a reference such as `C2` to its row and column numbers."""
    match = _REFERENCE.fullmatch(reference.upper())
    if match is None:
        raise ValueError(f"invalid cell reference `{reference[:20]}`")
    column_number = 0
    for letter in match[1]:
        column_number = 26 * column_number + ord(letter) - ord("A") + 1
    return int(match[2]), column_number
