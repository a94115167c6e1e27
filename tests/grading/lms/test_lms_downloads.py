"""Grading the downloads of Canvas and Moodle, and filling in their gradebooks."""

from zipfile import ZipFile, ZipInfo

import pytest

from tests.support.grading import KEY_SPEC, grade_class, list_flag_names, read_csv_rows
from tests.support.helpers import POINTS_CSV, build_spec

CHINESE_WORKSHEET = """\
识别码,全名,状态,成绩,最高成绩
参与者1,张三,已提交,,90.00
参与者2,李四,已提交,,90.00
参与者3,赵六,没有提交,,90.00
"""
CANVAS_GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,Lab 2 (501),Final Score
    Points Possible,,,,,18.00,(read only)
"A, One",11,01,a,S,,50
"A, One",12,02,b,S,,60
"C, Three",13,03,c,S,,70
"""
MOODLE_WORKSHEET = """\
Identifier,"Full name",Status,Grade,"Maximum grade"
"Participant 301",学生甲,Submitted,,100.00
"Participant 302",学生乙,"No submission",,100.00
"""


class GbkZipInfo(ZipInfo):
    """A member whose name is in GBK without the UTF-8 flag, as Chinese Windows writes it."""

    def _encodeFilenameFlags(self):  # noqa: N802
        return self.filename.encode("gbk"), self.flag_bits


@pytest.fixture
def resubmission_grades(workspace):
    submissions = {
        "张三_1_assignsubmission_file/a": KEY_SPEC,
        "张三_旧": build_spec(),
        "李四a": build_spec(),
        "李四b": KEY_SPEC,
    }
    for name, text in submissions.items():
        workspace.write_file(f"class/{name}.yaml", text)
    return grade_class(workspace, gradebook=workspace.write_file("book.csv", CHINESE_WORKSHEET))


def test_chinese_worksheet_gets_each_students_best_score_scaled(workspace, resubmission_grades):
    assert [row[3] for row in read_csv_rows(workspace.output_directory / "gradebook.csv")] == ["成绩", "90", "90", ""]
    assert resubmission_grades["赵六"].status == "missing"


def test_repeated_submissions_are_flagged(resubmission_grades):
    assert list_flag_names(resubmission_grades["李四a"]) == ["superseded"]
    assert list_flag_names(resubmission_grades["李四b"]) == ["twice"]


def test_canvas_download_fills_in_its_gradebook(workspace):
    with ZipFile(workspace.path / "canvas.zip", "w") as archive:
        archive.writestr("aone_11_90001_lab-1.yaml", KEY_SPEC)
        archive.writestr("aone_LATE_12_90002_my_lab.yaml", build_spec(experiment="evaluation: {loo: }"))
        archive.writestr("aone_LATE_12_90003_report.pdf", "pdf")
    gradebook_path = workspace.write_file("book.csv", CANVAS_GRADEBOOK)
    grades = grade_class(workspace, submissions="canvas.zip", gradebook=gradebook_path, column="Lab 2")
    statuses = [(student, student_grade.status) for student, student_grade in grades.items()]
    assert statuses == [("aone (11)", "graded"), ("aone (12)", "graded"), ("C, Three", "missing")]
    assert [row[2::3] for row in read_csv_rows(workspace.output_directory / "gradebook.csv")[2:]] == [
        ["01", "18"],
        ["02", "10"],
        ["03", ""],
    ]


def test_moodle_download_with_gbk_names_fills_in_its_worksheet(workspace):
    directory_name = "学生甲_301_assignsubmission_file_"
    with ZipFile(workspace.path / "moodle.zip", "w") as archive:
        archive.writestr(
            GbkZipInfo(f"{directory_name}/模式识别实验.yaml"), KEY_SPEC.replace("points.csv", "实验数据.csv")
        )
        archive.writestr(GbkZipInfo(f"{directory_name}/实验数据.csv"), POINTS_CSV)
        archive.writestr("../outside.yaml", KEY_SPEC)
    grades = grade_class(
        workspace, submissions="moodle.zip", gradebook=workspace.write_file("book.csv", MOODLE_WORKSHEET)
    )
    assert {student: student_grade.score for student, student_grade in grades.items()} == {"学生甲": 9, "学生乙": 0}
    assert [row[3] for row in read_csv_rows(workspace.output_directory / "gradebook.csv")] == ["Grade", "100", ""]
