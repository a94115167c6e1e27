"""Common YAML typos get specific messages."""

import pytest

from tests.support.helpers import build_spec


@pytest.mark.parametrize(
    ("spec", "line_number", "expected_hint"),
    [
        ("title：实验\n" + build_spec(), 1, "full-width colon"),
        (build_spec(experiment="priors：equal\nfeatures: [x]"), 7, "full-width colon"),
        (build_spec(estimators="{knn: {k：3}}"), 6, "full-width colon"),
        (build_spec(estimators="\n      fisher："), 7, "full-width colon"),
        (build_spec(experiment="features: [x，y]"), 7, "full-width comma"),
        (build_spec(estimators="{knn: {k:3}}"), 6, "space after this colon"),
        (build_spec().replace("    train", "\ttrain"), 5, "tab"),
        (build_spec().replace("    train", "\u3000\u3000train"), 5, "full-width or non-breaking space"),
        (build_spec(top_level='data_dir: "C:\\Users\\lab"'), 7, "single quotes"),
        (build_spec('{file: "data\\new.txt"}'), 2, "single quotes"),
        (build_spec(top_level="title: Lab 1: Bayes"), 7, "in quotes"),
    ],
)
def test_a_typo_is_reported_with_a_specific_hint(workspace, spec, line_number, expected_hint):
    messages = workspace.get_error_message(spec).splitlines()
    assert any(f"lab.yaml:{line_number}:" in message and expected_hint in message for message in messages)
