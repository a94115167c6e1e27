"""Agglomerative clustering, against a naive implementation."""

from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from labreport import InputError
from tests.support.analyses import make_unlabeled_sample, run_analysis
from tests.support.helpers import make_blobs


def compute_linkage_distance(A, B, linkage):
    """Return the distance between the clusters whose rows are `A` and `B`."""
    pair_distances = cdist(A, B)
    centroid_distance = np.linalg.norm(A.mean(axis=0) - B.mean(axis=0))
    return {
        "single": pair_distances.min(),
        "complete": pair_distances.max(),
        "average": pair_distances.mean(),
        "centroid": centroid_distance,
        "ward": centroid_distance * np.sqrt(2 * len(A) * len(B) / (len(A) + len(B))),
    }[linkage]


@pytest.mark.parametrize("linkage", ["single", "complete", "average", "centroid", "ward"])
def test_every_merge_matches_a_naive_implementation(linkage):
    X = make_blobs(2, size=5).X
    clusters = [[i] for i in range(len(X))]
    heights = []
    while len(clusters) > 1:
        height, a, b = min((compute_linkage_distance(X[a], X[b], linkage), a, b) for a, b in combinations(clusters, 2))
        unmerged_clusters = [cluster for cluster in clusters if cluster not in (a, b)]
        clusters = sorted([*unmerged_clusters, sorted(a + b)])
        heights.append(height)
        result = run_analysis("hierarchical", make_unlabeled_sample(X), clusters=len(clusters), linkage=linkage)
        assert [np.flatnonzero(result["labels"] == i + 1).tolist() for i in range(len(clusters))] == clusters
    assert result["heights"] == pytest.approx(heights)


def test_too_many_rows_are_rejected_with_the_limit():
    with pytest.raises(InputError, match="5,000 at most"):
        run_analysis("hierarchical", make_unlabeled_sample(np.arange(5001)), clusters=2)
