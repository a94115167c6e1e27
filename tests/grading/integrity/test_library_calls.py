"""Detecting that a student's plug-in calls a classifier of labreport or scikit-learn."""

import pytest

from labreport.execution.loading import load_prepared_plan
from labreport.execution.runner import execute_plan
from labreport.grading.integrity.library_calls import trace_library_calls
from labreport.plugins import load_plugins
from tests.support.grading import grade_class
from tests.support.helpers import build_spec
from tests.support.student_code import FISHER_PLUGIN, is_sandbox_available

SPEC = build_spec(estimators="{mine: , gaussian: }", experiment="evaluation: {loo: }")
CUSTOM_SKLEARN_CLASSIFIER = """
from sklearn.base import BaseEstimator, ClassifierMixin
class Custom(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        return self
"""


def insert_statement(statement):
    return FISHER_PLUGIN.replace("        m1, m2 =", f"        {statement}\n        m1, m2 =")


def trace_plugin(workspace, code):
    plugin_path = workspace.write_file("code/mine.py", code)
    with trace_library_calls(plugin_path.parent) as class_names, load_plugins([plugin_path]):
        execute_plan(load_prepared_plan(workspace.write_file("lab.yaml", SPEC), None))
    return class_names


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("return labreport.estimators['fisher']().fit(data)", "labreport.Fisher"),
        ("return labreport.estimators['svm']().fit(data)", "labreport.SVM"),
        ("from sklearn.svm import SVC as C; C().fit(data.X, data.y)", "sklearn.SVC"),
        (
            "from sklearn import pipeline, naive_bayes; pipeline.make_pipeline(naive_bayes.GaussianNB()).fit(data.X, data.y)",
            "sklearn.GaussianNB",
        ),
    ],
)
def test_a_call_to_a_library_classifier_is_detected(workspace, statement, expected):
    assert trace_plugin(workspace, insert_statement(statement)) == {expected}


def test_a_subclass_of_a_built_in_estimator_is_detected(workspace):
    code = "import labreport\n@labreport.estimators.register('mine')\nclass Mine(labreport.estimators['fisher']): pass"
    assert trace_plugin(workspace, code) == {"labreport.Fisher"}


@pytest.mark.parametrize(
    "statement",
    [
        "from sklearn.svm import SVC",
        "from sklearn.preprocessing import StandardScaler; StandardScaler().fit(data.X)",
        "from sklearn.neighbors import NearestNeighbors; NearestNeighbors().fit(data.X)",
        "import scipy.linalg; scipy.linalg.svd(data.X)",
        "Custom().fit(data.X, data.y)",
    ],
)
def test_utilities_and_base_classes_are_not_detected(workspace, statement):
    assert trace_plugin(workspace, CUSTOM_SKLEARN_CLASSIFIER + insert_statement(statement)) == set()


@pytest.mark.skipif(not is_sandbox_available(), reason="bubblewrap is unavailable")
def test_a_library_call_in_a_sibling_module_is_flagged_in_the_sandbox(workspace):
    workspace.write_file("class/s/src/lab.yaml", SPEC)
    workspace.write_file("class/s/src/mine.py", insert_statement("from utils import fit_model; return fit_model(data)"))
    workspace.write_file(
        "class/s/src/utils.py", "import labreport\nfit_model = lambda d: labreport.estimators['fisher']().fit(d)"
    )
    student_grade = grade_class(workspace, run_code=True)["s"]
    assert (student_grade.score, student_grade.flags) == (9, [("library_call", "`labreport.Fisher`")])
