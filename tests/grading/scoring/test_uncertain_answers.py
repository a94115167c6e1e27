"""Answers that may be correct go to review, and answers that are certainly wrong do not."""

import pytest

from tests.support.grading import (
    HIDDEN_ROWS,
    HIDDEN_TEST_SPEC,
    compute_correct_answers,
    grade_class,
    list_flag_names,
    serialize_sheet,
)
from tests.support.helpers import build_spec
from tests.support.separable_data import PERCEPTRON, SEPARABLE


def grade_sheet(workspace, key, answers):
    workspace.write_file("class/student.yaml", serialize_sheet(answers))
    return grade_class(workspace, key)["student"]


def list_review_kinds(student_grade):
    return [item.kind for item, verdict in student_grade.verdicts.items() if verdict.needs_review]


@pytest.mark.parametrize(
    ("method", "options"), [("perceptron", "{start: [-1, 0, 4.5]}"), ("relaxation", "{update: batch}")]
)
def test_spec_with_another_separator_needs_review(workspace, method, options):
    workspace.write_file("class/student.yaml", build_spec(SEPARABLE, f"{{{method}: {options}}}"))
    student_grade = grade_class(workspace, build_spec(SEPARABLE, f"{{{method}: }}"))["student"]
    assert (student_grade.status, list_flag_names(student_grade), "rule" in list_review_kinds(student_grade)) == (
        "needs review",
        ["other_separator"],
        True,
    )


def test_spec_that_does_not_separate_is_graded(workspace):
    workspace.write_file("class/student.yaml", build_spec(SEPARABLE, "{perceptron: {max_updates: 1}}"))
    assert grade_class(workspace, PERCEPTRON)["student"].status == "graded"


@pytest.mark.parametrize("method", ["perceptron", "relaxation", "ho_kashyap"])
@pytest.mark.parametrize(("rule", "expected"), [("4.50 - x1", ["rule"]), ("8.50 - x1", [])])
def test_sheet_rule_needs_review_only_if_it_separates(workspace, method, rule, expected):
    student_grade = grade_sheet(
        workspace, build_spec(SEPARABLE, f"{{{method}: }}"), {f"e/{method} rule": {"w, b": rule}}
    )
    assert list_review_kinds(student_grade) == expected


def test_another_separator_is_wrong_for_a_method_with_one_solution(workspace):
    student_grade = grade_sheet(workspace, build_spec(), {"e/fisher rule": {"w, b": "2.5 - x1"}})
    assert (student_grade.status, student_grade.score) == ("graded", 0)


def test_predictions_need_review_if_the_sheet_does_not_ask_for_the_separator(workspace):
    key = PERCEPTRON + "grading: {rubric: [{name: Labels, points: 2, unit: predictions}]}"
    student_grade = grade_sheet(workspace, key, {"e/perceptron predictions.d": {"row.5": "B", "row.6": "A"}})
    assert (student_grade.status, list_flag_names(student_grade)) == ("needs review", ["unknown_separator"])


def test_difference_in_an_unscored_item_needs_no_review(workspace):
    workspace.write_file("class/student.yaml", build_spec(SEPARABLE, "{perceptron: {start: [-1, 0, 4.5]}}"))
    student_grade = grade_class(
        workspace, PERCEPTRON + "grading: {rubric: [{name: Errors, points: 2, unit: resubstitution}]}"
    )["student"]
    assert (student_grade.status, student_grade.score, list_flag_names(student_grade)) == ("graded", 2, [])


@pytest.mark.parametrize(("text", "expected"), [("about one or so", "needs review"), ("?", "graded")])
def test_unreadable_answer_needs_review_unless_it_is_a_placeholder(workspace, text, expected):
    assert grade_sheet(workspace, build_spec(), {"e/fisher resubstitution": {"errors": text}}).status == expected


def test_answers_that_depend_on_an_unreadable_separator_need_review(workspace):
    key = PERCEPTRON + "grading: {any_separator: true, rubric: [{name: Labels, points: 2, unit: predictions}]}"
    answers = {
        "e/perceptron rule": {"w, b": "see my report"},
        "e/perceptron predictions.d": {"row.5": "B", "row.6": "A"},
    }
    assert list_flag_names(grade_sheet(workspace, key, answers)) == ["unread"]


def test_sheet_with_another_random_split_needs_review(workspace):
    student_grade = grade_sheet(
        workspace, build_spec(experiment="evaluation: {kfold: {k: 2}}"), {"e/fisher kfold": {"errors": 7}}
    )
    assert (student_grade.status, list_flag_names(student_grade)) == ("needs review", ["random_result"])


def test_partly_correct_sheet_does_not_determine_a_hidden_test(workspace):
    workspace.write_file("secret.csv", HIDDEN_ROWS)
    key = HIDDEN_TEST_SPEC.replace("seconds: 20", "rubric: [{name: All, points: 2, unit: [loo, holdout]}]")
    answers = compute_correct_answers(workspace, key)
    answers["e/fisher loo"]["errors"] = "9"
    student_grade = grade_sheet(workspace, key, answers)
    assert (student_grade.status, list_flag_names(student_grade)) == ("needs review", ["untestable"])
