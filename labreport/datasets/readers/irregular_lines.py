"""Repair of the few lines of a large file that have the wrong cell count, so that the bulk reader can parse it."""

import csv
from typing import NamedTuple

import numpy as np

from labreport.core.arrays import Ints
from labreport.datasets.readers.dialect import Dialect
from labreport.datasets.readers.header_detection import describe_long_row, describe_short_row, measure_extent
from labreport.datasets.table import Column

MAX_IRREGULAR_FRACTION = 0.1
"""If a larger fraction of the lines is irregular, the inferred width may be wrong."""


class RepairedContent(NamedTuple):
    """File content in which every row has the same cell count."""

    content: bytes
    row_errors: dict[int, str]
    """The error message of each line that was too short or too long, by line number."""
    rewritten_count: int

    def is_reliable(self, last_column: Column) -> bool:
        """Return whether most rows have a value in `last_column`. If not, a row without that cell may be valid."""
        return bool(2 * (np.count_nonzero(last_column.is_missing) + self.rewritten_count) < len(last_column.cells))


def repair_irregular_lines(content: bytes, first_line: int, dialect: Dialect, width: int) -> RepairedContent | None:
    """Pad or truncate the lines from `first_line` on to `width` cells, preserving line numbers.

    Return None if the file needs the line-by-line reader.
    """
    if not dialect.separator.isascii():
        return None
    end_offsets, cell_counts = _measure_lines(content, dialect.separator)
    irregular_indices = np.flatnonzero(cell_counts[first_line - 1 :] != width) + first_line - 1
    if not 0 < len(irregular_indices) <= MAX_IRREGULAR_FRACTION * len(end_offsets):
        return None
    chunks = list[bytes | memoryview]()
    row_errors = {}
    copied_offset = 0
    for line_index in irregular_indices.tolist():
        start = end_offsets[line_index - 1] + 1 if line_index else 0
        end = end_offsets[line_index]
        cells = _split_line(content[start:end].decode(), dialect, width)
        if cells is None:
            return None
        extent = measure_extent(cells)
        if extent > width:
            row_errors[line_index + 1] = describe_long_row(cells, width)
        elif extent and len(cells) < width:
            row_errors[line_index + 1] = describe_short_row(cells, width)
        chunks += [memoryview(content)[copied_offset:start], _format_line(cells, dialect, width).encode()]
        copied_offset = end
    chunks.append(memoryview(content)[copied_offset:])
    return RepairedContent(b"".join(chunks), row_errors, len(irregular_indices))


def _measure_lines(content: bytes, separator: str) -> tuple[Ints, Ints]:
    """Return each line's end offset and its cell count, ignoring quotes."""
    codes = np.frombuffer(content, np.uint8)
    end_offsets = np.append(np.flatnonzero(codes[:-1] == ord("\n")), len(content) - content.endswith(b"\n"))
    if separator == " ":
        is_visible = codes > ord(" ")
        word_offsets = np.flatnonzero(is_visible & np.append(True, ~is_visible[:-1]))
        return end_offsets, np.diff(word_offsets.searchsorted(end_offsets), prepend=0)
    separator_offsets = np.flatnonzero(codes == ord(separator))
    return end_offsets, np.diff(separator_offsets.searchsorted(end_offsets), prepend=0) + 1


def _split_line(line: str, dialect: Dialect, width: int) -> list[str] | None:
    """Return the cells of `line`, or None if a quoted cell may continue on the next line."""
    if line.count('"') % 2:
        return None
    try:
        cells = dialect.split(line)
        return cells if len(cells) == width else dialect.repair_row(line, cells, width)
    except csv.Error:
        return None


def _format_line(cells: list[str], dialect: Dialect, width: int) -> str:
    """Join exactly `width` quoted cells. A row without values becomes an empty line, which every reader skips."""
    if not measure_extent(cells):
        return ""
    padded_cells = cells + [""] * width
    escaped_cells = [cell.replace('"', '""') for cell in padded_cells[:width]]
    return dialect.separator.join(f'"{cell}"' for cell in escaped_cells)
