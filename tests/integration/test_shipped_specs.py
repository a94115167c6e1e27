"""The shipped specs against their reference results, and two course labs against their published values."""

import json

import pytest

import labreport
from labreport.results.records import ResultsRecord
from tests.support.helpers import COURSE_FILES_DIRECTORY, REPOSITORY_ROOT, needs_course_files

SPECS_DIRECTORY = REPOSITORY_ROOT / "specs"
SPEC_PATHS = sorted(SPECS_DIRECTORY.glob("*.yaml"))


def get_reference_path(spec_path):
    return REPOSITORY_ROOT / "reports" / "reference" / spec_path.stem / "results.json"


@pytest.fixture(scope="module")
def midge_runs(tmp_path_factory):
    """Return the runs of the midge lab, by method."""
    report = labreport.run(SPECS_DIRECTORY / "midges.yaml", tmp_path_factory.mktemp("midges"), "json")
    return dict(zip(["fisher", "perceptron", "mse"], report.runs, strict=True))


@pytest.fixture(scope="module")
def height_weight_report(tmp_path_factory):
    """Return the report of the height and weight lab on the course's data files."""
    output_directory = tmp_path_factory.mktemp("height-weight")
    data_directory = COURSE_FILES_DIRECTORY / "data" / "height-weight"
    return labreport.run(SPECS_DIRECTORY / "height-weight.yaml", output_directory, "html", data_directory)


@pytest.mark.parametrize("spec_path", SPEC_PATHS, ids=lambda path: path.stem)
def test_a_shipped_spec_gives_its_reference_results(spec_path):
    plugin_paths = SPECS_DIRECTORY.glob(f"{spec_path.stem}.py")
    comparison = labreport.diff(get_reference_path(spec_path), spec_path, plugins=plugin_paths)
    assert comparison.same, comparison
    assert not comparison.summary["causes"]


@pytest.mark.parametrize("spec_path", SPEC_PATHS, ids=lambda path: path.stem)
def test_reference_results_round_trip_through_the_record(spec_path):
    content = get_reference_path(spec_path).read_bytes()
    assert json.loads(ResultsRecord.model_validate_json(content).to_json()) == json.loads(content)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("fisher", [-4.60604, 2.79894, 0.90038]),
        ("perceptron", [-6.81733, 4.696, -0.2]),
        ("mse", [-6.60035, 4.01081, 1.25042]),
    ],
)
def test_the_midge_lab_gives_the_published_weights_and_bias(midge_runs, method, expected):
    model = midge_runs[method].model
    assert [*model["weights"], model["bias"]] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("method", "expected"),
    [("fisher", "Apf Af Apf Apf Af"), ("perceptron", "Af Af Af Apf Af"), ("mse", "Apf Af Apf Apf Af")],
)
def test_the_midge_lab_gives_the_published_predictions(midge_runs, method, expected):
    assert midge_runs[method].predictions["midges"] == expected.split()


def test_the_midge_lab_gives_the_published_update_count(midge_runs):
    assert midge_runs["perceptron"].model["updates"] == 82


@needs_course_files
def test_the_height_weight_lab_gives_the_published_error_counts(height_weight_report):
    error_counts = [
        f"{evaluation.errors_by_class['male']}/{evaluation.errors_by_class['female']}"
        for run in height_weight_report.runs
        for evaluation in run.evaluations.values()
    ]
    expected = "22/8 10/10 34/4 23/4 80/2 64/2 22/7 8/6 38/2 31/1 46/2 59/1 27/2 8/4 8/4 31/1 6/6 6/6 81/1 21/3"
    assert " ".join(error_counts) == expected


@needs_course_files
def test_the_height_weight_lab_records_its_ties(height_weight_report):
    assert len(height_weight_report.runs[2].evaluations["holdout"].ties) == 5


@needs_course_files
def test_the_course_files_are_not_reported_as_simulated(height_weight_report):
    assert "模拟" not in height_weight_report.page
