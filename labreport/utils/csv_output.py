"""Writing CSV files that spreadsheet programs open correctly."""

import csv
import io
from collections.abc import Iterable


def encode_csv(rows: Iterable[Iterable[object]], delimiter: str = ",", for_spreadsheet: bool = True) -> bytes:
    """Encode `rows` as CSV. The caller escapes any cell that a spreadsheet could take for a formula.

    Excel reads a file without a byte-order mark in the local code page, so the mark is written. With
    `for_spreadsheet` false, lines end in LF and ASCII text gets no mark, which suits students' own programs.
    """
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, lineterminator="\r\n" if for_spreadsheet else "\n").writerows(rows)
    text = buffer.getvalue()
    needs_byte_order_mark = for_spreadsheet or not text.isascii()
    return text.encode("utf-8-sig" if needs_byte_order_mark else "ascii")
