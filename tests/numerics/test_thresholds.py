"""The threshold with the fewest errors, against exhaustive search."""

import numpy as np
import pytest

from labreport.numerics.thresholds import find_best_threshold

pytestmark = pytest.mark.parametrize("seed", range(20))


def generate_scores(seed):
    """Return scores with ties and infinities, and whether each row is positive."""
    rng = np.random.default_rng(seed)
    scores = rng.choice([-np.inf, -2, -1, 0.5, 3, np.inf], 12)
    return scores, rng.random(12) < 0.5


def test_the_predictions_have_the_minimum_error_count(seed):
    scores, is_positive = generate_scores(seed)
    _, is_predicted_positive = find_best_threshold(scores, is_positive)
    error_counts = [((scores >= threshold) != is_positive).sum() for threshold in scores]
    all_negative_error_count = is_positive.sum()
    assert (is_predicted_positive != is_positive).sum() == min(all_negative_error_count, *error_counts)


def test_a_finite_threshold_reproduces_the_predictions(seed):
    scores, is_positive = generate_scores(seed)
    threshold, is_predicted_positive = find_best_threshold(scores, is_positive)
    assert not np.isfinite(threshold) or np.array_equal(is_predicted_positive, scores >= threshold)
