"""An absolute tolerance of 1 or more applies to counts only."""

import pytest

import labreport
from tests.support.grading import compute_correct_answers, grade_class, serialize_sheet
from tests.support.helpers import build_spec

SPEC = build_spec(experiment="metrics: [auc, f1]\nloss: {A: {B: 2}, B: {A: 1}}")
EVALUATION = "e/fisher resubstitution"
COUNT_TOLERANCES = ["{tolerance: {absolute: 1}}", "{rubric: [{name: All, points: 1, tolerance: {absolute: 1}}]}"]


def grade_cells(workspace, grading, item_id, cells):
    """Grade a sheet that answers only `cells`, and return whether each is correct."""
    workspace.write_file("class/student.yaml", serialize_sheet({item_id: cells}))
    student_grade = grade_class(workspace, f"{SPEC}grading: {grading}")["student"]
    return [student_grade.get_verdict(student_grade.key.items_by_id[item_id]).cells[cell] for cell in cells]


@pytest.mark.parametrize("grading", COUNT_TOLERANCES)
@pytest.mark.parametrize(
    ("item_id", "cells"),
    [
        (f"{EVALUATION}.auc", {"value": "0.222"}),
        (f"{EVALUATION}.f1", {"A": "0.222"}),
        (EVALUATION, {"risk": "0.777"}),
        (EVALUATION, {"rate": "0.700"}),
        ("e/fisher rule", {"w, b": "[0.100 0.100 0.100]"}),
        ("e/fisher means", {"A": "[1.92 2.84]"}),
    ],
)
def test_count_tolerance_does_not_apply_to_real_values(workspace, grading, item_id, cells):
    assert grade_cells(workspace, grading, item_id, cells) == [False]


@pytest.mark.parametrize("grading", COUNT_TOLERANCES)
@pytest.mark.parametrize(("offset", "expected"), [(1, True), (2, False)])
def test_rate_follows_the_tolerated_count(workspace, grading, offset, expected):
    error_count = int(compute_correct_answers(workspace, SPEC)[EVALUATION]["errors"]) + offset
    cells = {"errors": error_count, "rate": f"{error_count * 10}%"}
    assert grade_cells(workspace, grading, EVALUATION, cells) == [expected, expected]


@pytest.mark.parametrize(
    "grading",
    ["{tolerance: {absolute: 0.6}}", "{rubric: [{name: Means, points: 1, unit: means, tolerance: {absolute: 1}}]}"],
)
def test_tolerance_for_real_values_applies_to_means(workspace, grading):
    assert grade_cells(workspace, grading, "e/fisher means", {"A": "[1.92 2.84]"}) == [True]  # The mean is [1.42 2.34].


def test_count_tolerance_does_not_apply_to_an_item_with_only_a_metric(workspace):
    grading = "{rubric: [{name: AUC, points: 1, unit: auc, tolerance: {absolute: 1}}]}"
    assert grade_cells(workspace, grading, f"{EVALUATION}.auc", {"value": "0.222"}) == [False]


def test_diff_applies_count_tolerance_to_counts_only(workspace):
    key = workspace.write_file("key.yaml", build_spec())
    other = workspace.write_file("other.yaml", build_spec(estimators="{fisher: {ridge: 5}}"))
    differences = labreport.diff(key, other, absolute=10).summary["differences"]
    assert [difference["unit"] for difference in differences] == ["e/fisher rule", "e/fisher within_scatter"]
