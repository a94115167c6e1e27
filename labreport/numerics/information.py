"""The mutual information of two labelings of the same rows."""

import numpy as np

from labreport.core.arrays import Ints


def compute_normalized_mutual_information(table: Ints) -> float | None:
    """Return 2·I(A; B) / (H(A) + H(B)) for a contingency table, or None if both entropies are 0."""
    entropy_sum = _compute_entropy(table.sum(axis=0)) + _compute_entropy(table.sum(axis=1))
    if not entropy_sum:
        return None
    mutual_information = entropy_sum - _compute_entropy(table)
    return max(0.0, 2 * mutual_information / entropy_sum)


def _compute_entropy(counts: Ints) -> float:
    p = counts[counts > 0] / counts.sum()
    return float(-p @ np.log(p))
