"""Any resolution of a tied row is correct, and nothing beyond that is."""

from tests.support.comparison import build_tied_spec
from tests.support.grading import compute_correct_answers, compute_score_fractions, grade_class, serialize_sheet
from tests.support.helpers import build_spec

TIED_KEY = build_tied_spec("[A, B]")


def submit_sheet(workspace, risk, recall):
    """Submit the correct answers, except for the risk and the recall of class A."""
    answers = compute_correct_answers(workspace, TIED_KEY)
    answers["e/fisher resubstitution"]["risk"] = risk
    answers["e/fisher resubstitution.recall"]["A"] = recall
    workspace.write_file("class/sheet.yaml", serialize_sheet(answers))


def test_other_resolution_of_a_tie_earns_all_points(workspace):
    workspace.write_file("class/spec.yaml", build_tied_spec("[B, A]"))
    submit_sheet(workspace, risk="0.5", recall="66.7")
    assert compute_score_fractions(grade_class(workspace, TIED_KEY)) == {"sheet": 1, "spec": 1}


def test_values_outside_the_tie_range_are_wrong(workspace):
    submit_sheet(workspace, risk="0.9", recall="0.333")
    verdicts = grade_class(workspace, TIED_KEY)["sheet"].verdicts.values()
    wrong_cells = [cell for verdict in verdicts for cell, is_correct in verdict.cells.items() if not is_correct]
    assert wrong_cells == ["risk", "A"]


def test_rejected_tie_does_not_widen_the_error_range(workspace):
    rows = "{label: 2, rows: [[1, A], [2, A], [4, A], [4, B], [6, B], [7, B]]}"
    key = build_spec(rows, "{gaussian: }", "reject: 0.6")
    answers = compute_correct_answers(workspace, key)
    item_id = "e/gaussian resubstitution"
    cells = answers[item_id]
    assert (cells["errors"], cells["rejected"]) == ("0", "2")
    workspace.write_file("class/right.yaml", serialize_sheet(answers))
    workspace.write_file(
        "class/wrong.yaml", serialize_sheet(answers | {item_id: cells | {"errors": "1", "errors.A": "1"}})
    )
    fractions = compute_score_fractions(grade_class(workspace, key))
    assert fractions["right"] == 1 > fractions["wrong"]
