"""Detection of a text file's separator, and splitting of its lines into cells."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass

from labreport.core.exceptions import InputError
from labreport.datasets.cell_parsing import is_number
from labreport.datasets.readers.header_detection import find_mode, measure_extent
from labreport.utils.text import clean_text

SEPARATOR_NAMES = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
FULL_WIDTH_SEPARATORS = str.maketrans("，；、", ",;,")

_WORD = re.compile(r'"[^"]*"(?!\S)|\S+')
_UNSPLIT_VALUES = re.compile(r"^[+-]?[\d.,]*\d\s+\S|\s[+-]?(\d*\.\d+|\d{3,})$")
"""Matches a cell in which whitespace separates a number from another value."""


@dataclass(frozen=True)
class Dialect:
    """The rules for splitting a line into cells."""

    separator: str
    """A space means any sequence of whitespace."""
    has_full_width_separators: bool = False

    @property
    def name(self) -> str:
        """The separator's name for messages, such as `commas`."""
        return SEPARATOR_NAMES.get(self.separator, f"`{self.separator}`")

    def normalize(self, content: bytes) -> bytes:
        """Convert full-width separators in UTF-8 text to ASCII, and remove MATLAB's semicolons at line ends."""
        if self.has_full_width_separators:
            for full_width_code, ascii_code in FULL_WIDTH_SEPARATORS.items():
                content = content.replace(chr(full_width_code).encode(), chr(ascii_code).encode())
        if self.separator != ";" and b";" in content:
            content = re.sub(rb";[ \t]*$", b"", content, flags=re.MULTILINE)
        return content

    def split_raw(self, line: str) -> list[str]:
        """Normalize a line, and split it into cells."""
        return self.split(self.normalize(line.encode()).decode())

    def split(self, line: str) -> list[str]:
        """Split a normalized line into cells."""
        if self.separator == " ":
            return [word for word in _WORD.findall(line) if clean_text(word)]
        if '"' not in line:
            return line.split(self.separator)
        return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))

    def repair_row(self, line: str, cells: list[str], width: int) -> list[str]:
        """Split `line` at other separators if that gives `width` values. Otherwise return `cells`."""
        extent = measure_extent(cells)
        if extent == width or (extent > width and self.separator != " "):
            return cells
        alternatives = [self.split(line.translate(FULL_WIDTH_SEPARATORS))]
        if self.separator.isspace():
            alternatives += [re.split(r"\s{2,}|\t", line.strip()), SPACES.split(line)]
        return next((alternative for alternative in alternatives if measure_extent(alternative) == width), cells)


TABS = Dialect("\t")
COMMAS = Dialect(",")
SPACES = Dialect(" ")


def detect_dialect(lines: Sequence[str], decimal: str | None) -> Dialect:
    """Return the dialect that yields the most numbers from `lines`. `decimal` is the decimal mark, if it is known."""
    lines = [line[:2000] for line in lines]
    statistics = {
        dialect: _SplitStatistics([dialect.split_raw(line) for line in lines])
        for dialect in _list_candidate_dialects("".join(lines), decimal)
    }
    tab_statistics = statistics.get(TABS)
    if tab_statistics and tab_statistics.width > 1:
        # Tabs preserve empty cells and names with spaces, so they are preferred unless they are only padding.
        are_spaces_more_regular = statistics[SPACES].regular_row_count > tab_statistics.regular_row_count
        has_many_unsplit_cells = 2 * tab_statistics.unsplit_penalty > len(lines)
        are_tabs_padding = are_spaces_more_regular or has_many_unsplit_cells
        del statistics[TABS if are_tabs_padding else SPACES]
    scores = {dialect: statistics[dialect].score for dialect in statistics if statistics[dialect].width > 1}
    best_dialect = max(scores, key=scores.__getitem__, default=SPACES)
    if best_dialect == COMMAS:
        _check_unambiguous_commas(lines, is_tied_with_spaces=scores.get(SPACES) == scores[COMMAS])
    return best_dialect


def _list_candidate_dialects(text: str, decimal: str | None) -> list[Dialect]:
    dialects = [Dialect(separator) for separator in SEPARATOR_NAMES if separator == " " or separator in text]
    if any(chr(code) in text for code in FULL_WIDTH_SEPARATORS):
        dialects += [Dialect(separator, has_full_width_separators=True) for separator in ";,"]
    if decimal == "," and '"' not in text:
        return [dialect for dialect in dialects if dialect.separator != ","]
    return dialects


def _check_unambiguous_commas(lines: Sequence[str], is_tied_with_spaces: bool) -> None:
    """Raise InputError if the commas could be either separators or decimal marks."""
    if is_tied_with_spaces and re.search(r"\d,\d", lines[-1]):
        raise InputError(
            f"in a row such as `{lines[-1].strip()[:40]}` the comma could be a separator or a decimal mark; "
            "set `delimiter: ','` or `delimiter: ' '`"
        )
    header, *rows = (line.strip() for line in lines)
    has_single_name = re.fullmatch(r"[^\W\d][^\s,]*", header)
    if has_single_name and len(rows) > 1 and all(re.fullmatch(r"-?\d+,\d+", row) for row in rows):
        raise InputError(f"`{rows[0]}` could be one number or two; set `decimal: ','` or `delimiter: ','`")


class _SplitStatistics:
    """Measures of how well a dialect has split the sample lines. A higher `score` is better."""

    def __init__(self, rows: list[list[str]]) -> None:
        # The first third may contain titles and a header, so it only breaks ties.
        leading_rows = rows[: len(rows) // 3]
        data_rows = rows[len(rows) // 3 :]
        self.width = find_mode(map(measure_extent, data_rows))
        self.regular_row_count = sum(measure_extent(row) == self.width for row in data_rows)
        text_cells = [cell for row in data_rows for cell in row if not is_number(cell)]
        self.unsplit_penalty = 2 * sum(bool(_UNSPLIT_VALUES.search(cell.strip())) for cell in text_cells)
        number_count = sum(map(len, data_rows)) - len(text_cells)
        regular_leading_count = sum(measure_extent(row) == self.width for row in leading_rows)
        self.score = (number_count - self.unsplit_penalty, regular_leading_count)
