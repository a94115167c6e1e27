"""The threshold on a score that separates two classes with the fewest errors."""

import numpy as np

from labreport.core.arrays import Floats, Mask


def find_best_threshold(
    scores: Floats, is_positive: Mask, preferred: float = 0.0, tolerance: float = 0.0, padding: float = np.inf
) -> tuple[float, Mask]:
    """Find the threshold t that minimizes the errors of the rule `score ≥ t`.

    The candidates are the midpoints of consecutive scores, and one value beyond each end.

    Parameters
    ----------
    scores : ndarray of shape (n,)
        The score of each row. Infinite scores are allowed.
    is_positive : ndarray of shape (n,)
        Whether each row belongs to the positive class.
    preferred : float
        Among equally good thresholds, the one nearest to this value is returned, and then the lowest.
    tolerance : float
        Values that differ by no more than this count as equal.
    padding : float
        The two outer candidates lie half this distance beyond the scores. By default they are infinite.

    Returns
    -------
    threshold : float
        The best threshold.
    is_predicted_positive : ndarray of shape (n,)
        The rule's prediction for each row.
    """
    order = np.argsort(scores)
    sorted_scores = scores[order]
    lower = sorted_scores[:-1]
    upper = sorted_scores[1:]
    with np.errstate(invalid="ignore"):
        midpoints = np.where(lower == -upper, 0.0, lower / 2 + upper / 2)  # The midpoint of −∞ and ∞ is 0.
        is_distinct = upper - lower > tolerance

    ends = sorted_scores[[0, -1]] if np.isfinite(padding) else np.zeros(2)
    lowest, highest = (ends + (ends + np.array([-padding, padding]))) / 2
    thresholds = np.concatenate([[lowest], midpoints, [highest]])
    is_valid = np.concatenate([[True], is_distinct, [True]])

    # Threshold k predicts the k lowest rows as negative. Errors are counted relative to threshold 0.
    errors = np.append(0, np.where(is_positive[order], 1, -1).cumsum())
    candidates = np.flatnonzero(is_valid & (errors == errors[is_valid].min()))
    offsets = np.abs(thresholds[candidates] - preferred)
    best = candidates[(offsets <= offsets.min() + tolerance).argmax()]

    is_predicted_positive = np.zeros(len(scores), dtype=bool)
    is_predicted_positive[order[best:]] = True
    return float(thresholds[best]), is_predicted_positive
