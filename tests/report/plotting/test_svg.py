"""Minifying SVG and expanding its markers do not change its appearance."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import rc_context, rcParams
from matplotlib.figure import Figure
from PIL import Image

from labreport.report.plotting.export import save_figure
from labreport.report.plotting.svg import expand_markers, minify_svg
from tests.support.browser import needs_chromium, open_browser_page


@pytest.fixture(scope="module")
def original_svg():
    rng = np.random.default_rng(0)
    figure = Figure(figsize=(3, 2))
    axes = figure.subplots()
    axes.plot(*rng.random((2, 30)), "o--", alpha=0.5, mfc="none")
    axes.scatter(*rng.random((2, 30)), c=rng.random(30))
    axes.bar([0.3], [0.5], 0.2, hatch="//")
    axes.imshow(rng.random((4, 4)), extent=(0, 1, 0.8, 1), interpolation="none", aspect="auto")
    axes.set(xlim=(0, 1), ylim=(0, 1), ylabel="a < b", title="$x_1^2$")
    buffer = io.BytesIO()
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(buffer, format="svg")
    return buffer.getvalue()


@pytest.fixture(scope="module")
def minified_svg(original_svg):
    return minify_svg(original_svg, ", ".join(rcParams["font.sans-serif"]) + ", sans-serif")


def render_pixels(page, svg):
    page.set_content(svg.decode())
    return np.asarray(Image.open(io.BytesIO(page.locator("svg").screenshot())), dtype=int)


def test_minified_svg_is_smaller(original_svg, minified_svg):
    assert len(minified_svg) < 0.8 * len(original_svg)


@needs_chromium
def test_minified_svg_renders_like_the_original(original_svg, minified_svg):
    with open_browser_page() as page:
        differences = np.abs(render_pixels(page, minified_svg) - render_pixels(page, original_svg))
    assert (differences > 64).mean() < 1e-4


@pytest.mark.parametrize(
    ("style", "expected_path_count"), [({}, 1), ({"mfc": "none"}, 1), ({"alpha": 0.3}, 40), ({"mfc": "white"}, 40)]
)
def test_markers_are_merged_only_if_they_are_opaque_and_of_one_color(style, expected_path_count):
    points = np.random.default_rng(0).uniform(10, 60, (40, 2))
    axes = Figure(figsize=(1, 1)).add_axes((0, 0, 1, 1), xlim=(0, 72), ylim=(72, 0))
    axes.set_axis_off()
    axes.plot(*points.T, "s", color="red", **style)
    svg = save_figure(axes.figure, "en")
    assert svg.count(b"<use") == 40

    root = ElementTree.fromstring(expand_markers(svg))
    paths = [path.get("d") for path in root.iterfind(".//{*}g/{*}path")]
    coordinates = [token for token in " ".join(paths).split() if not token.isalpha()]
    corners = np.array(coordinates, dtype=float).reshape(40, 4, 2)
    assert len(paths) == expected_path_count
    np.testing.assert_allclose(corners.mean(axis=1), points, atol=0.01)
