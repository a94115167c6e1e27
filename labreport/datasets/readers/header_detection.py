"""Conversion of a grid of text cells to a table: detection of title rows, the header, and rows of the wrong length.

The extent of a row is its cell count without trailing empty cells.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from typing import Literal

import numpy as np
from pydantic import StrictBool

from labreport.core.exceptions import InputError, Location
from labreport.core.options import Count
from labreport.datasets.cell_parsing import Notation, is_missing_marker, is_number
from labreport.datasets.table import Column, Reader, Table, check_cell_count
from labreport.utils.text import clean_text

Row = Sequence[str]

MAX_SAMPLE_ROWS = 120
"""The layout is inferred from this many rows at the start of the file."""
MIN_SAMPLE_ROWS = 20
MAX_SAMPLE_CELLS = 150_000
MAX_NOTATION_COLUMNS = 100
"""The decimal mark is inferred from this many columns, and from all columns if these leave it undetermined."""
MAX_DETECTION_COLUMNS = 200
"""Header detection searches this many columns for numbers."""

_EMBEDDED_NUMBER = re.compile(r"(?<![\w./:-])-?\d+(?:\.\d+)?(?![\w/:-])")
_UNIT = re.compile(r"[(\[（].*[)\]）]|[cmkµ]?m|[kmµ]?g|[mµ]?s|m?[lL]|%|°C|℃|厘米|毫米|米|公分|公斤|千克|克|秒|岁|歲")
_NON_WORD = re.compile(r"[+-]?\.?\d|#[A-Z/0]+[!?]?$|[+-]?inf(inity)?$", re.IGNORECASE)


class GridReader(Reader):
    """A format whose cells form a grid, which may have title rows and a header."""

    header: StrictBool | Count | None = None
    """Whether the first row holds the column names, or the number of the line that does. By default, it is detected."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, for files in which numbers such as 1,234 are ambiguous."""
    samples: Literal["rows", "columns"] = "rows"
    """Whether each sample is a row of the file or a column."""


@dataclass(frozen=True)
class Layout:
    """The inferred structure of a grid."""

    names: list[str]
    """The column names, or an empty list if there is no header."""
    first_data_index: int
    skipped_lines: tuple[int, ...]
    """The line numbers of title rows and of a row of units."""
    notation: Notation

    def apply(self, columns: Sequence[Column]) -> list[Column]:
        """Set the name and notation of each column, and remove the columns that have neither a name nor a value."""
        names = self.names + [""] * len(columns)
        named_columns = (
            replace(column, name=name or None, notation=self.notation)
            for column, name in zip(columns, names, strict=False)
        )
        return [column for column in named_columns if column.name or not column.is_blank]


def measure_extent(row: Row) -> int:
    """Return the number of cells up to the last non-empty cell."""
    extent = len(row)
    while extent and not clean_text(row[extent - 1]):
        extent -= 1
    return extent


def find_mode(values: Iterable[int]) -> int:
    """Return the most frequent value, the largest of them in a tie, or 0 if there are no values."""
    _, mode = max(((count, value) for value, count in Counter(values).items()), default=(0, 0))
    return mode


def take_sample(rows: Iterable[Row]) -> list[Row]:
    """Return the first MAX_SAMPLE_ROWS rows, or fewer if they are wide."""
    sample = []
    cell_count = 0
    for row in islice(rows, MAX_SAMPLE_ROWS):
        sample.append(row)
        cell_count += len(row)
        if cell_count > MAX_SAMPLE_CELLS and len(sample) >= MIN_SAMPLE_ROWS:
            break
    return sample


def infer_layout(
    rows: Sequence[Row], lines: Sequence[int], options: GridReader, is_space_separated: bool = False
) -> Layout:
    """Infer the layout from the first non-empty `rows`, whose line numbers are `lines`.

    `is_space_separated` means that each word of a title is a separate cell.
    """
    rows = [[clean_text(cell) for cell in row] for row in rows]
    detector = _HeaderDetector(rows, is_space_separated)
    if options.header is None or options.header is True:
        header_index = detector.find_header()
        if header_index is None and options.header:
            header_index = detector.find_first_non_title()
    elif options.header is False:
        header_index = None
    elif options.header in lines:
        header_index = lines.index(options.header)
    else:
        raise InputError(f"`header` is {options.header}, but that line is empty, or is not near the top")

    if header_index is None:
        names = []
        first_data_index = detector.find_first_non_title()
        skipped_lines = list(lines[:first_data_index])
    else:
        names = detector.extract_names(rows[header_index])
        first_data_index = header_index + 1
        skipped_lines = list(lines[:header_index])
        if first_data_index + 1 < len(rows) and _is_unit_row(rows[first_data_index]):
            skipped_lines.append(lines[first_data_index])
            first_data_index += 1

    data_rows = rows[first_data_index:]
    notation = Notation.infer({cell for row in data_rows for cell in row[:MAX_NOTATION_COLUMNS]}, options.decimal)
    if notation.decimal is None:
        notation = Notation.infer({cell for row in data_rows for cell in row})
    return Layout(names, first_data_index, tuple(skipped_lines), notation)


def build_table(
    file_name: str, rows: Sequence[Row], lines: Sequence[int], options: GridReader, is_space_separated: bool = False
) -> Table:
    """Build a table from all `rows` of a file, whose line numbers are `lines`."""
    non_empty_indices = [index for index, row in enumerate(rows) if any(map(clean_text, row))]
    rows = [rows[index] for index in non_empty_indices]
    lines = [lines[index] for index in non_empty_indices]
    if options.samples == "columns" and rows:
        check_cell_count(file_name, max(map(len, rows)), len(rows))
        transposed_rows = list(zip_longest(*rows, fillvalue=""))
        row_options = options.model_copy(update={"samples": "rows"})
        return build_table(file_name, transposed_rows, range(1, len(transposed_rows) + 1), row_options)

    sample = take_sample(rows)
    layout = infer_layout(sample, lines[: len(sample)], options, is_space_separated) if rows else None
    if layout is None or layout.first_data_index == len(rows):
        raise InputError("there are no rows of data here", Location(file_name))
    rows = rows[layout.first_data_index :]
    lines = lines[layout.first_data_index :]

    row_errors, width = _find_ragged_rows(rows, lines, measure_extent(layout.names))
    check_cell_count(file_name, len(rows), width)
    cells_by_column = list(zip_longest(*(row[:width] for row in rows), fillvalue=""))
    cells_by_column += [("",) * len(rows)] * (width - len(cells_by_column))  # Columns that only the header has.
    columns = [Column.from_cells(position, None, cells) for position, cells in enumerate(cells_by_column, 1)]
    return Table(
        file_name, layout.apply(columns), np.array(lines), skipped_lines=layout.skipped_lines, row_errors=row_errors
    )


def _find_ragged_rows(rows: Sequence[Row], lines: Sequence[int], header_extent: int) -> tuple[dict[int, str], int]:
    """Return the error messages of the rows that are too short or too long, by line number, and the table's width."""
    modal_length = find_mode(map(len, rows))
    extents = [measure_extent(row) for row in rows]
    expected_extent = max(header_extent, find_mode(extents))
    long_mask = [
        len(row) > modal_length and extent > expected_extent for row, extent in zip(rows, extents, strict=True)
    ]
    width = max(extent for extent, is_long in zip(extents, long_mask, strict=True) if not is_long)
    min_length = min(modal_length, width)
    row_errors = {}
    for row, line, is_long in zip(rows, lines, long_mask, strict=True):
        if is_long:
            row_errors[line] = describe_long_row(row, expected_extent)
        elif len(row) < min_length:
            row_errors[line] = describe_short_row(row, min_length)
    return row_errors, max(width, header_extent)


def describe_long_row(row: Row, expected_count: int) -> str:
    """Return the error message for a row with more than `expected_count` values."""
    extent = measure_extent(row)
    return (
        f"this row has {extent} values and the others have {expected_count}: column {extent} holds "
        f"`{clean_text(row[extent - 1])[:40]}`. Check for an extra separator"
    )


def describe_short_row(row: Row, expected_count: int) -> str:
    """Return the error message for a row with fewer than `expected_count` values."""
    return (
        f"this row is short: it ends at column {len(row)} with `{clean_text(row[-1])[:40]}`, and the others have "
        f"{expected_count} values. Write `?` for an unknown value or label, or leave the row out with `row_range`"
    )


class _HeaderDetector:
    """Classifies the rows above the data as titles or a header, by comparing them with typical data rows.

    Attributes
    ----------
    numeric_columns : set of int
        The indices of the columns that have a number in at least half of the typical rows.
    number_counts : list of int
        For each row, the count of numbers in `numeric_columns`.
    typical_value_count : int
        The most frequent count of non-empty cells in a typical row.
    max_extent : int
        The largest extent of a typical row.
    data_start : int
        The index of the first row that is certainly data.
    """

    def __init__(self, rows: Sequence[Row], is_space_separated: bool) -> None:
        self.rows = rows
        self.is_space_separated = is_space_separated

        # A typical row contains a number and has the most frequent length. If there are no numbers, all rows count.
        number_columns_by_row = [
            {index for index, cell in enumerate(row[:MAX_DETECTION_COLUMNS]) if is_number(cell)} for row in rows
        ]
        indices_with_numbers = [index for index, columns in enumerate(number_columns_by_row) if columns]
        modal_length = find_mode(len(rows[index]) for index in indices_with_numbers)
        typical_indices = [index for index in indices_with_numbers if len(rows[index]) == modal_length]
        typical_rows = [rows[index] for index in typical_indices] or rows

        count_by_column = Counter(column for index in typical_indices for column in number_columns_by_row[index])
        self.numeric_columns = {
            column for column, count in count_by_column.items() if 2 * count >= len(typical_indices)
        }
        self.number_counts = [len(columns & self.numeric_columns) for columns in number_columns_by_row]
        self.typical_value_count = find_mode(map(_count_values, typical_rows))
        self.max_extent = max(map(measure_extent, typical_rows))

        is_data = [2 * count > len(self.numeric_columns) for count in self.number_counts]
        first_full_row = next(index for index, row in enumerate(rows) if _count_values(row) >= self.typical_value_count)
        self.data_start = is_data.index(True) if any(is_data) else first_full_row + 1

    def find_header(self) -> int | None:
        """Return the index of the most complete header candidate, the last of them in a tie, or None."""
        candidates = [index for index in range(self.data_start) if self._is_header(index)]
        candidates = [
            index for index in candidates if index - 1 not in candidates or not _is_unit_row(self.rows[index])
        ]
        return max(
            candidates,
            key=lambda index: (min(_count_values(self.rows[index]), self.typical_value_count), index),
            default=None,
        )

    def find_first_non_title(self) -> int:
        """Return the index of the first row that is not a title or a comment."""
        return next((index for index in range(self.data_start) if not self._is_title(index)), self.data_start)

    def extract_names(self, row: Row) -> list[str]:
        """Return the column names in a header row, without a leading comment marker."""
        names = [" ".join(cell.split()) for cell in row]
        if names[0] in ("#", "%") and len(names) > self.max_extent:
            names = names[1:]
        names[0] = re.sub(r"^[#%]\s*(?=\w)", "", names[0])
        return ["", *names] if self._has_unnamed_index_column(names) else names

    def _is_header(self, row_index: int) -> bool:
        row = self.rows[row_index]
        if self.number_counts[row_index] or self._has_label_of_later_row(row_index):
            return False
        if _count_values(row) < min(2, self.typical_value_count):
            return False
        if row_index + 1 == len(self.rows) and len(set(row)) < len(row):
            return False
        first_data_row = self.rows[min(self.data_start, len(self.rows) - 1)]
        has_row_numbers = first_data_row[0] in ("0", "1")
        if row[0] in ("#", "%") and len(row) == self.max_extent and not has_row_numbers:
            return False  # The marker starts a comment, and is not the name of a column of row numbers.
        cells_above_numbers = (row[column] for column in self.numeric_columns if column < len(row))
        if self.numeric_columns and not any(map(_is_word, cells_above_numbers)):
            return False
        if self.is_space_separated:
            return measure_extent(self.extract_names(row)) == self.max_extent
        return 2 * _count_values(row) > self.typical_value_count

    def _is_title(self, row_index: int) -> bool:
        row = self.rows[row_index]
        value_count = _count_values(row)
        first_column, first_cell = next((column, cell) for column, cell in enumerate(row) if cell)
        if first_cell[0] in "#%" and _is_word(first_cell):
            return True
        numeric_count = len(self.numeric_columns)
        embedded_count = len(_EMBEDDED_NUMBER.findall(" ".join(row)))
        if numeric_count > 1 and embedded_count >= numeric_count and value_count <= numeric_count + 3:
            return False  # A line with as many numbers as a data row is a malformed data row.
        if value_count == 1 and self.typical_value_count > 1:
            return not is_number(first_cell) and not self._has_label_of_later_row(row_index)
        is_atypical = value_count != self.typical_value_count and (
            first_column in self.numeric_columns or not self.number_counts[row_index]
        )
        return is_atypical and _is_word(first_cell) and not self._has_label_of_later_row(row_index)

    def _has_label_of_later_row(self, row_index: int) -> bool:
        """Return whether the row shares a text value with a data row, which a header or a title would not."""
        row = self.rows[row_index]
        data_rows = [other for other in self.rows[self.data_start :] if other != row or len(other) == 1]
        if len(row) == 1:
            return any(row[0] in other for other in data_rows)
        text_cells = [
            (column, cell)
            for column, cell in enumerate(row)
            if column not in self.numeric_columns and not is_missing_marker(cell)
        ]
        return any(column < len(other) and other[column] == cell for column, cell in text_cells for other in data_rows)

    def _has_unnamed_index_column(self, names: Row) -> bool:
        """Return whether the header omits a column of row numbers, for which R writes no name and no separator."""
        first_cells = [row[0] for row in self.rows[self.data_start :]]
        are_row_numbers = len(set(first_cells)) == len(first_cells) and all(map(str.isdigit, first_cells))
        return len(names) == self.max_extent - 1 and are_row_numbers


def _count_values(row: Row) -> int:
    return sum(map(bool, row))


def _is_unit_row(row: Row) -> bool:
    has_unit = any(_UNIT.fullmatch(cell) for cell in row)
    return has_unit and all(_UNIT.fullmatch(cell) or is_missing_marker(cell) for cell in row)


def _is_word(cell: str) -> bool:
    """Return whether `cell` is not a number, a mistyped number, a missing value or a spreadsheet error code."""
    return not is_missing_marker(cell) and not _NON_WORD.match(cell)
