"""Size checks that run before a compressed file is loaded."""

import re
from pathlib import Path
from zipfile import ZipFile

from labreport.core import limits
from labreport.core.exceptions import InputError
from labreport.datasets.table import check_cell_count

_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^>]*\s)?r=["']([A-Z]{1,3})(\d+)["'][^>]*(?<!/)>""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)([\s/][^>]*)?>")
_ODS_REPEAT = re.compile(rb"""number-(?:rows|columns)-repeated=["'](\d{1,12})""")


def check_uncompressed_size(byte_count: int) -> None:
    """Raise InputError if `byte_count` exceeds the file size limit."""
    if byte_count > limits.MAX_FILE_BYTES:
        raise InputError(
            f"uncompressed, this file is past the limit of {limits.MAX_FILE_BYTES:,} bytes; use a part of it"
        )


def check_archive_size(archive: ZipFile) -> None:
    """Raise InputError if the total uncompressed size of `archive` exceeds the file size limit."""
    check_uncompressed_size(sum(member.file_size for member in archive.infolist()))


def check_workbook_size(path: Path) -> None:
    """Raise InputError if an xlsx or ods file exceeds the size limit or the cell limit.

    A sheet is loaded as a dense rectangle, so a single distant cell could exhaust the memory.
    """
    with ZipFile(path) as archive:
        check_archive_size(archive)
        for member in archive.infolist():
            with archive.open(member) as file:
                xml = file.read(member.file_size) if member.filename.endswith(".xml") else b""
            shape = _measure_ods_shape(xml) if member.filename == "content.xml" else _measure_xlsx_shape(xml)
            check_cell_count(path, *shape)


def _measure_xlsx_shape(xml: bytes) -> tuple[int, int]:
    """Return the largest row number and column number of any non-empty cell."""
    row_count = 0
    last_letters = b""
    for cell_match in _XLSX_CELL.finditer(xml):
        row_count = max(row_count, int(cell_match[2]))
        last_letters = max(last_letters, cell_match[1].rjust(3, b"@"))  # `@` precedes `A`, so it acts as the digit 0.
    column_count = sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(last_letters)))
    return row_count, column_count


def _measure_ods_shape(xml: bytes) -> tuple[int, int]:
    """Return the total row count and the largest column count of all sheets, since they are loaded together."""
    row_count = column_count = 0
    previous_sheets_row_count = 0
    row_number = column_number = 0
    for tag_match in _ODS_TAG.finditer(xml):
        tag = tag_match[1]
        attributes = tag_match[2] or b""
        repeat_match = _ODS_REPEAT.search(attributes)
        repeat_count = int(repeat_match[1]) if repeat_match else 1
        if tag == b"table":
            previous_sheets_row_count = row_count
            row_number = 0
        elif tag == b"table-row":
            row_number += repeat_count
            column_number = 0
        else:
            column_number += repeat_count
            if b"value-type" in attributes:
                row_count = previous_sheets_row_count + row_number
                column_count = max(column_count, column_number)
    return row_count, column_count
