"""The built-in datasets equal those that scikit-learn loads."""

import numpy as np
import pytest

from tests.support.datasets import load_training_contexts


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_builtin_dataset_matches_scikit_learn(name):
    from sklearn import datasets

    expected = getattr(datasets, f"load_{name}")()
    (training_context,) = load_training_contexts({"d": {"builtin": name}})
    train = training_context.train
    assert np.array_equal(train.X, expected.data)
    assert np.array_equal(train.y, expected.target)
    assert list(train.classes) == list(map(str, expected.target_names))
    assert training_context.image_shape == ((8, 8) if name == "digits" else None)
    if name == "breast_cancer":
        assert [title.replace("_", " ") for title in train.features] == list(expected.feature_names)
