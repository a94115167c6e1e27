"""Tuning, against scikit-learn's grid search and explicit refits."""

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, LeaveOneOut
from sklearn.neighbors import KNeighborsClassifier

import labreport
from labreport.classifiers.base import estimators
from labreport.classifiers.decision import UNDECIDED, Classifier, Priors
from labreport.evaluation.base import protocols
from labreport.evaluation.tuning import TunedEstimator
from tests.support.evaluation import generate_costs
from tests.support.helpers import build_spec, make_blobs

TUNED_SPEC = build_spec(
    estimators="{knn: {steps: [standardize, pca], tune: {k: [3, 1], steps.pca.components: [1, 2]}, tune_by: loo}}",
    experiment="evaluation: {loo: }",
)


def compute_loo_loss(estimator, data, costs):
    """Return the mean leave-one-out loss. An undecided row has the maximum loss of its class."""
    loss_matrix = costs.get_loss_matrix(len(data.classes))
    losses = []
    for i, true_label in enumerate(data.y):
        train = data.take(np.arange(len(data.y)) != i)
        classifier = Classifier(estimator.fit(train), Priors().compute(train.counts), data.classes, costs)
        (label,) = classifier.decide(data.X[[i]]).labels
        losses.append(loss_matrix[true_label].max() if label == UNDECIDED else loss_matrix[true_label, label])
    return np.mean(losses)


@pytest.mark.parametrize("seed", range(2))
def test_tuning_matches_grid_search(seed):
    data = make_blobs(seed, spread=0.7, size=10)
    k_values = [1, 3, 7]
    candidates = [estimators["knn"](k=k) for k in k_values]
    actual = TunedEstimator(candidates=candidates, protocol=protocols["loo"]()).fit(data)
    expected = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": k_values}, cv=LeaveOneOut()).fit(data.X, data.y)
    assert actual.best_index == expected.best_index_
    assert actual.losses == pytest.approx(1 - expected.cv_results_["mean_test_score"])


@pytest.mark.parametrize("seed", range(4))
def test_an_undecided_row_has_the_maximum_loss_of_its_class(seed):
    data = make_blobs(seed, c=3, decimals=1)
    costs = generate_costs(seed, 3)
    candidates = [estimators["parzen"](window="box", h=h) for h in (0.01, 1.5, 30)]
    model = TunedEstimator(candidates=candidates, protocol=protocols["loo"](), costs=costs).fit(data)
    np.testing.assert_allclose(model.losses, [compute_loo_loss(candidate, data, costs) for candidate in candidates])


def test_a_tuned_run_records_the_candidate_with_the_minimum_loss(workspace):
    (run,) = workspace.run_spec(TUNED_SPEC).runs
    assert run.model["tuned"] == run.tune["candidates"][np.argmin(run.model["tuning_losses"])]


def test_the_settings_of_a_tuned_run_are_those_of_the_selected_candidate(workspace):
    (run,) = workspace.run_spec(TUNED_SPEC).runs
    assert run.model["tuned"] == {"k": run.settings["k"], "steps.pca.components": run.steps[1]["components"]}


def test_the_stored_spec_reproduces_a_tuned_run(workspace):
    report = workspace.run_spec(TUNED_SPEC)
    assert labreport.run(report.results.spec, workspace.path / "rerun", "json", workspace.path).runs == report.runs


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        ("{knn: {tune: {k: [1, 3]}, tune_by: {holdout: {data: d}}}}", "only the training rows"),
        ("{knn: {tune: {k: [1, 3]}, sweep: {k: [1, 3]}}}", "both swept and tuned"),
        ("{knn: {k: 1, tune_by: loo}}", "needs a `tune`"),
        ("{knn: {tune: {k: [1, 0]}}}", "`k`"),
    ],
)
def test_invalid_tuning_options_are_rejected(workspace, estimator, message):
    assert message in workspace.get_error_message(build_spec(estimators=estimator))
