"""The output of `labreport methods` and the page docs/reference.md, generated from the registered classes."""

import textwrap
from collections.abc import Iterator
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from labreport.authoring.json_schema import RESERVED_KEY_SCHEMAS, get_class_help
from labreport.core.exceptions import InputError, format_suggestion
from labreport.core.options import Options, get_option_help
from labreport.datasets.spec import DatasetSpec
from labreport.plugins import REGISTRIES
from labreport.results.runs import format_value
from labreport.spec.models import Experiment, Spec

TYPE_NAMES = {bool: "true | false", int: "whole number", float: "number", str: "text", list: "list", dict: "mapping"}
LINE_WIDTH = 100


def describe_components(name: str | None) -> str:
    """Explain the options of every component called `name`, or list all components if `name` is None."""
    if name is None:
        return "\n".join(_format_component_list()).rstrip()
    registries = [registry for registry in REGISTRIES if name in registry]
    if not registries:
        known_names = [known_name for registry in REGISTRIES for known_name in registry]
        raise InputError(f"there is no component `{name}`; {format_suggestion(name, known_names)}")
    return "\n\n".join("\n".join(_format_component(name, registry.kind, registry[name])) for registry in registries)


def _format_component_list() -> Iterator[str]:
    for registry in REGISTRIES:
        yield _format_plural_heading(registry.kind)
        for name, options_class in registry.items():
            yield _wrap_after_prefix(f"  {name:15} ", get_class_help(options_class))
            if options_class.model_fields:
                yield _wrap_after_prefix(" " * 18 + "options: ", ", ".join(options_class.model_fields))
        yield ""
    yield "Beside an estimator's options (an analysis takes the first two)"
    for key, help_text in _list_reserved_keys():
        yield _wrap_after_prefix(f"  {key:15} ", help_text)
    yield "\n`labreport methods NAME` explains the options of one."


def _format_component(name: str, kind: str, options_class: type[Options]) -> Iterator[str]:
    yield textwrap.fill(f"{name} ({kind}): {get_class_help(options_class)}", LINE_WIDTH)
    for key, field, help_text in _iter_fields(options_class):
        yield f"\n  {key}: {' | '.join(_list_allowed_values(field))}  ({_describe_default(field)})"
        if help_text:
            yield _wrap_after_prefix(" " * 6, help_text)


def _wrap_after_prefix(prefix: str, text: str) -> str:
    """Wrap `text` with a hanging indent as wide as `prefix`."""
    wrapped_text = textwrap.fill(text, LINE_WIDTH, initial_indent=prefix, subsequent_indent=" " * len(prefix))
    return wrapped_text or prefix.rstrip()


def render_reference_page() -> str:
    """Return the Markdown of docs/reference.md."""
    lines = ["# Reference", "", "Every key and option. `python scripts/build_reference.py` writes this page.", ""]
    lines += ["## The spec", ""]
    for title, model in (("Top level", Spec), ("A dataset", DatasetSpec), ("An experiment", Experiment)):
        lines += _render_section(title, model)
    lines += ["### An estimator", "", "These stand beside a method's options. An analysis takes the first two.", ""]
    lines += ["| Key | Meaning |", "|---|---|"]
    lines += [f"| `{key}` | {help_text} |" for key, help_text in _list_reserved_keys()]
    lines.append("")
    for registry in REGISTRIES:
        lines += [f"## {_format_plural_heading(registry.kind)}", ""]
        for name, options_class in registry.items():
            lines += _render_section(f"`{name}`", options_class)
    return "\n".join(lines)


def _render_section(title: str, options_class: type[Options]) -> list[str]:
    """Return the Markdown lines of a heading, the class's help, and a table of its options."""
    rows = []
    for key, field, help_text in _iter_fields(options_class):
        default = _describe_default(field).removeprefix("default: ")
        cells = (f"`{key}`", ", ".join(_list_allowed_values(field)), default, help_text)
        escaped_cells = [cell.replace(" | ", ", ").replace("|", "\\|") for cell in cells]
        rows.append("| " + " | ".join(escaped_cells) + " |")
    lines = [f"### {title}", "", get_class_help(options_class), ""]
    if rows:
        lines += ["| Key | Values | Default | Meaning |", "|---|---|---|---|", *rows, ""]
    return lines


def _iter_fields(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, FieldInfo, str]]:
    """Yield the dotted key, field and help of each option, recursively. `*` stands for any name or list item."""
    for key, field in model.model_fields.items():
        yield prefix + key, field, get_option_help(model)[key]
        for nested_prefix, nested_model in _iter_nested_models(field.annotation, f"{prefix}{key}."):
            if nested_model is not model:
                yield from _iter_fields(nested_model, nested_prefix)


def _iter_nested_models(annotation: Any, prefix: str) -> Iterator[tuple[str, type[BaseModel]]]:
    origin = get_origin(annotation)
    if origin is None and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield prefix, annotation
    for argument in _get_type_arguments(annotation):
        yield from _iter_nested_models(argument, f"{prefix}*." if origin in (dict, list) else prefix)


def _get_type_arguments(annotation: Any) -> tuple[Any, ...]:
    """Return the arguments of a generic type, without the metadata of `Annotated`."""
    arguments = get_args(annotation)
    return arguments[:1] if get_origin(annotation) is Annotated else arguments


def _list_reserved_keys() -> list[tuple[str, str]]:
    return [(key, schema["description"]) for key, schema in RESERVED_KEY_SCHEMAS["estimators"].items()]


def _format_plural_heading(kind: str) -> str:
    """Return the capitalized plural of a registry's `kind`, such as "Steps" or "Analyses"."""
    plural = kind[:-2] + "es" if kind.endswith("is") else kind + "s"
    return plural.capitalize()


def _describe_default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    default = field.get_default(call_default_factory=True)
    if default in (None, [], {}) or isinstance(default, BaseModel):
        return "optional"
    return f"default: {format_value(default)}"


def _list_allowed_values(field: FieldInfo) -> list[str]:
    return list(dict.fromkeys(_iter_allowed_values(field.annotation)))


def _iter_allowed_values(annotation: Any) -> Iterator[str]:
    """Yield the literal values and the names of the types that `annotation` accepts."""
    origin = get_origin(annotation)
    arguments = _get_type_arguments(annotation)
    if origin is Literal:
        yield from map(format_value, arguments)
    elif (origin or annotation) in TYPE_NAMES:
        yield TYPE_NAMES[origin or annotation]
    elif arguments:
        for argument in arguments:
            yield from _iter_allowed_values(argument)
    elif annotation is not NoneType:
        yield "mapping"
