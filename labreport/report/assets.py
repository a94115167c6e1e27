"""Load the user's text and image files for a report, only from the directories of the spec and its data."""

import io
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from labreport.core.exceptions import InputError
from labreport.report.document import Image
from labreport.spec.plan import Plan
from labreport.utils.file_input import ENCODINGS, check_file_size, find_path, read_text

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_TEXT_BYTES = 1_000_000
MAX_IMAGE_BYTES = 30_000_000
MAX_PIXEL_COUNT = 50_000_000
MAX_IMAGE_SIDE_PIXELS = 2400
"""Larger images are scaled down: a printer cannot resolve more pixels across the page."""
MAX_SVG_SIDE = 1e6
MIN_DPI = 96.0
RASTER_FORMATS = ["PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP"]
EXCLUDED_ENCODING_BY_LANGUAGE = {"zh-CN": "cp950", "zh-TW": "gb18030"}
"""A short comment can be valid in both GBK and Big5, so the report's language excludes one of them."""


def resolve_within(name: str, *directories: Path, base_directory: Path | None = None) -> Path:
    """Return the path of the file `name`, searching `base_directory` and then each of `directories`.

    Raises InputError if `name` is a URL, does not exist, or resolves to a path outside all of `directories`.
    """
    if re.match(r"\w{2,}:|[/\\]{2}", name):
        raise InputError(f"`{name[:60]}` is a URL, and a report fetches nothing; save the file beside the spec")
    first_error = None
    for directory in dict.fromkeys([base_directory or directories[0], *directories]):
        try:
            path = find_path(directory, name)
        except InputError as error:
            first_error = first_error or error
            continue
        if not any(path.resolve().is_relative_to(allowed.resolve()) for allowed in directories):
            raise InputError(f"`{name}` is outside the spec's directory, so the report cannot use it; copy it there")
        return path
    raise first_error or InputError(f"cannot find `{name}`")


@dataclass
class AssetLoader:
    """Loads the files that a spec includes in its report, and records them for later error messages."""

    plan: Plan
    texts_by_path: dict[str, str] = field(default_factory=dict)
    """Every loaded text, so that an unprintable character can be traced to its file."""
    image_paths: list[Path] = field(default_factory=list)

    def load_text(self, name: str) -> tuple[Path, str]:
        """Return the path and the decoded content of the text file `name` in the spec's directory."""
        path = resolve_within(name, self.plan.spec_directory)
        excluded_encoding = EXCLUDED_ENCODING_BY_LANGUAGE.get(self.plan.spec.language)
        encodings = [encoding for encoding in ENCODINGS if encoding != excluded_encoding]
        content = read_text(path, max_bytes=MAX_TEXT_BYTES, candidate_encodings=encodings)[0]
        self.texts_by_path[str(path)] = content
        return path, content

    def load_image(self, name: str, base_directory: Path | None = None) -> Image:
        """Load the image `name` from `base_directory`, the spec's directory or the data directory."""
        path = resolve_within(name, self.plan.spec_directory, self.plan.data_dir, base_directory=base_directory)
        self.image_paths.append(path)
        return read_image(path)


def read_image(path: Path) -> Image:
    """Read and validate an SVG or raster image."""
    check_file_size(path, MAX_IMAGE_BYTES)
    return _read_svg(path) if path.suffix.lower() == ".svg" else _read_raster_image(path)


def _read_raster_image(path: Path) -> Image:
    """Decode and re-encode the image, so that only its pixels are embedded, without metadata or other content."""
    import PIL.Image
    import PIL.ImageOps

    try:
        with PIL.Image.open(path, formats=RASTER_FORMATS) as file:
            if file.width * file.height > MAX_PIXEL_COUNT:
                raise PIL.Image.DecompressionBombError
            is_photo = file.format in ("JPEG", "MPO")
            dpi = max(MIN_DPI, float(file.info.get("dpi", (MIN_DPI,))[0]))
            pixels = PIL.ImageOps.exif_transpose(file).convert("RGB" if is_photo else "RGBA")
    except PIL.Image.DecompressionBombError:
        raise InputError(f"{path.name} exceeds the limit of {MAX_PIXEL_COUNT:,} pixels; scale it down") from None
    except (OSError, ValueError, SyntaxError):
        raise InputError(f"{path.name} is not an image that can be read; use PNG, JPEG or SVG") from None
    width_points = pixels.width * 72 / dpi
    height_points = pixels.height * 72 / dpi
    pixels.thumbnail((MAX_IMAGE_SIDE_PIXELS, MAX_IMAGE_SIDE_PIXELS))
    pixels.info.clear()
    buffer = io.BytesIO()
    pixels.save(buffer, "JPEG" if is_photo else "PNG", quality=92)
    return Image(buffer.getvalue(), "image/jpeg" if is_photo else "image/png", width_points, height_points)


def _read_svg(path: Path) -> Image:
    from xml.etree import ElementTree

    content = path.read_bytes()
    try:
        root = ElementTree.fromstring(content)
        view_box = root.get("viewBox", "").replace(",", " ").split()
        lengths = view_box[2:] or [root.get("width", ""), root.get("height", "")]
        width, height = (float(re.sub("[a-z]+$", "", length)) for length in lengths)
    except (ElementTree.ParseError, ValueError):
        width = height = 0
    if not (0 < width < MAX_SVG_SIDE and 0 < height < MAX_SVG_SIDE and root.tag.endswith("svg")):
        raise InputError(f"{path.name} is not an SVG image with a size; export it again, or use PNG")
    external_urls = _find_external_urls(root)
    if external_urls:
        raise InputError(
            f"{path.name} links to `{external_urls[0][:60]}`, which would be left blank; embed it in the SVG"
        )
    return Image(content, "image/svg+xml", width, height)


def _find_external_urls(root: "Element") -> list[str]:
    """Return the URLs of the resources that an SVG image needs from other files. Hyperlinks are not resources."""
    return [
        value
        for element in root.iter()
        if not element.tag.endswith("}a")
        for attribute, value in element.items()
        if attribute.endswith("href") and not value.startswith(("#", "data:"))
    ]
