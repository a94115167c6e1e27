"""Diagnosis of known mistakes."""

import json

import numpy as np
import pytest

from tests.support.comparison import LOSS, build_composite_spec, write_overlapping_classes
from tests.support.grading import compute_correct_answers, grade_class, read_feedback, serialize_sheet
from tests.support.helpers import COURSE_FILES_DIRECTORY, REPOSITORY_ROOT, build_spec, needs_course_files


@needs_course_files
def test_mistakes_in_the_course_report_are_diagnosed(workspace):
    def build_cells(male_errors, female_errors, male_rate=None, female_rate=None):
        return {
            "errors.male": male_errors,
            "errors.female": female_errors,
            "errors": male_errors + female_errors,
            "rate.male": male_rate or f"{male_errors / 2.5:.1f}%",
            "rate.female": female_rate or f"{female_errors * 2}%",
        }

    def format_id(experiment, estimator, prior):
        return f"{experiment}/{estimator}[priors={{female: {prior}, male: {1 - prior}}}] holdout"

    # Each entry holds the reported cells, the expected mistakes and the expected count of correct cells.
    cases = {
        format_id("height", "parzen", 0.25): (build_cells(22, 8, "16%", "8.8%"), ["rates_swapped"], 3),
        format_id("height", "parzen", 0.5): (build_cells(34, 4), None, 5),
        format_id("height", "parzen", 0.75): (build_cells(80, 2), None, 5),
        format_id("height", "ml", 0.25): ({"errors": 20}, None, 1),
        format_id("height", "ml", 0.5): ({"errors": 27}, None, 1),
        format_id("height", "ml", 0.75): ({"errors": 60}, None, 0),
        format_id("both", "parzen", 0.25): (build_cells(7, 22, "14%", "8.8%"), ["columns_swapped"], 1),
        format_id("both", "parzen", 0.5): (build_cells(38, 2), None, 5),
        format_id("both", "parzen", 0.75): (build_cells(2, 46, "18.4%", "4%"), ["counts_swapped"], 3),
        format_id("both", "ml", 0.25): (build_cells(8, 6), None, 5),
        format_id("both", "ml", 0.5): (build_cells(29, 3), [], 1),
        format_id("both", "ml", 0.75): (build_cells(59, 1), None, 5),
        "fisher/fisher holdout": (build_cells(27, 2), None, 5),
        "fisher/fisher resubstitution": (build_cells(8, 4, "16%"), None, 5),
        "fisher/fisher loo": (build_cells(8, 4, "0.16"), None, 5),
        "loo-on-test/fisher[threshold=weighted] loo": (build_cells(81, 3), [], 2),
    }
    workspace.write_file(
        "class/report.yaml", serialize_sheet({item_id: cells for item_id, (cells, _, _) in cases.items()})
    )
    key = (REPOSITORY_ROOT / "specs" / "height-weight.yaml").read_text("utf-8")
    verdicts = grade_class(workspace, key, data_dir=COURSE_FILES_DIRECTORY / "data" / "height-weight")[
        "report"
    ].verdicts
    actual = {item.id: (verdict.mistakes, sum(verdict.cells.values())) for item, verdict in verdicts.items()}
    assert {item_id: actual[item_id] for item_id in cases} == {item_id: case[1:] for item_id, case in cases.items()}


@pytest.mark.parametrize(
    ("estimator", "priors", "mistake"),
    [
        ("{method: gaussian}", "{female: 0.8, male: 0.2}", "priors_swapped"),
        ("{method: gaussian}", "equal", "priors_ignored"),
        ("{method: gaussian, covariance: diagonal}", "{female: 0.2, male: 0.8}", "independent"),
    ],
)
def test_sheet_computed_with_a_wrong_setting_is_diagnosed(workspace, estimator, priors, mistake):
    def build_gaussian_spec(estimator, priors):
        data = "{files: {female: FEMALE.TXT, male: MALE.TXT}}\n  t: {file: test2.txt, label: 3, codes: {1: male, 2: female}}"
        return build_spec(data, f"{{g: {estimator}}}", f"priors: {priors}\nevaluation: {{holdout: {{data: t}}}}")

    data = REPOSITORY_ROOT / "data" / "height-weight"
    errors = (
        workspace.run_spec(build_gaussian_spec(estimator, priors), data_dir=data)
        .runs[0]
        .evaluations["holdout"]
        .errors_by_class
    )
    workspace.write_file(
        "class/s.yaml", serialize_sheet({"e/g holdout": {f"errors.{name}": count for name, count in errors.items()}})
    )
    student_grade = grade_class(
        workspace, build_gaussian_spec("{method: gaussian}", "{female: 0.2, male: 0.8}"), data_dir=data
    )["s"]
    assert [verdict.mistakes for verdict in student_grade.verdicts.values() if verdict.answers] == [[mistake]]


def test_single_value_is_not_diagnosed(workspace):
    key = build_spec(estimators="{knn: {k: 1}}", experiment="evaluation: {loo: , resubstitution: }")
    key += "grading: {per_cause: 0, rubric: [{name: Errors, points: 6, unit: loo}, {name: B, points: 1, unit: resubstitution}]}"
    workspace.write_file("class/student.yaml", serialize_sheet({"e/knn loo": {"errors": 0, "rate": "0%"}}))
    student_grade = grade_class(workspace, key)["student"]
    assert student_grade.score == 0
    assert [verdict.mistakes for verdict in student_grade.verdicts.values() if verdict.answers] == [None]


def test_wrong_divisor_is_diagnosed_in_analyses_and_steps(workspace):
    write_overlapping_classes(workspace)
    X = np.loadtxt(workspace.path / "points.csv", delimiter=",", skiprows=1, usecols=[0, 1, 2])[:56]
    covariance = np.cov(X[::2].T).round(4).tolist()
    eigenvalues = np.linalg.eigvalsh(np.cov(X.T))[::-1].round(4).tolist()
    workspace.write_file(
        "class/analysis.yaml", serialize_sheet({"studies/parameters covariances": {"A": str(covariance)}})
    )
    workspace.write_file("class/step.yaml", serialize_sheet({"reduced/b pca.eigenvalues": {"value": eigenvalues}}))
    grade_class(workspace, build_composite_spec())
    assert "N − 1" in read_feedback(workspace, "analysis")
    assert "N − 1" in read_feedback(workspace, "step")


def test_transposed_loss_matrix_is_diagnosed(workspace):
    write_overlapping_classes(workspace)
    key = build_spec(
        estimators="{gaussian: }", experiment=f"{LOSS}\nreject: 0.6\nmetrics: [recall]\nevaluation: {{loo: }}"
    )
    transposed = key.replace(LOSS, "loss: {A: {B: 6}, B: {A: 1}}")
    workspace.write_file("class/spec.yaml", transposed)
    workspace.write_file("class/sheet.yaml", serialize_sheet(compute_correct_answers(workspace, transposed)))
    grades = grade_class(workspace, key)
    for student in ("spec", "sheet"):
        assert ["loss_transposed"] in [verdict.mistakes for verdict in grades[student].verdicts.values()]
    assert "another loss matrix was used" in read_feedback(workspace, "sheet")


def diagnose_cells(workspace, item_id, cells):
    """Grade a sheet that answers one item, and return the diagnosed mistakes."""
    workspace.write_file("class/student.yaml", serialize_sheet({item_id: cells}))
    student_grade = grade_class(workspace, build_spec())["student"]
    return student_grade.get_verdict(student_grade.key.items_by_id[item_id]).mistakes


@pytest.mark.parametrize("rate_cells", [["rate", "rate.A", "rate.B"], ["rate"]])
def test_accuracies_are_diagnosed(workspace, rate_cells):
    cells = compute_correct_answers(workspace, build_spec())["e/fisher resubstitution"]
    cells |= {cell: f"{1 - float(cells[cell]):.1%}" for cell in rate_cells}
    assert diagnose_cells(workspace, "e/fisher resubstitution", cells) == ["accuracy"]


def test_negated_rule_is_diagnosed_at_any_scale(workspace):
    rule = json.loads(compute_correct_answers(workspace, build_spec())["e/fisher rule"]["w, b"])
    cells = {"w, b": str([round(-3 * value, 4) for value in rule])}
    assert diagnose_cells(workspace, "e/fisher rule", cells) == ["negated_rule"]
