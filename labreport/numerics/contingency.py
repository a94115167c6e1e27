"""Measures of agreement between clusters and known classes. None depends on how either is numbered."""

from dataclasses import dataclass
from functools import cached_property

from labreport.core.arrays import Ints
from labreport.numerics.information import compute_normalized_mutual_information


@dataclass(frozen=True, eq=False)
class ClusterAgreement:
    """The contingency table of classes and clusters, and the measures derived from it."""

    table: Ints
    """(classes, clusters): the number of rows in each combination."""

    @cached_property
    def class_by_cluster(self) -> dict[int, int]:
        """The one-to-one assignment of clusters to classes that maximizes the number of agreeing rows."""
        from scipy.optimize import linear_sum_assignment

        clusters, classes = linear_sum_assignment(self.table.T, maximize=True)
        return dict(zip(clusters.tolist(), classes.tolist(), strict=True))

    @property
    def accuracy(self) -> float:
        """The fraction of rows whose cluster is assigned to their class."""
        correct_count = sum(self.table[class_index, cluster] for cluster, class_index in self.class_by_cluster.items())
        return float(correct_count / self.table.sum())

    @property
    def nmi(self) -> float:
        """The normalized mutual information. It is 1 for a single class in a single cluster."""
        nmi = compute_normalized_mutual_information(self.table)
        return 1.0 if nmi is None else nmi

    @property
    def adjusted_rand(self) -> float:
        """The number of row pairs that share both class and cluster, scaled to 0 for chance and 1 for agreement."""
        cluster_pairs = _count_pairs(self.table.sum(axis=0))
        class_pairs = _count_pairs(self.table.sum(axis=1))
        expected_pairs = cluster_pairs * class_pairs / _count_pairs(self.table.sum(keepdims=True))
        max_excess = (cluster_pairs + class_pairs) / 2 - expected_pairs
        return (_count_pairs(self.table) - expected_pairs) / max_excess if max_excess else 1.0


def _count_pairs(counts: Ints) -> float:
    return float((counts * (counts - 1.0)).sum() / 2)
