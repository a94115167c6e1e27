"""Figures of the axes and outputs of projection steps."""

import numpy as np
import pytest

from tests.support.helpers import Workspace, build_spec


@pytest.fixture(scope="module")
def class_samples():
    rng = np.random.default_rng(0)
    return rng.normal(0, 1, (30, 2)), rng.normal(4, 1, (10, 2))


@pytest.fixture(scope="module")
def report(class_samples, tmp_path_factory):
    rows = [[*row, label] for label, X in zip("ab", class_samples, strict=True) for row in X.tolist()]
    spec = build_spec(
        f"{{rows: {rows}, columns: [x1, x2, kind], label: kind}}",
        "{nearest_mean: {steps: {pca: {components: 1}}}, fisher: }",
        "figures: {axes: , reduced: }",
    )
    return Workspace(tmp_path_factory.mktemp("reduction")).run_spec(spec, ["html", "svg"])


def read_svg_files(report):
    return "".join(path.read_text(encoding="utf-8") for path in report.files if path.suffix == ".svg")


def test_reduced_figure_labels_threshold(report, class_samples):
    X_a, X_b = class_samples
    X = np.vstack(class_samples)
    principal_axis = np.abs(np.linalg.svd(X - X.mean(axis=0))[2][0])
    midpoint = (X_a.mean(axis=0) + X_b.mean(axis=0)) / 2
    expected_threshold = (midpoint - X.mean(axis=0)) @ principal_axis
    assert f"{expected_threshold:.3g}" in read_svg_files(report)


def test_axes_figure_includes_fisher_direction(report):
    assert "Fisher’s direction" in read_svg_files(report)


def test_features_named_after_their_symbols_are_not_defined_again(report):
    assert "is x1" not in report.page
