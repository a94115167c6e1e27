"""Grouping the files of a directory into submissions."""

import os
from contextlib import ExitStack

import pytest

from labreport.grading.lms.roster import Roster
from labreport.grading.lms.submissions import find_submissions
from tests.support.grading import KEY_SPEC, grade_class


def count_submission_files(workspace, files):
    for name, content in files.items():
        workspace.write_file(f"class/{name}", content)
    submissions = find_submissions(workspace.path / "class", ExitStack(), set(), lambda name, platform_id: False)
    return {submission.student: len(submission.entries) for submission in submissions}


def test_canvas_text_entries_are_submissions(workspace):
    files = {"stoneeva_111_text.html": "<p>", "hilltom_LATE_112_link.html": "<p>"}
    assert count_submission_files(workspace, files) == {"hilltom": 1, "stoneeva": 1}


def test_top_level_sheets_and_compound_suffixes_are_submissions(workspace):
    files = {
        "eva.yaml.txt": KEY_SPEC,
        "kim.tar.gz": "",
        "tom.csv": "answer_sheet,1\n",
        "data.csv": "1,2\n",
        "a.txt": "",
    }
    assert count_submission_files(workspace, files) == {"eva": 1, "kim": 1, "tom": 1}


@pytest.mark.parametrize("uses_roster", [False, True])
@pytest.mark.parametrize(
    ("names", "expected_students"),
    [
        (["实验_2_2021001_张三", "实验_2_2021002_李四"], None),
        (["lab_2024_2021001_zhang", "exp_2024_2021002_li"], None),
        (["自动化_1_2021001_张三", "自动化_2_2021002_李四"], None),
        (["doejane_11_9001_a", "doejane_11_9002_b", "roerick_LATE_12_9003_a"], ["doejane", "roerick"]),
    ],
)
def test_only_canvas_names_are_read_as_canvas_names(workspace, names, expected_students, uses_roster):
    for name in names:
        workspace.write_file(f"class/{name}.yaml", KEY_SPEC)
    roster = Roster.read(workspace.write_file("roster.csv", "学号,姓名\n2021001,张三\n2021002,李四\n"))

    def is_on_roster(name, platform_id):
        return uses_roster and roster.find_row(name, platform_id) is not None

    submissions = find_submissions(workspace.path / "class", ExitStack(), set(), is_on_roster)
    assert [submission.student for submission in submissions] == (expected_students or sorted(names))


@pytest.mark.skipif(os.name == "nt", reason="creating links needs privileges on Windows")
def test_links_are_not_followed(workspace):
    workspace.write_file("key.yaml", KEY_SPEC)
    workspace.write_file("class/regular/lab.yaml", KEY_SPEC)
    (workspace.path / "class" / "file").mkdir()
    (workspace.path / "class" / "file" / "lab.yaml").symlink_to(workspace.path / "key.yaml")
    (workspace.path / "class" / "directory").symlink_to(workspace.path / "class" / "regular")
    assert {name: student_grade.score for name, student_grade in grade_class(workspace).items()} == {
        "file": None,
        "directory": None,
        "regular": 9,
    }
