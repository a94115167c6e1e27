"""A student's plug-in that finds a separator or a clustering other than the key's."""

import pytest

from tests.support.grading import grade_class, list_flag_names
from tests.support.helpers import build_spec
from tests.support.separable_data import PERCEPTRON, SEPARABLE
from tests.support.student_code import is_sandbox_available

pytestmark = pytest.mark.skipif(not is_sandbox_available(), reason="bubblewrap does not work here")

LINEAR_PLUGIN = """
import numpy as np, labreport

@labreport.estimators.register("mine")
class Mine(labreport.Estimator):
    def fit(self, data):
        return labreport.LinearModel.two_class(np.array([-1.0, 0.0]), BIAS)
"""
CLUSTERING_PLUGIN = """
import numpy as np
from labreport import Analysis, analyses
from labreport.analysis.clustering.base import Clustering

@analyses.register("mine")
class Mine(Analysis):
    def run(self, data):
        return Clustering(data, np.array([0, 0, 1, 1, 2, 2]), np.array([[0.5], [10.5], [20.5]]), CRITERION, True)
"""
CLUSTERING_SPEC = """
datasets: {d: {rows: [[0], [1], [10], [11], [20], [21]]}}
experiments: {e: {train: d, analyses: {ANALYSIS}}}
grading: {rubric: [{name: All, points: 3, unit: [centres, labels, criterion]}]}
"""


@pytest.mark.parametrize(("bias", "expected"), [("4.5", "needs review"), ("8.5", "graded")])
def test_plugin_needs_review_only_if_its_rule_separates(workspace, bias, expected):
    workspace.write_file("class/student/mine.py", LINEAR_PLUGIN.replace("BIAS", bias))
    workspace.write_file("class/student/lab.yaml", build_spec(SEPARABLE, "{mine: }"))
    assert grade_class(workspace, PERCEPTRON, run_code=True)["student"].status == expected


@pytest.mark.parametrize(("criterion", "expected"), [("1.5", 3), ("0.1", 2)])
def test_plugin_criterion_is_verified_against_the_data(workspace, criterion, expected):
    workspace.write_file("class/student/mine.py", CLUSTERING_PLUGIN.replace("CRITERION", criterion))
    workspace.write_file("class/student/lab.yaml", CLUSTERING_SPEC.replace("ANALYSIS", "mine: "))
    key = CLUSTERING_SPEC.replace("ANALYSIS", "kmeans: {clusters: 3, starts: [[0], [1], [15]]}")
    student_grade = grade_class(workspace, key, run_code=True)["student"]
    assert (student_grade.score, "better_clustering" in list_flag_names(student_grade)) == (expected, True)
