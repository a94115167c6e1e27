"""The order, titles and presence of a report's sections."""

import re

from tests.support.helpers import build_spec
from tests.support.report_content import NO_FIGURES, strip_markup


def extract_headings(page):
    return [strip_markup(heading) for heading in re.findall(r"<h2>(.*?)</h2>", page)]


def test_default_sections_omit_reflection(workspace):
    page = workspace.run_spec(build_spec(experiment=NO_FIGURES), "html").page
    expected = ["1 Aims", "2 Procedure", "3 Principles", "4 Results and analysis", "5 Conclusions", "Appendix"]
    assert extract_headings(page) == expected


def test_report_without_cover_fields_has_title_block(workspace):
    assert 'class="title-block"' in workspace.run_spec(build_spec(experiment=NO_FIGURES), "html").page


def test_sections_can_be_renamed_reordered_added_and_omitted(workspace):
    options = "report: {sections: [results, {principles: 原理}, {extra: Questions}, reflection], text: {extra: Why?}}"
    page = workspace.run_spec(build_spec(experiment=NO_FIGURES, top_level=options), "html").page
    assert extract_headings(page) == ["1 Results and analysis", "2 原理", "3 Questions"]


def test_misspelled_section_name_gets_suggestion(workspace):
    assert "did you mean `reflection`" in workspace.get_error_message(
        build_spec(top_level="report: {text: {reflexion: Hm.}}")
    )
