"""The figure of error rates against a swept option."""

import pytest

from tests.support.helpers import build_spec

PENALTY_SWEEP_SPEC = build_spec(
    "{generate: {method: moons, n: 40, noise: 0.2}}",
    "{logistic: {sweep: {penalty: [0, 1, 10, 100]}}}",
    "evaluation: {resubstitution: , kfold: }\nfigures: {sweep: }",
)


@pytest.fixture
def plot(capture_plots):
    return capture_plots("sweep", PENALTY_SWEEP_SPEC)[0]


def test_evaluations_of_single_method_share_panel(plot):
    (axes,) = plot.axes
    assert [line.get_xdata().tolist() for line in axes.lines] == [[0, 1, 10, 100]] * 2


def test_logarithmic_sweep_with_zero_uses_symlog_axis(plot):
    (axes,) = plot.axes
    assert (axes.get_xlabel(), axes.get_xscale()) == ("λ", "symlog")
