"""The text of a saved plot is plain, valid XML."""

from xml.etree import ElementTree

from labreport.report.plotting.export import save_figure, use_report_style
from labreport.report.plotting.plot import Plot


def collect_log_plot_texts(label):
    with use_report_style("en"):
        plot = Plot("")
        plot.axes[0].loglog([1, 1000], [2, 7], label=label)
    root = ElementTree.fromstring(save_figure(plot.finalize(), "en"))
    return {element.text for element in root.iterfind(".//{*}text")}


def test_log_axes_have_plain_tick_labels():
    texts = collect_log_plot_texts("curve")
    assert {"1", "1000"} <= texts
    assert "$" not in "".join(texts)


def test_control_characters_are_removed():
    assert "ab" in collect_log_plot_texts("a\x01b")
