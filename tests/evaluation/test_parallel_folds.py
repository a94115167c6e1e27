"""Fitting folds in worker processes."""

import numpy as np
import pytest

from labreport import InputError, estimators
from labreport.classifiers.parametric.gaussian import Gaussian
from labreport.evaluation import parallel_folds
from labreport.preprocessing.pipeline import Pipeline
from tests.support.helpers import evaluate_estimator, make_blobs, make_sample


def force_worker_processes(monkeypatch):
    monkeypatch.setattr(parallel_folds, "MIN_PARALLEL_SECONDS", 0)
    monkeypatch.setattr(parallel_folds, "count_cores", lambda: 2)


@pytest.mark.parametrize(
    ("protocol", "options"), [("loo", {}), ("kfold", {"repeats": 2}), ("bootstrap", {"repeats": 6})]
)
def test_parallel_scores_are_identical_to_sequential_scores(protocol, options, monkeypatch):
    data = make_blobs(4, d=3, c=3)
    estimator = estimators["pocket"](max_updates=30)
    expected = evaluate_estimator(estimator, data, protocol, **options)
    force_worker_processes(monkeypatch)
    actual = evaluate_estimator(estimator, data, protocol, **options)
    np.testing.assert_array_equal(actual.rows, expected.rows)
    np.testing.assert_array_equal(actual.repeat, expected.repeat)
    np.testing.assert_array_equal(actual.scores, expected.scores)


def test_an_input_error_in_a_worker_is_propagated(monkeypatch):
    force_worker_processes(monkeypatch)
    # Only the fold without the third row has a class with zero variance.
    data = make_sample([1, 1, 2, 5, 6, 7, 9], [0, 0, 0, 1, 1, 1, 1])
    with pytest.raises(InputError, match="of class `c0` is singular"):
        evaluate_estimator(estimators["naive_bayes"](), data)


def test_a_plugin_is_fitted_in_the_main_process(monkeypatch):
    training_sizes = []

    class RecordingGaussian(Gaussian):
        def fit(self, data):
            training_sizes.append(len(data.y))
            return super().fit(data)

    force_worker_processes(monkeypatch)
    evaluate_estimator(Pipeline(steps={}, estimator=RecordingGaussian()), make_blobs(4), "kfold")
    assert len(training_sizes) == 5
