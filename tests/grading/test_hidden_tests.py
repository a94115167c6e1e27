"""Evaluation of submissions on data that students never see."""

import pytest

import labreport
from tests.support.comparison import LOSS, write_overlapping_classes
from tests.support.grading import (
    HIDDEN_ROWS,
    HIDDEN_TEST_SPEC,
    compute_correct_answers,
    grade_class,
    list_flag_names,
    read_feedback,
    serialize_sheet,
)
from tests.support.helpers import build_spec

HIDDEN_ITEM = "{name: Hidden, points: 8, unit: holdout}"
ONLY_HIDDEN_KEY = HIDDEN_TEST_SPEC.replace("seconds: 20", f"rubric: [{HIDDEN_ITEM}]")
CORRECT_SPEC = build_spec(experiment="features: [y, x]\nclasses: [B, A]\nevaluation: {loo: }")
WRONG_SPEC = CORRECT_SPEC.replace("fisher: ", "fisher: {threshold: prior}").replace(
    "train: d", "train: d\n    priors: {A: 0.000001, B: 0.999999}"
)


@pytest.fixture(autouse=True)
def hidden_path(workspace):
    return workspace.write_file("secret.csv", HIDDEN_ROWS)


def test_correct_classifier_passes_in_any_feature_and_class_order(workspace):
    workspace.write_file("class/student.yaml", CORRECT_SPEC)
    student_grade = grade_class(workspace, HIDDEN_TEST_SPEC)["student"]
    assert (student_grade.score, student_grade.key.max_score) == (6, 6)


def test_wrong_classifier_fails(workspace):
    workspace.write_file("class/student.yaml", WRONG_SPEC)
    grade_class(workspace, HIDDEN_TEST_SPEC)
    assert "hidden test data is not the key’s" in read_feedback(workspace, "student")


def test_feedback_contains_no_hidden_value_or_path(workspace, hidden_path):
    workspace.write_file("class/correct.yaml", CORRECT_SPEC)
    workspace.write_file("class/wrong.yaml", WRONG_SPEC)
    workspace.write_file("class/reads_hidden.yaml", build_spec(f"{{file: '{hidden_path}', where: {{x: 0}}}}"))
    for student in grade_class(workspace, HIDDEN_TEST_SPEC):
        assert "7.771" not in read_feedback(workspace, student)
        assert str(workspace.path) not in read_feedback(workspace, student)


def test_correct_rule_on_a_sheet_earns_the_hidden_test(workspace):
    key = HIDDEN_TEST_SPEC.replace("seconds: 20", f"rubric: [{{name: Rule, points: 2, unit: rule}}, {HIDDEN_ITEM}]")
    workspace.write_file("class/student.yaml", serialize_sheet(compute_correct_answers(workspace, key)))
    assert grade_class(workspace, key)["student"].score == 10


def test_sheet_is_flagged_if_only_the_hidden_test_carries_points(workspace):
    rule = compute_correct_answers(workspace, HIDDEN_TEST_SPEC)["e/fisher rule"]
    workspace.write_file("class/student.yaml", serialize_sheet({"e/fisher rule": rule}))
    assert list_flag_names(grade_class(workspace, ONLY_HIDDEN_KEY)["student"]) == ["untestable"]


def test_no_sheet_is_generated_if_only_the_hidden_test_carries_points(workspace):
    with pytest.raises(labreport.InputError, match="cannot earn `Hidden`"):
        labreport.answers(workspace.write_file("key.yaml", ONLY_HIDDEN_KEY), workspace.path / "blank.yaml")


def test_hidden_test_counts_risk_and_rejections(workspace):
    write_overlapping_classes(workspace)
    spec = build_spec(
        estimators="{gaussian: }", experiment=f"{LOSS}\nreject: 0.6\nmetrics: [recall]\nevaluation: {{loo: }}"
    )
    key = spec.replace("loo: ", "loo: , holdout: {data: secret}")
    key = key.replace("datasets:", "datasets:\n  secret: {file: secret.csv, label: kind}")
    workspace.write_file("class/correct.yaml", spec)
    workspace.write_file("class/transposed.yaml", spec.replace(LOSS, "loss: {A: {B: 6}, B: {A: 1}}"))
    grades = grade_class(
        workspace, key + "grading: {hidden: secret, rubric: [{name: All, points: 3, unit: [loo, holdout]}]}"
    )
    assert (grades["correct"].score, grades["transposed"].score) == (3, 0)
