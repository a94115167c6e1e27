"""Fingerprints depend on the values alone, and equal those of an unblocked reference implementation."""

import hashlib
from pathlib import Path

import numpy as np
import pytest

from labreport.datasets.array_fingerprints import DataFingerprints
from labreport.datasets.fingerprints import compute_fingerprint
from labreport.datasets.table import Table
from labreport.numerics.sample import Sample
from tests.support.helpers import POINTS_CSV, build_spec

SHAPES = [(1, 1), (40_000, 2), (70, 900)]


def generate_data(n, d):
    rng = np.random.default_rng(n)
    return rng.choice([0.0, -0.0, 1.5, 1e9 + 0.1, -3.0], (n, d)), rng.integers(0, 2, n)


def apply_splitmix(x):
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


def compute_run_fingerprints(workspace, content):
    workspace.write_file("points.csv", content)
    return workspace.run_spec(build_spec()).runs[0].fingerprints


def test_fingerprint_is_independent_of_the_file_format(workspace):
    reformatted = POINTS_CSV.replace(",", "\t").replace("1.0", "1").replace("\n", "\r\n")
    assert compute_run_fingerprints(workspace, reformatted) == compute_run_fingerprints(workspace, POINTS_CSV)


@pytest.mark.parametrize(("old", "new"), [("1.0", "1.1"), ("2.6,B", "2.6,A")], ids=["value", "label"])
def test_fingerprint_depends_on_the_content(workspace, old, new):
    assert compute_run_fingerprints(workspace, POINTS_CSV.replace(old, new)) != compute_run_fingerprints(
        workspace, POINTS_CSV
    )


@pytest.mark.parametrize(("n", "d"), SHAPES)
def test_array_fingerprints_match_the_reference_implementation(n, d):
    X, y = generate_data(n, d)
    bits = ((X + 0.0).view(np.uint64) + np.uint64(2048)) >> np.uint64(12)
    salts = apply_splitmix(bits).sum(axis=0)
    row_hashes = apply_splitmix(apply_splitmix(bits ^ salts).sum(axis=1))
    sample = Sample(X, y, ("a", "b", "empty"), ("x",) * d)
    fingerprints = DataFingerprints.from_training_set(sample)
    assert fingerprints.feature_fingerprints == [f"{salt:016x}"[:12] for salt in salts]
    assert list(fingerprints.hash_classes(sample).values()) == [
        f"{row_hashes[y == c].sum():016x}"[:12] for c in range(3)
    ]


@pytest.mark.parametrize(("n", "d"), SHAPES)
def test_table_fingerprint_matches_the_reference_implementation(n, d):
    X, _ = generate_data(n, d)
    X[1::7] = np.nan
    content = np.where(np.isnan(X), np.inf, X + 0.0).T.astype("<f8").tobytes()
    assert compute_fingerprint(Table.of(Path(), list(X.T)).columns) == hashlib.sha256(content).hexdigest()[:16]
