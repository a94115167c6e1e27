"""The agreement between clusters and classes, against scikit-learn and exhaustive search."""

from itertools import permutations

import numpy as np
import pytest
from sklearn import metrics

from labreport.numerics.contingency import ClusterAgreement

pytestmark = pytest.mark.parametrize("seed", range(6))


def generate_clustering(seed):
    """Return class labels, noisy cluster labels, and their `ClusterAgreement`."""
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=60)
    cluster_count = seed % 5 + 1
    labels = np.where(rng.random(60) < 0.5, y, rng.integers(5, size=60)) % cluster_count
    return y, labels, ClusterAgreement(metrics.cluster.contingency_matrix(y, labels))


def test_nmi_matches_scikit_learn(seed):
    y, labels, agreement = generate_clustering(seed)
    assert agreement.nmi == pytest.approx(metrics.normalized_mutual_info_score(y, labels), abs=1e-12)


def test_adjusted_rand_matches_scikit_learn(seed):
    y, labels, agreement = generate_clustering(seed)
    assert agreement.adjusted_rand == pytest.approx(metrics.adjusted_rand_score(y, labels), abs=1e-12)


def test_accuracy_is_the_maximum_over_assignments_of_clusters_to_classes(seed):
    y, labels, agreement = generate_clustering(seed)
    accuracies = [(np.array(assignment)[labels] == y).mean() for assignment in permutations(range(5))]
    assert agreement.accuracy == max(accuracies)
