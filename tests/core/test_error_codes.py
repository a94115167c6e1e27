"""Each kind of invalid input has a code that does not depend on the wording of its message."""

import pytest

import labreport
from tests.support.helpers import POINTS_CSV, build_spec


@pytest.mark.parametrize(
    ("estimators", "data", "expected_code"),
    [
        ("{knn: {k: 1, colour: red}}", POINTS_CSV, "unknown_key"),
        ("{knn: }", POINTS_CSV, "missing_key"),
        ("{knn: {k: many}}", POINTS_CSV, "invalid_value"),
        ("{nearest_star: }", POINTS_CSV, "unknown_component"),
        ("{fisher: }", POINTS_CSV.replace("2.9", "?"), "missing_data"),
        ("{fisher: }", POINTS_CSV.replace("2.9", "2.9x"), "invalid_input"),
    ],
)
def test_a_problem_has_the_code_of_its_category(workspace, estimators, data, expected_code):
    workspace.write_file("points.csv", data)
    with pytest.raises(labreport.InputError) as raised:
        workspace.run_spec(build_spec(estimators=estimators))
    assert [problem.code for problem in raised.value.problems] == [expected_code]
