"""The generated aims of a spec that has several datasets."""

import re

from tests.support.report_content import extract_text

FRUIT_CSV = "mass,width,kind\n1,2,apple\n2,1,apple\n2,3,apple\n6,7,pear\n7,9,pear\n8,7,pear\n"


def render_aims(workspace, second_file):
    workspace.write_file("fruit.csv", FRUIT_CSV)
    spec = f"""
        datasets:
          first: {{file: points.csv, label: kind}}
          second: {{file: {second_file}, label: kind}}
        experiments:
          one: {{train: first, estimators: {{perceptron: }}, figures: {{}}}}
          two: {{train: second, estimators: {{nearest_mean: }}, figures: {{}}}}
        language: en
    """
    return re.findall(r"Tell [^.]+\.", extract_text(workspace.run_spec(spec, "html").page))


def test_unrelated_datasets_have_separate_aims(workspace):
    assert render_aims(workspace, "fruit.csv") == [
        "Tell A and B apart by x and y, using the perceptron.",
        "Tell apple and pear apart by mass and width, using the nearest-mean rule.",
    ]


def test_datasets_with_the_same_classes_and_features_share_an_aim(workspace):
    expected = "Tell A and B apart by x and y, using the perceptron and the nearest-mean rule."
    assert render_aims(workspace, "points.csv") == [expected]
