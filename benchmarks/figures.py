"""Seconds that each figure adds to an HTML report, through the API and with an empty cache."""

import os
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from unittest.mock import patch

import numpy as np

import labreport
from benchmarks.timing import measure_seconds, print_table

SIZES = [200, 5_000, 50_000]
GAUSSIAN = {"estimators": {"gaussian": None}}
REDUCED = {"estimators": {"gaussian": {"steps": [{"pca": {"components": 1}}]}}}
NEIGHBORS = {"estimators": {"knn": {"k": 15}, "parzen": {"h": 0.3}}}
CASES: list[tuple[str, str, int, int, dict[str, Any]]] = [
    ("boundary", "Gaussian", 2, 2, GAUSSIAN),
    ("boundary", "k-NN and Parzen", 2, 3, NEIGHBORS),
    ("regions", "Gaussian, 30 classes", 2, 30, GAUSSIAN),
    ("regions", "k-NN and Parzen", 2, 3, NEIGHBORS),
    ("density", "k-NN and Parzen", 1, 3, NEIGHBORS),
    ("scatter", "64 features", 64, 3, {"estimators": {"mse": None}}),
    ("projection", "Fisher", 10, 2, {"estimators": {"fisher": None}}),
    ("axes", "PCA", 2, 2, REDUCED),
    ("eigenvalues", "64 features", 64, 2, REDUCED),
    ("reduced", "64 features", 64, 2, REDUCED),
    ("images", "8 × 8", 64, 10, REDUCED),
    ("tuning", "10 ridges", 2, 2, {"estimators": {"gaussian": {"tune": {"ridge": list(range(10))}}}}),
    ("roc", "3 classes", 2, 3, GAUSSIAN),
    ("chernoff", "Gaussian", 10, 2, GAUSSIAN),
    ("progress", "perceptron", 10, 2, {"estimators": {"perceptron": None}}),
    ("sweep", "10 ridges", 2, 2, {"estimators": {"gaussian": {"sweep": {"ridge": list(range(10))}}}}),
    ("confusion", "20 classes", 2, 20, GAUSSIAN),
]
"""The figure, what it shows, the numbers of features and classes, and the experiment."""


def write_dataset(path: Path, n: int, d: int, c: int) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    y = np.arange(n) % c
    np.save(path, np.column_stack([1.5 * rng.standard_normal((c, d))[y] + rng.standard_normal((n, d)), y]))
    return {"file": str(path), "label": d + 1} | ({"image": [8, 8]} if d == 64 else {})


def main(work_directory: Path) -> None:
    def measure_added_seconds(figure: str, n: int, d: int, c: int, experiment: dict[str, Any]) -> float:
        datasets = {
            name: write_dataset(work_directory / f"{name}.npy", rows, d, c) for name, rows in [("a", n), ("b", 300)]
        }

        def measure_build(figures: dict[str, None]) -> float:
            lab = {"train": "a", "evaluation": {"holdout": {"data": "b"}}, "figures": figures, **experiment}
            spec = {"datasets": datasets, "experiments": {"e": lab}, "report": {"sections": ["results"]}}
            with patch.dict(os.environ, LABREPORT_CACHE=mkdtemp(dir=work_directory)):
                return measure_seconds(lambda: labreport.run(spec, work_directory / "out", "html"), 1, warm=False)

        return max(0.0, round(measure_build({figure: None}) - measure_build({}), 2))

    def build_row(figure: str, shows: str, *job: Any) -> list[object]:
        measure_added_seconds(figure, SIZES[0], *job)  # So that imports are not counted.
        return [f"`{figure}`", shows, *(measure_added_seconds(figure, n, *job) for n in SIZES)]

    print_table(["Figure", "Of", *(f"{n:,} rows" for n in SIZES)], (build_row(*case) for case in CASES))
