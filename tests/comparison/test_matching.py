"""Pairing of items when an exhaustive comparison would be too slow."""

import numpy as np

import labreport
from labreport.comparison import matching
from tests.support.helpers import build_spec


def test_large_sweep_pairs_each_run_with_its_counterpart(workspace, monkeypatch):
    monkeypatch.setattr(matching, "MAX_EXHAUSTIVE_PAIR_COUNT", 10)
    widths = np.linspace(0.5, 3, 12).round(2).tolist()
    spec_paths = [
        workspace.write_file(
            f"{name}.yaml", build_spec(estimators=f"{{parzen: {{window: {name}, sweep: {{h: {order}}}}}}}")
        )
        for name, order in (("gaussian", widths), ("exponential", widths[::-1]))
    ]
    result = labreport.diff(*spec_paths)
    assert not result.summary["missing"]
    assert result.summary["causes"][0]["name"] == "window"
    assert all(
        pair.agrees or pair.expected.id == pair.actual.id for pair in result.pairs if pair.expected.kind != "evaluation"
    )
