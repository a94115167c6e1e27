"""The pocket algorithm, against exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest

from tests.support.helpers import fit_classifier, make_blobs
from tests.support.numeric_data import get_weight_vector, normalize_rows


@pytest.mark.parametrize("seed", range(3))
def test_weights_and_trace_match_rational_arithmetic(seed):
    data = make_blobs(seed, size=6, spread=0.5, decimals=1)
    Y = np.array([[Fraction(str(value)) for value in row] for row in normalize_rows(data)])
    iterates = [Y[0] * 0]
    for y in np.tile(Y, (30, 1)):
        if len(iterates) <= 30 and iterates[-1] @ y <= 0:
            iterates.append(iterates[-1] + y)
    error_counts = [(Y @ a <= 0).sum() for a in iterates]
    classifier = fit_classifier("pocket", data, max_updates=30)
    assert get_weight_vector(classifier) == pytest.approx(iterates[np.argmin(error_counts)].astype(float))
    assert classifier.model.get_trace().values.tolist() == np.minimum.accumulate(error_counts).tolist()
