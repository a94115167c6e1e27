"""A stored spec has no absolute paths, and keeps every value that is not a path."""

import pytest

from labreport.spec.serialization import strip_absolute_paths


@pytest.mark.parametrize("key", ["file", "label_file", "images", "datasets.train.files.a"])
def test_an_absolute_path_is_reduced_to_its_file_name(tmp_path, key):
    assert strip_absolute_paths({key: str(tmp_path / "rows.csv")}) == {key: "rows.csv"}


def test_a_dataset_whose_name_contains_file_keeps_its_delimiter():
    datasets = {"profile": {"delimiter": "/"}}
    assert strip_absolute_paths(datasets) == datasets
