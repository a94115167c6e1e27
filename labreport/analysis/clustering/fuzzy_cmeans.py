"""Fuzzy C-means: each row belongs to every cluster, by memberships that sum to one.

    J_f = Σᵢ Σₖ uᵢₖᵇ ‖xₖ − mᵢ‖²,    uᵢₖ ∝ ‖xₖ − mᵢ‖^(−2/(b − 1)),    mᵢ = Σₖ uᵢₖᵇ xₖ / Σₖ uᵢₖᵇ

The last two each minimize J_f while the other is fixed, and are applied in turn.
"""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from labreport.analysis.base import analyses
from labreport.analysis.clustering.base import compute_squared_distances, renumber_clusters
from labreport.analysis.clustering.kmeans import (
    CenterBasedAnalysis,
    MultiStartClustering,
    StartResult,
    select_best_starts,
)
from labreport.core.arrays import Floats
from labreport.core.options import Positive
from labreport.numerics.sample import Sample


@dataclass(frozen=True, eq=False)
class FuzzyClustering(MultiStartClustering):
    """A fuzzy partition with (n, c) `memberships`. A row's label is the cluster of its largest membership."""

    measure: ClassVar[str] = "fuzzy_error"

    memberships: Floats

    def parameters(self) -> dict[str, Any]:
        """Return the partition, the starts and the memberships."""
        return super().parameters() | {"memberships": self.memberships}


@analyses.register("fuzzy")
class FuzzyCMeans(CenterBasedAnalysis):
    """Fuzzy C-means clustering, from given or random starts."""

    fuzziness: Annotated[float, Field(gt=1, le=20)] = 2.0
    """b, the exponent of the memberships. Near 1 the method becomes C-means."""
    tolerance: Positive = 1e-6
    """It stops once no membership changes by more than this."""

    def run(self, data: Sample) -> FuzzyClustering:
        """Run every start, and keep the one with the lowest J_f."""
        start_results = self.run_starts(data)
        best = select_best_starts(start_results)[0]
        U = self._compute_memberships(data.X, best.centers).T
        labels, order = renumber_clusters(U.argmax(axis=1), self.clusters)
        return FuzzyClustering(
            data, labels, best.centers[order], best.criterion, best.converged, start_results, U[:, order]
        )

    def run_start(self, X: Floats, start: Floats) -> StartResult:
        """Alternate the center and membership updates, from the (c, d) centers `start`."""
        centers = start
        U = self._compute_memberships(X, start)
        iterations = 0
        converged = False
        while not converged and iterations < self.max_iterations:
            weights = U**self.fuzziness
            totals = weights.sum(axis=1, keepdims=True)
            centers = np.divide(weights @ X, totals, out=centers.copy(), where=totals > 0)
            previous_U = U
            U = self._compute_memberships(X, centers)
            iterations += 1
            converged = bool(np.abs(U - previous_U).max() <= self.tolerance)
        criterion = float((U**self.fuzziness * compute_squared_distances(centers, X)).sum())
        return StartResult(start, centers, criterion, iterations, converged)

    def _compute_memberships(self, X: Floats, centers: Floats) -> Floats:
        """Compute uᵢₖ, (c, n). Distances are divided by the smallest, so a row on a center belongs only to it."""
        D = compute_squared_distances(centers, X)
        with np.errstate(invalid="ignore"):
            U = D.min(axis=0) / D
        U[D == 0] = 1
        U **= 1 / (self.fuzziness - 1)
        return np.asarray(U / U.sum(axis=0))
