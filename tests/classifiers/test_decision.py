"""Ties in the decision rule."""

import numpy as np
import pytest

from tests.support.helpers import fit_classifier, make_sample


@pytest.mark.parametrize("method", ["fisher", "mse", "gaussian"])
def test_a_row_on_the_boundary_gets_the_first_class_and_is_reported_as_a_tie(method):
    for y in ([0, 0, 1, 1], [1, 1, 0, 0]):
        decisions = fit_classifier(method, make_sample([1.1, 1.3, 1.9, 2.1], y)).decide(np.array([[1.6]]))
        assert (decisions.labels[0], decisions.tied_classes[0, 1]) == (0, True)
