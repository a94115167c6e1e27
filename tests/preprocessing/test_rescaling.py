"""Inverting steps that select, shift and scale features."""

import pytest

from labreport.preprocessing.pipeline import fit_steps
from labreport.preprocessing.rescaling import find_rescaling
from tests.support.preprocessing import make_steps, make_unstandardized_sample


@pytest.mark.parametrize("step_order", [("standardize", "select"), ("select", "standardize")])
def test_rescaling_restores_the_selected_columns(step_order):
    data = make_unstandardized_sample(3)
    options = {"standardize": {}, "select": {"count": 2}}
    transforms, reduced = fit_steps(make_steps({name: options[name] for name in step_order}), data)
    rescaling = find_rescaling(list(transforms.values()), 2)
    columns = [data.features.index(name) for name in reduced.features]
    assert rescaling.feature_indices.tolist() == columns
    assert rescaling.restore_points(reduced.X) == pytest.approx(data.X[:, columns])
