"""The cache of rendered figures."""

import labreport
from labreport.utils import cache
from tests.support.helpers import build_spec


def test_corrupt_cache_does_not_change_report(workspace, monkeypatch):
    monkeypatch.setenv("LABREPORT_CACHE", str(workspace.path / "cache"))
    expected_page = workspace.run_spec(build_spec(), "html").page
    cache_files = list(cache.get_cache_directory().iterdir())
    assert cache_files
    for path in cache_files:
        path.write_bytes(path.read_bytes()[:-9] + b"corrupted")
    assert labreport.run(workspace.path / "lab.yaml", workspace.output_directory, "html").page == expected_page


def test_unchanged_figure_is_not_redrawn(capture_plots):
    spec = build_spec(experiment="figures: {boundary: }")
    assert len(capture_plots("boundary", spec)) == 1
    assert capture_plots("boundary", spec) == []
