"""A linearly separable dataset with two unlabeled rows, and a perceptron spec for it."""

from tests.support.helpers import build_spec

SEPARABLE = "{label: 3, rows: [[0, 1, A], [1, 3, A], [8, 2, B], [9, 5, B], [2, 2, '?'], [7, 2, '?']]}"

PERCEPTRON = build_spec(SEPARABLE, "{perceptron: }")
