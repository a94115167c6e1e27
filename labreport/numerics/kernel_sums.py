"""Fast evaluation of Σₖ φ(x − xₖ) for the smooth windows, which have the form φ = exp(−rate · D).

D is the squared distance for the Gaussian window, and the distance for the exponential window. A sum is NaN if its
log cannot be guaranteed to within LOG_TIE_TOLERANCE. The caller then uses the reference implementation in `kernels`.
"""

from itertools import pairwise

import numpy as np

from labreport.core.arrays import Floats, Mask
from labreport.numerics.blocks import BLOCK_CELLS, map_blocks, split_into_blocks
from labreport.numerics.geometry import compute_distances
from labreport.numerics.kernels import DistanceMetric, compute_clipped_exp
from labreport.numerics.rounding import LOG_TIE_TOLERANCE, ROUNDING_TOLERANCE
from labreport.numerics.sample import Sample

TILE_ROWS = 128
"""A tile of pairs has about this many rows, and as many columns as fit the CPU cache."""
MIN_FLOAT32_EXPONENT = -80.0
"""Below this, exp takes a slow path in single precision."""
MIN_RELIABLE_SUM = 1e-270
"""A smaller sum may be affected by the clipping of exponents."""
APPROXIMATION_ERROR = 1e-5
"""A bound on the error of an approximate log sum. In millionths: 3.6 from rounding each exponent three times, since
their weighted mean is under 20; 0.3 from exp; and less than 3 from NumPy's pairwise summation."""


def compute_gaussian_sums(X: Floats, rows: Floats, rate: float) -> Floats:
    """Return the sum of the Gaussian windows on `rows` of (n, d) at each row of X of (m, d)."""
    center = rows.mean(axis=0)
    queries = _DistanceFactors(X, center)
    points = _DistanceFactors(rows, center)
    accurate_indices = np.flatnonzero(queries.is_accurate(rate) & points.is_accurate(rate).all())
    left = -rate * queries.left[accurate_indices]

    def sum_block(block: slice) -> Floats:
        # ‖x − p‖² ≤ 2‖x‖² + 2‖p‖².
        min_exponent = -2 * rate * (queries.squared_norms[accurate_indices[block]].max() + points.squared_norms.max())
        block_sums = np.zeros(len(left[block]))
        for tile in split_into_blocks(len(rows), len(block_sums)):
            terms = compute_clipped_exp(left[block] @ points.right[tile].T, min_exponent)
            block_sums += terms @ np.ones(terms.shape[1])
        return block_sums

    query_blocks = split_into_blocks(len(accurate_indices), max(2 * TILE_ROWS, len(rows) // TILE_ROWS))
    results = map_blocks(sum_block, query_blocks, len(accurate_indices) * len(rows))
    sums = np.full(len(X), np.nan)
    for block, block_sums in zip(query_blocks, results, strict=True):
        sums[accurate_indices[block]] = block_sums
    return np.where(sums > MIN_RELIABLE_SUM, sums, np.nan)


def compute_leave_one_out_sums(data: Sample, metric: DistanceMetric, rates: Floats) -> Floats:
    """Return sums of (n, c): at each row, the sum over each class's rows except the row itself.

    `rates` is (2, c): the rate for each complete class, and for each class with one row left out. Each pair is
    evaluated once for both of its rows, which halves the number of exponentials.
    """
    pairs = _PairDistances(data, metric, rates.max())
    n = len(data.y)
    c = len(data.classes)
    has_uniform_rate = rates.min() == rates.max()

    def sum_strip(task: tuple[int, slice]) -> tuple[Floats, Floats]:
        """Return the row sums by class and the column sums of one strip of the upper triangle of pairs."""
        class_index, rows = task
        row_sums = np.zeros((rows.stop - rows.start, c))
        column_sums = np.zeros(n)
        for columns in (rows, *_split_range(rows.stop, n, BLOCK_CELLS // len(row_sums))):
            y = pairs.y[columns]
            if has_uniform_rate:
                row_terms = column_terms = pairs.compute_uniform_windows(rows, columns, rates.max())
            else:
                D = pairs.compute_tile(rows, columns)
                left_out_counts = (y == class_index).astype(int)
                row_terms = pairs.compute_windows(D, rates[left_out_counts, y])
                column_terms = pairs.compute_windows(D, rates[left_out_counts, class_index])
            if columns is rows:
                np.fill_diagonal(row_terms, 0.0)
            else:
                column_sums[columns] = np.ones(len(column_terms)) @ column_terms
            tile_classes = np.arange(y[0], y[-1] + 1)
            row_sums[:, tile_classes] += np.add.reduceat(row_terms, y.searchsorted(tile_classes), axis=1)
        return row_sums, column_sums

    tasks = [
        (class_index, rows)
        for class_index, class_slice in enumerate(pairs.class_slices)
        for rows in _split_range(class_slice.start, class_slice.stop, TILE_ROWS)
    ]
    results = map_blocks(sum_strip, tasks, n * n // 2)
    sums = np.zeros((n, c))
    for (class_index, rows), (row_sums, column_sums) in zip(tasks, results, strict=True):
        sums[rows] += row_sums
        sums[:, class_index] += column_sums
    return np.where(sums > MIN_RELIABLE_SUM, sums, np.nan)[pairs.inverse_order]


def approximate_leave_one_out_log_sums(data: Sample, metric: DistanceMetric, rates: Floats) -> Floats:
    """Return the log leave-one-out sums of (w, n, c) for w windows, to within APPROXIMATION_ERROR.

    `rates` is (w, 2, c), and its values must be within a factor of 10²⁰ of each other. The windows share the
    distances, and exp is three times as fast in single precision. Each row's minimum distance is subtracted first,
    so no sum underflows.
    """
    max_rate = rates.max()
    pairs = _PairDistances(data, metric, max_rate)
    n = len(data.y)

    def compute_log_sums(task: tuple[int, slice, bool]) -> Floats:
        """Return the log sums of (w, rows) over one class, at rows that are all inside it or all outside it."""
        class_index, rows, are_members = task
        class_slice = pairs.class_slices[class_index]
        window_rates = rates[:, int(are_members), class_index]
        D = pairs.compute_tile(rows, class_slice)
        if are_members:
            np.fill_diagonal(D[:, rows.start - class_slice.start :], np.inf)
        min_distances = D.min(axis=1)
        D -= min_distances[:, None]
        D *= max_rate
        scaled_excess = np.minimum(D, 1e30, out=D).astype(np.float32)
        sums = np.empty((len(window_rates), len(D)))
        terms = np.empty_like(scaled_excess)
        for window_index, relative_rate in enumerate((window_rates / max_rate).tolist()):
            np.multiply(scaled_excess, -relative_rate, out=terms)
            if window_rates[window_index] * pairs.max_distance > -MIN_FLOAT32_EXPONENT:
                terms.clip(MIN_FLOAT32_EXPONENT, 0, out=terms)
            sums[window_index] = np.exp(terms, out=terms).sum(axis=1)
        return np.asarray(np.log(sums) - np.outer(window_rates, min_distances))

    tasks: list[tuple[int, slice, bool]] = []
    for class_index, class_slice in enumerate(pairs.class_slices):
        first, end = class_slice.start, class_slice.stop
        rows_per_task = max(1, 2 * BLOCK_CELLS // (end - first))  # Single precision fits twice as many cells.
        for start, stop, are_members in ((0, first, False), (first, end, True), (end, n, False)):
            tasks.extend((class_index, rows, are_members) for rows in _split_range(start, stop, rows_per_task))
    results = map_blocks(compute_log_sums, tasks, len(rates) * n * n // 3)
    log_sums = np.empty((len(rates), n, len(data.classes)))
    for (class_index, rows, _), task_log_sums in zip(tasks, results, strict=True):
        log_sums[:, rows, class_index] = task_log_sums
    return log_sums[:, pairs.inverse_order]


def _split_range(start: int, stop: int, length: int) -> list[slice]:
    return [slice(first, min(first + length, stop)) for first in range(start, stop, length)]


class _DistanceFactors:
    """Matrices with left · rightᵀ = ‖x‖² − 2x·p + ‖p‖², which is faster than computing the differences."""

    def __init__(self, X: Floats, center: Floats) -> None:
        centered = X - center
        ones = np.ones(len(X))
        self.squared_norms = np.einsum("nd,nd->n", centered, centered)
        self.left = np.column_stack([-2 * centered, self.squared_norms, ones])
        self.right = np.column_stack([centered, ones, self.squared_norms])

    def is_accurate(self, rate: float) -> Mask:
        """Return, for each row, whether cancellation changes ln φ by less than LOG_TIE_TOLERANCE."""
        return np.asarray(
            (self.left.shape[1] + 2) * ROUNDING_TOLERANCE / 8 * self.squared_norms < LOG_TIE_TOLERANCE / rate
        )


class _PairDistances:
    """The training rows sorted by class, and D between any two slices of them."""

    def __init__(self, data: Sample, metric: DistanceMetric, max_rate: float) -> None:
        order = np.argsort(data.y, kind="stable")
        self.X = data.X[order]
        self.y = data.y[order]
        self.metric = metric
        self.inverse_order = np.argsort(order)
        """The sorted position of each row of the sample."""
        self.class_slices = [slice(start, end) for start, end in pairwise([0, *data.counts.cumsum().tolist()])]
        self._factors = _DistanceFactors(self.X, self.X.mean(axis=0))
        self._uses_matrix_product = metric == "sqeuclidean" and self._factors.is_accurate(max_rate).all()
        max_squared_distance = 4 * self._factors.squared_norms.max()
        self.max_distance = max_squared_distance if metric == "sqeuclidean" else np.sqrt(max_squared_distance)
        """An upper bound on every D."""

    def compute_tile(self, rows: slice, columns: slice, scale: float = 1.0) -> Floats:
        """Return scale · D for each pair of a row in `rows` and a row in `columns`."""
        if self._uses_matrix_product:
            return (scale * self._factors.left[rows]) @ self._factors.right[columns].T
        D = compute_distances(self.X[rows], self.X[columns], self.metric)
        return D if scale == 1 else np.multiply(D, scale, out=D)

    def compute_uniform_windows(self, rows: slice, columns: slice, rate: float) -> Floats:
        """Return exp(−rate · D) for a tile. A single rate needs no separate pass over the pairs."""
        return compute_clipped_exp(self.compute_tile(rows, columns, -rate), -rate * self.max_distance)

    def compute_windows(self, D: Floats, rates: Floats) -> Floats:
        """Return exp(−rate · D), with one rate for each column."""
        return compute_clipped_exp(D * -rates, -rates.max() * self.max_distance)
