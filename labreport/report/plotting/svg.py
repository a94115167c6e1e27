"""Minify SVG. That shortens the HTML page and speeds up WeasyPrint, whose time grows with the element count."""

import re
from collections.abc import Iterator
from itertools import cycle, groupby
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from labreport.report.plotting.svg_paths import simplify_path

_NUMBER = r"[ \n]+-?\d+(?:\.\d+)?"
_SIMPLE_PATH_PATTERN = re.compile(rf"(?=M)(?:(?:[ML]({_NUMBER}){{2}}|Q({_NUMBER}){{4}}|C({_NUMBER}){{6}}|[Zz])\s*)+")
"""Path data as matplotlib and ziamath write it: absolute, space-separated, and with a command for each segment."""

_INVALID_XML_CHARACTER = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
_PRESENTATION_ATTRIBUTE = re.compile(r"(fill|stroke|opacity|font-size|font-style|font-weight|text-anchor)[\w-]*")


def minify_svg(svg: bytes, font_family: str) -> bytes:
    """Return a smaller SVG that looks the same as matplotlib's `svg`, with its text in `font_family`."""
    root = _parse_svg(svg)
    root.attrib |= {"font-family": font_family, "stroke-linejoin": "round"}  # These replace its style sheet.
    (root,) = _minify_element(root)
    return serialize_svg(root)


def merge_glyph_paths(root: Element) -> str:
    """Serialize a ziamath formula, with consecutive glyphs of the same style merged into one path."""
    children = list[Element]()
    for style, group in groupby(
        root, lambda child: _copy_attributes_except(child, "d") if child.tag == "path" else None
    ):
        if style is None:
            children += group
            continue
        path_data = "".join(glyph.get("d", "") for glyph in group)
        if _SIMPLE_PATH_PATTERN.fullmatch(path_data):
            path_data = simplify_path(path_data)
        children.append(Element("path", style, d=path_data))
    root[:] = children
    return ElementTree.tostring(root, encoding="unicode")


def expand_markers(svg: bytes) -> bytes:
    """Replace the `use` markers of a minified figure with paths, merged where that looks the same.

    The result is longer but has fewer elements, so it is used only for WeasyPrint.
    """
    root = _parse_svg(svg)
    shapes_by_href = {
        f"#{path.get('id')}": path
        for path in root.iterfind(".//defs/path")
        if "transform" not in path.attrib and _SIMPLE_PATH_PATTERN.fullmatch(path.get("d", ""))
    }
    for parent in list(root.iter()):
        children = list[Element]()
        for marker, group in groupby(parent, _get_marker_attributes):
            if marker is None or "transform" in marker or marker["href"] not in shapes_by_href:
                children += group
                continue
            shape = shapes_by_href[marker["href"]]
            style = {name: value for name, value in (marker | shape.attrib).items() if name not in ("href", "id", "d")}
            shape_path = simplify_path(shape.attrib["d"])
            marker_paths = [_translate_path(shape_path, use_element) for use_element in group]
            if _can_merge_markers(parent.attrib | style):
                marker_paths = [" ".join(marker_paths)]
            children += [Element("path", style, d=path_data) for path_data in marker_paths]
        parent[:] = children
    return serialize_svg(root)


def serialize_svg(root: Element) -> bytes:
    """Serialize a tree without namespaces as an SVG file."""
    root.set("xmlns", "http://www.w3.org/2000/svg")
    return ElementTree.tostring(root, encoding="unicode").encode()


def _parse_svg(svg: bytes) -> Element:
    """Parse `svg` and remove its namespaces, which ElementTree would write as prefixes that HTML does not support."""
    root = ElementTree.fromstring(_INVALID_XML_CHARACTER.sub(b"", svg))
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        href = element.attrib.pop("{http://www.w3.org/1999/xlink}href", None)
        if href:
            element.set("href", href)
    return root


def _minify_element(element: Element) -> Iterator[Element]:
    """Yield the minified `element`, its children if it is a group without attributes, or nothing if it is unused."""
    if element.tag in ("style", "metadata"):
        return
    _convert_style_to_attributes(element)
    for name in {"d", "x", "y"} & set(element.attrib):
        truncated = re.sub(r"(\.\d{3})\d+(?![\de])", r"\1", element.attrib[name])  # Keep three decimals.
        element.set(name, " ".join(truncated.split()))
    if element.get("transform", "").startswith("rotate(-0 "):
        del element.attrib["transform"]
    element.tail = None
    if element.tag != "text":
        element.text = None
        element[:] = _group_markers([minified for child in element for minified in _minify_element(child)])
    if element.tag == "g" and not _copy_attributes_except(element, "id"):
        yield from element
    elif element.tag != "defs" or len(element):
        yield element


def _convert_style_to_attributes(element: Element) -> None:
    """Move CSS declarations to presentation attributes, which WeasyPrint reads without its CSS parser."""
    remaining_declarations = []
    for declaration in filter(None, element.attrib.pop("style", "").split("; ")):
        name, _, value = declaration.partition(": ")
        if _PRESENTATION_ATTRIBUTE.fullmatch(name):
            element.set(name, value)
        elif name != "font-family":
            remaining_declarations.append(declaration)
    if remaining_declarations:
        element.set("style", "; ".join(remaining_declarations))


def _group_markers(elements: list[Element]) -> list[Element]:
    """Wrap consecutive equal markers in a group that specifies their fill and stroke once."""
    result = []
    for marker, group in groupby(elements, _get_marker_attributes):
        members = list(group)
        style = {name: value for name, value in (marker or {}).items() if name.startswith(("fill", "stroke"))}
        if style and len(members) > 1:
            group_element = Element("g", style)
            for use_element in members:
                use_element.attrib = _copy_attributes_except(use_element, *style)
            group_element.extend(members)
            result.append(group_element)
        else:
            result += members
    return result


def _get_marker_attributes(element: Element) -> dict[str, str] | None:
    """Return the attributes of a `use` element except its position, or None for any other element."""
    return _copy_attributes_except(element, "x", "y") if element.tag == "use" else None


def _copy_attributes_except(element: Element, *excluded_names: str) -> dict[str, str]:
    return {name: value for name, value in element.items() if name not in excluded_names}


def _translate_path(path_data: str, use_element: Element) -> str:
    """Add the `x` and `y` of `use_element` to each point of `path_data`."""
    offsets = cycle(float(use_element.get(axis, 0)) for axis in "xy")
    return " ".join(token if token.isalpha() else f"{float(token) + next(offsets):.3f}" for token in path_data.split())


def _can_merge_markers(style: dict[str, str]) -> bool:
    """Return whether overlapping markers look the same as one path: they have one color and are nearly opaque."""
    is_hollow = style.get("fill") == "none" or style.get("fill-opacity") == "0"
    opacity_names = ["opacity", "stroke-opacity"] if is_hollow else ["opacity", "stroke-opacity", "fill-opacity"]
    has_single_color = is_hollow or style.get("stroke") in (None, style.get("fill", "#000000"))
    return has_single_color and all(float(style.get(name, 1)) > 0.8 for name in opacity_names)
