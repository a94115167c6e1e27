"""The autograder's zip file runs in a mock of Gradescope's directories."""

import json
import os
import subprocess
import sys
from zipfile import ZipFile

import pytest

import labreport
from tests.support.grading import HIDDEN_ROWS, HIDDEN_TEST_SPEC
from tests.support.helpers import build_spec


@pytest.mark.skipif(os.name == "nt", reason="Gradescope's scripts are for Linux")
def test_the_autograder_runs_on_a_mock_of_gradescope(workspace):
    workspace.write_file("secret.csv", HIDDEN_ROWS)
    autograder_directory = workspace.path / "autograder"
    with ZipFile(
        labreport.gradescope(workspace.write_file("key.yaml", HIDDEN_TEST_SPEC), workspace.path / "a.zip")
    ) as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        archive.extractall(autograder_directory / "source")
    workspace.write_file("autograder/submission/lab.yaml", build_spec())
    # setup.sh would download the libraries; .ci/run does that. The current interpreter replaces it here.
    python_path = workspace.write_file(
        "autograder/source/venv/bin/python", f'#!/bin/sh\nexec "{sys.executable}" "$@"\n'
    )
    python_path.chmod(0o755)
    subprocess.run(
        ["bash", autograder_directory / "source" / "run_autograder"],
        cwd=autograder_directory,
        env=os.environ | {"AUTOGRADER_ROOT": str(autograder_directory)},
        check=True,
    )
    results = json.loads((autograder_directory / "results" / "results.json").read_bytes())
    assert results["score"] == 5
    assert sum(test["score"] for test in results["tests"]) == 5
    assert sum(test["max_score"] for test in results["tests"]) == 6
