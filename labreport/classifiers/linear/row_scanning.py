"""A vectorized search for the next row that needs an update, for the single-sample rules.

A row's margin is its score under the current weights, signed so that a positive margin is a correct classification.
The caller updates the weights in place after each row that is yielded, and the search continues with the new weights.
"""

from collections.abc import Callable, Iterator

import numpy as np

from labreport.core.arrays import Floats

SEGMENT_LENGTH = 1024
"""The search strategy is selected again after this many rows."""


class RowScanner:
    """Cycles through the rows one segment at a time, until a complete pass needs no update.

    `compute_margins` returns the margins of a slice of rows at once. `iter_margins`, if provided, computes them lazily
    one row at a time, which is faster when updates are frequent.
    """

    def __init__(
        self,
        row_count: int,
        compute_margins: Callable[[slice], Floats],
        iter_margins: Callable[[slice], Iterator[float]] | None,
    ) -> None:
        self._row_count = row_count
        self._compute_margins = compute_margins
        self._iter_margins = iter_margins
        self._segment_start = 0
        self._rows_since_update = 0
        self._mean_update_interval = 32

    @property
    def is_finished(self) -> bool:
        """Whether every row has been checked since the last update."""
        return self._rows_since_update >= self._row_count

    def iter_candidates(self, max_margin: float) -> Iterator[tuple[int, float]]:
        """Yield (row, margin) for the segment's rows with a margin of at most `max_margin`, and possibly others."""
        if self._mean_update_interval < 4 and self._iter_margins:  # An update would invalidate most of each block.
            return enumerate(self._iter_margins(slice(self._segment_start, self._segment_end)), self._segment_start)
        return self._search_blocks(max_margin, 32 + 3 * self._mean_update_interval)

    def finish_segment(self, update_count: int, restart: bool = False) -> None:
        """Move to the next segment, or to the first row if `restart` is true and the segment had an update."""
        length = self._segment_end - self._segment_start
        self._rows_since_update = 0 if update_count else self._rows_since_update + length
        self._mean_update_interval = length // (update_count + 1)
        self._segment_start = 0 if update_count and restart else self._segment_end % self._row_count

    @property
    def _segment_end(self) -> int:
        return min(self._segment_start + SEGMENT_LENGTH, self._row_count)

    def _search_blocks(self, max_margin: float, block_size: int) -> Iterator[tuple[int, float]]:
        row = self._segment_start
        end = self._segment_end
        compute_margins = self._compute_margins
        bound = np.array(max_margin)  # NumPy compares with an array faster than with a float.
        while row < end:
            margins = compute_margins(slice(row, row + block_size if row + block_size < end else end))
            offset = (margins <= bound).tobytes().find(1)
            if offset < 0:
                row += block_size
            else:
                yield row + offset, margins[offset]
                row += offset + 1


def iter_margin_violations(Y: Floats, a: Floats, min_margin: float) -> Iterator[tuple[int, float]]:
    """Cycle through the rows y of Y, and yield (row, a·y) wherever a·y < `min_margin`, until there is no such row."""
    scanner = RowScanner(len(Y), lambda rows: Y[rows].dot(a), lambda rows: map(a.dot, Y[rows]))
    while not scanner.is_finished:
        update_count = 0
        for row, margin in scanner.iter_candidates(min_margin):
            if margin < min_margin:
                yield row, margin
                update_count += 1
        scanner.finish_segment(update_count)
