"""Spectral clustering, in the form of Ng, Jordan and Weiss.

    Wⱼₖ = exp(−‖xⱼ − xₖ‖² / 2σ²),    L = I − D^(−1/2) W D^(−1/2)

D holds the sums of W's rows. The eigenvectors of L's c smallest eigenvalues give each row c new coordinates. Scaled
to unit length, these lie together wherever the graph joins the rows, and C-means finds the groups.
"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np

from labreport.analysis.base import Analysis, analyses
from labreport.analysis.clustering.base import (
    Clustering,
    check_cluster_count,
    check_pairwise_limit,
    compute_squared_distances,
    summarize_partition,
)
from labreport.analysis.clustering.kmeans import KMeans
from labreport.core.arrays import Floats, Mask
from labreport.core.exceptions import InputError
from labreport.core.options import Count, Positive
from labreport.numerics.blocks import split_into_blocks
from labreport.numerics.eigen import compute_smallest_eigenpairs
from labreport.numerics.kernels import compute_log_sum_exp
from labreport.numerics.sample import Sample

EIGENVALUE_TOLERANCE = 1e-10
MIN_RELIABLE_NORM = 1e-6
"""Below this norm, rounding would decide the direction of an outlier's coordinates, so they are recomputed."""
MAX_EXPONENT = 300
"""Exponents in the outliers' equations are clipped to this, to prevent overflow."""
LOG_EDGE_COUNTS = np.array([-np.inf, 0.0, np.log(2)])
"""ln of the edge count between two rows, if neither, one or each has the other as a neighbor."""


@dataclass(frozen=True, eq=False)
class SpectralPartition(Clustering):
    """A partition of the similarity graph, with the smallest eigenvalues of its Laplacian."""

    eigenvalues: Floats
    """The c + 1 smallest of L."""

    @property
    def ambiguous(self) -> bool:
        """Whether rounding chose the eigenvectors, as when the graph has more than c connected components."""
        return _is_ambiguous(self.eigenvalues)

    def parameters(self) -> dict[str, Any]:
        """Return the partition, the eigenvalues, and whether the result is ambiguous."""
        # Rounded, so that a zero is stored as one.
        return super().parameters() | {"eigenvalues": self.eigenvalues.round(12), "ambiguous": self.ambiguous}


@analyses.register("spectral")
class Spectral(Analysis):
    """Normalized spectral clustering on a Gaussian similarity graph, for up to 5,000 rows."""

    seeded: ClassVar[bool] = True

    clusters: Count
    """The number of clusters."""
    width: Positive
    """σ, the width of the Gaussian kernel."""
    neighbours: Count | Literal["all"] = "all"
    """Each row is joined to this many nearest rows. W is then averaged with its transpose."""
    restarts: Count = 10
    """The number of C-means starts."""

    def run(self, data: Sample) -> SpectralPartition:
        """Embed the rows by the Laplacian's eigenvectors, and cluster the embedding by C-means."""
        n = len(data.X)
        c = self.clusters
        check_pairwise_limit(data.X)
        check_cluster_count(data.X, c)
        for name, value in (("clusters", c), ("neighbours", self.neighbours)):
            if isinstance(value, int) and value >= n:
                raise InputError(f"`{name}` is {value}, and must be less than the number of rows, {n}")
        eigenvalues, Y = self._compute_embedding(data.X)
        clustering = KMeans(clusters=c, starts="kmeans++", restarts=self.restarts).run(replace(data, X=Y))
        return SpectralPartition(
            data, *summarize_partition(data, clustering.labels, c), clustering.converged, eigenvalues
        )

    def _compute_embedding(self, X: Floats) -> tuple[Floats, Floats]:
        """Return the c + 1 smallest eigenvalues, and the (n, c) coordinates of the rows at unit length."""
        eigenvalues, vectors = compute_smallest_eigenpairs(
            _build_laplacian(*self._build_log_graph(X)), self.clusters + 1
        )
        V = vectors[:, :-1].copy()
        is_outlier = np.linalg.norm(V, axis=1) < MIN_RELIABLE_NORM
        if is_outlier.any() and not _is_ambiguous(eigenvalues):
            V[is_outlier] = _solve_outlier_coordinates(*self._build_log_graph(X), eigenvalues[:-1], V, is_outlier)
        return eigenvalues, V / np.maximum(np.linalg.norm(V, axis=1, keepdims=True), 1e-300)

    def _build_log_graph(self, X: Floats) -> tuple[Floats, Floats]:
        """Return ln W, (n, n), and ln D, (n,). Without logarithms, a narrow kernel would underflow to zero."""
        log_W = compute_squared_distances(X, X)  # Converted in place below, to hold only one n × n array.
        np.fill_diagonal(log_W, np.inf)
        is_neighbor = self._find_neighbors(log_W)
        log_D = np.empty(len(X))
        for block in split_into_blocks(len(X), len(X)):
            log_W[block] = log_W[block] / self.width / (-2 * self.width)
            if is_neighbor is not None:  # W + Wᵀ. The average's ½ would cancel in L.
                log_W[block] += LOG_EDGE_COUNTS[is_neighbor[block] + is_neighbor[:, block].T.astype(int)]
            log_D[block] = compute_log_sum_exp(log_W[block].copy())
        if not np.isfinite(log_D).all():
            raise InputError(f"`width: {self.width:g}` is too small for these rows; use about their usual distance")
        return log_W, log_D

    def _find_neighbors(self, distances: Floats) -> Mask | None:
        """Return the (n, n) neighbor mask, or None for a complete graph. Rows tied at the last distance all count."""
        if self.neighbours == "all":
            return None
        is_neighbor = np.empty(distances.shape, dtype=bool)
        last_index = self.neighbours - 1
        for block in split_into_blocks(len(distances), len(distances)):
            radii = np.partition(distances[block], last_index, axis=1)[:, [last_index]]
            is_neighbor[block] = distances[block] <= radii * (1 + 1e-12)
        return is_neighbor


def _build_laplacian(log_W: Floats, log_D: Floats) -> Floats:
    """Compute L, overwriting `log_W`."""
    for block in split_into_blocks(len(log_W), len(log_W)):
        log_W[block] = -np.exp(log_W[block] - log_D / 2 - log_D[block, None] / 2)
    np.fill_diagonal(log_W, 1.0)
    return log_W


def _is_ambiguous(eigenvalues: Floats) -> bool:
    return bool(eigenvalues[-1] - eigenvalues[-2] < EIGENVALUE_TOLERANCE)


def _solve_outlier_coordinates(
    log_W: Floats, log_D: Floats, eigenvalues: Floats, V: Floats, is_outlier: Mask
) -> Floats:
    """Solve (1 − λ)u = D⁻¹Wu for the outliers' rows of u = D^(−1/2) v, which have the direction of v's rows."""
    log_P = log_W[is_outlier] - log_D[is_outlier, None]
    outlier_transitions = np.exp(log_P[:, is_outlier])
    log_weights = log_P[:, ~is_outlier] - log_D[~is_outlier] / 2
    right_hand_sides = np.exp(np.minimum(log_weights, MAX_EXPONENT)) @ V[~is_outlier]
    pairs = zip(eigenvalues, right_hand_sides.T, strict=True)
    return np.column_stack(
        [np.linalg.solve((1 - value) * np.eye(len(outlier_transitions)) - outlier_transitions, b) for value, b in pairs]
    )
