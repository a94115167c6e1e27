"""Validation of the covariances in a spec."""

import pytest

from labreport.numerics.covariance_options import build_covariance
from tests.support.helpers import build_spec


@pytest.mark.parametrize(
    ("value", "expected"), [(2, [[2, 0], [0, 2]]), ([1, 3], [[1, 0], [0, 3]]), ([[2, 1], [1, 3]], [[2, 1], [1, 3]])]
)
def test_each_form_expands_to_a_matrix(value, expected):
    assert build_covariance(value, 2).tolist() == expected


def test_validation_does_not_depend_on_units():
    assert build_covariance([[1e-18, 0.5], [0.5, 1e18]], 2).shape == (2, 2)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("[[1, 2], [2, 1]]", "positive definite"),
        ("[[1, 0], [0.5, 1]]", "symmetric"),
        ("[[1, 0], [1]]", "square"),
        ("[]", "square"),
        ("0", "greater than 0"),
    ],
)
def test_invalid_covariance_is_reported_with_its_cause(workspace, value, message):
    assert message in workspace.get_error_message(build_spec(estimators=f"{{bayes_mean: {{prior_variance: {value}}}}}"))
