"""The JSON Schema accepts valid specs and rejects invalid ones."""

from functools import cache

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

import labreport
from labreport.authoring.json_schema import build_json_schema
from tests.support.helpers import REPOSITORY_ROOT, build_spec
from tests.support.pipeline_spec import PIPELINE_SPEC
from tests.support.plugins import PLUGIN_EXAMPLES


@pytest.fixture(scope="module")
def validator():
    return Draft202012Validator(build_json_schema())


@cache
def build_schema_with_plugins(*plugin_paths):
    return labreport.schema(plugins=plugin_paths)


def load_yaml(source):
    return YAML(typ="safe").load(source)


def test_the_schema_is_valid_json_schema():
    Draft202012Validator.check_schema(build_schema_with_plugins(*sorted((REPOSITORY_ROOT / "specs").glob("*.py"))))


@pytest.mark.parametrize("spec_path", sorted((REPOSITORY_ROOT / "specs").glob("*.yaml")), ids=lambda path: path.stem)
def test_the_schema_accepts_every_shipped_spec(spec_path):
    schema = build_schema_with_plugins(*spec_path.parent.glob(f"{spec_path.stem}.py"))
    Draft202012Validator(schema).validate(load_yaml(spec_path))


def test_the_schema_accepts_steps_tuning_metrics_and_analyses(validator):
    validator.validate(load_yaml(PIPELINE_SPEC))


@pytest.mark.parametrize("word", ["standardize", "components", "recall", "tune_by", "loo", "kmeans", "analyses"])
def test_the_schema_rejects_a_typo(validator, word):
    spec = PIPELINE_SPEC.replace(", sweep: {clusters: [2, 3]}", ", clusters: 2").replace(word, word + "x")
    assert not validator.is_valid(load_yaml(spec))


@pytest.mark.parametrize(
    ("estimators", "is_valid"),
    [
        ("{nearest_median: {power: 1}}", True),
        ("{knn: {sweep: {k: [1]}}, fisher: {method: knn, k: 1}}", True),
        ("{nearest_median: {powr: 1}}", False),
        ("{knn: {k: 0}}", False),
        ("{mine: {method: fisher, threshold: middle}}", False),
        ("{fischer: }", False),
    ],
)
def test_the_schema_validates_the_options_of_built_in_and_plugin_methods(workspace, estimators, is_valid):
    plugin_validator = Draft202012Validator(labreport.schema(workspace.write_file("mine.py", PLUGIN_EXAMPLES[0])))
    assert plugin_validator.is_valid(load_yaml(build_spec(estimators=estimators))) == is_valid
