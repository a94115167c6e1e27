"""A submission's generator takes the key's draws, in whatever order it lists the classes."""

from itertools import permutations

import pytest

from tests.support.grading import grade_class
from tests.support.helpers import build_spec

CLASSES = {
    "gaussian": ["{n: 9, mean: [0, 0]}", "{n: 12, mean: [2, 1], covariance: 2}", "{n: 8, mean: [0, 3]}"],
    "uniform": ["{n: 9, low: 0, high: 2}", "{n: 12, low: 1, high: 4}", "{n: 8, low: 3, high: 5}"],
}


def build_generator_spec(method, names, distributions):
    classes = ", ".join(f"{name}: {text}" for name, text in zip(names, distributions, strict=True))
    return build_spec(f"{{generate: {{method: {method}, classes: {{{classes}}}}}}}", "{gaussian: }")


@pytest.mark.parametrize("method", CLASSES)
def test_every_class_order_earns_full_points(workspace, method):
    for index, distributions in enumerate(permutations(CLASSES[method])):
        workspace.write_file(f"class/student{index}.yaml", build_generator_spec(method, "PQR", distributions))
    grades = grade_class(workspace, build_generator_spec(method, "ABC", CLASSES[method]))
    assert [student_grade.score / student_grade.key.max_score for student_grade in grades.values()] == [1] * 6
