"""Progress displays for operations that take more than a second, and waits that Ctrl-C can interrupt."""

import atexit
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from threading import Event, Thread
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")

PROGRESS_DELAY_SECONDS = 1.0
POLL_INTERVAL_SECONDS = 0.25
BAR_FORMAT = "{l_bar}{bar}| {n}/{total}, {remaining} left"
INTERRUPTED_EXIT_STATUS = 130

_abandoned_threads: list[Thread] = []


def track_progress(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    """Iterate over `items`. After `PROGRESS_DELAY_SECONDS`, show a progress bar with the remaining time."""
    return _iter_with_progress_bar(items, total, description) if total > 1 and _is_interactive() else iter(items)


def _iter_with_progress_bar(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    start_time = time.monotonic()
    bar = None
    try:
        for completed_count, item in enumerate(items, 1):
            yield item
            if bar:
                bar.update()
            elif time.monotonic() - start_time > PROGRESS_DELAY_SECONDS and completed_count < total:
                from tqdm import tqdm

                bar = tqdm(desc=description, total=total, initial=completed_count, leave=False, bar_format=BAR_FORMAT)
    finally:
        if bar:
            bar.close()


@contextmanager
def show_elapsed_time(description: str) -> Iterator[None]:
    """Show the elapsed time of a block that has no countable steps, such as one library call."""
    if not _is_interactive():
        yield
        return
    start_time = time.monotonic()
    finished = Event()

    def format_status() -> str:
        return f"{description}: {time.monotonic() - start_time:.0f} s"

    def update_status_until_finished() -> None:
        if finished.wait(PROGRESS_DELAY_SECONDS):
            return
        from tqdm import tqdm

        with tqdm(desc=format_status(), leave=False, bar_format="{desc}") as status_line:
            while not finished.wait(POLL_INTERVAL_SECONDS):
                status_line.set_description_str(format_status())

    thread = Thread(target=update_status_until_finished, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def run_interruptibly(function: Callable[[], T]) -> T:
    """Return `function()`, for native code that does not check for Ctrl-C.

    The function runs in a daemon thread, which is abandoned if the wait is interrupted.
    """
    from concurrent.futures import Future

    future = Future[T]()

    def run_function() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    thread = Thread(target=copy_context().run, args=[run_function], daemon=True)
    try:
        thread.start()
        wait_for_future(future)
    except BaseException:
        _abandoned_threads.append(thread)
        raise
    return future.result()


def wait_for_future(future: "Future[Any]") -> None:
    """Poll until `future` is done, because on Windows Ctrl-C cannot interrupt a wait that has no timeout."""
    while not future.done():
        with suppress(TimeoutError):
            future.exception(POLL_INTERVAL_SECONDS)


@atexit.register
def _skip_shutdown_if_threads_remain() -> None:
    """Exit immediately: normal shutdown unloads BLAS, which would crash an abandoned thread that still uses it."""
    if any(thread.is_alive() for thread in _abandoned_threads):
        sys.stdout.flush()
        os._exit(INTERRUPTED_EXIT_STATUS)


def _is_interactive() -> bool:
    """Return whether output goes to a terminal or a notebook. Logs and pipes get no progress display."""
    return sys.stderr.isatty() or "ipykernel" in sys.modules
