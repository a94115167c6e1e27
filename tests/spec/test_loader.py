"""A spec can be a file in a legacy encoding, or a dict."""

import numpy as np
import pytest

import labreport
from tests.support.helpers import build_spec


def build_dict_spec(estimators):
    rows = np.array([[0.5, 0], [1.5, 0], [4.5, 1], [5.5, 1]])
    return {
        "datasets": {"d": {"rows": rows, "label": 2}},
        "experiments": {"e": {"train": "d", "estimators": estimators}},
    }


def test_a_dict_spec_may_contain_arrays(tmp_path):
    (run,) = labreport.run(build_dict_spec({"fisher": None}), tmp_path, "json").runs
    assert run.model["weights"] == pytest.approx([-4.0])


def test_an_error_in_a_dict_spec_is_located_by_its_dotted_path(tmp_path):
    with pytest.raises(labreport.InputError, match=r"spec\.experiments\.e\.estimators\.knn\.k: "):
        labreport.run(build_dict_spec({"knn": {"k": 0}}), tmp_path, "json")


def test_a_spec_file_may_be_encoded_in_gbk(workspace):
    path = workspace.write_file("gbk.yaml", build_spec(top_level="title: 模式识别实验").encode("gbk"))
    assert labreport.run(path, workspace.output_directory, "json").results.spec["title"] == "模式识别实验"
