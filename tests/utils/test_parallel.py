"""Parallel execution gives the results of serial execution, in any kind of calling program."""

import os
import subprocess
import sys
from functools import partial

import pytest

from labreport.utils.parallel import map_in_threads, share_tasks, submit_task, use_worker_process
from tests.support.helpers import REPOSITORY_ROOT


@pytest.fixture
def worker(monkeypatch):
    monkeypatch.setenv("LABREPORT_THREADS", "2")
    with use_worker_process():
        yield


def test_a_task_runs_in_the_calling_process_by_default():
    assert submit_task(os.getpid)() == os.getpid()


def test_a_task_runs_in_the_worker(worker):
    assert submit_task(os.getpid)() != os.getpid()


def test_an_unpicklable_task_runs_in_the_calling_process(worker):
    assert submit_task(lambda: os.getpid())() == os.getpid()


def test_an_error_in_the_worker_reaches_the_caller(worker):
    with pytest.raises(ZeroDivisionError):
        submit_task(partial(divmod, 1, 0))()


def test_tasks_run_in_the_calling_process_after_the_worker_dies(worker):
    submit_task(partial(os._exit, 1))
    assert [submit_task(os.getpid)() for _ in range(2)] == [os.getpid()] * 2


def test_an_idle_worker_takes_a_shared_task(worker):
    worker_pid = submit_task(os.getpid)()
    assert share_tasks([os.getpid]) == [worker_pid]


def test_shared_tasks_keep_their_order(worker):
    submit_task(os.getpid)()
    assert share_tasks(partial(pow, base, 2) for base in range(50)) == [base**2 for base in range(50)]


@pytest.mark.parametrize(("batch_size", "items_per_thread"), [(1, 2), (3, 7), (100, 100)])
def test_threads_keep_the_order_of_items(batch_size, items_per_thread):
    assert list(map_in_threads(str, range(50), batch_size, items_per_thread)) == list(map(str, range(50)))


def test_a_script_without_a_main_guard_runs_once(workspace):
    source = (
        "from labreport.utils.parallel import map_in_processes\n"
        "print('start')\n"
        "print(*map_in_processes(abs, [-1, -2], 2))"
    )
    arguments = [sys.executable, workspace.write_file("script.py", source)]
    result = subprocess.run(
        arguments, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": str(REPOSITORY_ROOT)}
    )
    assert result.stdout.splitlines() == ["start", "1 2"]
