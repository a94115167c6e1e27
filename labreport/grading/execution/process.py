"""Running submissions in worker processes, under time and memory limits."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, cast

import psutil
from pydantic import ValidationError

from labreport.core.exceptions import InputError
from labreport.core.limits import THREAD_LIMIT_VARIABLE
from labreport.grading.execution.messages import OUT_OF_MEMORY_REPLY, READY_REPLY, SubmissionJob, SubmissionResult

MAX_REPLY_BYTES = 50_000_000
MAX_PROCESS_COUNT = 16
STARTUP_TIMEOUT_SECONDS = 120
POLL_INTERVAL_SECONDS = 0.05
WORKER_MODULE = "labreport.grading.execution.worker"
SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", THREAD_LIMIT_VARIABLE), "1"
)


class JobAbortedError(Exception):
    """A job ended without a result. `status` is the grade's status: `timeout`, `too large` or `broken`."""

    def __init__(self, status: str) -> None:
        self.status = status


@dataclass(frozen=True)
class ResourceLimits:
    """The wall-clock time and the memory that one submission may use."""

    seconds: float
    megabytes: int


class Worker:
    """A subprocess that runs jobs one at a time, and is restarted after a job has been killed.

    `sandbox_command` precedes the worker's command line. It is empty for a worker that runs no student code.
    """

    def __init__(self, limits: ResourceLimits, sandbox_command: Sequence[str] = ()) -> None:
        self._limits = limits
        self._sandbox_command = sandbox_command
        self._process: subprocess.Popen[bytes] | None = None
        self._is_ready = False
        self._is_shut_down = False

    def start(self) -> subprocess.Popen[bytes]:
        """Start the process unless it is running, and return it without waiting for it to be ready."""
        if self._is_shut_down:
            raise JobAbortedError("broken")
        if self._process is None:
            command = [*self._sandbox_command, sys.executable, "-P", "-m", WORKER_MODULE, str(self._limits.megabytes)]
            if not self._sandbox_command:  # The sandbox hides this PID, and itself kills its processes with the parent.
                command.append(str(os.getpid()))
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | SINGLE_THREAD_ENVIRONMENT,
            )
            self._is_ready = False
        return self._process

    def run_job(self, job: SubmissionJob) -> SubmissionResult:
        """Run `job` and return its result. Raise JobAbortedError if it exceeds a limit or the process exits."""
        process = self.start()
        if not self._is_ready and self._send_request(process, b"", STARTUP_TIMEOUT_SECONDS) != READY_REPLY:
            self.close()
            raise InputError("a worker process could not start; check that `python -m labreport --version` works")
        self._is_ready = True
        reply = self._send_request(process, job.model_dump_json().encode() + b"\n", self._limits.seconds)
        try:
            return SubmissionResult.model_validate_json(reply)
        except ValidationError:
            self.close()
            is_too_large = reply == OUT_OF_MEMORY_REPLY or len(reply) >= MAX_REPLY_BYTES
            raise JobAbortedError("too large" if is_too_large else "broken") from None

    def close(self) -> None:
        """Kill the process, if there is one. The next job starts a new one."""
        process = self._process
        if process:
            self._process = None
            process.kill()
            with suppress(OSError, ValueError), process:  # Leaving the block closes the pipes and waits for the exit.
                pass

    def shut_down(self) -> None:
        """Close the worker permanently, so that a thread that is still running after Ctrl-C cannot restart it."""
        self._is_shut_down = True
        self.close()

    def _send_request(self, process: subprocess.Popen[bytes], request: bytes, timeout_seconds: float) -> bytes:
        """Write `request` and read one line of reply, while a watchdog thread enforces the limits."""
        finished_event = threading.Event()
        failure_statuses = list[str]()

        def enforce_limits() -> None:
            deadline = time.monotonic() + timeout_seconds
            while not finished_event.wait(POLL_INTERVAL_SECONDS):
                has_timed_out = time.monotonic() > deadline
                if has_timed_out or self._is_too_large(process):
                    failure_statuses.append("timeout" if has_timed_out else "too large")
                    process.kill()
                    return

        threading.Thread(target=enforce_limits, daemon=True).start()
        try:
            with suppress(OSError, ValueError):  # A process that has exited gives an empty reply.
                cast(IO[bytes], process.stdin).write(request)
                cast(IO[bytes], process.stdin).flush()
            reply = cast(IO[bytes], process.stdout).readline(MAX_REPLY_BYTES)
        finally:
            finished_event.set()
        if failure_statuses:
            self.close()
            raise JobAbortedError(failure_statuses[0])
        return reply

    def _is_too_large(self, process: subprocess.Popen[bytes]) -> bool:
        """Return whether the process tree exceeds MAX_PROCESS_COUNT or the memory limit."""
        with suppress(psutil.Error):
            process_tree = [psutil.Process(process.pid)]
            if self._sandbox_command or os.name == "nt":  # The worker is a child of a sandbox or a Windows launcher.
                process_tree += process_tree[0].children(recursive=True)
            resident_bytes = sum(member.memory_info().rss for member in process_tree)
            return len(process_tree) > MAX_PROCESS_COUNT or resident_bytes > self._limits.megabytes * 10**6
        return False
