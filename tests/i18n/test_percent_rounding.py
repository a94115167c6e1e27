"""Percentages are rounded as in a manual calculation."""

import pytest

from labreport.i18n.number_format import format_percent


@pytest.mark.parametrize(
    ("rate", "expected"), [(1 / 32, "3.13%"), (38 / 300, "12.67%"), (1, "100.00%"), (1 / 800, "0.13%")]
)
def test_percentage_rounds_half_up(rate, expected):
    assert format_percent(rate) == expected
