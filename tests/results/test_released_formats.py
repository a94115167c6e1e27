"""Files that version 0.1 saved still load without loss."""

import json

import labreport
from labreport.results.records import ResultsRecord
from tests.support.helpers import REPOSITORY_ROOT

RESULTS_PATH = REPOSITORY_ROOT / "tests" / "released" / "midges-results.json"


def test_released_results_keep_every_value():
    content = RESULTS_PATH.read_bytes()
    assert ResultsRecord.model_validate_json(content).model_dump(mode="json", exclude_unset=True) == json.loads(content)


def test_released_results_equal_a_new_run_of_their_spec():
    assert labreport.diff(RESULTS_PATH, REPOSITORY_ROOT / "specs" / "midges.yaml").same
