"""Adaptively refined grids and bisected thresholds agree with the classifier's decisions."""

import numpy as np
import pytest

from labreport.report.plotting.decision_grid import FINE_GRID_SIZE, compute_decision_grid, find_decision_thresholds
from tests.support.helpers import fit_classifier, make_blobs, make_sample


def test_class_scores_are_equal_on_the_boundary():
    data = make_blobs(1)
    classifier = fit_classifier("gaussian", data)
    vertices = compute_decision_grid(classifier, np.array([[-6.0, 6], [-5, 4]]), data.X).compute_boundary()
    vertices = vertices[~np.isnan(vertices[:, 0])]
    assert len(vertices) > 200
    assert np.abs(np.diff(classifier.scores(vertices))).max() < 0.01


def test_region_smaller_than_a_coarse_cell_is_detected():
    X = [[0.5077, 0.5077], [0.4977, 0.5077], [0.5177, 0.5077], [0.5077, 0.4977], [0.5077, 0.5177]]
    data = make_sample(X, [0, 1, 1, 1, 1])
    grid = compute_decision_grid(fit_classifier("knn", data, k=1), np.array([[0.0, 1], [0, 1]]), data.X)
    assert (grid.labels == 0).any()


@pytest.mark.parametrize(("method", "options"), [("tree", {}), ("knn", {"k": 1}), ("parzen", {"h": 0.2})])
def test_adaptive_grid_matches_the_full_grid_at_almost_every_node(method, options):
    data = make_blobs(1, c=3, size=100)
    classifier = fit_classifier(method, data, **options)
    limits = np.column_stack([data.X.min(axis=0), data.X.max(axis=0)])
    x, y = np.meshgrid(*(np.linspace(low, high, FINE_GRID_SIZE) for low, high in limits))
    expected_labels = classifier.decide(np.column_stack([x.ravel(), y.ravel()])).labels
    assert (compute_decision_grid(classifier, limits, data.X).labels.ravel() != expected_labels).mean() < 3e-4


def test_thresholds_are_the_roots_of_the_discriminant():
    classifier = fit_classifier("gaussian", make_sample([-1, 0, 1, -4, 1, 6], [0, 0, 0, 1, 1, 1]))
    polynomial = classifier.get_polynomial()
    roots = np.roots([polynomial.quadratic[0, 0, 0], polynomial.weights[0, 0], polynomial.biases[0]])
    assert find_decision_thresholds(classifier, np.linspace(-5, 7, 300)) == pytest.approx(sorted(roots))
