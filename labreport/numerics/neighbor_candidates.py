"""Selection of nearest-neighbor candidates from approximate distances with a bounded error.

    ‖x − p‖² = ‖x‖² − 2x·p + ‖p‖²

This is one single-precision matrix product for all pairs. Three techniques speed up the selection:

- The points are partitioned into groups. The k nearest points lie in the k groups with the smallest minima.
- Positive floats have the same order as their bit patterns, so they are selected as integers.
- The lowest bits of each value are replaced by its column index, so one selection gives both value and index.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from labreport.core.arrays import Floats, Ints
from labreport.numerics.blocks import split_into_blocks

FLOAT32_EPSILON = float(np.finfo(np.float32).eps)
BLOCK_PAIRS = 2**18
"""The number of pairs in one matrix product."""
MIN_BLOCK_ROWS = 32
"""With fewer query rows in a product, reading the points from memory would dominate its time."""
MAX_GROUP_SIZE = 32


class Candidates(NamedTuple):
    """Pairs of a query row and a point, sorted by query row."""

    query_indices: Ints
    point_indices: Ints
    skipped_counts: Ints
    """For each query row, the number of points omitted because they are certainly nearer than the requested ranks."""


class CandidateSelector:
    """Selects the points of (n, d) that can be among a query's nearest in Euclidean distance."""

    def __init__(self, points: Floats) -> None:
        n, d = points.shape
        self.point_count = n
        # The median of a subsample is a center that outliers cannot move.
        subsample = np.sort(points[:: n // 64 + 1], axis=0)
        self._center = subsample[len(subsample) // 2]
        P = points - self._center
        self._scale = np.abs(P).max() or 1.0
        P /= self._scale
        self.right = np.zeros((d + 2, n + MAX_GROUP_SIZE), dtype=np.float32)
        """The right factor of the product, with a column (−2p, ‖p‖², 1) for each point."""
        self.right[:d, :n] = -2 * P.T
        self.right[d, :n] = np.einsum("nd,nd->n", P, P)
        self.right[d, n:] = 1e36  # The groups are padded with points that are farther than any real one.
        self.right[d + 1] = 1

    def select_candidates(self, X: Floats, first_rank: int, last_rank: int) -> Candidates | None:
        """Return the points that can have these ranks, counted from 1, or None if there are too many."""
        m, d = X.shape
        Q = (X - self._center) / self._scale
        if not np.abs(Q).max() < 1e12:
            return None
        # Rounding changes a squared distance r² by less than `absolute_error + relative_error · r²`.
        squared_norms = np.einsum("nd,nd->n", Q, Q)[:, None]
        relative_error = (d + 4) * FLOAT32_EPSILON
        absolute_error = (5 * relative_error * squared_norms + 1e-30).astype(np.float32)
        left = np.ones((m, d + 2), dtype=np.float32)
        left[:, :d] = Q
        left[:, -1:] = squared_norms + absolute_error  # This offset keeps every approximate distance positive.

        # Extra points are ranked, to verify that the ranking extends to points that are certainly too far.
        for extra_count in (4 + last_rank // 8, 64 + last_rank, 512 + 4 * last_rank):
            ranking = _ApproximateRanking(self, left, min(last_rank + extra_count, self.point_count))
            distances = ranking.tagged_distances.view(np.float32)
            first_distance = distances[:, [first_rank - 1]]
            last_distance = distances[:, [last_rank - 1]]
            error_bound = 2 * (absolute_error + (relative_error + ranking.index_mask * FLOAT32_EPSILON) * last_distance)
            is_nearer = distances < first_distance - error_bound
            is_farther = distances > last_distance + error_bound
            if ranking.k == self.point_count or is_farther[:, -1].all():
                query_indices, ranks = np.divmod(np.flatnonzero(~(is_nearer | is_farther)), ranking.k)
                point_indices = ranking.get_point_indices(query_indices, ranks)
                return Candidates(query_indices, point_indices, is_nearer.argmin(axis=1))
        return None


class _ApproximateRanking:
    """The k points with the smallest approximate distance to each query. Point j is in group j mod the group count."""

    def __init__(self, selector: CandidateSelector, left: NDArray[np.float32], k: int) -> None:
        n = selector.point_count
        # This size balances the selection among the groups against the selection among the members of k groups.
        group_size = min(max(math.isqrt(n // (2 * k)), 1), MAX_GROUP_SIZE)
        group_count = math.ceil(n / group_size)
        self.k = k
        self.index_mask = 2 ** (max(group_count, group_size * k) - 1).bit_length() - 1
        """The low bits of a tagged distance, which hold its column index."""
        self.tagged_distances = np.empty((len(left), k), dtype=np.int32)
        """(m, k): the bit patterns of the approximate squared distances, in ascending order."""
        self._group_count = group_count
        self._nearest_groups = np.empty((len(left), k), dtype=np.int32)

        padded_count = group_size * group_count
        # Layer i holds the i-th member of every group.
        layers = selector.right[:, :padded_count].reshape(-1, group_size, group_count).swapaxes(0, 1)
        query_blocks = split_into_blocks(len(left), min(n, BLOCK_PAIRS // MIN_BLOCK_ROWS), BLOCK_PAIRS)
        # The buffer is reused, since allocating memory takes longer than the product.
        buffer = np.empty(len(left[query_blocks[0]]) * padded_count, dtype=np.float32)
        for block in query_blocks:
            m = len(left[block])
            output = buffer[: m * padded_count].reshape(group_size, m, -1)
            distances = np.matmul(left[block], layers, out=output).view(np.int32)
            nearest_groups = self._select_smallest(distances.min(axis=0)) & self.index_mask
            flat_indices = nearest_groups + group_count * np.arange(m)[:, None]
            member_distances = distances.reshape(group_size, -1).take(flat_indices, axis=1)
            self._nearest_groups[block] = nearest_groups
            self.tagged_distances[block] = self._select_smallest(member_distances.swapaxes(0, 1).reshape(m, -1))
        self.tagged_distances.sort(axis=1)

    def get_point_indices(self, query_indices: Ints, ranks: Ints) -> Ints:
        """Return the index of the point at each rank, counted from 0, for the corresponding query."""
        layers, group_ranks = np.divmod(self.tagged_distances[query_indices, ranks] & self.index_mask, self.k)
        return np.asarray(layers * self._group_count + self._nearest_groups[query_indices, group_ranks], dtype=np.intp)

    def _select_smallest(self, distances: NDArray[np.int32]) -> NDArray[np.int32]:
        """Return the k smallest values of each row, tagged with their column indices. It overwrites `distances`."""
        distances &= ~self.index_mask
        distances |= np.arange(distances.shape[1], dtype=np.int32)
        distances.partition(self.k - 1, axis=1)
        return distances[:, : self.k]
