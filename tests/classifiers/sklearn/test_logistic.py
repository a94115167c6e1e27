"""Logistic regression, against the optimality condition of its loss."""

import pytest
from scipy import special

from tests.support.helpers import fit_classifier, make_blobs


@pytest.mark.parametrize("c", [2, 3])
@pytest.mark.parametrize("penalty", [0, 3])
def test_gradient_of_the_loss_is_zero(c, penalty):
    data = make_blobs(3, 2, c, spread=0.5)
    classifier = fit_classifier("logistic", data, penalty=penalty)
    residuals = data.membership - special.softmax(classifier.scores(data.X), axis=1)
    weights = classifier.get_polynomial().weights
    assert (residuals.T @ data.X)[: len(weights)] == pytest.approx(penalty * weights, abs=1e-4)
    assert residuals.sum(axis=0) == pytest.approx(0, abs=1e-4)
