"""An error in the user's Markdown is reported with its source location."""

import pytest

from tests.support.report_content import build_markdown_spec


@pytest.mark.parametrize(
    ("markdown", "expected_message"),
    [
        ("{{ table.e.resubstitutoin }}", "did you mean `e.resubstitution`"),
        ("{{ e.fischer.resubstitution.errors }}", "did you mean `fisher`"),
        ("{{ e.knn.resubstitution.errors }}", "as `[k=1]`"),
        ("{{ e.fisher.resubstitution }}", "not one value"),
        ("{{ ''.__class__ }}", "no experiment"),
        (r"$\alpah + 1$", r"`\alpah` is unknown"),
        (r"$\frac{1}$", "lacks an argument"),
        (r"$\begin{bmatrx}1\end{bmatrx}$", "did you mean `bmatrix`"),
        (r"$\text{🦟}$", "U+1F99F"),
        ("a midge 🦟", "U+1F99F"),
        (r"$x \tag{7}$", "numbers every formula"),
        ("![a](missing.png)", "cannot find"),
        ("![a](points.csv)", "not an image"),
        ("![a](https://example.org/a.png)", "fetches nothing"),
    ],
)
def test_error_has_line_number_and_cause(workspace, markdown, expected_message):
    message = workspace.get_error_message(build_markdown_spec("Fine.\n\nThen " + markdown), formats="html")
    assert message.startswith("lab.yaml:13:")
    assert expected_message in message
