"""No child process outlives a terminated or killed labreport, even while it is busy."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from labreport.utils.processes import run_program
from tests.support.helpers import REPOSITORY_ROOT, build_spec

TIMEOUT_SECONDS = 90

BLOCKING_MODULE = """
import pathlib, time

def block(*arguments):
    pathlib.Path(__file__).with_name("started").touch()
    time.sleep(600)
"""
BLOCKING_PROGRAM = [
    sys.executable,
    "-c",
    "import subprocess, sys; subprocess.run([sys.executable, '-c', 'import blocking; blocking.block()'])",
]
PARENT_SCRIPTS = {
    "rendering": """
import blocking
from labreport.utils.parallel import submit_task, use_worker_process
with use_worker_process():
    submit_task(blocking.block)()
""",
    "refitting": """
import blocking
from labreport.utils.parallel import map_in_processes
list(map_in_processes(blocking.block, range(2), 2))
""",
    "program": f"""
from labreport.utils.processes import run_program
run_program({BLOCKING_PROGRAM!r})
""",
    "grading": """
import labreport
labreport.grade("key.yaml", "submissions", "grades", plugins=["plugin.py"])
""",
}
WORKER_BLOCKING_PLUGIN = """
import sys, blocking
if sys.argv[0].endswith("worker.py"):
    blocking.block()
"""


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("stop_method", ["terminate", "kill"])
@pytest.mark.parametrize("worker_kind", PARENT_SCRIPTS)
def test_busy_workers_end_with_their_parent(workspace, worker_kind, stop_method):
    workspace.write_file("blocking.py", BLOCKING_MODULE)
    workspace.write_file("plugin.py", WORKER_BLOCKING_PLUGIN)
    workspace.write_file("key.yaml", build_spec())
    workspace.write_file("submissions/student/lab.yaml", build_spec(estimators="{mse: }"))
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(REPOSITORY_ROOT), str(workspace.path)]),
        "LABREPORT_THREADS": "2",
    }
    descendants = []
    arguments = [sys.executable, "-c", PARENT_SCRIPTS[worker_kind]]
    with subprocess.Popen(arguments, cwd=workspace.path, env=environment) as parent:
        try:
            assert wait_until((workspace.path / "started").exists)
            descendants = psutil.Process(parent.pid).children(recursive=True)
            assert descendants
            getattr(parent, stop_method)()
            assert wait_until(lambda: not any(map(is_running, descendants)))
        finally:
            for process in [parent, *descendants]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def test_a_worker_exits_if_its_parent_ended_before_it_started():
    with subprocess.Popen([sys.executable, "-c", ""]) as ended_parent:
        pass
    script = f"import time, labreport.utils.processes as p; p.exit_with_parent({ended_parent.pid}); time.sleep(600)"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=TIMEOUT_SECONDS)
    assert (result.returncode, result.stderr) == (1, b"")


def test_run_program_passes_streams_and_exit_status():
    script = "import sys; sys.stdout.write(input().upper()); sys.stderr.write('warning'); sys.exit(3)"
    result = run_program([sys.executable, "-c", script], stdin=b"text\n")
    assert (result.stdout, result.stderr, result.returncode) == (b"TEXT", b"warning", 3)


def test_a_timeout_ends_the_program(tmp_path, monkeypatch):
    pid_path = tmp_path / "pid"
    programs = []

    def time_out_once_started(process, stdin, timeout):
        assert wait_until(lambda: pid_path.exists() and pid_path.read_bytes())
        programs.append(psutil.Process(int(pid_path.read_bytes())))
        raise subprocess.TimeoutExpired(process.args, timeout)

    monkeypatch.setattr(subprocess.Popen, "communicate", time_out_once_started)
    script = "import os, pathlib, sys, time; pathlib.Path(sys.argv[1]).write_text(str(os.getpid())); time.sleep(600)"
    with pytest.raises(subprocess.TimeoutExpired):
        run_program([sys.executable, "-c", script, str(pid_path)], timeout=1)
    assert wait_until(lambda: not is_running(programs[0]))
