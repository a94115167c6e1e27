"""Blockwise computation on pairs of rows: blocks fit the CPU cache, and large jobs run in threads.

Sizes are in cells, which are the elements of the array that a computation produces.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from labreport.utils.parallel import map_in_threads
from labreport.utils.progress import track_progress

BlockT = TypeVar("BlockT")
ResultT = TypeVar("ResultT")

BLOCK_CELLS = 2**16
"""The default size of a block."""
MIN_THREADED_CELLS = 2**24
"""A smaller job finishes in less time than importing joblib takes."""
BATCH_CELLS = 2**20
"""The amount of work that is dispatched to a thread at once."""
PROGRESS_INTERVAL_CELLS = 2**25
"""The amount of work that a thread does between two updates of the progress bar."""


def split_into_blocks(row_count: int, cells_per_row: int, block_cells: int | None = None) -> list[slice]:
    """Split `row_count` rows into consecutive slices of about `block_cells` cells each."""
    rows_per_block = max(1, (block_cells or BLOCK_CELLS) // max(cells_per_row, 1))
    return [slice(start, start + rows_per_block) for start in range(0, row_count, rows_per_block)]


def map_blocks(function: Callable[[BlockT], ResultT], tasks: Sequence[BlockT], total_cells: int) -> Iterator[ResultT]:
    """Apply `function` to each task and return the results in order, using threads if `total_cells` is large.

    The tasks do not depend on the number of threads, so the results do not either.
    """
    if total_cells < MIN_THREADED_CELLS:
        return map(function, tasks)
    cells_per_task = total_cells // len(tasks) + 1
    batch_size = max(1, BATCH_CELLS // cells_per_task)
    tasks_per_thread = max(2, PROGRESS_INTERVAL_CELLS // cells_per_task)
    return track_progress(map_in_threads(function, tasks, batch_size, tasks_per_thread), len(tasks), "Distances")
