"""The Parzen classifier, against scikit-learn and exact counts."""

import math

import numpy as np
import pytest
from sklearn.neighbors import KernelDensity

from tests.support.helpers import fit_classifier, make_blobs, make_queries, make_sample


@pytest.mark.parametrize(("d", "c"), [(1, 2), (2, 2), (4, 3)])
@pytest.mark.parametrize("window", ["gaussian", "exponential", "epanechnikov"])
@pytest.mark.parametrize("shrink", ["none", "sqrt_n"])
def test_densities_match_sklearn(d, c, window, shrink):
    data = make_blobs(4, d, c)
    h = 6.0 if shrink == "sqrt_n" else 1.5
    widths = h / np.sqrt(data.counts) if shrink == "sqrt_n" else [h] * c
    X = make_queries(data)
    expected = [
        KernelDensity(bandwidth=width, kernel=window).fit(rows).score_samples(X)
        for rows, width in zip(data.groups, widths, strict=True)
    ]
    scores = fit_classifier("parzen", data, h=h, window=window, shrink=shrink).model.scores(X)
    assert np.exp(scores) == pytest.approx(np.exp(expected).T, abs=1e-12)


def test_the_box_window_counts_rows_on_its_edge():
    tenths = np.random.default_rng(5).integers(0, 12, (80, 2))
    data = make_sample(tenths / 10, np.arange(80) % 2)
    counts = [[(np.abs(tenths[data.y == c] - x).max(axis=1) <= 2).sum() for c in (0, 1)] for x in tenths]
    density = np.exp(fit_classifier("parzen", data, h=0.4, window="box").model.scores(data.X))
    assert density == pytest.approx(np.array(counts) / 40 / 0.4**2)


def test_rows_far_from_all_training_data_are_classified():
    classifier = fit_classifier("parzen", make_sample([0, 1, 5, 6], [0, 0, 1, 1]), h=0.01)
    assert classifier.decide(np.array([[-900.0], [900.0]])).labels.tolist() == [0, 1]


def test_a_tiny_margin_determines_the_label_and_is_reported_as_a_tie():
    # Each class has a row at distance 1. Only a distant row, which contributes e⁻³⁰, favors the second class.
    classifier = fit_classifier("parzen", make_sample([-1, -50, 1, math.sqrt(61)], [0, 0, 1, 1]), h=1)
    decisions = classifier.decide(np.zeros((1, 1)))
    assert decisions.labels[0] == 1
    assert decisions.tied_classes[0, 0]
