"""A theme's style sheet may have whitespace inside the parentheses of `url()`."""

import pytest

from tests.support.helpers import build_spec
from tests.support.report_content import NO_FIGURES, make_png

THEMED_SPEC = build_spec(experiment=NO_FIGURES, top_level="report: {theme: school}")


@pytest.mark.parametrize("url", ["url( crest.png )", "url(\n  crest.png\n)", 'url( "crest.png" )'])
def test_file_url_with_whitespace_is_embedded(workspace, url):
    workspace.write_file("school/crest.png", make_png())
    workspace.write_file("school/style.css", f"h2 {{ color: teal; background: {url} }}")
    assert "teal; background: url(data:image/png" in workspace.run_spec(THEMED_SPEC, "html").page


def test_data_url_with_whitespace_is_unchanged(workspace):
    css = "h2 { background: url( data:image/png;base64,AA== ) }"
    workspace.write_file("school/style.css", css)
    assert css in workspace.run_spec(THEMED_SPEC, "html").page
