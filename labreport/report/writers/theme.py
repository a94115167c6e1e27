"""Load and render the default template or a theme's override. Templates run in Jinja's sandbox, on plain data."""

import re
import traceback
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import BytecodeCache, FunctionLoader, StrictUndefined, Template, TemplateNotFound
from jinja2.bccache import Bucket
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from labreport.core.exceptions import InputError, Location, error_context
from labreport.report.assets import MAX_TEXT_BYTES, read_image, resolve_within
from labreport.report.writers.template_context import encode_data_url
from labreport.utils.cache import cache_get, cache_set
from labreport.utils.file_input import get_resource_path, read_text
from labreport.utils.versions import get_package_versions

DEFAULT_TEMPLATE_NAME = "default/report.html"
THEME_FILE_NAMES = ("style.css", "report.html", "reference.docx")
_CSS_FILE_URL = re.compile(r"""url\(\s*+["']?(?!data:)([^"')]+)["']?\s*\)""")


@dataclass(frozen=True)
class Theme:
    """A directory of files that override the report's appearance, or the default appearance if `directory` is None."""

    directory: Path | None = None
    image_paths: list[Path] = field(default_factory=list, compare=False)
    """The images that have been embedded so far."""

    def __post_init__(self) -> None:
        if self.directory and not any(map(self.find_file, THEME_FILE_NAMES)):
            file_names = ", ".join(THEME_FILE_NAMES)
            raise InputError(f"a theme is a directory with any of {file_names}, and {self.directory} has none")

    def find_file(self, name: str) -> Path | None:
        """Return the path of the theme's file `name`, or None if there is no such file."""
        if self.directory and (self.directory / name).is_file():
            return resolve_within(name, self.directory)
        return None

    def render_template(self, context: dict[str, Any]) -> str:
        """Render the theme's report.html, or else the default. An error in the theme's is raised as InputError."""
        context = context | {"css": self._build_css()}
        path = self.find_file("report.html")
        if path is None:
            return _load_default_template().render(context)
        try:
            with error_context(Location(str(path))):
                template = _create_environment(self).get_template("report.html")
                return template.render(context, image=lambda name: self._embed_image(name))
        except InputError:
            raise
        except Exception as error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
            line_number = frames[-1].lineno if frames else None
            reason = f"there is no template `{error}`" if isinstance(error, TemplateNotFound) else str(error)
            raise InputError(f"this template cannot be used: {reason}", Location(str(path), line_number or 0)) from None

    def _build_css(self) -> Markup:
        """Return the default style sheet, followed by the theme's with its images embedded."""
        css = (get_resource_path("templates") / "report.css").read_text(encoding="utf-8")
        path = self.find_file("style.css")
        if path:
            with error_context(Location(str(path))):
                theme_css = read_text(path, max_bytes=MAX_TEXT_BYTES)[0]
                css += _CSS_FILE_URL.sub(lambda match: f"url({self._embed_image(match[1].strip())})", theme_css)
        return Markup(css.replace("</", "<\\/"))  # The CSS must not be able to close its style element.

    def _embed_image(self, name: str) -> str:
        """Return the data URL of the image `name` in the theme's directory."""
        path = resolve_within(str(name), self.directory or get_resource_path("templates"))
        self.image_paths.append(path)
        image = read_image(path)
        return encode_data_url(image.content, image.media_type)


def _create_environment(theme: Theme) -> ImmutableSandboxedEnvironment:
    def load_source(name: str) -> tuple[str, str, None] | None:
        path = (
            get_resource_path("templates") / "report.html" if name == DEFAULT_TEMPLATE_NAME else theme.find_file(name)
        )
        return (read_text(path, max_bytes=MAX_TEXT_BYTES)[0], str(path), None) if path else None

    return ImmutableSandboxedEnvironment(
        loader=FunctionLoader(load_source),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


@cache
def _load_default_template() -> Template:
    return _create_environment(Theme()).overlay(bytecode_cache=_TemplateCache()).get_template(DEFAULT_TEMPLATE_NAME)


class _TemplateCache(BytecodeCache):
    """Stores compiled templates in labreport's cache. Jinja checks the source and the Python version on loading."""

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(cache_get(("template", bucket.key, get_package_versions("jinja2"))) or b"")

    def dump_bytecode(self, bucket: Bucket) -> None:
        cache_set(("template", bucket.key, get_package_versions("jinja2")), bucket.bytecode_to_string())
