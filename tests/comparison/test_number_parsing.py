"""Parsing of the notations that students use for numbers and linear rules."""

import pytest

from labreport.comparison.values import Answer


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-0.5*x1 - 2.5e-3*x2 + 7", [-0.5, -0.0025, 7]),
        ("g(x) = 7 − 0.5 height + (-2)×weight = 0", [-0.5, -2, 7]),
        ("x₂ - 3", [0, 1, -3]),
        ("w=[1 2], b=3", [1, 2, 3]),
        ("w0 = 3；w1 = 1；w2 = 2", [1, 2, 3]),
        ("1、2、3", [1, 2, 3]),
        ("1,2,3", [1, 2, 3]),
        ("1,5; 2,5; 3", [1.5, 2.5, 3]),
        ("[1 2 3]'", [1, 2, 3]),
        ("1.0e-03 * [1 2 3]", [0.001, 0.002, 0.003]),
        ("3.4×10⁻³ 2x10^2 1", [0.0034, 200, 1]),
        ("162.6cm, 51.6 kg", [162.6, 51.6]),
        ("40/300=13.33%", [0.1333]),
        ("13,33 %", [0.1333]),
        ("40个", [40]),
        ("约 40 个样本", [40]),
        ("4万", []),
        ("2*x1*x2 + 1", []),
        ("x1 + x1", []),
        ("x1 + x3", []),
        ("see the report", []),
    ],
)
def test_typed_text_is_parsed(text, expected):
    count = len(expected) or 3
    features = ["height", "weight"] if count == 3 else []
    assert Answer.from_text(text, count, features).values.tolist() == pytest.approx(expected)
