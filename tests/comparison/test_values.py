"""Comparison of typed answers at the precision to which they were given."""

import numpy as np
import pytest

from labreport.comparison.values import Answer
from labreport.spec.grading import Tolerance


@pytest.mark.parametrize("seed", range(40))
def test_rule_matches_at_any_positive_scale_to_the_typed_precision(seed):
    rng = np.random.default_rng(seed)
    rule = rng.normal(size=3) * 10.0 ** rng.integers(-1, 2, 3)
    scale = 10 ** rng.uniform(-6, 6)
    digit_count = int(rng.integers(3, 9))

    def make_answer(values):
        return Answer.from_text(" ".join(f"{value:.{digit_count - 1}e}" for value in values))

    assert make_answer(scale * rule).is_multiple_of(rule, Tolerance())
    assert not make_answer(-scale * rule).is_multiple_of(rule, Tolerance())
    assert not make_answer(scale * rule * [1, 1.05, 1]).is_multiple_of(rule, Tolerance())


@pytest.mark.parametrize(
    ("text", "is_correct"),
    [
        ("4.606", True),
        ("4.61", True),
        ("4.60", True),
        ("４.６", True),
        ("4.62", False),
        ("4.600", False),
        ("5", False),
        ("4.6 4.6", False),
        ("nan", False),
        ("1e999", False),
    ],
)
def test_number_matches_to_the_typed_precision(text, is_correct):
    with np.errstate(all="ignore"):
        assert Answer.from_text(text).matches(4.60604, Tolerance()) == is_correct
