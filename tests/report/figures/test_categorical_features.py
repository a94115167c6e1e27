"""Categorical features are never used as the axes of a figure."""

import numpy as np
import pytest

from tests.support.helpers import build_spec

MIXED_CSV = "x,y,z,sky,kind\n1,5,2,sun,A\n2,3,1,fog,A\n3,4,4,sun,A\n6,1,3,rain,B\n7,2,7,fog,B\n9,0,5,rain,B\n"
MIXED_DATASET = "{file: mixed.csv, label: kind, categorical: [sky]}"


def test_scatter_ignores_categorical_features(workspace, capture_plots):
    workspace.write_file("mixed.csv", MIXED_CSV)

    def plot_points(features):
        spec = build_spec(MIXED_DATASET, "{naive_bayes: }", f"features: {features}\nfigures: {{scatter: }}")
        axes = capture_plots("scatter", spec)[0].axes[0]
        return np.concatenate([line.get_xydata() for line in axes.lines])

    assert np.allclose(plot_points("[x, sky, y, z]"), plot_points("[x, y, z]"))
    assert plot_points("[sky, x, y]").tolist() == [[1, 5], [2, 3], [3, 4], [6, 1], [7, 2], [9, 0]]


@pytest.mark.parametrize("figure_name", ["scatter", "boundary", "regions"])
def test_categorical_axis_is_rejected(workspace, figure_name):
    workspace.write_file("mixed.csv", MIXED_CSV)
    spec = build_spec(MIXED_DATASET, "{naive_bayes: }", f"features: [x, sky]\nfigures: {{{figure_name}: }}")
    assert "not categorical" in workspace.get_error_message(spec, formats="svg")
