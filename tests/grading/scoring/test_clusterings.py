"""Correct clusterings and components that differ from the key's. scikit-learn and NumPy supply the answers."""

import re

import numpy as np
import pytest
from sklearn.cluster import KMeans

import labreport
from labreport.grading.scoring import clusterings
from tests.support.grading import compute_correct_answers, grade_class, list_flag_names, serialize_sheet
from tests.support.helpers import build_spec

DATASET = "{file: blobs.csv, label: kind}"
BAD_STARTS = "starts: [[0, 0, 0], [0.2, 0.2, 0], [12, 6, 2]]"


def build_analysis_spec(analysis=f"kmeans: {{clusters: 3, {BAD_STARTS}}}", selectors=None, dataset=DATASET, steps="[]"):
    """Return a spec with one analysis, and with a 6-point rubric item if `selectors` is given."""
    experiment = f"{{train: d, features: [x, y, z], steps: {steps}, analyses: {{{analysis}}}}}"
    rubric = f"grading: {{rubric: [{{name: All, points: 6, unit: {selectors}}}]}}\n" if selectors else ""
    return f"datasets: {{d: {dataset}}}\nexperiments: {{e: {experiment}}}\n{rubric}"


@pytest.fixture(autouse=True)
def X(workspace):  # noqa: N802
    centers = np.repeat([[0, 0, 0], [10, 2, 1], [14, 10, 3]], [12, 9, 7], axis=0)
    X = (centers + np.random.default_rng(1).normal(size=centers.shape) * [1, 0.7, 0.4]).round(3)
    rows = [f"{x},{y},{z},{'ABC'[index % 3]}" for index, (x, y, z) in enumerate(X)]
    workspace.write_file("blobs.csv", "\n".join(["x,y,z,kind", *rows]))
    return X


def fit_optimum(X):
    """Return scikit-learn's best 3-means clustering, by kind."""
    model = KMeans(3, n_init=10, random_state=0).fit(X)
    sizes = np.bincount(model.labels_)
    return {"centres": model.cluster_centers_, "labels": model.labels_, "sizes": sizes, "criterion": model.inertia_}


def format_value(value):
    return str(np.round(value, 4).tolist())


def grade_values(workspace, values, vectors=(), **options):
    """Grade a sheet with `values` and the eigenvectors `vectors`, by a rubric that selects exactly those."""
    answers = {kind: {"value": format_value(value)} for kind, value in values.items()}
    if len(vectors):
        answers["pca.eigenvectors"] = {f"vector.{i}": format_value(row) for i, row in enumerate(vectors, 1)}
    workspace.write_file(
        "class/student.yaml", serialize_sheet({f"e/kmeans {kind}": cells for kind, cells in answers.items()})
    )
    return grade_class(workspace, build_analysis_spec(selectors=list(answers), **options))["student"]


@pytest.mark.parametrize("kinds", [["centres", "sizes", "criterion"], ["labels", "criterion"]])
def test_better_clustering_is_verified_from_the_sheet(workspace, X, kinds, monkeypatch):
    monkeypatch.setattr(clusterings, "MAX_RESTART_CELL_COUNT", 0)
    student_grade = grade_values(workspace, {kind: fit_optimum(X)[kind] for kind in kinds})
    assert (student_grade.status, student_grade.score, list_flag_names(student_grade)) == (
        "graded",
        6,
        ["better_clustering"],
    )


@pytest.mark.parametrize("kind", ["sizes", "criterion"])
def test_better_clustering_without_centers_is_verified_by_restarts(workspace, X, kind):
    student_grade = grade_values(workspace, {kind: fit_optimum(X)[kind]})
    assert (student_grade.score, list_flag_names(student_grade)) == (6, ["better_clustering"])


def test_unverifiable_criterion_needs_review(workspace, X):
    student_grade = grade_values(workspace, {"criterion": fit_optimum(X)["criterion"] / 2})
    assert (student_grade.status, list_flag_names(student_grade)) == ("needs review", ["unverified_clustering"])


def test_criterion_that_its_centers_refute_is_wrong(workspace, X):
    optimum = fit_optimum(X)
    student_grade = grade_values(workspace, {"centres": optimum["centres"], "criterion": optimum["criterion"] / 2})
    assert (student_grade.status, student_grade.score) == ("graded", 3)


def test_worse_local_optimum_is_wrong(workspace, X):
    model = KMeans(3, init=[[0, 0, 0], [0.2, 0.2, 0], [12, 6, 2]], n_init=1).fit(X)
    values = {"centres": model.cluster_centers_, "criterion": model.inertia_}
    student_grade = grade_values(workspace, values, analysis="kmeans: {clusters: 3}")
    assert (student_grade.status, student_grade.score) == ("graded", 0)


@pytest.mark.parametrize("method", ["kmeans", "fuzzy"])
def test_spec_with_a_better_criterion_is_correct(workspace, method):
    workspace.write_file("class/student.yaml", build_analysis_spec(f"{method}: {{clusters: 3}}"))
    key = build_analysis_spec(
        f"{method}: {{clusters: 3, max_iterations: 2, {BAD_STARTS}}}", "[centres, labels, criterion]"
    )
    student_grade = grade_class(workspace, key)["student"]
    assert (student_grade.score, list_flag_names(student_grade)) == (6, ["better_clustering"])


def test_higher_likelihood_is_the_better_mixture(workspace):
    worse, better = (f"mixture: {{clusters: 5, restarts: {count}}}" for count in (1, 30))
    scores = []
    for expected, submitted in ((worse, better), (better, worse)):
        workspace.write_file("class/student.yaml", build_analysis_spec(submitted))
        scores.append(grade_class(workspace, build_analysis_spec(expected, "criterion"))["student"].score)
    assert scores == [6, 0]


@pytest.mark.parametrize(
    ("expected", "submitted"),
    [
        ("kmeans: {clusters: 3}", "kmeans: {clusters: 4}"),
        (
            "kmeans: {clusters: 3, steps: [{pca: {components: 2}}]}",
            "kmeans: {clusters: 3, steps: [{pca: {components: 1}}]}",
        ),
        ("hierarchical: {clusters: 6, linkage: single}", "hierarchical: {clusters: 6, linkage: ward}"),
    ],
)
def test_lower_criterion_of_a_different_problem_is_wrong(workspace, expected, submitted):
    workspace.write_file("class/student.yaml", build_analysis_spec(submitted))
    assert grade_class(workspace, build_analysis_spec(expected, "criterion"))["student"].score == 0


def test_unlabeled_data_earns_all_but_the_class_agreement(workspace):
    options = {"analysis": "kmeans: {clusters: 3}", "steps": "[standardize, pca]"}
    workspace.write_file("class/student.yaml", build_analysis_spec(dataset="{file: blobs.csv}", **options))
    verdicts = grade_class(workspace, build_analysis_spec(**options))["student"].verdicts
    wrong_kinds = {item.kind for item, verdict in verdicts.items() if verdict.fraction < 1}
    assert wrong_kinds == {"accuracy", "nmi", "adjusted_rand", "contingency"}


def test_unlabeled_data_with_different_rows_is_different_data(workspace):
    lines = (workspace.path / "blobs.csv").read_text("utf-8").splitlines()
    workspace.write_file("fewer.csv", "\n".join(lines[:-1]))
    other = workspace.write_file("other.yaml", build_analysis_spec(dataset="{file: fewer.csv}"))
    causes = labreport.diff(workspace.write_file("key.yaml", build_analysis_spec()), other).summary["causes"]
    assert [cause["about"] for cause in causes] == ["data"]


def compute_components(X):
    """Return the eigenvalues in descending order, and the eigenvectors as rows."""
    eigenvalues, eigenvectors = np.linalg.eigh(np.cov(X.T, bias=True))
    return eigenvalues[::-1], eigenvectors.T[::-1]


@pytest.mark.parametrize("asks_vectors", [True, False])
@pytest.mark.parametrize("signs", [(1, 1), (1, -1), (-1, 1), (-1, -1)])
def test_consistently_negated_components_are_correct(workspace, X, signs, asks_vectors):
    vectors = compute_components(X)[1][:2] * np.array(signs)[:, None]
    values = {"centres": fit_optimum((X - X.mean(axis=0)) @ vectors.T)["centres"]}
    student_grade = grade_values(workspace, values, vectors if asks_vectors else (), steps="[{pca: {components: 2}}]")
    assert student_grade.score == 6


def test_centers_that_contradict_the_submitted_signs_are_wrong(workspace, X):
    vectors = compute_components(X)[1][:2]
    vectors *= np.sign(vectors[[0, 1], np.abs(vectors).argmax(axis=1)])[:, None]
    centers = fit_optimum((X - X.mean(axis=0)) @ vectors.T)["centres"] * [1, -1]
    assert grade_values(workspace, {"centres": centers}, vectors, steps="[{pca: {components: 2}}]").score == 3


def test_components_in_ascending_order_are_correct(workspace, X):
    eigenvalues, vectors = (values[::-1] for values in compute_components(X))
    values = {"pca.eigenvalues": eigenvalues, "centres": fit_optimum((X - X.mean(axis=0)) @ vectors.T)["centres"]}
    assert grade_values(workspace, values, vectors, steps="[pca]").score == 6


def test_shuffled_eigenvalues_are_wrong(workspace, X):
    assert grade_values(workspace, {"pca.eigenvalues": compute_components(X)[0][[1, 0, 2]]}, steps="[pca]").score == 0


def test_later_step_follows_a_negated_component(workspace, X):
    labels = np.arange(len(X)) % 3
    vectors = compute_components(X)[1][:2]
    vectors *= np.sign(vectors[[0, 1], np.abs(vectors).argmax(axis=1)])[:, None] * [[1], [-1]]
    scores = (X - X.mean(axis=0)) @ vectors.T
    within = sum(np.cov(scores[labels == c].T, bias=True) * np.mean(labels == c) for c in range(3))
    cells = {
        name: {f"vector.{i}": format_value(row) for i, row in enumerate(rows, 1)}
        for name, rows in (("pca", vectors), ("kl", np.linalg.eigh(within)[1].T[:1]))
    }
    workspace.write_file(
        "class/first.yaml", serialize_sheet({f"e/gaussian {name}.eigenvectors": cells[name] for name in cells})
    )
    cells["kl"] = {"vector.1": format_value(np.linalg.eigh(within)[1].T[1])}
    workspace.write_file(
        "class/second.yaml", serialize_sheet({f"e/gaussian {name}.eigenvectors": cells[name] for name in cells})
    )
    key = build_spec(DATASET, "{gaussian: {steps: [{pca: {components: 2}}, kl]}}")
    grades = grade_class(workspace, key + "grading: {rubric: [{name: Axes, points: 2, unit: eigenvectors}]}")
    assert sorted(student_grade.score for student_grade in grades.values()) == [
        1,
        2,
    ]  # The step keeps one of the two axes.


def test_class_moments_follow_a_negated_component(workspace, X):
    vectors = compute_components(X)[1][:2]
    for name, signs in (("first", [[1], [1]]), ("second", [[1], [-1]])):
        groups = {label: ((X - X.mean(axis=0)) @ (vectors * signs).T)[index::3] for index, label in enumerate("ABC")}
        means = {label: format_value(rows.mean(axis=0)) for label, rows in groups.items()}
        covariances = {label: format_value(np.cov(rows.T, bias=True)) for label, rows in groups.items()}
        workspace.write_file(
            f"class/{name}.yaml",
            serialize_sheet({"e/parameters means": means, "e/parameters covariances": covariances}),
        )
    grades = grade_class(
        workspace, build_analysis_spec("parameters: ", "[means, covariances]", steps="[{pca: {components: 2}}]")
    )
    assert [student_grade.score for student_grade in grades.values()] == [6, 6]


def test_degenerate_values_never_stop_grading(workspace):
    analyses = "kmeans: {clusters: 3}, fuzzy: {clusters: 2}, mixture: {clusters: [2, 3]}, parameters: "
    key = build_analysis_spec(analyses, steps="[standardize, pca, {kl: {components: 2}}]")
    correct_answers = compute_correct_answers(workspace, key)
    rng = np.random.default_rng(0)
    values = ["0", "1e308", "-1e200", "1/0", "1e999", "-3", "2.5", r"\g<0>"]
    for index in range(20):
        answers = {
            item_id: {cell: re.sub(r"[-\d.e]+", rng.choice(values), text) for cell, text in cells.items()}
            for item_id, cells in correct_answers.items()
        }
        workspace.write_file(f"class/student{index}.yaml", serialize_sheet(answers))
    assert {student_grade.status for student_grade in grade_class(workspace, key).values()} <= {
        "graded",
        "needs review",
    }
