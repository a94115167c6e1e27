"""Manual grades and variant secrets stay with their assignment."""

import pytest

import labreport
from labreport.grading.lms.assignment_record import RECORD_FILENAME
from tests.support.grading import KEY_SPEC, serialize_sheet
from tests.support.helpers import REPOSITORY_ROOT, build_spec

LAB_1 = "title: Lab 1\n" + KEY_SPEC
LAB_2 = "title: Lab 2\n" + build_spec()
MANUAL_GRADES = "student,item,score,comment\neva,total,0.5,late\n"
DATA_DIRECTORY = REPOSITORY_ROOT / "data" / "height-weight"
VARIANT_SPEC = build_spec("{file: test2.txt, label: 3}")


def grade_lab(workspace, key_name, key_text, submission_text=None):
    workspace.write_file("class/eva.yaml", submission_text or key_text)
    return (
        labreport.grade(workspace.write_file(key_name, key_text), workspace.path / "class", workspace.output_directory)
        .marks[0]
        .score
    )


@pytest.fixture
def graded_workspace(workspace):
    grade_lab(workspace, "one.yaml", LAB_1)
    workspace.write_file("out/marks.csv", MANUAL_GRADES)
    return workspace


@pytest.mark.parametrize("key_name", ["two.yaml", "one.yaml"])
def test_another_labs_manual_grades_are_archived(graded_workspace, key_name):
    assert grade_lab(graded_workspace, key_name, LAB_2) > 0.5
    assert (graded_workspace.output_directory / "marks-lab-1.csv").read_text("utf-8") == MANUAL_GRADES


def test_archived_manual_grades_are_restored_with_their_lab(graded_workspace):
    grade_lab(graded_workspace, "two.yaml", LAB_2)
    assert grade_lab(graded_workspace, "one.yaml", LAB_1) == 0.5
    assert (graded_workspace.output_directory / "marks.csv").read_text("utf-8") == MANUAL_GRADES


@pytest.mark.parametrize(
    ("key_name", "key_text"),
    [
        ("one.yaml", "title: Lab 1\n" + build_spec()),
        ("one.yaml", "title: First lab\n" + KEY_SPEC),
        ("moved.yaml", LAB_1),
    ],
    ids=["items", "title", "path"],
)
def test_an_edited_key_keeps_its_manual_grades(graded_workspace, key_name, key_text):
    assert grade_lab(graded_workspace, key_name, key_text, LAB_1) == 0.5


def test_an_uncertain_assignment_raises_input_error(graded_workspace):
    with pytest.raises(labreport.InputError, match="may belong to another assignment"):
        grade_lab(graded_workspace, "one.yaml", "title: Lab 1\n" + build_spec())


@pytest.mark.parametrize(("key_text", "is_applied"), [(LAB_1, True), (LAB_2, False)], ids=["same", "other"])
def test_a_directory_without_a_record_is_identified_by_its_title(graded_workspace, key_text, is_applied):
    (graded_workspace.output_directory / RECORD_FILENAME).unlink()
    assert (grade_lab(graded_workspace, "one.yaml", key_text) == 0.5) is is_applied


def create_variants(workspace, keep_record):
    key_path = workspace.write_file("key.yaml", VARIANT_SPEC + "grading: {variants: {datasets: d}}")
    roster_path = workspace.write_file("roster.csv", "id\n1001\n1002\n1003\n")
    directories = labreport.variants(key_path, roster_path, "right", workspace.path / "variants", DATA_DIRECTORY)
    if not keep_record:
        (workspace.path / ".key.yaml.secret-hash").unlink()
    return directories


def submit_sheets(workspace, directories):
    for directory in directories:
        model = workspace.run_spec(VARIANT_SPEC, data_dir=directory).runs[0].model
        rule = [f"{value:.6e}" for value in (*model["weights"], model["bias"])]
        workspace.write_file(f"class/{directory.name}.yaml", serialize_sheet({"e/fisher rule": {"w, b": rule}}))


def grade_variants(workspace, secret):
    paths = (workspace.path / "key.yaml", workspace.path / "class", workspace.path / "grades", DATA_DIRECTORY)
    return labreport.grade(*paths, roster=workspace.path / "roster.csv", secret=secret).marks


def test_a_secret_other_than_the_recorded_one_raises_input_error(workspace):
    create_variants(workspace, keep_record=True)
    workspace.write_file("class/1001.yaml", VARIANT_SPEC)
    with pytest.raises(labreport.InputError, match="--secret is not the one"):
        grade_variants(workspace, "rigth")


def test_answer_sheets_verify_an_unrecorded_secret(workspace):
    submit_sheets(workspace, create_variants(workspace, keep_record=False))
    with pytest.raises(labreport.InputError, match="--secret appears to be mistyped"):
        grade_variants(workspace, "rigth")
    assert [student_grade.score for student_grade in grade_variants(workspace, "right")] == [1, 1, 1]


def test_data_files_contradict_an_unrecorded_secret(workspace):
    for directory in create_variants(workspace, keep_record=False):
        workspace.write_file(f"class/{directory.name}/lab.yaml", VARIANT_SPEC)
        workspace.write_file(f"class/{directory.name}/test2.txt", (directory / "test2.txt").read_bytes())
    with pytest.raises(labreport.InputError, match="--secret appears to be mistyped"):
        grade_variants(workspace, "rigth")


def test_one_contradicting_sheet_needs_review(workspace):
    submit_sheets(workspace, create_variants(workspace, keep_record=False)[:1])
    student_grade = grade_variants(workspace, "rigth")[0]
    assert (student_grade.status, student_grade.score) == ("needs review", None)
