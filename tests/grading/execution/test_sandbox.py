"""Students' code runs only on request, and only in the sandbox."""

import os
import shutil

import pytest

import labreport
from labreport.grading.execution.sandbox import check_sandbox
from tests.support.grading import HIDDEN_ROWS, HIDDEN_TEST_SPEC, grade_class, read_feedback
from tests.support.helpers import build_spec
from tests.support.plugins import PLUGIN_EXAMPLES
from tests.support.student_code import FISHER_PLUGIN, is_sandbox_available

requires_sandbox = pytest.mark.skipif(not is_sandbox_available(), reason="bubblewrap is unavailable")


@pytest.fixture
def marker_path(workspace):
    """Return the path of a file that the submitted plug-in creates if it runs."""
    path = workspace.path / "ran"
    workspace.write_file("class/s/lab.yaml", build_spec(estimators="{mine: }"))
    workspace.write_file("class/s/mine.py", f"open({str(path)!r}, 'w')\n" + FISHER_PLUGIN)
    return path


def test_code_does_not_run_by_default(workspace, marker_path):
    assert grade_class(workspace)["s"].status == "needs code"
    assert not marker_path.exists()


def test_code_does_not_run_without_a_sandbox(workspace, marker_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    with pytest.raises(labreport.InputError, match="bubblewrap"):
        grade_class(workspace, run_code=True)
    assert not marker_path.exists()


def write_plugin_submission(workspace, student, code):
    workspace.write_file(f"class/{student}/mine.py", code)
    workspace.write_file(
        f"class/{student}/lab.yaml", build_spec(estimators="{mine: }", experiment="evaluation: {loo: }")
    )


def grade_plugin(workspace, code):
    workspace.write_file("secret.csv", HIDDEN_ROWS)
    write_plugin_submission(workspace, "s", code)
    return grade_class(workspace, HIDDEN_TEST_SPEC, run_code=True)["s"]


@requires_sandbox
def test_correct_plugin_earns_full_points(workspace):
    assert grade_plugin(workspace, FISHER_PLUGIN).score == 6


@requires_sandbox
def test_wrong_plugin_earns_only_its_correct_items(workspace):
    code = PLUGIN_EXAMPLES[0].replace("nearest_median", "mine").replace("-np.linalg", "np.linalg")
    student_grade = grade_plugin(workspace, code)
    assert student_grade.score == 1
    assert [item.kind for item, verdict in student_grade.verdicts.items() if verdict.fraction] == ["predictions"]


@requires_sandbox
def test_plugin_has_no_private_files_network_or_write_access(workspace):
    write_plugin_submission(workspace, "other", FISHER_PLUGIN)
    private_paths = [str(workspace.path / name) for name in ("key.yaml", "secret.csv", "class/other/mine.py")]
    data_path = str(workspace.path / "points.csv")
    code = (
        "import os, socket\n"
        f"is_visible = [os.path.exists(path) for path in {private_paths}]\n"
        "interfaces = [name for _, name in socket.if_nameindex()]\n"
        f"raise ValueError(is_visible, interfaces, os.access({data_path!r}, os.W_OK))\n"
    )
    assert grade_plugin(workspace, code + FISHER_PLUGIN).score is None
    assert "[False, False, False], ['lo'], False" in read_feedback(workspace, "s")


@requires_sandbox
@pytest.mark.parametrize(
    ("code", "expected_status"),
    [("import numpy\nnumpy.ones(10**9).sum()\n", "too large"), ("import os\nos._exit(0)\n", "broken")],
    ids=["out of memory", "exit"],
)
def test_aborted_plugin_has_no_score(workspace, code, expected_status):
    student_grade = grade_plugin(workspace, code + FISHER_PLUGIN)
    assert (student_grade.status, student_grade.score) == (expected_status, None)


@pytest.mark.skipif(os.name == "nt", reason="the mock of bwrap is a shell script")
@pytest.mark.parametrize(
    ("version", "error", "advice"),
    [
        ("0.6.1", "Unknown option --disable-userns", "0.6.1 is too old"),
        ("0.10.0", "setting up uid map: Permission denied", "user namespaces"),
    ],
)
def test_the_error_of_bubblewrap_is_reported(workspace, monkeypatch, version, error, advice):
    script = (
        f'#!/bin/sh\n[ "$1" = --version ] && echo "bubblewrap {version}" && exit\necho "bwrap: {error}" >&2\nexit 1\n'
    )
    workspace.write_file("bin/bwrap", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(workspace.path / "bin"))
    with pytest.raises(labreport.InputError, match=f"{error}\n.*{advice}"):
        check_sandbox()
