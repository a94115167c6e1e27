"""The folds and the error counts of the built-in protocols."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from labreport import Estimator, InputError, estimators, protocols
from tests.support.helpers import build_spec, evaluate_estimator, make_blobs, make_sample

RANDOM_PROTOCOLS = [("kfold", {}), ("holdout", {"fraction": 0.4})]
FOLD_COUNTS = [2, 5, 14]


def list_folds(name, data, seed=0, **options):
    return list(protocols[name](**options).folds(data, np.random.default_rng(seed)))


def list_first_test_rows(name, data, seed, options):
    _, test_rows = list_folds(name, data, seed, **options)[0]
    return test_rows.tolist()


def evaluate_holdout(repeats):
    data = make_blobs(0, spread=0.6, size=30)
    return evaluate_estimator(estimators["gaussian"](), data, "holdout", fraction=0.4, repeats=repeats)


def record_training_sets(data, protocol, **options):
    """Return the training set of each fit under `protocol`, and the outcome."""
    training_sets = []

    class RecordingEstimator(Estimator):
        def fit(self, data):
            training_sets.append(data)
            return estimators["nearest_mean"]().fit(data)

    outcome = evaluate_estimator(RecordingEstimator(), data, protocol, **options)
    return training_sets, outcome


@pytest.mark.parametrize(("name", "options"), [("loo", {}), ("kfold", {"k": 4})])
def test_cross_validation_matches_scikit_learn(name, options):
    data = make_blobs(0, d=3, c=3, spread=0.7)
    splits = LeaveOneOut() if name == "loo" else list_folds(name, data, **options)
    expected = cross_val_predict(LinearDiscriminantAnalysis(solver="lsqr"), data.X, data.y, cv=splits)
    outcome = evaluate_estimator(estimators["gaussian"](shared=True), data, name, **options)
    assert np.array_equal(outcome.decided, expected)
    assert np.array_equal(outcome.confusion, confusion_matrix(data.y, expected))
    assert outcome.errors.tolist() == [((data.y == c) & (expected != c)).sum() for c in range(3)]


@pytest.mark.parametrize("k", FOLD_COUNTS)
def test_kfold_tests_each_row_once(k):
    data = make_blobs(1, c=3)
    test_rows = np.concatenate([test for _, test in list_folds("kfold", data, k=k)])
    assert sorted(test_rows) == list(range(len(data.y)))


@pytest.mark.parametrize("k", FOLD_COUNTS)
def test_kfold_trains_on_the_complement_of_the_test_rows(k):
    data = make_blobs(1, c=3)
    assert all(sorted([*train, *test]) == list(range(len(data.y))) for train, test in list_folds("kfold", data, k=k))


@pytest.mark.parametrize("k", FOLD_COUNTS)
def test_kfold_is_stratified(k):
    data = make_blobs(1, c=3)
    class_counts = np.array([np.bincount(data.y[test]) for _, test in list_folds("kfold", data, k=k)])
    assert np.ptp(class_counts, axis=0).max() <= 1
    assert np.ptp(class_counts.sum(axis=1)) <= 1


def test_holdout_tests_the_fraction_of_each_class():
    data = make_blobs(2, c=3, size=10)  # The classes have 10, 15 and 20 rows.
    ((_, test),) = list_folds("holdout", data, fraction=0.3)
    assert np.bincount(data.y[test]).tolist() == [3, 5, 6]


def test_holdout_does_not_train_on_its_test_rows():
    ((train, test),) = list_folds("holdout", make_blobs(2, c=3, size=10), fraction=0.3)
    assert set(train).isdisjoint(test)


@pytest.mark.parametrize(("name", "options"), RANDOM_PROTOCOLS)
def test_splits_depend_on_the_seed(name, options):
    data = make_blobs(3, c=3)
    assert list_first_test_rows(name, data, 0, options) != list_first_test_rows(name, data, 1, options)


@pytest.mark.parametrize(("name", "options"), RANDOM_PROTOCOLS)
def test_splits_do_not_depend_on_the_class_order(name, options):
    data = make_blobs(3, c=3)
    reordered_data = replace(data, y=2 - data.y)
    assert list_first_test_rows(name, data, 0, options) == list_first_test_rows(name, reordered_data, 0, options)


def test_the_first_repeat_has_the_split_of_an_unrepeated_protocol():
    outcome = evaluate_holdout(repeats=6)
    assert outcome.rows[outcome.repeat == 0].tolist() == evaluate_holdout(repeats=None).rows.tolist()


def test_repeats_have_different_splits():
    outcome = evaluate_holdout(repeats=6)
    assert outcome.rows[outcome.repeat == 0].tolist() != outcome.rows[outcome.repeat == 1].tolist()


def test_repeats_report_the_mean_and_standard_deviation_of_their_error_rates():
    outcome = evaluate_holdout(repeats=6)
    error_rates = [outcome.wrong[outcome.repeat == i].mean() for i in range(6)]
    assert outcome.error_rate == pytest.approx(np.mean(error_rates))
    assert outcome.spread == pytest.approx(np.std(error_rates, ddof=1))


def test_an_unrepeated_protocol_has_no_standard_deviation():
    assert evaluate_holdout(repeats=None).spread is None


@pytest.mark.parametrize(
    ("protocol", "options", "class_counts"), [("bootstrap", {}, [14, 19]), ("subsample", {"per_class": 4}, [4, 4])]
)
def test_resampling_draws_the_expected_class_counts_in_each_repeat(protocol, options, class_counts):
    training_sets, _ = record_training_sets(make_blobs(0), protocol, repeats=5, **options)
    assert [train.counts.tolist() for train in training_sets] == [class_counts] * 5


@pytest.mark.parametrize(("protocol", "options"), [("bootstrap", {}), ("subsample", {"per_class": 4})])
def test_resampling_tests_exactly_the_rows_that_it_did_not_draw(protocol, options):
    data = make_blobs(0)
    training_sets, outcome = record_training_sets(data, protocol, repeats=5, **options)
    expected = [np.flatnonzero(~np.isin(data.X[:, 0], train.X[:, 0])).tolist() for train in training_sets]
    assert [outcome.rows[outcome.repeat == i].tolist() for i in range(5)] == expected


@pytest.mark.parametrize(("name", "options"), [("loo", {}), ("kfold", {"k": 2}), ("holdout", {"fraction": 0.3})])
def test_a_class_too_small_for_the_protocol_is_rejected_by_name(name, options):
    with pytest.raises(InputError, match="class `c1` is too small"):
        evaluate_estimator(estimators["knn"](k=1), make_sample([0, 1, 2, 3, 9], [0, 0, 0, 0, 1]), name, **options)


def test_a_subsample_larger_than_a_class_is_rejected(workspace):
    assert "only 5 rows" in workspace.get_error_message(
        build_spec(experiment="evaluation: {subsample: {per_class: 9}}")
    )
