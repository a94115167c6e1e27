"""Parsing of YAML text into located nodes. No tag can construct a Python object."""

import re
import warnings
from typing import Any, cast

from ruamel.yaml import YAML
from ruamel.yaml import nodes as yaml_nodes
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from labreport.core import limits
from labreport.core.exceptions import ErrorCollector, InputError, Location
from labreport.core.options import ensure_list, to_source_text
from labreport.spec.nodes import FloatNode, IntNode, MappingNode, SequenceNode
from labreport.spec.yaml_hints import find_typo

STANDARD_TAG_PREFIX = "tag:yaml.org,2002:"
ALLOWED_TAGS = {"map", "seq", "str", "int", "float", "bool", "null", "timestamp", "merge", "value"}

CHARACTERS_PER_VALUE = 20
"""A long scalar counts toward the limit on values once more for each run of this many characters."""


def parse_yaml(text: str, file_name: str, errors: ErrorCollector) -> Any:
    """Return the root node of `text`, or None if it is empty.

    A syntax error raises `InputError`. Recoverable problems, such as a duplicate key, are added to `errors`.
    """
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = limits.MAX_SPEC_DEPTH
    try:
        with warnings.catch_warnings(action="ignore"):
            root = yaml.compose(text)
    except MarkedYAMLError as error:
        raise _create_syntax_error(error, text, file_name) from None
    except (YAMLError, ValueError, AssertionError) as error:
        line_number = text.count("\n", 0, getattr(error, "position", 0)) + 1
        location = Location(file_name, line_number, 1)
        raise InputError(f"this is not YAML: {str(error).splitlines()[0]}", location) from None
    return None if root is None else _TreeBuilder(file_name, errors).build_node(root)


def _create_syntax_error(error: MarkedYAMLError, text: str, file_name: str) -> InputError:
    mark = error.problem_mark or error.context_mark
    location = Location(file_name, mark.line + 1, mark.column + 1)
    if "maximum depth" in str(error.problem):
        return InputError(f"the spec is nested more than {limits.MAX_SPEC_DEPTH} deep, which is the limit", location)
    context_line = error.context_mark.line + 1 if error.context_mark else location.line
    if typo := find_typo(text, file_name, [context_line, location.line, location.line - 1], str(error.problem)):
        return InputError([typo])
    context = ""
    if error.context and context_line != location.line:
        context = f" ({error.context} that starts on line {context_line})"
    message = f"this is not valid YAML: {error.problem}{context}. Check the indentation, brackets and quotes"
    return InputError(message, location)


class _TreeBuilder:
    """A converter from ruamel.yaml's node graph to a tree, which expands aliases within the size limits."""

    def __init__(self, file_name: str, errors: ErrorCollector) -> None:
        self._file_name = file_name
        self._errors = errors
        self._value_count = 0

    def build_node(self, node: yaml_nodes.Node, depth: int = 0) -> Any:
        """Convert `node` and its descendants."""
        self._value_count += 1
        if isinstance(node, yaml_nodes.ScalarNode):
            self._value_count += len(node.value) // CHARACTERS_PER_VALUE
        if self._value_count > limits.MAX_SPEC_VALUE_COUNT or depth > limits.MAX_SPEC_DEPTH:
            raise InputError(
                "with its aliases (*name) expanded, the spec exceeds the limit of "
                f"{limits.MAX_SPEC_VALUE_COUNT:,} values "
                f"and {limits.MAX_SPEC_DEPTH} levels",
                self._locate_node(node),
            )
        tag = str(node.tag).removeprefix(STANDARD_TAG_PREFIX)
        if tag not in ALLOWED_TAGS:
            message = f"a spec is plain data, so the tag `{tag}` is not allowed; remove it"
            raise InputError(message, self._locate_node(node))
        if isinstance(node, yaml_nodes.MappingNode):
            return self._build_mapping(node, depth)
        if isinstance(node, yaml_nodes.SequenceNode):
            sequence = SequenceNode(self._locate_node(node))
            for item in node.value:
                sequence.append_item(self.build_node(item, depth + 1), self._locate_node(item))
            return sequence
        return self._build_scalar(cast(yaml_nodes.ScalarNode, node), tag)

    def _locate_node(self, node: yaml_nodes.Node) -> Location:
        return Location(self._file_name, node.start_mark.line + 1, node.start_mark.column + 1)

    def _build_mapping(self, node: yaml_nodes.MappingNode, depth: int) -> MappingNode | str:
        if [(key.value, value.value) for key, value in node.value] == [("", "")]:
            return "?"  # In [1.2, 1.8, ?], YAML parses the ? as a mapping with one empty key.
        mapping = MappingNode(self._locate_node(node))
        merge_sources = []
        for key_node, value_node in node.value:
            key = self.build_node(key_node, depth + 1)
            value = self.build_node(value_node, depth + 1)
            key_location = self._locate_node(key_node)
            if key == "<<":
                merge_sources += ensure_list(value)
            elif isinstance(key, MappingNode | SequenceNode):
                self._errors.add("a key must be a plain name, not a list or a mapping", key_location)
            elif key in mapping:
                first_line = mapping.key_locations[key].line
                self._errors.add(
                    f"`{to_source_text(key)}` is given twice, first on line {first_line}; keep one", key_location
                )
            else:
                value_location = self._locate_node(value_node)
                is_block = value is None or not isinstance(value_node, yaml_nodes.ScalarNode)
                if is_block and value_location.line != key_location.line:
                    # The block starts on a later line, and its key is the more useful location for an error.
                    value_location = key_location
                    if isinstance(value, MappingNode) and not value_node.anchor:
                        value.location = key_location
                mapping.set_item("null" if key is None else key, value, key_location, value_location)
        for source in merge_sources:
            if not isinstance(source, MappingNode):
                raise InputError("`<<` merges a mapping, such as `<<: *name`", self._locate_node(node))
            for key in source:
                if key not in mapping:
                    mapping.copy_item_from(source, key)
        return mapping

    def _build_scalar(self, node: yaml_nodes.ScalarNode, tag: str) -> Any:
        text: str = node.value
        if node.style == '"' and re.search("[\0-\x08\x0b-\x1f\ud800-\udfff]", text):
            self._errors.add(
                "inside double quotes, \\ starts an escape such as \\r or \\f. "
                "Put Windows paths and formulas in single quotes",
                self._locate_node(node),
            )
        if tag == "null":
            return None
        if tag == "bool":
            return text.lower() in ("true", "yes", "on", "y")
        if tag not in ("int", "float") or "_" in text:
            return text
        try:
            number = IntNode(text) if tag == "int" else FloatNode(re.sub(r"\.(?=inf|nan)", "", text.lower()))
        except ValueError:
            return text
        number.source_text = text
        return number
