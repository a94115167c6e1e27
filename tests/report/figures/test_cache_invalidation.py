"""Invalidation and corruption of the figure cache."""

import json
import subprocess
import sys
from unittest.mock import Mock

import pytest

import labreport
from labreport import estimators
from labreport.report.figures.cache_key import compute_digest
from labreport.report.plotting import export

POINTS_CSV_TEXT = "length,width,kind\n1,2,a\n2,1,a\n2.5,3,a\n5,4,b\n4,6,b\n6,5,b\n"


def build_boundary_spec(directory, csv_text=POINTS_CSV_TEXT, h=1, discussion="First.", **top_level):
    data_path = directory / "rows.csv"
    data_path.write_bytes(csv_text.encode())
    experiment = {
        "train": "d",
        "estimators": {"parzen": {"h": h}},
        "figures": {"boundary": None},
        "discussion": discussion,
    }
    return {"datasets": {"d": {"file": str(data_path), "label": "kind"}}, "experiments": {"e": experiment}, **top_level}


def read_outputs(spec_path, output_directory):
    return {path.name: path.read_bytes() for path in labreport.run(spec_path, output_directory, "html,svg").files}


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("LABREPORT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def spec_path(tmp_path):
    path = tmp_path / "lab.yaml"
    path.write_text(json.dumps(build_boundary_spec(tmp_path)), "utf-8")
    return path


@pytest.mark.parametrize(
    ("changes", "expects_redraw"),
    [
        ({"discussion": "Second.\n\nLonger.", "title": "Another"}, False),
        ({"h": 2}, True),
        ({"csv_text": POINTS_CSV_TEXT.replace("5,4", "5,4.5")}, True),
        ({"csv_text": POINTS_CSV_TEXT.replace("width", "depth")}, True),
        ({"names": {"classes": {"a": "Apples"}}}, True),
    ],
)
def test_a_figure_is_redrawn_only_if_its_inputs_change(tmp_path, cache_directory, monkeypatch, changes, expects_redraw):
    save_mock = Mock(return_value=b'<svg width="9pt" height="9pt"></svg>')
    monkeypatch.setattr(export, "save_figure", save_mock)
    labreport.run(build_boundary_spec(tmp_path), tmp_path / "out", "html")
    assert save_mock.called
    save_mock.reset_mock()
    labreport.run(build_boundary_spec(tmp_path, **changes), tmp_path / "out", "html")
    assert save_mock.called == expects_redraw


def test_cached_figures_give_identical_output(tmp_path, cache_directory, spec_path):
    expected = read_outputs(spec_path, tmp_path / "out")
    assert read_outputs(spec_path, tmp_path / "out") == expected


def test_a_corrupt_cache_does_not_change_the_output(tmp_path, cache_directory, spec_path):
    expected = read_outputs(spec_path, tmp_path / "out")
    for path in cache_directory.glob("*/*"):
        path.write_bytes(path.read_bytes()[:-9])
    assert read_outputs(spec_path, tmp_path / "out") == expected


def test_a_fully_cached_report_imports_no_rendering_library(tmp_path, cache_directory, spec_path):
    script = "import sys, labreport; labreport.run(*sys.argv[1:], 'html'); print(*sys.modules)"
    arguments = [sys.executable, "-c", script, spec_path, tmp_path / "out"]
    subprocess.run(arguments, capture_output=True, check=True)
    process = subprocess.run(arguments, capture_output=True, check=True)
    assert not {b"matplotlib", b"ziamath"} & set(process.stdout.split())


def test_cache_key_depends_on_the_options():
    assert compute_digest([estimators["knn"](k=1)]) != compute_digest([estimators["knn"](k=2)])


def test_a_plugin_class_has_no_cache_key():
    class PluginEstimator(estimators["knn"]):
        pass

    assert compute_digest([PluginEstimator(k=1)]) is None
