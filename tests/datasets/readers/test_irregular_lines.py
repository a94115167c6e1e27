"""The bulk reader handles a few irregular lines as the line-by-line reader does."""

import random

import pytest

from labreport.datasets.readers import text as text_reader


@pytest.fixture(autouse=True)
def reduce_bulk_threshold(monkeypatch):
    monkeypatch.setattr(text_reader, "BULK_THRESHOLD_BYTES", 1000)


IRREGULAR_CELLS = [
    "",
    "?",
    "NA",
    "null",
    "none",
    "-",
    "#N/A",
    "inf",
    " 7 ",
    "１２",
    "1,234",
    '"8"',
    "Total",
    "1e3",
    "\u200b5",
]


IRREGULAR_ROWS = [
    [],
    ["", "", ""],
    ["1.5"],
    ["1.5", '"2"'],
    ["1.5", "2", "b", "7"],
    ["1.5", "2", "b", ""],
    ["1.5，2，b"],
]


def parse_table(content):
    table = text_reader.TextReader().parse("t.csv", content)
    x, *label_columns = table.columns
    labels = [
        [names[index] for index in indices] for names, indices in (column.distinct_names for column in label_columns)
    ]
    return table.lines.tolist(), table.row_errors, str(x.numbers.tolist()), x.is_missing.tolist(), labels


@pytest.mark.parametrize("seed", range(60))
def test_bulk_reader_agrees_with_the_line_by_line_reader(monkeypatch, seed):
    rng = random.Random(seed)
    separator = rng.choice(",;\t ")
    rows = [[f"{rng.gauss(1e6, 1):.4f}", str(rng.randrange(3)), rng.choice(["甲", "b"])] for _ in range(150)]
    for _ in range(rng.randrange(3)):
        rng.choice(rows[130:])[rng.randrange(3)] = rng.choice(IRREGULAR_CELLS)
    for row_index in (rng.choice([0, 140, 150]), 135):
        rows.insert(row_index, rng.choice([rows[9], rows[9], *IRREGULAR_ROWS]))
    rows += [["", "", ""]] * rng.randrange(3)
    content = "\n".join(map(separator.join, [["x", "code", "kind"], *rows])).encode() + rng.choice([b"", b"\n"])

    actual = parse_table(content)
    monkeypatch.setattr(text_reader, "BULK_THRESHOLD_BYTES", len(content))
    assert actual == parse_table(content)


def test_few_irregular_lines_do_not_disable_the_bulk_reader(monkeypatch):
    monkeypatch.delattr(text_reader, "build_table")
    lines = ["x,y,kind", "1.5", *["1.5,2.5,a"] * 200, "1.5,2.5,a,b", "1.5,2.5"]
    table = text_reader.TextReader().parse("t.csv", "\n".join(lines).encode())
    assert (len(table), list(table.row_errors)) == (203, [2, 203, 204])
