"""YAML aliases and merge keys are expanded, and numbers keep their source text."""

from tests.support.helpers import build_spec


def test_a_merge_key_copies_the_options_of_an_anchor(workspace):
    runs = workspace.run_spec(build_spec(estimators="{a: &a {method: knn, k: 1}, b: {<<: *a, k: 3}}")).runs
    assert [run.settings["k"] for run in runs] == [1, 3]


def test_a_text_field_keeps_leading_zeros(workspace):
    assert workspace.run_spec(build_spec(top_level="title: 0012345")).results.spec["title"] == "0012345"
