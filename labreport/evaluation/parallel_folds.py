"""Fitting the folds of a protocol: sequentially at first, and in worker processes if the rest would take long.

Threads would not help, because most fits hold the GIL. A fold gives the same result in any process.
"""

import io
import math
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stderr
from functools import partial
from typing import Any, TypeVar

import numpy as np

from labreport.classifiers.base import Estimator
from labreport.core.exceptions import InputError
from labreport.core.limits import THREAD_LIMIT_VARIABLE
from labreport.core.options import Options
from labreport.evaluation.base import FoldScores
from labreport.utils.parallel import count_cores, limit_native_threads, map_in_processes
from labreport.utils.progress import track_progress

FoldT = TypeVar("FoldT")

MIN_PARALLEL_SECONDS = 4.0
"""The remaining work that justifies workers. One takes up to two seconds to start if it imports scikit-learn."""
MAX_WORKER_COUNT = 8
"""Each worker holds its own copy of the data."""


def fit_folds(
    score_fold: Callable[[FoldT], FoldScores], folds: Iterable[FoldT], fold_count: int, title: str, estimator: Estimator
) -> list[FoldScores]:
    """Apply `score_fold` to each of `folds`, in order, under a progress bar that is labeled `title`.

    `score_fold` must be picklable, and `fold_count` may be an estimate.
    """
    if fold_count == 1:
        return list(map(score_fold, folds))
    scored_folds = _score_folds(score_fold, iter(folds), fold_count, allow_workers=_is_built_in(estimator))
    return list(track_progress(scored_folds, fold_count, title))


def _score_folds(
    score_fold: Callable[[FoldT], FoldScores], folds: Iterator[FoldT], fold_count: int, allow_workers: bool
) -> Iterator[FoldScores]:
    """Score the folds sequentially until their measured time shows that workers would be faster."""
    fastest_seconds = math.inf  # A slower fold may have waited for the processor.
    for done_count, fold in enumerate(folds, 1):
        with limit_native_threads():
            start_time = time.perf_counter()
            module_count = len(sys.modules)
            fold_scores = score_fold(fold)
        elapsed_seconds = time.perf_counter() - start_time
        yield fold_scores
        if len(sys.modules) > module_count:  # The time of a fold that imported a module does not predict the others.
            continue
        fastest_seconds = min(fastest_seconds, elapsed_seconds)
        remaining_count = fold_count - done_count
        if allow_workers and remaining_count * fastest_seconds > MIN_PARALLEL_SECONDS:
            worker_count = min(count_cores(), remaining_count, MAX_WORKER_COUNT)
            if worker_count > 1:
                yield from _score_in_workers(score_fold, folds, worker_count)
                return


def _score_in_workers(
    score_fold: Callable[[FoldT], FoldScores], folds: Iterator[FoldT], worker_count: int
) -> Iterator[FoldScores]:
    run_task = partial(_run_worker_task, score_fold, float_errors=np.geterr())
    for result in map_in_processes(run_task, folds, worker_count):
        if isinstance(result, InputError):
            raise result
        yield result


def _run_worker_task(
    score_fold: Callable[[FoldT], FoldScores], fold: FoldT, float_errors: Any
) -> FoldScores | InputError:
    """Score one fold. An error is returned, so that the first fold's error is raised and not the fastest worker's."""
    os.environ[THREAD_LIMIT_VARIABLE] = "1"
    try:
        with limit_native_threads(), np.errstate(**float_errors), redirect_stderr(io.StringIO()):  # No progress bars.
            return score_fold(fold)
    except InputError as error:
        return error


def _is_built_in(value: object) -> bool:
    """Return whether `value` contains no plug-in component, which a worker would not have loaded."""
    if isinstance(value, Options):
        return type(value).__module__.startswith("labreport.") and _is_built_in(dict(value))
    if isinstance(value, dict):
        return _is_built_in(list(value.values()))
    return not isinstance(value, list) or all(map(_is_built_in, value))
