"""Scoring of a key with steps, tuning, losses, metrics and every kind of analysis."""

import pytest

from tests.support.comparison import build_composite_spec, write_overlapping_classes
from tests.support.grading import compute_correct_answers, grade_class, serialize_sheet

COMPOSITE_SPEC = build_composite_spec(with_all_analyses=True)
COMPOSITE_KEY = COMPOSITE_SPEC + "grading: {accept: [spec, sheet]}"


@pytest.fixture
def answers(workspace):
    write_overlapping_classes(workspace)
    return compute_correct_answers(workspace, COMPOSITE_SPEC)


def test_correct_spec_and_sheet_earn_all_points(workspace, answers):
    workspace.write_file("class/sheet.yaml", serialize_sheet(answers))
    workspace.write_file("class/spec.yaml", COMPOSITE_SPEC.replace("count: 2", "count: 2, note: mine"))
    grades = grade_class(workspace, COMPOSITE_KEY)
    for student in ("spec", "sheet"):
        assert (grades[student].score, grades[student].flags) == (len(answers), [])


def test_spec_with_only_analyses_earns_their_points(workspace, answers):
    header = COMPOSITE_SPEC[: COMPOSITE_SPEC.index("  reduced:")]
    workspace.write_file("class/student.yaml", header + COMPOSITE_SPEC[COMPOSITE_SPEC.index("  studies:") :])
    expected_score = sum(item_id.startswith("studies") for item_id in answers)
    assert grade_class(workspace, COMPOSITE_KEY)["student"].score == expected_score
