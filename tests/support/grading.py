"""Answer keys and helpers for the tests of grading."""

import csv
import html
import json

import labreport
from labreport.execution.loading import load_prepared_plan
from labreport.grading.answer_key import AnswerKey
from labreport.utils.file_output import make_safe_file_name
from tests.support.helpers import build_spec

KEY_SPEC = build_spec(estimators="{fisher: , gaussian: }", experiment="evaluation: {loo: }")
"""A key with nine items: five of Fisher's discriminant, and four of the Gaussian classifier."""

HIDDEN_TEST_SPEC = build_spec(
    "{file: points.csv, label: kind}\n  secret: {file: secret.csv, label: kind}",
    experiment="evaluation: {loo: , holdout: {data: secret}}",
    top_level="grading: {hidden: secret, seconds: 20}",
)

HIDDEN_ROWS = "x,y,kind\n7.771,1.5,B\n0.5,3.5,A\n2.45,2.1,B\n2.3,1.9,A\n"


def read_csv_rows(path):
    """Return the rows of a CSV file."""
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def grade_class(workspace, key=KEY_SPEC, submissions="class", **options):
    """Grade the directory `submissions` against the spec `key`, and return the grades by student."""
    grades = labreport.grade(
        workspace.write_file("key.yaml", key), workspace.path / submissions, workspace.output_directory, **options
    ).marks
    return {student_grade.student: student_grade for student_grade in grades}


def read_feedback(workspace, student):
    """Return the student's feedback page, with HTML entities unescaped."""
    return html.unescape(
        (workspace.output_directory / "feedback" / f"{make_safe_file_name(student)}.html").read_text("utf-8")
    )


def serialize_sheet(answers):
    """Return the text of an answer sheet with `answers`, which are keyed by item ID and cell name."""
    return json.dumps({"answer_sheet": 1, "answers": answers})


def compute_correct_answers(workspace, key=KEY_SPEC, **options):
    """Return the correct answer to every cell that the sheet of `key` asks for."""
    answer_key = AnswerKey.from_plan(load_prepared_plan(workspace.write_file("key.yaml", key), options.get("data_dir")))
    return {item.id: {cell: str(value) for cell, value in item.cells.items()} for item in answer_key.sheet_items}


def list_flag_names(student_grade):
    """Return the names of a grade's flags."""
    return [name for name, _ in student_grade.flags]


def compute_score_fractions(grades):
    """Return each student's provisional score as a fraction of the maximum."""
    return {
        student: student_grade.provisional_score / student_grade.max_score for student, student_grade in grades.items()
    }
