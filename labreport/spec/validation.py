"""Validation of one block of a spec, with pydantic's errors translated into located messages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from labreport.core.exceptions import (
    ErrorCode,
    ErrorCollector,
    Location,
    Problem,
    find_closest_match,
    format_names,
    format_suggestion,
)
from labreport.core.options import Options, get_option_help, to_source_text
from labreport.core.registry import Registry
from labreport.spec.nodes import MappingNode, resolve_key_path

ModelT = TypeVar("ModelT", bound=BaseModel)
OptionsT = TypeVar("OptionsT", bound=Options)

_UNKNOWN_KEY_ERROR_TYPES = ("extra_forbidden", "invalid_key")
_EXPECTATIONS = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "`true` or `false`",
    "string_type": "text",
    "list": "a list, such as `[a, b]`",
    "tuple_type": "a list, such as `[a, b]`",
    "dict": "a mapping of `key: value`",
    "model": "a mapping of `key: value`",
    "greater_than": "greater than {gt:g}",
    "greater_than_equal": "at least {ge:g}",
    "less_than": "less than {lt:g}",
    "less_than_equal": "at most {le:,g}",
    "too_long": "at most {max_length} long",
    "too_short": "at least {min_length} long",
    "string_too_short": "filled in",
}
"""The phrase that follows "should be", by pydantic's error type or by the first word of that type."""


def validate_block(
    model: type[ModelT], node: MappingNode, description: str, errors: ErrorCollector, other_keys: Iterable[str] = ()
) -> ModelT | None:
    """Validate `node` against `model`. If it is invalid, add to `errors` and return None.

    `description` names the block in messages. `other_keys` are valid keys that the caller has removed from `node`;
    they are suggested for a misspelled key.
    """
    try:
        return model.model_validate(node)
    except ValidationError as error:
        errors.extend(_translate_errors(error.errors(), model, node, description, list(other_keys)))
        return None


def get_mapping(parent: MappingNode, key: Any, errors: ErrorCollector) -> MappingNode | None:
    """Return the mapping under `key`, treating null as empty. For another type, add to `errors` and return None."""
    value = parent[key]
    if value is None:
        return MappingNode(parent.key_locations[key])
    if not isinstance(value, MappingNode):
        message = f"`{to_source_text(key)}` should be a mapping of `key: value`, not {describe_value(value)}"
        errors.add(message, parent.value_locations[key])
        return None
    return value


def get_component_class(
    registry: Registry[OptionsT], name: str, location: Location, errors: ErrorCollector, hint: str = ""
) -> type[OptionsT] | None:
    """Return the class registered as `name`. If there is none, add a problem that includes `hint` and return None."""
    if name not in registry:
        message = f"unknown {registry.kind} `{name}`{hint}; {format_suggestion(name, registry)}"
        errors.add(message, location, ErrorCode.UNKNOWN_COMPONENT)
    return registry.get(name)


def describe_value(value: Any) -> str:
    """Describe an invalid value for an error message: a scalar by its text, and a container by its type."""
    if value in (None, "", [], {}):
        return "empty"
    if isinstance(value, dict):
        return "a mapping"
    return "a list" if isinstance(value, list) else format_names([to_source_text(value)])


def _translate_errors(
    errors: list[ErrorDetails], model: type[ModelT], node: MappingNode, description: str, other_keys: list[str]
) -> Iterator[Problem]:
    """Yield the problems that pydantic's `errors` describe.

    pydantic reports an error for each branch of a union. The errors for one value are merged into one problem, which
    is dropped if some branch accepted that value's type and failed at a value nested inside it.
    """
    errors_by_value = defaultdict(list)
    paths_with_nested_errors = set[tuple[Any, ...]]()
    unknown_keys = [str(error["loc"][-1]) for error in errors if error["type"] in _UNKNOWN_KEY_ERROR_TYPES]
    for error in errors:
        *parent_path, key = error["loc"] or [""]
        path, key_location, value_location = resolve_key_path(node, *error["loc"])
        paths_with_nested_errors.update(path[:length] for length in range(len(path)))
        has_parent_key = parent_path and isinstance(parent_path[-1], str) and parent_path[-1] in path
        parent_name = f"`{parent_path[-1]}`" if has_parent_key else description
        if error["type"] in _UNKNOWN_KEY_ERROR_TYPES:
            known_keys = list(_find_nested_model(model, parent_path).model_fields)
            if not parent_path:
                known_keys += other_keys
            message = f"unknown key `{key}` in {parent_name}; {format_suggestion(str(key), known_keys)}"
            yield Problem(message, key_location, ErrorCode.UNKNOWN_KEY)
        elif error["type"] == "missing":
            paths_with_nested_errors.add(path)
            if not find_closest_match(str(key), unknown_keys):  # A misspelled key is reported only as unknown.
                message = f"{parent_name} needs `{key}`{_format_help_suffix(model, parent_path, str(key))}"
                yield Problem(message, value_location, ErrorCode.MISSING_KEY)
        else:
            errors_by_value[path, key_location if key == "[key]" else value_location].append(error)
    for (path, location), value_errors in errors_by_value.items():
        if path not in paths_with_nested_errors or all(error["type"] == "value_error" for error in value_errors):
            key_names = [f"`{segment}`" for segment in path if isinstance(segment, str)]
            subject = key_names[-1] if key_names else description
            yield Problem(f"{subject} {_describe_value_errors(value_errors)}", location, ErrorCode.INVALID_VALUE)


def _describe_value_errors(errors: list[ErrorDetails]) -> str:
    """Merge the errors for one value into a predicate, such as "should be a number, not `x`"."""
    if validator_errors := [error for error in errors if error["type"] == "value_error"]:
        return validator_errors[0]["msg"].removeprefix("Value error, ")
    value = errors[0]["input"]
    error_types = {error["type"] for error in errors}
    literals = [literal for error in errors if error["type"] == "literal_error" for literal in _parse_literals(error)]
    expectations = [_describe_expectation(error) for error in errors if error["type"] != "literal_error"]
    *alternatives, last_alternative = dict.fromkeys([*(f"`{literal}`" for literal in literals), *expectations])
    expected = f"{', '.join(alternatives)} or {last_alternative}" if alternatives else last_alternative
    message = f"should be {expected}, not {describe_value(value)}"
    if isinstance(value, str) and (suggestion := find_closest_match(value, literals)):
        return f"{message}; did you mean `{suggestion}`?"
    if isinstance(value, list) and "dict_type" in error_types:
        example = ", ".join(f"{item}: " if isinstance(item, str) else f"CLASS: {item}" for item in value[:3])
        return f"should be {expected}, such as `{{{example}}}`"
    if isinstance(value, list) and "too_short" not in error_types:
        return f"{message}. To try several values, put the list under `sweep`"
    return message


def _parse_literals(error: ErrorDetails) -> list[str]:
    """Return the allowed values of a `literal_error`, which pydantic formats as "'a', 'b' or 'c'"."""
    return [literal.strip("'") for literal in error["ctx"]["expected"].replace(" or ", ", ").split(", ")]


def _describe_expectation(error: ErrorDetails) -> str:
    """Return the phrase in `_EXPECTATIONS` for `error`, or else the phrase in pydantic's message."""
    if template := _EXPECTATIONS.get(error["type"]) or _EXPECTATIONS.get(error["type"].split("_")[0]):
        return template.format(**error.get("ctx", {}))
    return error["msg"].partition("should ")[2].removeprefix("be ") or "valid"


def _find_models(annotation: Any) -> list[type[BaseModel]]:
    """Return the pydantic models that occur in a type annotation."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for argument in get_args(annotation) for model in _find_models(argument)]


def _find_nested_model(model: type[BaseModel], path: list[Any]) -> type[BaseModel]:
    """Return the model of the block at `path` under `model`."""
    for segment in path:
        if segment in model.model_fields:
            model = next(iter(_find_models(model.model_fields[segment].annotation)), model)
    return model


def _format_help_suffix(model: type[BaseModel], path: list[Any], field_name: str) -> str:
    help_text = get_option_help(_find_nested_model(model, path)).get(field_name)
    return f". {help_text}" if help_text else ""
