"""The nearest-neighbor classifiers, against scikit-learn and exact arithmetic."""

import math
from fractions import Fraction

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from tests.support.helpers import fit_classifier, make_blobs, make_queries, make_sample


@pytest.mark.parametrize(("d", "c"), [(1, 2), (2, 2), (4, 3)])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize("k", [1, 5])
def test_votes_match_sklearn(d, c, metric, k):
    data = make_blobs(6, d, c)
    expected = KNeighborsClassifier(k, metric=metric).fit(data.X, data.y).predict_proba(make_queries(data))
    votes = np.exp(fit_classifier("knn", data, k=k, metric=metric).scores(make_queries(data))) * len(data.y)
    assert votes / k == pytest.approx(expected)


def predict_exactly(X_train, y, priors, k, x):
    """Apply the k-NN rule to integer rows, with the Manhattan distance and rational arithmetic."""
    distances = np.abs(X_train - x).sum(axis=1).tolist()
    radius = sorted(distances)[k - 1]
    boundary_weight = Fraction(k - sum(r < radius for r in distances), distances.count(radius))
    sort_keys = []
    for class_index, prior in enumerate(priors):
        radii = [r for r, label in zip(distances, y, strict=True) if label == class_index and r <= radius]
        weights = [1 if r < radius else boundary_weight for r in radii]
        votes = sum(weights)
        mean_distance = Fraction(sum(w * r for w, r in zip(weights, radii, strict=True))) / (votes or 1)
        sort_keys.append((-votes * prior / int((y == class_index).sum()), mean_distance, class_index))
    return min(sort_keys)[2]


@pytest.mark.parametrize("seed", range(12))
def test_ties_match_exact_arithmetic(seed):
    rng = np.random.default_rng(seed)
    tenths = rng.integers(0, 6, (30, 2))
    y = np.arange(30) % 5 // 2
    k = int(rng.integers(1, 9))
    priors = [Fraction(int(n), 30) for n in np.bincount(y)] if seed % 2 else [Fraction(1, 3)] * 3
    X = rng.integers(0, 6, (40, 2))
    expected = [predict_exactly(tenths, y, priors, k, x) for x in X]
    classifier = fit_classifier(
        "knn", make_sample(tenths / 10 + 1, y), [float(p) for p in priors], k=k, metric="manhattan"
    )
    assert classifier.decide(X / 10 + 1).labels.tolist() == expected


@pytest.mark.parametrize(("d", "ball_volume"), [(1, 2), (2, math.pi), (3, 4 * math.pi / 3)])
@pytest.mark.parametrize("k", [3, "sqrt_n"])
def test_knn_density_matches_its_formula(d, ball_volume, k):
    data = make_blobs(7, d, 3)
    k_values = [4, 4, 5] if k == "sqrt_n" else [3, 3, 3]  # of 14, 19 and 24 rows
    expected = [
        [
            n / (len(rows) * ball_volume * sorted(math.dist(x, row) for row in rows)[n - 1] ** d)
            for rows, n in zip(data.groups, k_values, strict=True)
        ]
        for x in make_queries(data)
    ]
    assert np.exp(fit_classifier("knn_density", data, k=k).model.scores(make_queries(data))) == pytest.approx(
        np.array(expected)
    )
