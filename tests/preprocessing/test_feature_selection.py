"""Feature selection, against exhaustive search."""

from itertools import combinations

import numpy as np
import pytest

from labreport.preprocessing import feature_selection
from labreport.preprocessing.base import steps
from tests.support.helpers import build_spec, make_blobs, make_queries, make_sample
from tests.support.preprocessing import compute_scatter_matrices


def make_selection_sample(seed, kind):
    """Return a sample of 11 features with the numerical difficulty that `kind` names."""
    data = make_blobs(seed, d=9, c=3 - seed % 2, size=2 if kind == "few rows" else 12, decimals=0)
    first_columns = data.X[:, :2]
    extra_columns_by_kind = {
        "constant": 0 * first_columns,
        "duplicate": first_columns,
        "near duplicate": first_columns + 1e-3 * make_queries(data, len(data.y))[:, :2],
    }
    extra_columns = extra_columns_by_kind.get(kind, first_columns**2)
    offset = 1e8 if kind == "offset" else 0
    return make_sample(np.column_stack([extra_columns, data.X]) + offset, data.y)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("search", "count"), [("individual", 1), ("forward", 1), ("backward", 4)])
def test_a_single_search_step_matches_exhaustive_search(seed, search, count):
    data = make_blobs(seed, d=5, c=3)

    def compute_criterion(columns):
        S_w, S_b = compute_scatter_matrices(data, list(columns))
        return np.trace(np.linalg.solve(S_w, S_b))

    best_columns = max(combinations(range(5), count), key=compute_criterion)
    assert set(steps["select"](count=count, search=search).fit(data).names) == {f"f{j}" for j in best_columns}


@pytest.mark.parametrize(("search", "count"), [("forward", 10), ("backward", 2)])
@pytest.mark.parametrize("kind", ["normal", "constant", "duplicate", "near duplicate", "offset", "few rows"])
@pytest.mark.parametrize("seed", range(3))
def test_pruning_candidates_does_not_change_the_selection(seed, kind, search, count, monkeypatch):
    data = make_selection_sample(seed, kind)
    step = steps["select"](count=count, search=search)
    with_pruning = step.fit(data).fitted
    monkeypatch.setattr(feature_selection._Criterion, "_select_near_best", lambda self, features, *_: features)
    assert with_pruning == step.fit(data).fitted


def test_a_count_above_the_feature_count_is_rejected(workspace):
    spec = build_spec(estimators="{fisher: {steps: {select: {count: 3}}}}")
    assert "only 2 features" in workspace.get_error_message(spec)
