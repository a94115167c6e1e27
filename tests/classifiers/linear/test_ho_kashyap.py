"""The Ho–Kashyap procedure, against linear programming and a direct implementation."""

import numpy as np
import pytest
from scipy.optimize import linprog

from tests.support.helpers import fit_classifier, make_blobs, make_sample
from tests.support.numeric_data import get_weight_vector, normalize_rows


def is_separable(Y):
    return linprog(np.zeros(Y.shape[1]), -Y, -np.ones(len(Y)), bounds=(None, None)).status == 0


@pytest.mark.parametrize("seed", range(12))
def test_separability_matches_linear_programming(seed):
    data = make_blobs(seed, size=8)
    Y = normalize_rows(data)
    classifier = fit_classifier("ho_kashyap", data)
    expected = is_separable(Y)
    assert classifier.parameters()["separable"] is expected
    assert (Y @ get_weight_vector(classifier) > 0).all() == expected


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("tolerance", [1e-6, 0.3])
def test_separability_matches_linear_programming_on_tied_rows(seed, tolerance):
    data = make_blobs(seed, d=1 + seed % 3, size=8, decimals=0)
    expected = is_separable(normalize_rows(data))
    assert fit_classifier("ho_kashyap", data, tolerance=tolerance).parameters()["separable"] is expected


@pytest.mark.parametrize("seed", range(12))
def test_squared_error_never_increases(seed):
    model = fit_classifier("ho_kashyap", make_blobs(seed, size=8)).model
    assert (np.diff(model.get_trace().values) <= 1e-12).all()


@pytest.mark.parametrize("seed", range(12))
def test_weights_match_the_pseudo_inverse_iteration(seed):
    data = make_blobs(seed, size=8)
    Y = normalize_rows(data)
    classifier = fit_classifier("ho_kashyap", data)
    b = np.ones(len(Y))
    for _ in range(classifier.parameters()["updates"]):
        b += np.maximum(Y @ np.linalg.pinv(Y) @ b - b, 0)
    assert get_weight_vector(classifier) == pytest.approx(np.linalg.pinv(Y) @ b)


def test_separability_is_unknown_at_max_updates():
    parameters = fit_classifier(
        "ho_kashyap", make_sample([0, 1, 2, 3, 4, 30], [0, 0, 1, 0, 1, 1]), max_updates=1
    ).parameters()
    assert (parameters["separable"], parameters["converged"]) == (None, False)


@pytest.mark.parametrize(("separation", "tolerance"), [(1e-8, 1e-6), (0.01, 0.1)])
def test_narrowly_separated_classes_are_not_reported_as_inseparable(separation, tolerance):
    data = make_sample([-9, -5, -1, 0, separation, 1, 2], [0, 0, 0, 0, 1, 1, 1])
    assert (
        fit_classifier("ho_kashyap", data, tolerance=tolerance, max_updates=3000).parameters()["separable"] is not False
    )


def test_multiclass_fit_is_one_against_the_rest():
    data = make_blobs(0, 2, 3)
    parameters = fit_classifier("ho_kashyap", data).parameters()
    for i, name in enumerate(data.classes):
        expected = fit_classifier("ho_kashyap", make_sample(data.X, (data.y != i).astype(int))).parameters()
        assert parameters["weights"][name] == pytest.approx(expected["weights"])
        assert parameters["separable"][name] == expected["separable"]
