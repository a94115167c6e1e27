"""Each variant of a text file is read as the standard CSV file is, or raises an error that names the cause."""

import random

import numpy as np
import pytest

from labreport.datasets.readers import text as text_reader
from tests.support.datasets import map_lines
from tests.support.helpers import POINTS_CSV, build_spec, load_features_and_labels


@pytest.fixture(autouse=True)
def reduce_bulk_threshold(monkeypatch):
    """Make the cases with many rows use the bulk reader."""
    monkeypatch.setattr(text_reader, "BULK_THRESHOLD_BYTES", 1000)


AMBIGUOUS_COMMA_TEXT = "x;kind\n1,200;A\n2,300;A\n7,100;B\n8,250;B\n"
FULL_WIDTH = {code: code + 0xFEE0 for code in map(ord, "0123456789.,-")}


TEXT_VARIANTS = {
    "tabs": lambda text: text.replace(",", "\t"),
    "aligned with spaces": map_lines(lambda line, index: "".join(cell.rjust(7) for cell in line.split(","))),
    "tabs and spaces mixed": map_lines(
        lambda line, index: line.replace(",", [" ", "\t", " \t ", "\t\t"][index % 4], 1).replace(",", "\t")
    ),
    "one line typed with spaces": map_lines(lambda line, index: line.replace(",", " " if index == 4 else "\t")),
    "a header typed with spaces": map_lines(lambda line, index: line.replace(",", "\t" if index else " ")),
    "bars": lambda text: text.replace(",", " | "),
    "semicolons with decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs with decimal commas": lambda text: text.replace(",", "\t").replace(".", ","),
    "spaces with decimal commas": lambda text: text.replace(",", " ").replace(".", ","),
    "quoted decimal commas": map_lines(
        lambda line, index: ",".join(f'"{cell.replace(".", ",")}"' for cell in line.split(","))
    ),
    "full-width": lambda text: text.translate(FULL_WIDTH),
    "one full-width comma": lambda text: text.replace("2.1,2.2", "2.1，2.2"),
    "full-width spaces": lambda text: text.replace(",", "\u3000"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no final newline, and DOS's end mark": lambda text: text.rstrip() + "\x1a",
    "a BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "titles": lambda text: "Survey 2024\nmeasured by group 3,,\n\n" + text,
    "a title over spaces": lambda text: "Table 1\nThe points\n" + text.replace(",", " "),
    "Excel's sep line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "comments": lambda text: "# Exported: today\n% by hand\n" + text.replace(",", "\t"),
    "NumPy's header": lambda text: "# " + text.replace(",", " "),
    "empty rows": lambda text: "\n" + text.replace("B\n", "B\n,,\n \n"),
    "empty columns": map_lines(lambda line, index: "," + line.replace(",", ",,", 1)),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "some trailing separators": lambda text: text.replace("A\n", "A,,\n"),
    "MATLAB's row ends": lambda text: text.replace(",", " ").replace("\n", ";\n"),
    "padding": lambda text: text.replace(",", " ,\xa0"),
    "invisible characters": lambda text: (
        text.replace("1.4", "\u200b1.4").replace("2.9,A", "2.9,A\ufeff").replace("kind", "kind\u200e")
    ),
    "another case in the header": lambda text: text.replace("x,y,kind", "X,Y,Kind"),
    "quoted labels": lambda text: text.replace("A", "'A'"),
    "an empty label": lambda text: text.replace("?", ""),
    "row numbers": map_lines(lambda line, index: f"{index or ''},{line}"),
    "R's row names": map_lines(lambda line, index: (f'"{index}" ' if index else "") + line.replace(",", " ")),
    "missing values in an unused column": map_lines(
        lambda line, index: line + "," + ["note", "", '"late, ill"'][min(index, 1 + index % 2)]
    ),
    "a line break in a cell": map_lines(
        lambda line, index: line + "," + ['"a\nnote"', '"two\nlines"', ""][min(index, 2)]
    ),
}


@pytest.mark.parametrize("repeat_count", [1, 15], ids=["short", "long"])
@pytest.mark.parametrize("variant", TEXT_VARIANTS)
def test_variant_is_read_as_the_standard_file(workspace, variant, repeat_count):
    header, _, body = POINTS_CSV.partition("\n")
    standard_text = f"{header}\n{body * repeat_count}"
    assert load_features_and_labels(workspace, TEXT_VARIANTS[variant](standard_text)) == load_features_and_labels(
        workspace, standard_text
    )


@pytest.mark.parametrize(
    ("encoding", "header"), [("gbk", "身高,体重,性别"), ("big5", "身高,體重,性別"), ("utf-16", "身高,体重,性别")]
)
def test_chinese_encoding_is_detected(workspace, encoding, header):
    text = POINTS_CSV.replace("x,y,kind", header).replace("A", "女").replace("B", "男")
    assert load_features_and_labels(workspace, text.encode(encoding), label=header[-2:]) == load_features_and_labels(
        workspace, text, label=header[-2:]
    )


@pytest.fixture
def shift_jis_path(workspace):
    return workspace.write_file("points.csv", POINTS_CSV.replace("kind", "種類").encode("shift_jis"))


def test_misdecoded_column_name_suggests_encoding_option(workspace, shift_jis_path):
    assert "set `encoding`" in workspace.get_error_message(build_spec("{file: points.csv, label: 種類}"))


def test_encoding_option_overrides_detection(workspace, shift_jis_path):
    assert workspace.run_spec(build_spec("{file: points.csv, label: 種類, encoding: shift_jis}")).runs


def test_wrong_encoding_is_a_located_error(workspace, shift_jis_path):
    assert workspace.get_error_message(build_spec("{file: points.csv, encoding: utf-8}")).startswith("points.csv:1: ")


@pytest.mark.parametrize("seed", range(150))
def test_random_table_in_a_random_format_round_trips(workspace, seed):
    rng = random.Random(seed)
    n = rng.choice([4, 9, 40, 200])
    d = rng.randint(1, 5)
    values = np.random.default_rng(seed).normal(0, rng.choice([1, 50]), (n, d))
    X = (values.round(rng.choice([1, 2, 4])) + 0.0).tolist()
    classes = rng.choice([["a", "b"], ["1", "2"], ["女", "男"], ["class A", "class B"]])
    labels = [classes[index % 2] for index in range(n)]
    separator = rng.choice([",", ", ", ";", "\t", "，"] + [" ", "   ", " \t"] * (" " not in classes[0]))
    decimal = rng.choice(".,") if separator[0] not in ",，" else "."
    has_header = rng.random() < 0.6
    label_index = rng.choice([0, d])

    rows = [
        [f"{value:.4f}".rstrip("0").replace(".", decimal) + "0" * rng.choice([4, 4, 5]) for value in row] for row in X
    ]
    rows = [[f"m{index}" for index in range(d)]] * has_header + rows
    for row, label in zip(rows, ["kind"] * has_header + labels, strict=True):
        row.insert(label_index, label)
    trailing_separator = separator * (rng.random() < 0.2)
    lines = [separator.join(row) + trailing_separator for row in rows]
    for _ in range(rng.randint(0, 2)):
        lines.insert(rng.randint(0, len(lines)), "")
    lines = ["Measurements"] * rng.randint(0, 1) + lines
    content = rng.choice(["\n", "\r\n", "\r"]).join(lines).encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))

    # Without a header, `a 1,5` could also be the class `a 1` and the value 5.
    is_ambiguous = (d, label_index, has_header, decimal, separator[0]) == (1, 0, False, ",", " ")
    options = {"delimiter": " "} if is_ambiguous else {}
    assert load_features_and_labels(workspace, content, label="kind" if has_header else label_index + 1, **options) == (
        X,
        labels,
    )


@pytest.mark.parametrize("repeat_count", [0, 15], ids=["short", "long"])
@pytest.mark.parametrize(
    ("row", "column", "expected_message"),
    [
        ("#N/A,2,A", ":1", "`x` holds `#N/A`"),
        ("1,1.1B,A", ":2", "`y` holds `1.1B`"),
        ("1,inf,A", ":2", "`y` holds `inf`"),
        ("1_0,2,A", ":1", "`x` holds `1_0`"),
        ("1,1e200,A", ":2", "past the limit"),
        ("1,,A", ":2", "`y` is missing. Fill it in, or add `missing: drop`"),
        ("NaN,2,A", ":1", "missing: drop"),
        ("1,A", "", "this row is short"),
        ("1,2,3,A", "", "this row has 4 values"),
        ('1,2,"A', "", "never closed"),
        ("1,2,a", ":3", "only in letter case. List one of them in `classes`"),
        ("1,2,#REF!", ":3", "error code"),
        ("1,2,A.", ":3", "did you mean `A`?"),
        ("1,2,NA", ":3", "could be a class or a missing value"),
    ],
)
def test_invalid_row_is_reported_with_its_location_and_value(workspace, row, column, expected_message, repeat_count):
    preceding_text = POINTS_CSV + "\n" + POINTS_CSV.partition("\n")[2] * repeat_count
    workspace.write_file("points.csv", f"{preceding_text}{row}\n3.3,1.0,B\n")
    message = workspace.get_error_message(build_spec())
    assert message.startswith(f"points.csv:{preceding_text.count(chr(10)) + 1}{column}: ")
    assert expected_message in message


def test_ambiguous_number_requires_decimal(workspace):
    workspace.write_file("points.csv", AMBIGUOUS_COMMA_TEXT)
    assert "`decimal: ','`" in workspace.get_error_message(build_spec())


@pytest.mark.parametrize(("decimal", "expected"), [(",", 1.2), (".", 1200)])
def test_decimal_option_resolves_an_ambiguous_number(workspace, decimal, expected):
    assert load_features_and_labels(workspace, AMBIGUOUS_COMMA_TEXT, decimal=decimal)[0][0] == [expected]


@pytest.mark.parametrize(("cell", "expected"), [("7,1", 1.2), ("7,100.5", 1200)])
def test_unambiguous_cell_determines_the_decimal_mark(workspace, cell, expected):
    assert load_features_and_labels(workspace, AMBIGUOUS_COMMA_TEXT.replace("7,100", cell))[0][0] == [expected]


def test_ambiguous_comma_requires_delimiter(workspace):
    workspace.write_file("points.csv", "a 1,5\na 2,5\nb 7,5\nb 8,5\n")
    assert "`delimiter: ' '`" in workspace.get_error_message(build_spec("{file: points.csv, label: 1}"))


@pytest.mark.parametrize("content", [b"", b"x,y,kind\n", b"\n,,\n", bytes(range(256)) * 9])
def test_file_without_a_table_is_rejected(workspace, content):
    workspace.write_file("points.csv", content)
    assert workspace.get_error_message(build_spec()).startswith("points.csv")
