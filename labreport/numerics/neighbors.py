"""Exact nearest-neighbor search. `NeighborIndex.find_nearest` is the only entry point to its fast paths."""

from functools import cached_property
from typing import Any

import numpy as np

from labreport.core.arrays import Floats, Ints
from labreport.numerics.blocks import map_blocks, split_into_blocks
from labreport.numerics.neighbor_candidates import CandidateSelector

BATCH_PAIRS = 2**22
"""Candidates are selected for this many pairs at once, which amortizes the fixed costs."""


class NeighborIndex:
    """An index of `points` of (n, d) for exact nearest-neighbor queries in the Minkowski distance of `power`.

    It selects one of two algorithms. Both return the distances that a full sort of all distances would give:

    - For the Euclidean distance and at most 2^(d + 6) points, a single-precision matrix product selects a few
      candidates (`neighbor_candidates`), whose distances are then computed exactly.
    - Otherwise, or if too many candidates remain, SciPy's k-d tree is used.
    """

    def __init__(self, points: Floats, power: float = 2.0) -> None:
        n, d = points.shape
        self.point_count = n
        self._points = points
        self._power = power
        self._selector = CandidateSelector(points) if power == 2 and n <= 2 ** (d + 6) else None

    def find_nearest(self, X: Floats, last_rank: int, first_rank: int = 1) -> tuple[Floats, Ints]:
        """Find the points from `first_rank` to `last_rank`, counted from 1, for each row of X of (m, d).

        Return their distances and their indices, both of shape (m, last_rank − first_rank + 1).
        """
        m, d = X.shape
        n = self.point_count

        def search_block(block: slice) -> tuple[Floats, Ints]:
            result = self._search_candidates(X[block], first_rank, last_rank)
            return result or self._tree.query(X[block], np.arange(first_rank, last_rank + 1), p=self._power)

        if self._selector:
            query_blocks = split_into_blocks(m, min(n, 2**15) + 8 * last_rank, BATCH_PAIRS)
            total_cells = m * n // 2
        else:
            query_blocks = split_into_blocks(m, 16 * last_rank)
            total_cells = m * min(n, last_rank * 2 ** (d + 2))  # A tree visits only some of the points.
        distances = np.empty((m, last_rank - first_rank + 1))
        indices = np.empty(distances.shape, dtype=np.intp)
        for block, result in zip(query_blocks, map_blocks(search_block, query_blocks, total_cells), strict=True):
            distances[block], indices[block] = result
        return distances, indices

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self._points)

    def _search_candidates(self, X: Floats, first_rank: int, last_rank: int) -> tuple[Floats, Ints] | None:
        """Rank the candidates by their exact distances. Return None if candidate selection is not applicable."""
        candidates = self._selector.select_candidates(X, first_rank, last_rank) if self._selector else None
        if candidates is None:
            return None
        m, d = X.shape
        query_indices, point_indices, skipped_counts = candidates
        squared_distances = np.empty(len(query_indices))
        for block in split_into_blocks(len(squared_distances), 4 * d):
            differences = self._points.take(point_indices[block], axis=0) - X.take(query_indices[block], axis=0)
            squared_distances[block] = np.einsum("nd,nd->n", differences, differences)

        # Queries have different numbers of candidates, so each row is padded with infinity for the sort.
        counts = np.bincount(query_indices, minlength=m)
        padded_distances = np.full((m, counts.max()), np.inf)
        padded_distances[np.arange(counts.max()) < counts[:, None]] = squared_distances
        ranks = np.arange(first_rank - 1, last_rank) - skipped_counts[:, None]
        selected = np.take_along_axis(padded_distances.argsort(axis=1, kind="stable"), ranks, axis=1)
        selected += (counts.cumsum() - counts)[:, None]
        return np.sqrt(squared_distances[selected]), point_indices[selected]
