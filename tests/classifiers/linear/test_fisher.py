"""Fisher's discriminant, against its formula and scikit-learn."""

import math

import numpy as np
import pytest
from scipy import linalg
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from tests.support.helpers import fit_classifier, make_blobs, make_queries


@pytest.mark.parametrize("threshold", ["midpoint", "weighted", "prior"])
def test_two_class_rule_matches_its_formula(threshold):
    data = make_blobs(8, 3)
    n1, n2 = data.counts
    m1, m2 = (rows.mean(axis=0) for rows in data.groups)
    w = linalg.solve(sum(len(rows) * np.cov(rows.T, bias=True) for rows in data.groups), m1 - m2)
    expected_biases = {
        "midpoint": -w @ (m1 + m2) / 2,
        "weighted": -w @ (n1 * m1 + n2 * m2) / (n1 + n2),
        "prior": -w @ (m1 + m2) / 2 + math.log(0.8 / 0.2) / (n1 + n2 - 2),
    }
    parameters = fit_classifier("fisher", data, [0.8, 0.2], threshold=threshold).parameters()
    assert [*parameters["weights"], parameters["bias"]] == pytest.approx([*w, expected_biases[threshold]])


@pytest.mark.parametrize(("d", "c"), [(4, 3), (2, 5), (6, 4)])
def test_multiclass_rule_selects_the_nearest_projected_mean(d, c):
    data = make_blobs(9, d, c)
    X = make_queries(data)
    lda = LinearDiscriminantAnalysis().fit(data.X, data.y)
    expected = np.linalg.norm(lda.transform(X)[:, None] - lda.transform(lda.means_), axis=2).argmin(axis=1)
    assert np.array_equal(fit_classifier("fisher", data).decide(X).labels, expected)


@pytest.mark.parametrize(("d", "c"), [(4, 3), (2, 5), (6, 4)])
def test_multiclass_projection_is_proportional_to_that_of_sklearn(d, c):
    data = make_blobs(9, d, c)
    lda = LinearDiscriminantAnalysis().fit(data.X, data.y)
    ratios = fit_classifier("fisher", data).model.get_projection() / lda.scalings_[:, : c - 1]
    assert np.abs(ratios) == pytest.approx(np.full((d, min(d, c - 1)), abs(ratios[0, 0])))


@pytest.mark.parametrize("seed", range(12))
def test_best_threshold_minimizes_training_errors(seed):
    data = make_blobs(seed, 1 + seed % 2, spread=0.4, decimals=0)
    classifier = fit_classifier("fisher", data, threshold="best")
    projections = (data.X @ classifier.parameters()["weights"]).round(12)
    min_error_count = min(((projections < threshold) != data.y).sum() for threshold in [*projections, np.inf])
    assert (classifier.decide(data.X).labels != data.y).sum() == min_error_count
