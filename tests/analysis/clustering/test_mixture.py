"""Clustering by a Gaussian mixture, against SciPy's densities."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from labreport import InputError
from tests.support.analyses import make_unlabeled_sample, run_analysis
from tests.support.helpers import make_blobs

TWO_CLASSES = make_blobs(5, size=40, spread=3)
THREE_CLASSES = make_blobs(3, c=3, size=40, spread=12)


@pytest.fixture(scope="module", params=["full", "diagonal", "spherical"])
def mixture(request):
    return run_analysis("mixture", TWO_CLASSES, clusters=2, covariance=request.param, tolerance=1e-12)


@pytest.fixture
def joint_densities(mixture):
    """Return each component's weighted density at each row, of shape (n_samples, n_components)."""
    components = zip(mixture["weights"], mixture["centres"], mixture["covariances"], strict=True)
    return np.column_stack([w * multivariate_normal(m, S).pdf(TWO_CLASSES.X) for w, m, S in components])


def test_the_criterion_is_the_log_likelihood(mixture, joint_densities):
    assert mixture["criterion"] == pytest.approx(np.log(joint_densities.sum(axis=1)).sum())


def test_centers_are_a_fixed_point_of_em(mixture, joint_densities):
    posteriors = joint_densities / joint_densities.sum(axis=1, keepdims=True)
    expected = posteriors.T @ TWO_CLASSES.X / posteriors.sum(axis=0)[:, None]
    assert mixture["centres"] == pytest.approx(expected, abs=1e-4)


def test_the_label_is_the_component_with_the_highest_posterior(mixture, joint_densities):
    assert np.array_equal(mixture["labels"], joint_densities.argmax(axis=1) + 1)


def test_cross_validation_selects_the_true_component_count():
    assert run_analysis("mixture", THREE_CLASSES, clusters=[1, 2, 3, 8], folds=3)["clusters"] == 3


def test_the_validation_score_is_the_mean_held_out_log_likelihood():
    X = THREE_CLASSES.X[:12]
    log_likelihoods = []
    for i, x in enumerate(X):
        X_train = np.delete(X, i, axis=0)
        log_likelihoods.append(multivariate_normal(X_train.mean(axis=0), np.cov(X_train.T, ddof=0)).logpdf(x))
    result = run_analysis("mixture", make_unlabeled_sample(X), clusters=[1], folds=12, ridge=0)
    assert result["validation"][1] == pytest.approx(np.mean(log_likelihoods))


def test_diagonal_covariances_are_translation_invariant():
    translated_data = replace(TWO_CLASSES, X=TWO_CLASSES.X + 1e8)
    expected = run_analysis("mixture", TWO_CLASSES, clusters=2, covariance="diagonal")
    actual = run_analysis("mixture", translated_data, clusters=2, covariance="diagonal")
    assert actual["covariances"] == pytest.approx(expected["covariances"], abs=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"clusters": [1, 2], "folds": 50}, "fewer folds"), ({"clusters": 30, "ridge": 0}, "larger `ridge`")],
)
def test_invalid_options_are_rejected(options, message):
    with pytest.raises(InputError, match=message):
        run_analysis("mixture", make_blobs(0, d=3), **options)
