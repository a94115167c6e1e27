"""The minimum squared error rule, against linear regression and the pseudo-inverse."""

import numpy as np
import pytest
from scipy import linalg
from sklearn.linear_model import LinearRegression

from labreport import estimators
from tests.support.helpers import evaluate_estimator, fit_classifier, make_blobs, make_queries, make_sample
from tests.support.numeric_data import get_weight_vector, normalize_rows


@pytest.mark.parametrize(("d", "c"), [(1, 2), (2, 2), (4, 3)])
def test_scores_match_linear_regression(d, c):
    data = make_blobs(10, d, c)
    expected = (
        LinearRegression().fit(data.X, 1 - 2 * data.y if c == 2 else np.eye(c)[data.y]).predict(make_queries(data))
    )
    scores = fit_classifier("mse", data).scores(make_queries(data))
    assert (scores[:, 0] - scores[:, 1] if c == 2 else scores) == pytest.approx(expected)


def test_fisher_margins_give_the_pseudo_inverse_solution():
    data = make_blobs(11, 3)
    margins = (len(data.y) / data.counts)[data.y]
    expected = linalg.pinv(normalize_rows(data)) @ margins
    assert get_weight_vector(fit_classifier("mse", data, margins="fisher")) == pytest.approx(expected)


def test_fisher_margins_give_fishers_rule_with_the_weighted_threshold():
    data = make_blobs(11, 3)
    mse = fit_classifier("mse", data, margins="fisher").parameters()
    fisher = fit_classifier("fisher", data, threshold="weighted").parameters()
    assert mse["weights"] / mse["bias"] == pytest.approx(fisher["weights"] / fisher["bias"])


def test_constant_and_dependent_columns_have_no_effect():
    data = make_blobs(12)
    extended = make_sample(np.column_stack([data.X, np.full(len(data.y), 0.1), 3 * data.X[:, 0]]), data.y)
    assert fit_classifier("mse", extended).scores(extended.X) == pytest.approx(
        fit_classifier("mse", data).scores(data.X)
    )
    assert np.array_equal(
        evaluate_estimator(estimators["mse"](), extended).decided, evaluate_estimator(estimators["mse"](), data).decided
    )
