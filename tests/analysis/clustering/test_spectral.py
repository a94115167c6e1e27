"""Spectral clustering, against SciPy's graph Laplacian and the dense eigensolver."""

import numpy as np
import pytest
from scipy.sparse.csgraph import laplacian
from sklearn.datasets import make_circles
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import kneighbors_graph

from labreport import InputError
from labreport.analysis.clustering import spectral
from labreport.numerics import eigen
from tests.support.analyses import make_unlabeled_sample, run_analysis
from tests.support.helpers import make_blobs, make_sample

CIRCLES = make_sample(*make_circles(120, factor=0.4, noise=0.04, random_state=0))


def make_features(kind):
    """Return rows with the property that `kind` names. Distant copies of the same rows repeat every eigenvalue."""
    X = make_blobs(1, c=3, size=40).X
    return {
        "normal": X,
        "ties": X.round(),
        "offset": X + 1e8,
        "three copies": np.vstack([X[:40] + 100 * i for i in range(3)]),
        "five copies": np.vstack([X[:40] + 100 * i for i in range(5)]),
    }[kind]


def test_eigenvalues_are_those_of_the_normalized_laplacian():
    result = run_analysis("spectral", CIRCLES, clusters=2, width=0.15, neighbours=25)
    W = kneighbors_graph(CIRCLES.X, 25).toarray() * rbf_kernel(CIRCLES.X, gamma=1 / (2 * 0.15**2))
    assert result["eigenvalues"] == pytest.approx(np.linalg.eigvalsh(laplacian(W + W.T, normed=True))[:3], abs=1e-9)


def test_concentric_circles_are_separated_unambiguously():
    result = run_analysis("spectral", CIRCLES, clusters=2, width=0.15, neighbours=25)
    assert result["accuracy"] == 1
    assert not result["ambiguous"]


def test_a_graph_with_more_components_than_clusters_is_ambiguous():
    assert run_analysis("spectral", CIRCLES, clusters=2, width=1e-4, neighbours=1)["ambiguous"]


@pytest.mark.parametrize("options", [{"width": 3}, {"width": 0.4}, {"width": 0.5, "neighbours": 6}])
@pytest.mark.parametrize("kind", ["normal", "ties", "offset", "three copies", "five copies"])
def test_lanczos_iteration_matches_the_dense_eigensolver(kind, options, monkeypatch):
    data = make_unlabeled_sample(make_features(kind))
    expected = run_analysis("spectral", data, clusters=3, restarts=2, **options)
    monkeypatch.setattr(eigen, "LANCZOS_MIN_ROWS", 0)
    actual = run_analysis("spectral", data, clusters=3, restarts=2, **options)
    assert actual["eigenvalues"] == pytest.approx(expected["eigenvalues"], abs=1e-10)
    assert np.array_equal(actual["labels"], expected["labels"])


@pytest.mark.parametrize("lanczos_min_rows", [0, 1000])
@pytest.mark.parametrize("distance", [8, 15, 100])
def test_an_outlier_joins_the_nearest_cluster(distance, lanczos_min_rows, monkeypatch):
    monkeypatch.setattr(eigen, "LANCZOS_MIN_ROWS", lanczos_min_rows)
    left, right = np.random.default_rng(distance).normal([[[0, 0]], [[2.5, 0]]], 0.3, (2, 50, 2)).round(1)
    left_outliers = [[-3 * distance, 0], [-distance, 0]]
    right_outliers = [[2.5 + distance, 0]]
    X = np.vstack([left_outliers, left, right, right_outliers])
    labels = run_analysis("spectral", make_unlabeled_sample(X + 1e6), clusters=2, width=0.5)["labels"]
    is_left = np.arange(len(X)) < len(left_outliers) + len(left)
    assert np.array_equal(np.equal(labels, labels[len(left_outliers)]), is_left)


@pytest.mark.parametrize("seed", range(4))
def test_coordinates_recomputed_from_other_rows_match_the_eigenvectors(seed, monkeypatch):
    X = make_blobs(seed, c=3, decimals=1).X
    analysis = spectral.Spectral(clusters=3, width=1.5)
    expected = analysis._compute_embedding(X)[1]
    monkeypatch.setattr(spectral, "MIN_RELIABLE_NORM", 0.2)
    np.testing.assert_allclose(analysis._compute_embedding(X)[1], expected, atol=1e-9)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"width": 1, "neighbours": 33}, "less than the number of rows"), ({"width": 1e-200}, "too small")],
)
def test_invalid_options_are_rejected(options, message):
    with pytest.raises(InputError, match=message), np.errstate(over="ignore"):
        run_analysis("spectral", make_blobs(0, d=3), clusters=2, **options)
