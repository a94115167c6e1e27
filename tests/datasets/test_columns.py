"""Ranges select rows and columns."""

import pytest

from labreport import InputError
from tests.support.datasets import NAMED_DATA
from tests.support.helpers import POINTS_CSV, load_features_and_labels


def test_row_range_excludes_a_footer(workspace):
    assert load_features_and_labels(workspace, POINTS_CSV + "Source: the spring survey", row_range="1-10") == NAMED_DATA


def test_ranges_by_position_are_inclusive(workspace):
    assert load_features_and_labels(workspace, POINTS_CSV, row_range="5-end", features="2-2")[0][:2] == [[3.3], [0.8]]


def test_column_range_by_name_is_inclusive(workspace):
    assert load_features_and_labels(workspace, POINTS_CSV, features="x..y") == load_features_and_labels(
        workspace, POINTS_CSV
    )


def test_row_range_out_of_bounds_is_rejected(workspace):
    with pytest.raises(InputError, match="reaches row 99"):
        load_features_and_labels(workspace, POINTS_CSV, row_range=[1, 99])
