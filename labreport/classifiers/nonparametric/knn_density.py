"""The Bayes rule with a kₙ-nearest-neighbor estimate of each class's density.

    p(x|ωᵢ) = k / (Nᵢ · V)

V is the volume of the smallest ball around x that contains k rows of the class. Unlike the Parzen estimate, this
estimate does not integrate to 1.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, Literal, Self

import numpy as np

from labreport.classifiers.base import ClassScores, DensityModel, Estimator, estimators
from labreport.core.arrays import Floats, Ints
from labreport.core.exceptions import InputError
from labreport.core.options import Count
from labreport.numerics.blocks import split_into_blocks
from labreport.numerics.geometry import compute_distance_tolerance, compute_log_ball_volume
from labreport.numerics.neighbors import NeighborIndex
from labreport.numerics.rounding import LOG_TIE_TOLERANCE
from labreport.numerics.sample import Sample

MAX_BLOCK_CELLS = 2**22
"""The number of distances that are held at a time, which bounds memory."""


@estimators.register("knn_density")
class KNNDensity(Estimator):
    """The Bayes classifier with a kₙ-nearest-neighbor estimate of each class's density."""

    k: Count | Literal["sqrt_n"] = "sqrt_n"
    """The number of neighbors in each class. `sqrt_n` is the whole number nearest √N of that class."""

    def fit(self, data: Sample) -> "KNNDensityModel":
        """Index the training rows of each class."""
        n = int(data.counts.min())
        if not self._supports_class_size(n):
            raise InputError(
                f"`k` is {self.k}, but class `{data.classes[data.counts.argmin()]}` has only {n} training rows; "
                f"use a `k` of {n} or less, or `k: sqrt_n`"
            )
        return KNNDensityModel(self, data)

    def score_leave_one_out(self, data: Sample) -> ClassScores | None:
        """Measure each row's radius without the row itself."""
        return next(self.score_candidates_leave_one_out([self], data))

    @classmethod
    def score_candidates_leave_one_out(cls, candidates: Sequence[Self], data: Sample) -> Iterator[ClassScores | None]:
        """Search once, and yield None for a candidate whose `k` exceeds the remaining rows of a class."""
        min_class_size = data.counts.min() - 1
        feasible = [candidate for candidate in candidates if candidate._supports_class_size(min_class_size)]
        results = iter(feasible[0].fit(data).score_candidates(data.X, feasible, data.y) if feasible else ())
        for candidate in candidates:
            yield next(results) if candidate._supports_class_size(min_class_size) else None

    def resolve_k(self, n: int) -> int:
        """Return the number of neighbors for a class of n rows."""
        return round(math.sqrt(n)) if self.k == "sqrt_n" else self.k

    def _supports_class_size(self, n: int) -> bool:
        return self.resolve_k(n) <= n


class KNNDensityModel(DensityModel):
    """A neighbor index of the training rows of each class."""

    def __init__(self, options: KNNDensity, data: Sample) -> None:
        self.options = options
        self.classes = data.classes
        self._indexes = [NeighborIndex(rows) for rows in data.groups]

    def scores(self, X: Floats) -> Floats:
        """Return ln p(x|ωᵢ) of (n, c)."""
        return self.compute_class_scores(X).scores

    def compute_class_scores(self, X: Floats) -> ClassScores:
        """Return the log densities, with a tie tolerance for the rounding of the radii."""
        return self.score_candidates(X, [self.options])[0]

    def score_candidates(
        self, X: Floats, candidates: Sequence[KNNDensity], left_out_labels: Ints | None = None
    ) -> list[ClassScores]:
        """Return the class scores of X of (n, d) for each candidate's `k`, from one search.

        For leave-one-out, X is the training set and `left_out_labels` its labels. No row then counts itself.
        """
        radii = np.empty((len(candidates), len(X), len(self.classes)))
        fractions = np.empty_like(radii)
        for class_index, index in enumerate(self._indexes):
            is_member = np.zeros(len(X), dtype=bool) if left_out_labels is None else left_out_labels == class_index
            for left_out_count in (0, 1) if is_member.any() else (0,):
                rows = np.flatnonzero(is_member == left_out_count)
                N = index.point_count - left_out_count
                k = np.array([candidate.resolve_k(N) for candidate in candidates])
                # A member's nearest neighbor is itself, so its ranks are shifted by 1.
                radii[:, rows, class_index] = _find_radii(index, X[rows], k + left_out_count)
                fractions[:, rows, class_index] = k[:, None] / N
        return [_build_class_scores(X, radii[i], fractions[i]) for i in range(len(candidates))]

    def parameters(self) -> dict[str, Any]:
        """Return the number of neighbors of each class."""
        k_values = [self.options.resolve_k(index.point_count) for index in self._indexes]
        return {"neighbours": dict(zip(self.classes, k_values, strict=True))}


def _find_radii(index: NeighborIndex, X: Floats, ranks: Ints) -> Floats:
    """Return distances of (ranks, n), from each row of X to its neighbor of each rank."""
    first_rank = int(ranks.min())
    last_rank = int(ranks.max())
    radii = np.empty((len(ranks), len(X)))
    for block in split_into_blocks(len(X), last_rank - first_rank + 1, MAX_BLOCK_CELLS):
        distances, _ = index.find_nearest(X[block], last_rank, first_rank)
        radii[:, block] = distances[:, ranks - first_rank].T
    return radii


def _build_class_scores(X: Floats, radii: Floats, fractions: Floats) -> ClassScores:
    """Return ln(k/N) − ln V, from the radii and the fractions k/N, both of (n, c)."""
    d = X.shape[1]
    min_radii = radii.min(axis=1)
    radius_error = np.maximum(compute_distance_tolerance(X, min_radii), 1e-150)
    # If k rows coincide with x, then V is 0. The smallest radius that floats can resolve is used instead.
    radii = np.maximum(radii, radius_error[:, None])
    scores = np.log(fractions) - d * np.log(radii) - compute_log_ball_volume(d)
    tolerance = LOG_TIE_TOLERANCE + d * radius_error / np.where(min_radii > 1e6 * radius_error, min_radii, np.inf)
    return ClassScores(scores, prior_weight=1.0, tolerance=tolerance)
