"""Validation of a scikit-learn classifier's name and parameters."""

import re

import pytest

from tests.support.helpers import build_spec


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("{classifier: RandomForest}", "did you mean `RandomForestClassifier`"),
        ("{classifier: pathlib.Path}", "should name a scikit-learn classifier"),
        ("{classifier: VotingClassifier}", "built from other estimators"),
        ("{classifier: RandomForestClassifier, params: {n_jobs: 2}}", "cannot set `n_jobs`"),
        ("{classifier: SVC, params: {verbose: true}}", "cannot set `verbose`"),
        ("{classifier: SVC, params: {kernal: rbf}}", "did you mean `kernel`"),
        ("{classifier: SVC, params: {kernel: {a: 1}}}", "should give `kernel` a finite number"),
        ("{classifier: SVC, params: {C: -1}}", "SVC failed.*'C'"),
        ("{classifier: KNeighborsClassifier, params: {n_neighbors: 50}}", "KNeighborsClassifier failed"),
    ],
)
def test_invalid_options_are_reported_with_their_cause(workspace, options, message):
    assert re.search(message, workspace.get_error_message(build_spec(estimators=f"{{sklearn: {options}}}")))
