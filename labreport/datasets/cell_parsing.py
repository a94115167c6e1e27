"""Parsing of a cell's text as a number, a missing value or a class name."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from labreport.utils.text import FULL_WIDTH_TO_ASCII, clean_text, normalize_name

MISSING_MARKERS = frozenset({"", "?", "na", "n/a", "nan", "null", "none", "-", "--", "—", ".", "缺", "缺失", "未知"})
CATEGORICAL_MISSING_MARKERS = MISSING_MARKERS - {"none", "-"}
"""In a categorical column, `none` and `-` are ordinary values, such as no lenses or a negative test."""

_UNGROUPED_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_NON_EXPONENT_LETTER = re.compile(r"[^\W\d_eEｅＥ]")
_UNAMBIGUOUS_NUMBER = re.compile(r"-?\d+(\.(\d{1,2}|\d{4,}))?", re.ASCII)
_DECIMAL_COMMA_NUMBER = re.compile(r"[+-]?(\d*|[1-9]\d{0,2}([.\s']\d{3})+)(,\d+)?([eE][+-]?\d+)?")
_GROUPED_DECIMAL_POINT_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2}([,\s']\d{3})+(\.\d*)?")


def is_missing_marker(cell: str) -> bool:
    """Return whether `cell` denotes a missing value."""
    return normalize_name(cell) in MISSING_MARKERS


def parse_both_notations(cell: str) -> tuple[float | None, float | None]:
    """Parse `cell` with a point as the decimal mark, and with a comma as the decimal mark.

    A value is None if the cell is invalid in that notation. `1,234` is valid in both.
    """
    if _UNAMBIGUOUS_NUMBER.fullmatch(cell):  # The fast path, which nearly every number takes.
        return float(cell), None if "." in cell else float(cell)
    if _NON_EXPONENT_LETTER.search(cell):
        return None, None
    text = clean_text(cell).translate(FULL_WIDTH_TO_ASCII)
    point_value = None
    if _UNGROUPED_NUMBER.fullmatch(text) or _GROUPED_DECIMAL_POINT_NUMBER.fullmatch(text):
        point_value = float(re.sub(r"[,\s']", "", text))
    comma_value = None
    if _DECIMAL_COMMA_NUMBER.fullmatch(text):
        ungrouped_text = re.sub(r"[.\s']", "", text).replace(",", ".")
        if _UNGROUPED_NUMBER.fullmatch(ungrouped_text):
            comma_value = float(ungrouped_text)
    return point_value, comma_value


def is_number(cell: str) -> bool:
    """Return whether `cell` is a number with either decimal mark."""
    return parse_both_notations(cell) != (None, None)


@dataclass(frozen=True)
class Notation:
    """The number format of a file."""

    decimal: Literal[".", ","] | None = None
    """The decimal mark, or None if it is undetermined."""
    is_explicit: bool = False
    """Whether the spec sets the decimal mark."""
    ambiguous_point: bool = False
    """Whether the point of `1.234` could be a thousands separator, although `decimal` is undetermined."""

    @classmethod
    def infer(cls, cells: Iterable[str], explicit_mark: Literal[".", ","] | None = None) -> "Notation":
        """Use `explicit_mark` if it is set, or else the only decimal mark that some of `cells` require."""
        if explicit_mark:
            return cls(explicit_mark, is_explicit=True)
        required_marks: set[Literal[".", ","]] = {
            "." if comma_value is None else ","
            for point_value, comma_value in map(parse_both_notations, cells)
            if (point_value is None) != (comma_value is None)
        }
        return cls(required_marks.pop() if len(required_marks) == 1 else None)

    def parse_number(self, cell: str) -> float:
        """Parse `cell`. Return NaN if it is not a number, or if its value is ambiguous."""
        point_value, comma_value = parse_both_notations(cell)
        if point_value is None:
            return math.nan if comma_value is None else comma_value
        if comma_value is None or comma_value == point_value:
            return point_value
        if "," in cell.translate(FULL_WIDTH_TO_ASCII):  # Such as 1,234.
            return {".": point_value, ",": comma_value, None: math.nan}[self.decimal]
        if self.decimal != "," and not self.ambiguous_point:  # Such as 1.234.
            return point_value
        return comma_value if self.is_explicit else math.nan


def format_exact_number(value: float) -> str:
    """Format `value` without loss of precision, and without a decimal point if it is an integer."""
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)


def normalize_class_name(cell: str) -> str:
    """Normalize a label, so that `1`, `1.0` and `１` are all the class `1`."""
    text = unicodedata.normalize("NFC", " ".join(clean_text(cell).split()))
    half_width_text = text.translate(FULL_WIDTH_TO_ASCII)
    if _UNGROUPED_NUMBER.fullmatch(half_width_text) and math.isfinite(float(half_width_text)):
        return format_exact_number(float(half_width_text))
    return half_width_text if half_width_text.isascii() else text


def make_natural_sort_key(name: str) -> tuple[float, list[tuple[int, str]], str]:
    """Return a sort key that orders numbers by value, and then other names with `c2` before `c10`."""
    numeric_value = float(name) if _UNGROUPED_NUMBER.fullmatch(name) else math.inf
    chunks = [(int(digits or -1), word) for digits, word in re.findall(r"(\d{1,99})|(\D+)", name.casefold())]
    return numeric_value, chunks, name


def match_name(name: str, known_names: Iterable[str]) -> str | None:
    """Return the known name that equals `name`, or else the only one that does ignoring case and width."""
    candidates = list(known_names)
    if name in candidates:
        return name
    matches = [candidate for candidate in candidates if normalize_name(candidate) == normalize_name(name)]
    return matches[0] if len(matches) == 1 else None
