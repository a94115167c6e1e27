"""Ending child processes when labreport ends, even by SIGKILL, which runs no cleanup code in labreport itself.

This file also runs as a script, so it imports nothing from the package.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

POLL_INTERVAL_SECONDS = 0.2


def exit_with_parent(parent_pid: int, cleanup: Callable[[], object] | None = None) -> None:
    """Kill this process's descendants, call `cleanup` and exit as soon as the process `parent_pid` has ended.

    Call it first in a worker, for example as a pool's initializer. The parent passes its own PID: `os.getppid()` is
    wrong if the parent has already ended, and in a Windows virtual environment, where it gives a launcher.
    """

    def watch_parent() -> None:
        _wait_for_exit(parent_pid)
        try:
            _kill_descendants(os.getpid())
            if cleanup:
                cleanup()
        finally:
            os._exit(1)

    threading.Thread(target=watch_parent, name="parent-watcher", daemon=True).start()


def run_program(
    command: Sequence[str], stdin: bytes = b"", timeout: float | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Run an external program and capture its output. Neither it nor its children outlive this process or `timeout`.

    The program cannot call `exit_with_parent`, so it runs under a Python process that does.
    """
    supervised_command = [sys.executable, "-P", __file__, str(os.getpid()), *command]
    pipe = subprocess.PIPE
    with subprocess.Popen(supervised_command, stdin=pipe, stdout=pipe, stderr=pipe) as supervisor:
        try:
            stdout, stderr = supervisor.communicate(stdin, timeout)
        except BaseException:
            _kill_descendants(supervisor.pid)
            supervisor.kill()
            raise
    return subprocess.CompletedProcess(command, supervisor.returncode, stdout, stderr)


def _wait_for_exit(pid: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        while True:
            with suppress(MemoryError):  # A grading worker may be at its memory limit.
                # A killed process is a zombie until its own parent waits for it.
                if not process.is_running() or process.status() == psutil.STATUS_ZOMBIE:
                    return
            time.sleep(POLL_INTERVAL_SECONDS)


def _kill_descendants(pid: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        # Deepest first: a supervisor exits as soon as its direct child is killed.
        for descendant in reversed(psutil.Process(pid).children(recursive=True)):
            with suppress(psutil.Error):
                descendant.kill()


def _supervise_program(parent_pid: int, command: Sequence[str]) -> None:
    """Run `command` on this process's standard streams, and exit with its status."""
    try:
        program = subprocess.Popen(command, stdin=sys.stdin, stdout=sys.stdout, stderr=sys.stderr)
    except OSError as error:
        sys.exit(f"cannot start {command[0]}: {error.strerror}")
    # The watcher starts second, so that it cannot exit just before the program exists.
    exit_with_parent(parent_pid)
    sys.exit(program.wait())


if __name__ == "__main__":
    _supervise_program(int(sys.argv[1]), sys.argv[2:])
