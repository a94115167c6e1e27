"""Rubric items, the cap on deductions for one cause, and manual grades."""

import pytest

import labreport
from labreport.grading.models import Verdict
from tests.support.grading import KEY_SPEC, compute_correct_answers, grade_class, read_csv_rows, serialize_sheet

RUBRIC_KEY = (
    KEY_SPEC
    + """
grading:
  per_cause: 1
  rubric:
    - {name: Spread, points: 4, unit: covariances}
    - {name: Roughly, points: 2, estimator: gaussian, unit: means, tolerance: {relative: 0.5}}
    - {name: Fisher, points: 3, estimator: fisher, partial: false}
    - {name: Essay, points: 5, by_hand: true}
"""
)


@pytest.fixture
def grades(workspace):
    """Grade a spec with one wrong setting and a partly correct sheet by `RUBRIC_KEY`."""
    workspace.write_file("class/007.yaml", KEY_SPEC.replace("gaussian: ", "gaussian: {estimate: unbiased}"))
    answers = {"e/gaussian means": {"A": "1.5 2", "B": "99 1"}, "e/fisher loo": {"errors": 1}}
    workspace.write_file("class/=cmd.yaml", serialize_sheet(answers))
    return grade_class(workspace, RUBRIC_KEY)


def test_deduction_for_one_cause_is_capped(grades):
    assert grades["007"].score == 8


def test_rubric_item_applies_its_tolerance(grades):
    assert grades["=cmd"].score == 1


def test_manual_item_is_pending(grades):
    assert grades["007"].pending_item_names == ["Essay"]


@pytest.mark.usefixtures("grades")
def test_student_name_is_escaped_in_grades_csv(workspace):
    assert [row[0] for row in read_csv_rows(workspace.output_directory / "grades.csv")] == ["student", "007", "'=cmd"]


@pytest.mark.usefixtures("grades")
def test_manual_grades_survive_regrading(workspace):
    content = "student,item,score,comment\n7,Essay,4.5,很好\n'=cmd,total,3,\n".encode("gbk")
    workspace.write_file("out/marks.csv", content)
    for _ in range(2):
        assert [student_grade.score for student_grade in grade_class(workspace, RUBRIC_KEY).values()] == [12.5, 3]
    assert (workspace.output_directory / "marks.csv").read_bytes() == content


@pytest.mark.usefixtures("grades")
def test_manual_grade_above_the_maximum_is_an_error(workspace):
    workspace.write_file("out/marks.csv", "student,item,score\n007,Essay,6\n")
    with pytest.raises(labreport.InputError, match=r"marks\.csv:2: .* from 0 to 5"):
        grade_class(workspace, RUBRIC_KEY)


def test_unknown_selector_gets_a_suggestion(workspace):
    with pytest.raises(labreport.InputError, match="did you mean `covariances`"):
        grade_class(workspace, RUBRIC_KEY.replace("unit: covariances", "unit: covariance"))


def test_blank_cells_are_not_refunded(workspace):
    key = KEY_SPEC + "grading: {per_cause: 0, rubric: [{name: Means, points: 4, estimator: fisher, unit: means}]}"
    means = compute_correct_answers(workspace, key)["e/fisher means"]
    workspace.write_file("class/swapped.yaml", serialize_sheet({"e/fisher means": {"A": means["B"], "B": means["A"]}}))
    workspace.write_file("class/half.yaml", serialize_sheet({"e/fisher means": {"A": means["B"]}}))
    assert {name: student_grade.score for name, student_grade in grade_class(workspace, key).items()} == {
        "half": 2,
        "swapped": 4,
    }


def test_copied_rows_share_no_root_cause():
    assert Verdict(0, mistakes=["copied"]).root_cause is None
