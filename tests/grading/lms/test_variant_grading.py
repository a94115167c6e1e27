"""Grading each student of a roster against an individual variant of the data."""

import pytest

import labreport
from tests.support.grading import grade_class, serialize_sheet
from tests.support.helpers import REPOSITORY_ROOT, build_spec

DATA_DIRECTORY = REPOSITORY_ROOT / "data" / "height-weight"
VARIANT_SPEC = build_spec("{file: test2.txt, label: 3}")
VARIANT_KEY = VARIANT_SPEC + "grading: {variants: {datasets: d}}"


@pytest.fixture
def roster_path(workspace):
    return workspace.write_file("roster.csv", "学号,姓名\n001,甲\n002,乙\n003,丙\n004,丁\n")


@pytest.fixture
def variant_directories(workspace, roster_path):
    key_path = workspace.write_file("key.yaml", VARIANT_KEY)
    return labreport.variants(key_path, roster_path, "hush", workspace.path / "variants", DATA_DIRECTORY)


@pytest.fixture
def variant_grades(workspace, roster_path, variant_directories):
    """Three submissions have the first student's answers, and two have the spec."""
    model = workspace.run_spec(VARIANT_SPEC, data_dir=variant_directories[0]).runs[0].model
    rule = [f"{value:.6e}" for value in (*model["weights"], model["bias"])]
    for name in ("001_甲", "002乙", "999"):
        workspace.write_file(f"class/{name}.yaml", serialize_sheet({"e/fisher rule": {"w, b": rule}}))
    for name in ("丙", "004"):
        workspace.write_file(f"class/{name}.yaml", VARIANT_SPEC)
    return grade_class(workspace, VARIANT_KEY, data_dir=DATA_DIRECTORY, roster=roster_path, secret="hush")


def test_each_student_gets_different_data(variant_directories):
    assert len({(directory / "test2.txt").read_bytes() for directory in variant_directories}) == 4


def test_each_submission_is_graded_on_its_students_data(variant_grades):
    scores = {student: student_grade.score for student, student_grade in variant_grades.items()}
    assert scores == {"001_甲": 1, "002乙": 0, "丙": 4, "004": 4, "999": None}


def test_answers_for_another_students_data_are_flagged(variant_grades):
    copies = [
        (student, source_student)
        for student, student_grade in variant_grades.items()
        for flag_name, source_student in student_grade.flags
        if flag_name == "variant"
    ]
    assert copies == [("002乙", "001")]


@pytest.mark.usefixtures("variant_directories")
def test_grading_variants_requires_the_secret(workspace, roster_path):
    workspace.write_file("class/004.yaml", VARIANT_SPEC)
    with pytest.raises(labreport.InputError, match="--secret"):
        grade_class(workspace, VARIANT_KEY, data_dir=DATA_DIRECTORY, roster=roster_path)
