"""The Bayes error and its upper bounds, against numerical integration."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from labreport.evaluation.metric import metrics
from tests.support.helpers import fit_classifier, make_blobs

GRID_AXIS = np.linspace(-12, 12, 201)
CELL_AREA = (GRID_AXIS[1] - GRID_AXIS[0]) ** 2


@pytest.fixture(params=[(seed, shared) for seed in range(2) for shared in (False, True)], ids=str)
def classifier(request):
    seed, shared = request.param
    return fit_classifier("gaussian", make_blobs(seed, spread=0.8), [0.3, 0.7], shared=shared)


def compute_grid_densities(classifier):
    """Return P(ω) p(x|ω) on the integration grid, for each class."""
    parameters = classifier.model.parameters()
    grid = np.dstack(np.meshgrid(GRID_AXIS, GRID_AXIS))
    return [
        prior * multivariate_normal(parameters["means"][name], parameters["covariances"][name]).pdf(grid)
        for name, prior in zip(classifier.classes, classifier.priors, strict=True)
    ]


def test_the_bayes_error_is_the_integral_of_the_smaller_density(classifier):
    p, q = compute_grid_densities(classifier)
    expected = np.minimum(p, q).sum() * CELL_AREA
    assert metrics["bayes_error"]().of(None, classifier) == pytest.approx(expected, abs=2e-4)


def test_the_bhattacharyya_bound_is_the_integral_of_the_geometric_mean(classifier):
    p, q = compute_grid_densities(classifier)
    expected = np.sqrt(p * q).sum() * CELL_AREA
    assert metrics["bhattacharyya"]().of(None, classifier) == pytest.approx(expected, rel=1e-4)


def test_the_chernoff_bound_is_the_minimum_over_the_exponent(classifier):
    p, q = compute_grid_densities(classifier)
    expected = min((p**beta * q ** (1 - beta)).sum() * CELL_AREA for beta in np.linspace(0, 1, 101))
    assert metrics["chernoff"]().of(None, classifier) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("name", ["bayes_error", "bhattacharyya", "chernoff"])
def test_the_metric_is_declared_theoretical(name):
    assert metrics[name].theoretical
