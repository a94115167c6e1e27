"""The k-nearest-neighbor rule.

If kᵢ of the k rows nearest to x are in class ωᵢ, then p(x|ωᵢ) is proportional to kᵢ/Nᵢ, and the Bayes rule
selects the largest kᵢ·P(ωᵢ)/Nᵢ. With empirical priors that is the majority vote.

Rows tied at the k-th distance share the remaining votes equally. A tied vote goes to the class whose neighbors
have the smaller mean distance.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np

from labreport.classifiers.base import ClassScores, Estimator, Model, estimators
from labreport.core.arrays import Floats, Ints
from labreport.core.exceptions import InputError
from labreport.core.options import Count
from labreport.numerics.blocks import split_into_blocks
from labreport.numerics.geometry import compute_distance_tolerance, compute_row_order
from labreport.numerics.neighbors import NeighborIndex
from labreport.numerics.rounding import LOG_TIE_TOLERANCE
from labreport.numerics.sample import Sample
from labreport.utils.grouping import group_by
from labreport.utils.progress import track_progress

MINKOWSKI_POWERS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": np.inf}
MAX_BLOCK_CELLS = 2**20
"""Votes are counted for this many rows × neighbors × classes at a time, which bounds memory."""


@estimators.register("knn")
class KNN(Estimator):
    """A vote among the k nearest rows, each weighted by its class's prior over its size."""

    k: Count
    """The number of neighbors."""
    metric: Literal["euclidean", "manhattan", "chebyshev"] = "euclidean"
    """The distance: root of summed squares, sum of differences, or largest difference."""

    def fit(self, data: Sample) -> "KNNModel":
        """Index the training rows."""
        n = len(data.y)
        if self.k > n:
            raise InputError(f"`k` is {self.k}, but there are only {n} training rows; use a `k` of {n} or less")
        return KNNModel(self, data)

    def score_leave_one_out(self, data: Sample) -> ClassScores | None:
        """Count each row's neighbors without the row itself."""
        return next(self.score_candidates_leave_one_out([self], data))

    @classmethod
    def score_candidates_leave_one_out(cls, candidates: Sequence[Self], data: Sample) -> Iterator[ClassScores | None]:
        """Search once for each metric, and yield None for a candidate whose `k` exceeds the remaining rows."""
        scores_by_options: dict[tuple[str, int], ClassScores] = {}
        for group in group_by(candidates, lambda candidate: candidate.metric):
            k_values = sorted({candidate.k for candidate in group if candidate.k < len(data.y)})
            if not k_values:
                continue
            results = KNNModel(group[0], data).score_k_values(data.X, k_values, left_out_labels=data.y)
            for k, class_scores in zip(k_values, results, strict=True):
                scores_by_options[group[0].metric, k] = class_scores
        for candidate in candidates:
            yield scores_by_options.get((candidate.metric, candidate.k))

    def get_unused_options(self, quantity: str, d: int, c: int, parameters: Mapping[str, Any]) -> set[str]:
        """Return `metric` if there is one feature, for which all the metrics are equal."""
        return {"metric"} if d == 1 else set()


class KNNModel(Model):
    """The distinct training rows, called points, with the number of rows of each class at each point."""

    prior_weight = 1.0
    share_scores = 0.0

    def __init__(self, options: KNN, data: Sample) -> None:
        self.k = options.k
        self._class_sizes = data.counts
        # Merging duplicate rows makes the cost of a search independent of their number.
        order = compute_row_order(data.X)
        rows = data.X[order]
        is_distinct = np.append(True, (rows[1:] != rows[:-1]).any(axis=1))
        self._point_counts = np.add.reduceat(data.membership[order].astype(float), np.flatnonzero(is_distinct))
        self._index = NeighborIndex(rows[is_distinct], MINKOWSKI_POWERS[options.metric])

    def scores(self, X: Floats) -> Floats:
        """Return ln(kᵢ/Nᵢ) of (n, c)."""
        return self.compute_class_scores(X).scores

    def compute_class_scores(self, X: Floats) -> ClassScores:
        """Return the scores, with the neighbors' mean distances to break ties."""
        return self.score_k_values(X, [self.k])[0]

    def score_k_values(
        self, X: Floats, k_values: Sequence[int], left_out_labels: Ints | None = None
    ) -> list[ClassScores]:
        """Return the class scores of X of (n, d) for each k, from one search.

        For leave-one-out, X is the training set and `left_out_labels` its labels. No row then votes for itself.
        """
        n = len(X)
        c = len(self._class_sizes)
        search_size = max(k_values) + 2  # One extra point for the row itself, and one to detect a tie at rank k.
        left_out = np.zeros((n, c)) if left_out_labels is None else np.eye(c)[left_out_labels]
        votes = np.empty((len(k_values), n, c))
        mean_distances = np.empty_like(votes)
        row_blocks = split_into_blocks(n, search_size * c, MAX_BLOCK_CELLS)
        for block in track_progress(row_blocks, len(row_blocks), "Neighbors"):
            distances, counts = self._find_neighbors(X[block], left_out[block], search_size)
            for i, k in enumerate(k_values):
                votes[i, block], mean_distances[i, block] = self._count_votes(
                    X[block], left_out[block], k, distances[:, : k + 2], counts[:, : k + 2]
                )
        with np.errstate(divide="ignore"):
            scores = np.log(votes / (self._class_sizes - left_out))
        return [
            ClassScores(scores[i], prior_weight=1.0, tolerance=LOG_TIE_TOLERANCE, tie_break=-mean_distances[i])
            for i in range(len(k_values))
        ]

    def _find_neighbors(self, X: Floats, left_out: Floats, search_size: int) -> tuple[Floats, Floats]:
        """Return the nearest points' distances of (n, search_size) and class counts of (n, search_size, c)."""
        distances, indices = self._index.find_nearest(X, min(search_size, self._index.point_count))
        counts = self._point_counts.take(indices, axis=0)
        counts[:, 0] -= left_out
        return distances, counts

    def _count_votes(
        self, X: Floats, left_out: Floats, k: int, distances: Floats, counts: Floats
    ) -> tuple[Floats, Floats]:
        """Return each class's votes, and its neighbors' mean distance relative to the k-th distance, both of (n, c)."""
        search_size = distances.shape[1]
        row_counts = counts @ np.ones(counts.shape[2])
        kth_index = (row_counts.cumsum(axis=1) >= k).argmax(axis=1)
        radius = np.take_along_axis(distances, kth_index[:, None], axis=1)
        is_on_boundary = np.abs(distances - radius) <= compute_distance_tolerance(X, radius[:, 0])[:, None]
        is_inside = (distances < radius) & ~is_on_boundary

        boundary_weight = (k - (row_counts * is_inside).sum(axis=1)) / (row_counts * is_on_boundary).sum(axis=1)
        weights = is_inside + is_on_boundary * boundary_weight[:, None]
        votes = (weights[:, None] @ counts)[:, 0]
        relative_distances = np.divide(distances, radius, out=np.ones_like(distances), where=is_inside)
        mean_distances = ((weights * relative_distances)[:, None] @ counts)[:, 0] / np.where(votes > 0, votes, 1)

        # If the last point of the search is tied at the k-th distance, further points may be tied too.
        is_incomplete = is_on_boundary[:, -1]
        if search_size < self._index.point_count and is_incomplete.any():
            neighbors = self._find_neighbors(X[is_incomplete], left_out[is_incomplete], 2 * search_size)
            votes[is_incomplete], mean_distances[is_incomplete] = self._count_votes(
                X[is_incomplete], left_out[is_incomplete], k, *neighbors
            )
        return votes, mean_distances
