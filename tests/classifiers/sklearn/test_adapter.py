"""Behavior common to the methods that scikit-learn fits."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from tests.support.helpers import fit_classifier, make_blobs, make_queries


@pytest.mark.parametrize("c", [2, 3])
@pytest.mark.parametrize(
    ("method", "options", "sklearn_estimator"),
    [
        (
            "mlp",
            {"hidden": [4, 3], "rate": 0.2},
            MLPClassifier((4, 3), learning_rate_init=0.2, max_iter=1000, random_state=7),
        ),
        (
            "tree",
            {"max_depth": 3, "criterion": "entropy"},
            DecisionTreeClassifier(max_depth=3, criterion="entropy", random_state=7),
        ),
        (
            "sklearn",
            {"classifier": "RandomForestClassifier", "params": {"n_estimators": 4}},
            RandomForestClassifier(4, random_state=7),
        ),
        ("sklearn", {"classifier": "SVC", "params": {"class_weight": {"c1": 5}}}, SVC(class_weight={1: 5})),
    ],
)
def test_randomized_estimators_match_sklearn(method, options, sklearn_estimator, c):
    data = replace(make_blobs(0, 2, c, spread=0.7), seed=7)
    X = make_queries(data)
    assert np.array_equal(
        fit_classifier(method, data, **options).decide(X).labels, sklearn_estimator.fit(data.X, data.y).predict(X)
    )


@pytest.mark.parametrize(
    ("method", "options"), [("logistic", {}), ("svm", {}), ("mlp", {}), ("gmm", {"components": 2})]
)
def test_reaching_max_iterations_is_reported_as_not_converged(method, options):
    model = fit_classifier(method, make_blobs(0, spread=0.5), max_iterations=1, **options).model
    assert model.converged is model.parameters()["converged"] is False


def test_listing_the_methods_does_not_import_sklearn():
    script = "import sys, labreport; list(labreport.estimators.values()); print(*sys.modules)"
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "sklearn" not in process.stdout.split()
