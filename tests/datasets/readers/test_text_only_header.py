"""The header of a table without numbers is never used as a training row."""

import pytest

from tests.support.helpers import build_spec

HEADER = "sky,windy,play\n"
ROWS = "sun,calm,yes\nrain,windy,no\nsun,windy,yes\nrain,calm,no\n"


def build_text_spec(keys):
    return build_spec(f"{{file: t.csv, categorical: [1, 2], {keys}}}", "{naive_bayes: }")


def test_name_that_is_also_a_value_requires_header_option(workspace):
    workspace.write_file("t.csv", HEADER + ROWS)
    assert "`header: true`" in workspace.get_error_message(build_text_spec("label: 3"))


@pytest.mark.parametrize(
    ("header", "keys"), [(HEADER, "label: play"), (HEADER, "label: 3, header: true"), ("", "label: 3")]
)
def test_all_rows_are_read_where_the_header_is_determined(workspace, header, keys):
    workspace.write_file("t.csv", header + ROWS)
    assert workspace.run_spec(build_text_spec(keys)).runs[0].n_by_class == {"yes": 2, "no": 2}
