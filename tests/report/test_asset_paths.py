"""A report embeds only files from the spec's directory."""

import pytest

from tests.support.helpers import Workspace, build_spec
from tests.support.report_content import NO_FIGURES, make_png


@pytest.mark.parametrize("option_template", ["logo: {}", "code: [{}]", "text: {{aims: '![a]({})'}}", "theme: {}"])
@pytest.mark.parametrize("path_kind", ["parent", "absolute", "symlink"])
def test_file_outside_spec_directory_is_rejected(tmp_path, option_template, path_kind):
    workspace = Workspace(tmp_path / "lab")
    external_path = tmp_path / "secret.png"
    external_path.write_bytes(make_png())
    if path_kind == "symlink":
        try:
            (workspace.path / "link.png").symlink_to(external_path)
        except OSError:
            pytest.skip("this account cannot create symbolic links")
    path = {"parent": "../secret.png", "absolute": external_path.as_posix(), "symlink": "link.png"}[path_kind]
    spec = build_spec(experiment=NO_FIGURES, top_level=f"report: {{{option_template.format(path)}}}")
    assert "outside the spec's directory" in workspace.get_error_message(spec, formats="html")
