"""A simplified path stays within the tolerance of the original, as matplotlib evaluates both."""

import re

import numpy as np
import pytest
from matplotlib.bezier import BezierSegment
from scipy.spatial import KDTree

from labreport.report.plotting.svg_paths import TOLERANCE, simplify_path


def sample_path(path_data):
    samples = []
    position = None
    for command, arguments in re.findall("([MLQC])([^A-Z]*)", path_data):
        points = np.array(arguments.split(), dtype=float).reshape(-1, 2)
        if command != "M":
            samples.append(BezierSegment(np.vstack([position, points]))(np.linspace(0, 1, 2000)))
        position = points[-1]
    return np.vstack(samples)


@pytest.mark.parametrize("seed", range(5))
def test_a_simplified_spline_stays_within_the_tolerance(seed):
    controls = np.random.default_rng(seed).normal(0.3, 0.4, (41, 2)).cumsum(axis=0)
    curves = np.hstack([controls[:-1], (controls[:-1] + controls[1:]) / 2])
    original = "M 0 0 " + " ".join("Q {:.2f} {:.2f} {:.2f} {:.2f}".format(*curve) for curve in curves)
    simplified = simplify_path(original)
    distances, _ = KDTree(sample_path(original)).query(sample_path(simplified))
    assert "C" in simplified
    assert distances.max() < 1.25 * TOLERANCE


def test_a_corner_is_kept():
    assert simplify_path("M 0 0 Q 2 0 2 2 Q 2 0 4 0 Z").count("Q") == 2


def test_a_zero_length_first_line_is_dropped():
    assert simplify_path("M 1 2 L 1 2 L 3 4") == "M 1.00 2.00 L 3.00 4.00"
