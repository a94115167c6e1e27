"""Agglomerative clustering: start with a cluster for each row, and keep merging the nearest two.

The linkage says how far apart two clusters are. Stopping when c are left cuts the tree of merges.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from labreport.analysis.base import Analysis, analyses
from labreport.analysis.clustering.base import (
    Clustering,
    check_cluster_count,
    check_pairwise_limit,
    summarize_partition,
)
from labreport.core.arrays import Floats
from labreport.core.exceptions import InputError
from labreport.core.options import Count
from labreport.numerics.sample import Sample


@dataclass(frozen=True, eq=False)
class DendrogramClustering(Clustering):
    """A partition, with the dendrogram that it was cut from."""

    merges: Floats
    """(n − 1, 4), in SciPy's linkage format: the two clusters, their distance, and their number of rows."""

    def parameters(self) -> dict[str, Any]:
        """Return the partition and the height of each merge."""
        return super().parameters() | {"heights": self.merges[:, 2]}


@analyses.register("hierarchical")
class Hierarchical(Analysis):
    """Hierarchical clustering by Euclidean distance, for up to 5,000 rows."""

    clusters: Count
    """The number of clusters at which the tree is cut."""
    linkage: Literal["single", "complete", "average", "centroid", "ward"] = "average"
    """The distance between clusters: least, greatest or mean between their rows, between their means, or Ward's."""

    def run(self, data: Sample) -> DendrogramClustering:
        """Build the dendrogram, and cut it into `clusters` clusters."""
        from scipy.cluster.hierarchy import linkage
        from scipy.spatial.distance import pdist

        check_pairwise_limit(data.X)
        check_cluster_count(data.X, self.clusters)
        n = len(data.X)
        if n < 2:
            raise InputError("hierarchical clustering needs two rows or more")
        merges = np.asarray(linkage(pdist(data.X), self.linkage), dtype=float)
        # Cut by the count of merges: a cut by height can miss c, where heights tie or are out of order.
        # Nodes 0 to n − 1 are the rows, and node n + i is the result of merge i.
        root_nodes = np.arange(2 * n - 1)
        for i in reversed(range(n - self.clusters)):
            root_nodes[merges[i, :2].astype(int)] = root_nodes[n + i]
        labels = np.unique(root_nodes[:n], return_inverse=True)[1]
        return DendrogramClustering(
            data, *summarize_partition(data, labels, self.clusters), converged=True, merges=merges
        )
