"""Inversion of covariance matrices, through the classifiers that use it."""

import numpy as np
import pytest

from labreport import InputError, estimators
from tests.support.helpers import fit_classifier, make_blobs, make_queries, make_sample


@pytest.mark.parametrize("method", ["gaussian", "fisher", "mse"])
def test_columns_with_very_different_scales_are_not_singular(method):
    data = make_blobs(2, 3, 3)
    units = np.array([1e-9, 1, 1e9])
    labels = fit_classifier(method, make_sample(data.X * units, data.y)).decide(make_queries(data) * units).labels
    assert np.array_equal(labels, fit_classifier(method, data).decide(make_queries(data)).labels)


DEGENERATE_COLUMNS = pytest.mark.parametrize(
    ("make_column", "cause"),
    [
        (lambda X: np.full(len(X), 0.1), "`f2` is constant"),
        (lambda X: 0.1 * X[:, 0] + 7, "`f0`, `f2` are linearly dependent"),
    ],
)


def make_singular_sample(make_column):
    data = make_blobs(3)
    return make_sample(np.column_stack([data.X, make_column(data.X)]), data.y)


@DEGENERATE_COLUMNS
@pytest.mark.parametrize(("method", "owner"), [("gaussian", "of class `c0`"), ("fisher", "shared by the classes")])
def test_singular_matrix_error_names_the_class_and_columns(method, owner, make_column, cause):
    with pytest.raises(InputError, match=f"{owner} is singular: {cause}.*ridge"):
        fit_classifier(method, make_singular_sample(make_column))


@DEGENERATE_COLUMNS
@pytest.mark.parametrize("method", ["gaussian", "fisher"])
def test_ridge_makes_a_singular_matrix_invertible(method, make_column, cause):
    data = make_singular_sample(make_column)
    assert np.isfinite(fit_classifier(method, data, ridge=0.01).scores(data.X)).all()


@pytest.mark.parametrize("covariance", ["diagonal", "spherical"])
def test_diagonal_whitener_matches_dense_inversion(covariance):
    data = make_blobs(0, d=6, c=3, decimals=1)
    data = make_sample(1e6 + data.X * 10.0 ** np.arange(-3, 3), data.y)
    model = estimators["gaussian"](covariance=covariance).fit(data)
    for A, whitener in zip(model.covariances, model.whiteners, strict=True):
        R = data.X - data.means[0]
        np.testing.assert_allclose(whitener.inverse, np.linalg.inv(A))
        np.testing.assert_allclose(whitener.log_determinant, np.linalg.slogdet(A)[1])
        np.testing.assert_allclose(whitener.compute_squared_distances(R), (R * np.linalg.solve(A, R.T).T).sum(axis=1))
