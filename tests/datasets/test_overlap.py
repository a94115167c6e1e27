"""Test rows that are also training rows are counted, and equal values that arise by chance are not."""

import numpy as np
import pytest

import labreport


def generate_rows(seed, row_count, decimals=4):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(row_count, 2)).round(decimals)
    return [[x1, x2, "AB"[index % 2]] for index, (x1, x2) in enumerate(X.tolist())]


def describe_rows(rows, **keys):
    return {"rows": rows, "label": 3, "header": False, **keys}


def count_shared_rows(tmp_path, datasets, evaluation=None, **keys):
    experiment = {"train": "train", "estimators": {"nearest_mean": None}, **keys}
    experiment["evaluation"] = {"main": evaluation or {"method": "holdout", "data": "test"}}
    report = labreport.run({"datasets": datasets, "experiments": {"e": experiment}}, tmp_path, "json")
    return report.runs[0].evaluations["main"].shared_rows


@pytest.mark.parametrize(("test_range", "expected"), [("31-100", 40), ("70-100", 1), ("71-100", 0), ("1-10", 10)])
def test_ranges_of_one_table_share_their_common_rows(tmp_path, test_range, expected):
    rows = generate_rows(0, 100, decimals=0)
    datasets = {"train": describe_rows(rows, row_range="1-70"), "test": describe_rows(rows, row_range=test_range)}
    assert count_shared_rows(tmp_path, datasets) == expected


@pytest.mark.parametrize("features", [[1], [1, 2]])
def test_rows_copied_into_another_table_are_shared(tmp_path, features):
    rows = generate_rows(0, 100, decimals=1)
    expected = sum(row in rows[:70] for row in rows[30:])
    datasets = {"train": describe_rows(rows[:70]), "test": describe_rows(rows[:29:-1])}
    assert count_shared_rows(tmp_path, datasets, features=features) == expected


@pytest.mark.parametrize("seed", range(20))
def test_independent_samples_with_equal_values_share_nothing(tmp_path, seed):
    rows = generate_rows(seed, 300, decimals=seed % 2)
    train_count = 20 + 13 * seed
    datasets = {"train": describe_rows(rows[:train_count]), "test": describe_rows(rows[train_count:])}
    assert count_shared_rows(tmp_path, datasets) == 0


@pytest.mark.parametrize(("draw", "expected"), [("train", 20), ("test", 0)])
def test_generated_datasets_share_the_rows_of_one_draw(tmp_path, draw, expected):
    classes = {name: {"mean": [index, 0], "covariance": 1} for index, name in enumerate("AB")}
    generator = {"method": "gaussian", "n": 20, "classes": classes}
    datasets = {"train": {"generate": generator}, "test": {"generate": generator, "n": 50, "draw": draw}}
    assert count_shared_rows(tmp_path, datasets) == expected


def test_overlapping_training_datasets_make_cross_validation_dependent(tmp_path):
    rows = generate_rows(0, 40)
    datasets = {"first": describe_rows(rows, row_range="1-25"), "second": describe_rows(rows, row_range="21-40")}
    assert count_shared_rows(tmp_path, datasets, {"method": "loo"}, train=["first", "second"]) == 10
