"""Steps combined with an estimator, against scikit-learn's pipelines."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from labreport.classifiers.base import estimators
from labreport.classifiers.decision import Classifier
from labreport.preprocessing.pipeline import Pipeline
from tests.support.helpers import build_spec, evaluate_estimator, make_blobs, make_queries, make_sample
from tests.support.preprocessing import make_steps


@pytest.mark.parametrize("seed", range(4))
def test_steps_are_refitted_in_every_fold(seed):
    data = make_blobs(seed, d=6, c=2, size=9, spread=0.6)
    steps = make_steps({"standardize": {}, "pca": {"components": 2}})
    outcome = evaluate_estimator(Pipeline(steps=steps, estimator=estimators["knn"](k=1)), data)
    reference = make_pipeline(StandardScaler(), PCA(2), KNeighborsClassifier(1))
    assert outcome.decided.tolist() == cross_val_predict(reference, data.X, data.y, cv=LeaveOneOut()).tolist()


def test_selection_among_noise_features_does_not_bias_cross_validation():
    data = make_sample(np.random.default_rng(0).standard_normal((60, 300)), np.arange(60) % 2)
    steps = make_steps({"select": {"count": 10, "search": "individual"}})
    pipeline = Pipeline(steps=steps, estimator=estimators["fisher"]())
    assert evaluate_estimator(pipeline, data, "resubstitution").error_rate < 0.2
    assert evaluate_estimator(pipeline, data, "kfold").error_rate > 0.35


@pytest.mark.parametrize("method", ["gaussian", "fisher"])
def test_the_polynomial_is_expressed_in_the_original_features(method):
    data = make_blobs(1, d=4)
    X = make_queries(data)
    steps = make_steps({"standardize": {}, "pca": {"components": 2, "whiten": True}})
    model = Pipeline(steps=steps, estimator=estimators[method]()).fit(data)
    classifier = Classifier(model, np.array([0.3, 0.7]), data.classes)
    polynomial = classifier.get_polynomial()
    g = X @ polynomial.weights[0] + polynomial.biases[0]
    if polynomial.quadratic is not None:
        g += ((X @ polynomial.quadratic[0]) * X).sum(axis=1)
    assert g == pytest.approx(classifier.scores(X) @ [1, -1])


@pytest.mark.parametrize(
    ("estimator", "experiment", "expected"),
    [
        (
            "{fisher: {steps: [standardize, pca]}}",
            "sweep: {estimators.fisher.steps.pca.components: [1]}",
            ["standardize pca"],
        ),
        ("{fisher: {sweep: {steps: [[], [standardize]]}}}", "steps: [pca]", ["pca", "pca standardize"]),
        ("{fisher: {tune: {steps: [[kl]]}}}", "steps: [pca]", ["pca kl"]),
        ("{fisher: {steps: [kl]}}", "sweep: {steps: [[], [pca]]}", ["kl", "pca kl"]),
    ],
)
def test_sweeping_or_tuning_steps_keeps_the_other_steps(workspace, estimator, experiment, expected):
    runs = workspace.run_spec(build_spec(estimators=estimator, experiment=experiment)).runs
    assert [" ".join(step["method"] for step in run.steps) for run in runs] == expected


def test_a_sweep_over_an_unused_option_runs_an_analysis_and_its_steps_once(workspace):
    experiment = "analyses: {kmeans: {clusters: 2, steps: [pca]}}\nsweep: {reject: [0.6, 0.8]}"
    runs = workspace.run_spec(build_spec(estimators="{}", experiment=experiment)).runs
    assert [[step["method"] for step in run.steps] for run in runs] == [["pca"]]


def test_an_unknown_step_is_rejected(workspace):
    assert "unknown step `pac`" in workspace.get_error_message(build_spec(estimators="{fisher: {steps: [pac]}}"))
