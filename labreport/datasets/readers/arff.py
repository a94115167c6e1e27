"""The reader of Weka's attribute-relation file format (ARFF)."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from labreport.core.exceptions import InputError, Location, format_names
from labreport.datasets.cell_parsing import is_number
from labreport.datasets.readers.text import Encoding
from labreport.datasets.table import Column, Reader, Table, check_cell_count, readers
from labreport.utils.file_input import read_text
from labreport.utils.progress import track_progress

_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[{},]|[^\s,{}%]+""")
_SIMPLE_ROW = re.compile(r"""[^\s'"{}%]+(?<!,)""")
"""A row that can be split at commas, without the slower tokenizer."""


@readers.register("arff")
class ArffReader(Reader):
    """Weka's ARFF, dense or sparse."""

    suffixes = (".arff",)

    encoding: Encoding = None
    """Such as `gbk` or `big5`, for the rare short file whose encoding is guessed wrongly."""

    def read(self, path: Path) -> Table:
        """Parse the file, and validate each nominal attribute against its declared values."""
        text, encoding = read_text(path, self.encoding)
        numbered_lines = enumerate(text.split("\n"), 1)
        names, nominal_values = _parse_header(path, numbered_lines)
        line_count = text.count("\n") - len(names)
        check_cell_count(path, line_count, len(names))
        row_by_line = {}
        for line_number, line in track_progress(numbered_lines, line_count, "Reading lines"):
            try:
                row = _parse_row(line, nominal_values)
            except InputError as error:
                raise InputError(str(error), Location(str(path), line_number)) from None
            if row:
                row_by_line[line_number] = row
        if not row_by_line or not names:
            raise InputError("an ARFF file needs `@attribute` lines, then `@data` and its rows")
        table = Table.of(path, list(zip(*row_by_line.values(), strict=True)), names, f"{encoding} ARFF")
        table = replace(table, lines=np.array(list(row_by_line)), encoding=encoding)
        columns = []
        for column, declared_values in zip(table.columns, nominal_values, strict=True):
            if declared_values:
                _check_nominal_column(table, column, declared_values)
            columns.append(replace(column, is_nominal=bool(declared_values)))
        return replace(table, columns=columns)


def _tokenize_line(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if not token.startswith("%")]


def _parse_header(path: Path, numbered_lines: Iterator[tuple[int, str]]) -> tuple[list[str], list[list[str]]]:
    """Consume the lines up to `@data`. Return each attribute's name, and its declared values if it is nominal."""
    names = []
    nominal_values = []
    for line_number, line in numbered_lines:
        tokens = _tokenize_line(line)
        keyword = tokens[0].lower() if tokens else ""
        if keyword == "@data":
            break
        if keyword == "@attribute":
            if len(tokens) < 3 or tokens[2].lower() == "relational":
                message = "an attribute needs a name and a plain type, such as `@attribute height real`"
                raise InputError(message, Location(str(path), line_number))
            names.append(_strip_quotes(tokens[1]))
            nominal_values.append(_parse_values(tokens[3:-1]) if tokens[2] == "{" else [])
    return names, nominal_values


def _parse_row(line: str, nominal_values: list[list[str]]) -> list[str]:
    """Return the cells of a dense or sparse row, or an empty list for a blank line or a comment."""
    if _SIMPLE_ROW.fullmatch(line):
        row = line.split(",")
    else:
        tokens = _tokenize_line(line)
        if "{" in tokens[1:]:
            raise InputError("this row has a weight in braces, which no method here can use; remove it")
        row = _parse_sparse_row(tokens[1:-1], nominal_values) if tokens[:1] == ["{"] else _parse_values(tokens)
    if row and len(row) != len(nominal_values):
        raise InputError(f"this row has {len(row)} values, but the header declares {len(nominal_values)} attributes")
    return row


def _parse_sparse_row(tokens: list[str], nominal_values: list[list[str]]) -> list[str]:
    """Expand index-value pairs. An omitted value is 0, or the first declared value of a nominal attribute."""
    row = [declared_values[0] if declared_values else "0" for declared_values in nominal_values]
    tokens = [token for token in tokens if token != ","]
    indices = tokens[::2]
    if len(tokens) % 2 or not all(index.isdecimal() and int(index[:9]) < len(row) for index in indices):
        raise InputError(f"a sparse row is pairs of an index below {len(row)} and a value: {{0 1.5, 3 yes}}")
    for index, value in zip(indices, tokens[1::2], strict=True):
        row[int(index)] = _strip_quotes(value)
    return row


def _check_nominal_column(table: Table, column: Column, declared_values: list[str]) -> None:
    texts, text_indices = column.distinct_texts
    for index, text in enumerate(texts):
        if text not in declared_values and text not in ("?", "") and not _is_declared_integer(text, declared_values):
            location = table.get_location(int(np.argmax(text_indices == index)), column)
            raise InputError(
                f"`{column.title}` holds `{text}`, but is declared as {format_names(declared_values)}", location
            )


def _is_declared_integer(text: str, declared_values: list[str]) -> bool:
    """Return whether `text` is a declared value that was written as a float, such as `1.0` for `1`."""
    return is_number(text) and text.removesuffix(".0") in declared_values


def _parse_values(tokens: list[str]) -> list[str]:
    """Return the values that commas or spaces separate. Two consecutive commas enclose a missing value."""
    values = []
    for previous_token, token in zip([",", *tokens], tokens, strict=False):
        if token != ",":
            values.append(_strip_quotes(token))
        elif previous_token == ",":
            values.append("")
    return values


def _strip_quotes(token: str) -> str:
    """Remove the enclosing quotes of a quoted token, and resolve its backslash escapes."""
    is_quoted = token[0] in "'\"" and token[-1] == token[0]
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if is_quoted else token
