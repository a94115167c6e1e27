"""The entry point of a worker process, which reads one JSON job per line and writes one line of reply."""

import gc
import os
import sys

from labreport.grading.execution.messages import OUT_OF_MEMORY_REPLY, READY_REPLY, SubmissionJob, SubmissionResult
from labreport.grading.execution.submission_runner import RerunCache, SubmissionRunner
from labreport.utils.processes import exit_with_parent


def main(max_megabytes: int, parent_pid: int | None = None) -> None:
    """Run jobs until standard input is closed or the process `parent_pid` exits."""
    if parent_pid is not None:
        exit_with_parent(parent_pid)
    reply_stream = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Redirect stdout to stderr, so that a student's print() is not read as a reply.
    _limit_memory(max_megabytes)
    gc.freeze()  # The libraries are never garbage, so the collector need not traverse them during every job.
    reply_stream.write(READY_REPLY)
    reply_stream.flush()
    rerun_cache = RerunCache()
    for request in sys.stdin.buffer:
        reply_stream.write(_handle_request(request, rerun_cache))
        reply_stream.flush()


def _handle_request(request: bytes, rerun_cache: RerunCache) -> bytes:
    try:
        return _encode_result(
            SubmissionRunner(SubmissionJob.model_validate_json(request), rerun_cache).run_submission()
        )
    except MemoryError:
        return OUT_OF_MEMORY_REPLY
    except (Exception, SystemExit) as error:
        return _encode_result(SubmissionResult(errors=[f"the run failed with {type(error).__name__}"]))


def _encode_result(result: SubmissionResult) -> bytes:
    return result.model_dump_json().encode() + b"\n"


def _limit_memory(max_megabytes: int) -> None:
    """Make allocations beyond `max_megabytes` fail on Linux. Elsewhere only the parent's watchdog enforces it."""
    if sys.platform == "linux":
        import resource

        max_bytes = max_megabytes * 10**6
        resource.setrlimit(resource.RLIMIT_DATA, (max_bytes, max_bytes))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
