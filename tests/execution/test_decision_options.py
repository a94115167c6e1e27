"""Validation of `loss`, `reject` and `neyman_pearson`."""

import pytest

from tests.support.helpers import build_spec


@pytest.mark.parametrize(
    ("experiment", "message"),
    [
        ("loss: {A: {B: 1}}", "lacks `B`"),
        ("loss: {A: {B: 1}, B: {C: 1}}", "not a class here"),
        ("loss: {A: {A: 2, B: 1}, B: {A: 1}}", "must cost more"),
        ("reject: 0.4", "above 1/2"),
        ("neyman_pearson: {A: 0.1}\nreject: 0.8", "sets the threshold itself"),
    ],
)
def test_invalid_decision_options_are_rejected(workspace, experiment, message):
    assert message in workspace.get_error_message(build_spec(experiment=experiment))
