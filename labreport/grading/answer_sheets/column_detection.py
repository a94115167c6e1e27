"""Identifying the columns of a tabular answer sheet by their content, so that their order does not matter."""

import re
from collections import Counter
from collections.abc import Sequence

from labreport.core.exceptions import InputError

Row = Sequence[str]

CELL_NAME = re.compile(r"[a-z_]\w*(\..+|, .+|=[^\[\s].*)?")
"""Matches most cell names, such as `rate`, `errors.A`, `w, b` and `k=3`, and few answers."""
ANSWER_HEADING = re.compile(r"(my )?(answers?|values?|results?)|答案|结果|結果|作答", re.IGNORECASE)
MIN_HINT_LETTER_COUNT = 8


def is_item_id(text: str) -> bool:
    """Return whether `text` has the form `experiment/estimator name`."""
    return "/" in text and " " in text


def count_answer_rows(rows: Sequence[Row]) -> int:
    """Count the rows that contain both an item id and a cell name."""
    return sum(any(map(is_item_id, row)) and any(map(CELL_NAME.fullmatch, row)) for row in rows)


def extract_answers(rows: Sequence[Row], header_index: int, marker_column: int) -> dict[str, dict[str, str]]:
    """Return the answers by item id and cell name. The format marker is `rows[header_index][marker_column]`."""
    column_count = max(map(len, rows))
    padded_rows = [[*row, *[""] * (column_count - len(row))] for row in rows]
    header = padded_rows.pop(header_index)
    id_column = _find_id_column(padded_rows, marker_column)
    body = [row for row in padded_rows if is_item_id(row[id_column])]
    other_columns = [column for column in range(column_count) if column != id_column]
    if not (body and other_columns):
        return {}

    def count_cell_names(column: int) -> tuple[int, bool]:
        names = {(row[id_column], row[column]) for row in body if CELL_NAME.fullmatch(row[column])}
        return len(names), column == id_column + 1

    name_column = max(other_columns, key=count_cell_names)
    answer_column = _find_answer_column(header, body, id_column, name_column)
    answers = dict[str, dict[str, str]]()
    for row in body:
        if answer_column is not None and row[answer_column]:
            answers.setdefault(row[id_column], {})[row[name_column]] = row[answer_column]
    return answers


def _find_id_column(rows: Sequence[Row], marker_column: int) -> int:
    """Prefer `marker_column`, which is the item column unless the header stayed in position when columns moved."""
    counts = Counter(column for row in rows for column, text in enumerate(row) if is_item_id(text))
    for column in (marker_column, *(column for column, _ in counts.most_common())):
        texts = [row[column] for row in rows if is_item_id(row[column])]
        # In an item id no comma precedes the slash, unlike in a hint or a list of fractions.
        if 2 * sum(bool(re.match(r"[^,，/]*[^\W\d][^,，/]*/", text)) for text in texts) > len(texts):
            return column
    return marker_column


def _find_answer_column(header: Row, body: Sequence[Row], id_column: int, name_column: int) -> int | None:
    """Return the index of the column of answers, or None for a blank sheet. Raise InputError if it is ambiguous."""
    columns = [column for column in range(len(header)) if column not in (id_column, name_column)]
    hint_columns = [column for column in columns if 2 * sum(_is_hint(row[column]) for row in body) > len(body)]
    candidates = [column for column in columns if column not in hint_columns and any(row[column] for row in body)]
    if len(candidates) <= 1:
        return next(iter(candidates), None)
    labeled_columns = [column for column in candidates if ANSWER_HEADING.fullmatch(header[column])]
    if len(labeled_columns) == 1:
        return labeled_columns[0]
    has_original_layout = name_column == id_column + 1 and (not hint_columns or id_column + 3 in hint_columns)
    if has_original_layout and id_column + 2 in candidates:
        return id_column + 2
    raise InputError(f"{len(candidates)} columns could hold the answers; give the right one the heading `answer`")


def _is_hint(text: str) -> bool:
    """Return whether `text` is a list of phrases, as the descriptions in a blank sheet are."""
    is_phrase_list = re.search(r"[^\W\d][”」’)）]?[,，、]", text) and not re.match(r"[-+\[(\d]|\w+\s*=", text)
    return bool(is_phrase_list) and sum(map(str.isalpha, text)) >= MIN_HINT_LETTER_COUNT
