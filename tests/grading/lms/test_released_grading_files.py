"""Answer sheets and marks.csv that version 0.1 wrote are still graded. The tests fill in the blank originals."""

import re

import openpyxl
import pytest

import labreport
from tests.support.helpers import REPOSITORY_ROOT

RELEASED_DIRECTORY = REPOSITORY_ROOT / "tests" / "released"
CORRECT_ANSWERS = [
    *["0", "1", "1", "0%", "11.1%", "1/15"],
    *["[-4.61, 2.80, 0.900]", "Apf", "Af", "Apf", "Apf", "Af"],
    *["[-6.817 4.696 -0.2]", "Af", "Af", "Af", "Apf", "Af"],
]
"""In the order of the sheet's cells."""


@pytest.fixture
def key_path(tmp_path):
    return labreport.init(example="midges-key", out=tmp_path)


def fill_yaml_sheet(output_directory):
    answers = iter(CORRECT_ANSWERS)
    blank_text = (RELEASED_DIRECTORY / "midges-answers.yaml").read_text("utf-8")
    text = re.sub(r"^    [^:]+:", lambda match: f"{match[0]} {next(answers)}", blank_text, flags=re.MULTILINE)
    (output_directory / "student.yaml").write_text(text, "utf-8")


def fill_xlsx_sheet(output_directory):
    workbook = openpyxl.load_workbook(RELEASED_DIRECTORY / "midges-answers.xlsx")
    rows = [row for row in workbook.active if str(row[0].value).startswith("linear/")]
    for row, answer in zip(rows, CORRECT_ANSWERS, strict=True):
        row[2].value = answer
    workbook.save(output_directory / "student.xlsx")


@pytest.mark.parametrize("fill_sheet", [fill_yaml_sheet, fill_xlsx_sheet])
def test_released_answer_sheet_earns_all_automatic_points(key_path, tmp_path, fill_sheet):
    class_directory = tmp_path / "class"
    class_directory.mkdir()
    fill_sheet(class_directory)
    (student_grade,) = labreport.grade(key_path, class_directory, tmp_path / "grades").marks
    assert (student_grade.status, student_grade.score, student_grade.flags) == ("graded", 8, [])


def test_released_manual_grades_are_applied(key_path, tmp_path):
    output_directory = tmp_path / "grades"
    output_directory.mkdir()
    blank_content = (RELEASED_DIRECTORY / "midges-marks.csv").read_bytes()
    (output_directory / "marks.csv").write_bytes(blank_content.replace(b"Discussion,,", b"Discussion,1.5,"))
    grades = labreport.grade(key_path, tmp_path / "midges-key" / "submissions", output_directory).marks
    scores = {student_grade.student: student_grade.score for student_grade in grades}
    assert scores == {"student1": 9.5, "student2": 7.5, "student3": 8.5, "student5": 9.5}
