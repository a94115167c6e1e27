"""Selection of the fastest algorithm for a Parzen estimate. `ParzenEvaluator` is the only entry point."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from labreport.classifiers.base import ClassScores
from labreport.core.arrays import Floats
from labreport.numerics.blocks import split_into_blocks
from labreport.numerics.geometry import compute_row_order
from labreport.numerics.kernel_grid import Lattice
from labreport.numerics.kernel_sums import (
    APPROXIMATION_ERROR,
    approximate_leave_one_out_log_sums,
    compute_gaussian_sums,
    compute_leave_one_out_sums,
)
from labreport.numerics.kernels import Window
from labreport.numerics.rounding import LOG_TIE_TOLERANCE, ROUNDING_TOLERANCE
from labreport.numerics.sample import Sample
from labreport.utils.grouping import group_by

FAST_PATH_MIN_PAIRS = 2**23
"""Up to this many pairs of rows, the checks that a fast path needs cost more than it saves."""
MAX_WINDOWS_PER_PASS = 32
"""The number of windows that may share one pass over the pairs."""
MAX_SCORES_PER_PASS = 2**24
"""The number of scores that those windows may hold in memory together."""


@dataclass(frozen=True, eq=False)
class ParzenEvaluator:
    """Computes the log densities of a Parzen estimate by the fastest algorithm that is accurate enough.

    The reference implementation is `Window.compute_log_density`, a sum over every pair of rows. The fast paths are:

    - a lattice (`numerics.kernel_grid`), for Gaussian windows and many rows in one or two dimensions;
    - matrix products (`numerics.kernel_sums`), for Gaussian windows and many rows in any dimension;
    - one evaluation for both rows of a pair (`numerics.kernel_sums`), for leave-one-out with smooth windows;
    - shared distances in single precision (`numerics.kernel_sums`), for tuning smooth windows.

    A fast path returns NaN where it cannot guarantee its accuracy. The reference implementation computes those values.
    """

    window: Window

    def compute_log_densities(self, X: Floats, groups: Sequence[Floats]) -> Floats:
        """Return ln p(x|ω) of (m, c) to within LOG_TIE_TOLERANCE, for X of (m, d) and each class's rows."""
        scores = _try_fast_log_densities(self.window, X, groups)
        is_missing = np.isnan(scores).any(axis=1)
        scores[is_missing] = np.column_stack([self.window.compute_log_density(X[is_missing], rows) for rows in groups])
        return scores

    def compute_leave_one_out(self, data: Sample) -> Floats:
        """Return ln p(x|ω) of (n, c) to within LOG_TIE_TOLERANCE, at each training row from all the other rows."""
        window = self.window
        scores = np.log(_try_fast_leave_one_out_sums(window, data)) - _compute_log_normalizers(window, data)
        for class_index in np.flatnonzero(np.isnan(scores).any(axis=0)):
            is_member = data.y == class_index
            is_missing = np.isnan(scores[:, class_index])
            members = np.flatnonzero(is_member)[compute_row_order(data.groups[class_index])]
            rows = data.X[members]
            pending = np.flatnonzero(is_missing[members])
            scores[members[pending], class_index] = window.compute_log_density(rows[pending], rows, left_out=pending)
            is_pending_nonmember = is_missing & ~is_member
            scores[is_pending_nonmember, class_index] = window.compute_log_density(data.X[is_pending_nonmember], rows)
        return scores

    @staticmethod
    def approximate_leave_one_out(windows: Sequence[Window], data: Sample) -> Iterator[ClassScores | None]:
        """Yield approximate leave-one-out scores for each window, or None if sharing distances would not be faster."""
        scores_per_window = max(len(data.y) * len(data.classes), MAX_SCORES_PER_PASS // MAX_WINDOWS_PER_PASS)
        for block in split_into_blocks(len(windows), scores_per_window, MAX_SCORES_PER_PASS):
            log_sums = _approximate_log_sums(windows[block], data)
            for window in windows[block]:
                if window not in log_sums:
                    yield None
                    continue
                scores = log_sums[window] - _compute_log_normalizers(window, data)
                error_bound = 2 * APPROXIMATION_ERROR + ROUNDING_TOLERANCE * np.abs(scores).max(axis=1)
                yield ClassScores(scores, prior_weight=1.0, error_bound=error_bound, is_approximate=True)


def _try_fast_log_densities(window: Window, X: Floats, groups: Sequence[Floats]) -> Floats:
    """Return log densities of (m, c). A row that contains NaN needs the reference implementation."""
    m = len(X)
    class_sizes = [len(rows) for rows in groups]
    scores = np.full((m, len(groups)), np.nan)
    if window.shape != "gaussian" or m * sum(class_sizes) <= FAST_PATH_MIN_PAIRS:
        return scores
    for class_index, rows in enumerate(groups):
        lattice = Lattice(rows, window.compute_width(len(rows)))
        sums = lattice.compute_sums(X) if 2 * lattice.estimate_cost(m) < m * len(rows) else np.full(m, np.nan)
        is_missing = np.isnan(sums)
        if is_missing.any():
            sums[is_missing] = compute_gaussian_sums(X[is_missing], rows, window.compute_rate(len(rows)))
        scores[:, class_index] = np.log(sums) - window.compute_log_normalizer(*rows.shape)
    # If classes nearly tie under equal or empirical priors, the last digits determine the decision.
    margins = np.hstack([np.diff(np.sort(scores + log_priors, axis=1)) for log_priors in (0.0, np.log(class_sizes))])
    scores[(margins < 10 * LOG_TIE_TOLERANCE).any(axis=1)] = np.nan
    return scores


def _try_fast_leave_one_out_sums(window: Window, data: Sample) -> Floats:
    """Return leave-one-out window sums of (n, c), with NaN where the reference implementation is needed."""
    if _is_lattice_faster(window, data):
        return _sum_leave_one_out_on_lattices(window, data)
    if window.is_smooth:
        return compute_leave_one_out_sums(data, window.metric, _compute_rates(window, data))
    return np.full((len(data.y), len(data.classes)), np.nan)


def _approximate_log_sums(windows: Sequence[Window], data: Sample) -> dict[Window, Floats]:
    """Return the leave-one-out log sums of (n, c) for the windows that can share their distances."""
    eligible_windows = [window for window in windows if window.is_smooth and not _is_lattice_faster(window, data)]
    log_sums: dict[Window, Floats] = {}
    for group in group_by(eligible_windows, lambda window: window.metric):
        rates = np.array([_compute_rates(window, data) for window in group])
        if len(group) > 1 and rates.max() / 1e20 < rates.min():
            log_sums.update(zip(group, approximate_leave_one_out_log_sums(data, group[0].metric, rates), strict=True))
    return log_sums


def _is_lattice_faster(window: Window, data: Sample) -> bool:
    n = len(data.y)
    if window.shape != "gaussian" or n * n <= FAST_PATH_MIN_PAIRS:
        return False
    lattice_cost = sum(Lattice(rows, window.compute_width(len(rows))).estimate_cost(n) for rows in data.groups)
    return 2 * lattice_cost < n * n / 2


def _sum_leave_one_out_on_lattices(window: Window, data: Sample) -> Floats:
    sums = np.empty((len(data.y), len(data.classes)))
    for class_index, rows in enumerate(data.groups):
        is_member = data.y == class_index
        sums[~is_member, class_index] = Lattice(rows, window.compute_width(len(rows))).compute_sums(data.X[~is_member])
        # A row contributes 1 to its class's sum. A small remainder has lost its digits to cancellation.
        remainders = Lattice(rows, window.compute_width(len(rows) - 1)).compute_sums(rows) - 1
        sums[is_member, class_index] = np.where(remainders > 0.1, remainders, np.nan)
    return sums


def _compute_rates(window: Window, data: Sample) -> Floats:
    """Return decay rates of (2, c): for each complete class, and for each class with one row left out."""
    return np.array(
        [[window.compute_rate(n - left_out_count) for n in data.counts.tolist()] for left_out_count in (0, 1)]
    )


def _compute_log_normalizers(window: Window, data: Sample) -> Floats:
    """Return the log normalizers of (n, c) for the leave-one-out sums."""
    d = len(data.features)
    class_sizes = data.counts.tolist()
    for_members = [window.compute_log_normalizer(n - 1, d) for n in class_sizes]
    for_nonmembers = [window.compute_log_normalizer(n, d) for n in class_sizes]
    return np.where(data.membership, for_members, for_nonmembers)
