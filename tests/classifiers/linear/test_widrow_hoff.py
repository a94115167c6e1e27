"""The Widrow–Hoff rule, against a direct implementation and the least-squares solution."""

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine

from labreport import estimators
from tests.support.helpers import build_spec, fit_classifier, make_blobs, make_sample
from tests.support.numeric_data import get_weight_vector, make_alternating_sample, normalize_rows


def generate_sorted_sample(seed, class_size, offset=0):
    y = np.repeat([0, 1], class_size)
    return make_sample(np.random.default_rng(seed).normal(size=(len(y), 2)) + y[:, None] + offset, y)


def test_one_pass_matches_a_manual_calculation():
    # y = (2, 1) gives a = (0.2, 0.1). Then y = (−1, −1), with a·y = −0.3 and half the rate, subtracts 0.065.
    classifier = fit_classifier("widrow_hoff", make_sample([2, 1], [0, 1]), rate=0.1, decay="update", max_passes=1)
    assert get_weight_vector(classifier) == pytest.approx([0.135, 0.035])
    assert not classifier.model.converged


def test_weights_approach_the_least_squares_solution():
    data = make_blobs(2)
    expected = np.linalg.pinv(normalize_rows(data)).sum(axis=1)
    assert get_weight_vector(fit_classifier("widrow_hoff", data)) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("decay", ["pass", "update", "none"])
@pytest.mark.parametrize(("kind", "n"), [("normal", 150), ("duplicates", 65), ("ties", 64), ("offset", 9)])
def test_blockwise_updates_match_row_by_row_updates(kind, n, decay):
    data = make_alternating_sample(kind, n)
    Y = normalize_rows(data)
    model = estimators["widrow_hoff"](decay=decay, max_passes=5, tolerance=1e-30).fit(data)
    a = np.zeros(4)
    for update, y in enumerate(np.tile(Y, (model.parameters()["passes"], 1))):
        k = {"pass": update // n + 1, "update": update + 1, "none": 1}[decay]
        a += (1 - a @ y) * y / (Y * Y).sum(axis=1).max() / k
    np.testing.assert_allclose(np.append(model.weights[0], model.biases[0]), a, rtol=1e-9)


@pytest.mark.parametrize("offset", [0, 5, 170])
@pytest.mark.parametrize("options", [{}, {"tolerance": 0.1}, {"decay": "update"}, {"decay": "none"}])
def test_converges_only_at_the_least_squares_solution(offset, options):
    data = generate_sorted_sample(0, 40, offset)
    Y = normalize_rows(data)
    minimum = np.linalg.lstsq(Y, np.ones(len(Y)))[1][0]
    parameters = fit_classifier("widrow_hoff", data, **options).parameters()
    error = ((Y @ np.append(parameters["weights"], parameters["bias"]) - 1) ** 2).sum()
    assert not parameters["converged"] or error <= 1.01 * minimum + 1e-4 * len(Y)


@pytest.mark.parametrize("load_dataset", [load_iris, load_wine])
def test_converges_on_standardized_data(load_dataset):
    X, y = load_dataset(return_X_y=True)
    assert fit_classifier("widrow_hoff", make_sample((X - X.mean(axis=0)) / X.std(axis=0), y)).model.converged


def test_converges_on_many_rows_sorted_by_class():
    assert fit_classifier("widrow_hoff", generate_sorted_sample(0, 5000, offset=-0.5)).model.converged


def test_divergence_suggests_a_smaller_rate(workspace):
    assert "smaller `rate`" in workspace.get_error_message(
        build_spec(estimators="{widrow_hoff: {rate: 5, decay: none}}")
    )
