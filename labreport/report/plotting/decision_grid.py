"""Compute a classifier's decision regions on a plane, and its thresholds on a line. Nothing is drawn here."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labreport.classifiers.decision import UNDECIDED, Classifier
from labreport.core.arrays import Floats, Ints, Mask

COARSE_GRID_SIZE = 65
FINE_GRID_SIZE = 257
"""The number of nodes on each axis. One refinement takes n nodes to 2n - 1."""
MAX_SEED_POINTS = 2000
BISECTION_STEPS = 24


@dataclass(frozen=True, eq=False)
class DecisionGrid:
    """A classifier's decisions at the nodes of a square grid. The first array index is y, and the second is x."""

    limits: Floats
    """Shape (2, 2): the minimum and maximum of x, then of y."""
    labels: Ints
    """Shape (FINE_GRID_SIZE, FINE_GRID_SIZE): the predicted class index, or UNDECIDED."""
    margins: Floats
    """Shape (FINE_GRID_SIZE, FINE_GRID_SIZE): the decision margin, used to interpolate boundaries between nodes."""

    def compute_boundary(self) -> Floats:
        """Return the vertices of the boundaries, of shape (n_vertices, 2). A row of NaN separates two polylines."""
        from contourpy import contour_generator

        positive_margins = self.margins[np.isfinite(self.margins) & (self.margins > 0)]
        median_margin = np.median(positive_margins) if positive_margins.size else 1.0
        clipped_margins = np.clip(self.margins, 1e-9 * median_margin, 10 * median_margin)
        polylines = [np.empty((0, 2))]
        for class_index in np.unique(self.labels[self.labels != UNDECIDED]):
            signed_margins = np.where(self.labels == class_index, clipped_margins, -clipped_margins)
            vertices = contour_generator(z=signed_margins, line_type="ChunkCombinedNan").lines(0)[0][0]
            if vertices is None:
                continue
            # Each boundary separates two classes. Only the lower index keeps it: two overlaid dashed lines look solid.
            finite_vertices = np.nan_to_num(vertices)
            adjacent_nodes = [np.floor(finite_vertices).astype(int), np.ceil(finite_vertices).astype(int)]
            lower_class = np.minimum(*(self.labels[nodes[:, 1], nodes[:, 0]] for nodes in adjacent_nodes))
            is_duplicate = (lower_class < class_index) & (lower_class != UNDECIDED)
            polylines.append(np.where(is_duplicate[:, None], np.nan, vertices))
            polylines.append(np.full((1, 2), np.nan))
        span = np.ptp(self.limits, axis=1)
        return np.asarray(self.limits[:, 0] + np.concatenate(polylines) * span / (FINE_GRID_SIZE - 1))


def compute_decision_grid(classifier: Classifier, limits: Floats, points: Floats) -> DecisionGrid:
    """Classify a grid over `limits`, of shape (2, 2), by adaptive refinement.

    A coarse grid is refined only where regions meet, and around any of `points`, of shape (n_points, 2), that is
    classified differently from its nearest node. That finds the small region around an isolated training point.
    """
    return _compute_cached_grid(classifier, limits.tobytes(), points[:MAX_SEED_POINTS].tobytes())


@lru_cache(maxsize=12)
def _compute_cached_grid(classifier: Classifier, limit_bytes: bytes, point_bytes: bytes) -> DecisionGrid:
    """Compute the grid. The arrays are passed as bytes, since `lru_cache` needs hashable arguments."""
    limits = np.frombuffer(limit_bytes).reshape(-1, 2)
    points = np.frombuffer(point_bytes).reshape(-1, 2)
    origin = limits[:, 0]
    span = np.ptp(limits, axis=1)
    point_labels = classifier.decide(points).labels

    size = COARSE_GRID_SIZE
    labels = np.zeros((size, size), np.intp)
    margins = np.zeros((size, size))
    is_evaluated = np.zeros((size, size), bool)
    is_pending = ~is_evaluated
    while True:
        # Where the coarser grid was wrong, the neighbors are evaluated too, which follows a thin region to its end.
        while is_pending.any():
            decisions = classifier.decide(origin + np.argwhere(is_pending)[:, ::-1] / (size - 1) * span)
            has_changed = np.zeros_like(is_pending)
            has_changed[is_pending] = decisions.labels != labels[is_pending]
            labels[is_pending] = decisions.labels
            margins[is_pending] = decisions.margins
            is_evaluated[is_pending] = True
            is_pending = _expand_mask(_expand_mask(has_changed)) & ~is_evaluated
        if size == FINE_GRID_SIZE:
            return DecisionGrid(limits, labels, margins)

        needs_refinement = np.logical_or.reduce([neighbor != labels for neighbor in _list_shifted_grids(labels)])
        columns, rows = ((points - origin) / span * (size - 1)).round().astype(int).clip(0, size - 1).T
        differs_from_node = labels[rows, columns] != point_labels
        needs_refinement[rows[differs_from_node], columns[differs_from_node]] = True

        # Upsample the grid. The new nodes have odd indices, and are pending only next to a node that needs refinement.
        size = 2 * size - 1
        labels = _expand_grid(labels)
        margins = _expand_grid(margins)
        is_evaluated = _expand_grid(is_evaluated)
        is_evaluated[1::2] = False
        is_evaluated[:, 1::2] = False
        is_pending = _expand_grid(needs_refinement)
        is_pending[:-1] |= is_pending[1:]
        is_pending[:, :-1] |= is_pending[:, 1:]
        is_pending &= ~is_evaluated


def _list_shifted_grids(values: NDArray[Any]) -> list[NDArray[Any]]:
    """Return the nine views of a square grid shifted by -1, 0 or 1 nodes along each axis."""
    padded = np.pad(values, 1, mode="edge")
    size = len(values)
    return [padded[i : i + size, j : j + size] for i in range(3) for j in range(3)]


def _expand_mask(mask: Mask) -> Mask:
    """Dilate `mask` by one node in every direction."""
    return np.asarray(np.logical_or.reduce(_list_shifted_grids(mask)))


def _expand_grid(values: NDArray[Any]) -> NDArray[Any]:
    """Upsample a grid from shape (n, n) to (2n - 1, 2n - 1). Each new node copies the preceding node."""
    return values.repeat(2, axis=0).repeat(2, axis=1)[:-1, :-1]


def find_decision_thresholds(classifier: Classifier, x: Floats) -> Floats:
    """Return the values of a single feature at which the predicted class changes.

    Each change between adjacent values of the ascending grid `x`, of shape (n_nodes,), is located by bisection.
    """
    labels = classifier.decide(x[:, None]).labels
    change_indices = np.flatnonzero((np.diff(labels) != 0) & (labels[1:] != UNDECIDED) & (labels[:-1] != UNDECIDED))
    lower = x[change_indices]
    upper = x[change_indices + 1]
    for _ in range(BISECTION_STEPS if len(change_indices) else 0):
        middle = (lower + upper) / 2
        is_below_change = classifier.decide(middle[:, None]).labels == labels[change_indices]
        lower = np.where(is_below_change, middle, lower)
        upper = np.where(is_below_change, upper, middle)
    return (lower + upper) / 2
