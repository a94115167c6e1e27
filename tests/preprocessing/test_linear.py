"""Linear dimensionality reduction, against scikit-learn and the definitions."""

import numpy as np
import pytest
from scipy.linalg import eigh
from sklearn.decomposition import PCA

from labreport.preprocessing.base import steps
from tests.support.helpers import build_spec, make_blobs, make_queries, make_sample
from tests.support.preprocessing import compute_scatter_matrices

SEEDS = range(4)


def make_elongated_classes():
    """Return two classes whose variance is largest along the first axis, and whose means differ along the second."""
    corners = np.array([[-9, -1], [-9, 1], [9, -1], [9, 1]])
    return make_sample(np.vstack([corners, corners + np.array([0, 4])]), [0] * 4 + [1] * 4)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("components", "whiten"), [(2, False), (3, True), (0.9, False), (None, True)])
def test_pca_matches_scikit_learn_up_to_sign(seed, components, whiten):
    data = make_blobs(seed, d=5, c=3)
    X = make_queries(data)
    actual = steps["pca"](components=components, whiten=whiten, estimate="unbiased").fit(data)
    expected = PCA(components, whiten=whiten, svd_solver="full").fit(data.X)
    assert abs(actual.apply(X)) == pytest.approx(abs(expected.transform(X)))
    assert actual.fitted["eigenvalues"][: expected.n_components_] == pytest.approx(expected.explained_variance_)


def test_the_autocorrelation_matrix_is_not_centered():
    data = make_blobs(0, d=3)
    eigenvalues = steps["pca"](matrix="autocorrelation").fit(data).fitted["eigenvalues"]
    assert eigenvalues == pytest.approx(np.linalg.eigvalsh(data.X.T @ data.X / len(data.y))[::-1])


def test_pca_selects_the_axis_with_the_largest_variance():
    assert steps["pca"](components=1).fit(make_elongated_classes()).W.ravel() == pytest.approx([1, 0])


def test_supervised_kl_selects_the_axis_that_separates_the_classes():
    transform = steps["kl"]().fit(make_elongated_classes())
    assert transform.W.ravel() == pytest.approx([0, 1])
    assert transform.fitted["merits"] == pytest.approx([4, 0])


@pytest.mark.parametrize("seed", SEEDS)
def test_fisher_directions_solve_the_generalized_eigenproblem(seed):
    data = make_blobs(seed, d=4, c=3)
    S_w, S_b = compute_scatter_matrices(data)
    eigenvalues, eigenvectors = eigh(S_b, S_w)
    transform = steps["fisher"]().fit(data)
    assert transform.fitted["eigenvalues"] == pytest.approx(eigenvalues[[-1, -2]])
    assert abs(transform.W) == pytest.approx(abs(eigenvectors[:, [-1, -2]]))


def test_more_components_than_features_are_rejected(workspace):
    spec = build_spec(estimators="{fisher: {steps: {pca: {components: 3}}}}")
    assert "only 2 directions" in workspace.get_error_message(spec)
