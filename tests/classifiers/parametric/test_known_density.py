"""The Bayes rules with known densities, against SciPy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from labreport.numerics.gaussian import Mixture
from tests.support.helpers import build_spec, fit_classifier, make_blobs
from tests.support.numeric_data import get_weight_vector


def test_each_covariance_form_matches_scipy():
    data = make_blobs(0, 2, 3)
    forms = [2, [1, 3], [[2, 0.5], [0.5, 1]]]
    known = {f"c{i}": {"mean": [i, 1], "covariance": form} for i, form in enumerate(forms)}
    expected = [stats.multivariate_normal([i, 1], form).logpdf(data.X) for i, form in enumerate(forms)]
    assert fit_classifier("known_gaussian", data, known=known).model.scores(data.X) == pytest.approx(
        np.transpose(expected)
    )


def make_unit_gaussian(mean):
    return Mixture(np.ones(1), np.array([[mean, mean]]), np.eye(2)[None])


def test_optimal_rule_for_two_gaussians_matches_a_manual_calculation():
    data = replace(make_blobs(0), truth=(make_unit_gaussian(1.0), make_unit_gaussian(4.0)))
    assert get_weight_vector(fit_classifier("optimal", data, [0.2, 0.8])) == pytest.approx([-3, -3, 15 + np.log(0.25)])


def test_optimal_rule_uses_the_true_mixture_density():
    mixture = Mixture(np.array([0.3, 0.7]), np.array([[0.0, 0], [2, 1]]), np.array([np.eye(2), 2 * np.eye(2)]))
    data = replace(make_blobs(0), truth=(mixture, make_unit_gaussian(4.0)))
    first_density = stats.multivariate_normal([0, 0]).pdf(data.X)
    second_density = stats.multivariate_normal([2, 1], 2).pdf(data.X)
    expected = np.log(0.3 * first_density + 0.7 * second_density)
    assert fit_classifier("optimal", data).model.scores(data.X)[:, 0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        ("optimal: ", "known only for data generated"),
        ("known_gaussian: {known: {A: {mean: 0, covariance: 1}}}", "lacks `B`"),
        (
            "known_gaussian: {known: {A: {mean: [0], covariance: 1}, B: {mean: 1, covariance: 1}}}",
            "class `A` has size 1",
        ),
    ],
)
def test_missing_or_invalid_densities_are_reported(workspace, estimator, message):
    assert message in workspace.get_error_message(build_spec(estimators=f"{{{estimator}}}"))
