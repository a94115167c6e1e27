"""The relaxation rule, against direct implementations."""

import numpy as np
import pytest

from labreport import estimators
from tests.support.helpers import build_spec, fit_classifier, make_blobs
from tests.support.numeric_data import get_weight_vector, make_alternating_sample, normalize_rows


@pytest.mark.parametrize("update", ["single", "batch"])
def test_weights_match_a_direct_loop(update):
    data = make_blobs(1)
    Y = normalize_rows(data)
    rate = 1.5 if update == "single" else 0.125
    a = np.zeros(3)
    update_count = 0
    while update_count < 40 and (Y @ a < 0.999).any():
        for rows in [Y] if update == "batch" else Y[:, None]:
            increments = [(1 - a @ y) / (y @ y) * y for y in rows if a @ y < 0.999]
            if increments:
                a = a + rate * sum(increments)
                update_count += 1
    classifier = fit_classifier("relaxation", data, update=update, rate=rate, max_updates=update_count)
    assert get_weight_vector(classifier) == pytest.approx(a)
    assert classifier.parameters()["updates"] == update_count


@pytest.mark.parametrize(("kind", "n"), [("normal", 1500), ("duplicates", 65), ("ties", 64), ("offset", 9)])
def test_row_scanning_matches_testing_every_row_at_each_update(kind, n):
    data = make_alternating_sample(kind, n)
    Y = normalize_rows(data)
    a = np.zeros(4)
    row = -1
    criteria = []
    while True:
        deficits = np.maximum(1 - Y @ a, 0)
        criteria.append((deficits**2 / (Y * Y).sum(axis=1)).sum() / 2)
        violations = np.flatnonzero(deficits > 1e-3)
        if not len(violations) or len(criteria) > 300:
            break
        row = violations[np.searchsorted(violations, row + 1) % len(violations)]
        a += 1.5 * deficits[row] * Y[row] / (Y[row] @ Y[row])
    model = estimators["relaxation"](max_updates=300).fit(data)
    assert model.parameters() == {"updates": len(criteria) - 1, "converged": not len(violations)}
    np.testing.assert_allclose(np.append(model.weights[0], model.biases[0]), a, rtol=1e-6, atol=1e-20)
    np.testing.assert_allclose(model.get_trace().values, criteria, rtol=1e-6, atol=1e-12)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("update", ["single", "batch"])
def test_converges_exactly_when_every_row_reaches_the_margin(seed, update):
    data = make_blobs(seed, spread=3)
    parameters = fit_classifier("relaxation", data, update=update, max_updates=300).parameters()
    margins = normalize_rows(data) @ np.append(parameters["weights"], parameters["bias"])
    assert parameters["converged"] == (margins.min() >= 0.999)


def test_divergence_suggests_a_smaller_rate(workspace):
    assert "smaller `rate`" in workspace.get_error_message(
        build_spec(estimators="{relaxation: {rate: 5, update: batch}}")
    )
