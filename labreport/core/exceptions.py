"""Errors in user input, with source locations and helpers that format their messages."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from enum import StrEnum

MAX_REPORTED_ERRORS = 10
"""The maximum number of errors of one kind that are reported for one file."""

MAX_NAME_LENGTH = 60
"""A longer name is truncated in error messages."""


@dataclass(frozen=True, order=True)
class Location:
    """A position in a file. `line` and `column` start at 1, and 0 means unknown."""

    file: str = ""
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


UNKNOWN_LOCATION = Location()


class ErrorCode(StrEnum):
    """The category of a problem. Programs test the code, so that a message can be reworded freely."""

    UNKNOWN_KEY = "unknown_key"
    MISSING_KEY = "missing_key"
    INVALID_VALUE = "invalid_value"
    UNKNOWN_COMPONENT = "unknown_component"
    MISSING_DATA = "missing_data"
    INVALID_INPUT = "invalid_input"
    """Any problem that has no more specific code."""


@dataclass(frozen=True)
class Problem:
    """One error in the user's input.

    Attributes
    ----------
    message : str
        The cause and, where possible, the fix.
    at : Location
        The source location of the error.
    code : ErrorCode
        The category of the error.
    """

    message: str
    at: Location = UNKNOWN_LOCATION
    code: ErrorCode = ErrorCode.INVALID_INPUT

    def __str__(self) -> str:
        return f"{self.at}: {self.message}" if self.at.file else self.message


class InputError(Exception):
    """Raised when a spec, a data file or an argument is invalid.

    Its string form has one line, `file:line:column: message`, for each problem.

    Parameters
    ----------
    message : str or iterable of Problem
        The cause and the fix, or several problems. Duplicate problems are removed.
    at : Location, optional
        The source location, if `message` is a string. A plug-in can omit it: labreport adds the
        location of the component that raised the error.

    Attributes
    ----------
    problems : list of Problem
        The errors, each with a `message`, a source location `at` and a `code`.
    """

    def __init__(self, message: str | Iterable[Problem], at: Location = UNKNOWN_LOCATION) -> None:
        self.problems = [Problem(message, at)] if isinstance(message, str) else list(dict.fromkeys(message))
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class OptionError(InputError):
    """An invalid value of `option`, detected by code that does not know the option's location."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


class ErrorCollector(list[Problem]):
    """A list that accumulates problems, so that all of them are reported in one `InputError`."""

    def add(self, message: str, location: Location, code: ErrorCode = ErrorCode.INVALID_INPUT) -> None:
        """Append a new problem."""
        self.append(Problem(message, location, code))

    @contextmanager
    def collect(self) -> Iterator[None]:
        """Catch an `InputError` raised in the block, and append its problems."""
        try:
            yield
        except InputError as error:
            self.extend(error.problems)

    def raise_if_any(self) -> None:
        """Raise an `InputError` with the problems sorted by location, unless there are none."""
        if self:
            raise InputError(sorted(self, key=lambda problem: problem.at))


@contextmanager
def error_context(location: Location, prefix: str = "") -> Iterator[None]:
    """Add `location` and a message `prefix` to each problem raised in the block that has no location."""
    try:
        yield
    except InputError as error:
        raise InputError(
            problem if problem.at.file else replace(problem, message=prefix + problem.message, at=location)
            for problem in error.problems
        ) from None


@contextmanager
def locate_option_errors(option_locations: Mapping[str, Location]) -> Iterator[None]:
    """Give an `OptionError` raised in the block the location of its option's key."""
    try:
        yield
    except OptionError as error:
        raise InputError(str(error), option_locations.get(error.option, UNKNOWN_LOCATION)) from None


def format_names(names: Iterable[object], max_count: int = 12) -> str:
    """Join the first `max_count` names in backticks, and count the rest.

    Control characters become spaces and long names are truncated, because the names may come from any file.
    """
    texts = [re.sub("[\0-\x1f\x7f]", " ", str(name)) for name in names]
    joined_names = ", ".join(f"`{_truncate_name(text)}`" for text in texts[:max_count])
    omitted_count = len(texts) - max_count
    return f"{joined_names} and {omitted_count} more" if omitted_count > 0 else joined_names


def _truncate_name(name: str) -> str:
    return name if len(name) <= MAX_NAME_LENGTH else name[: MAX_NAME_LENGTH - 3] + "..."


def find_closest_match(name: str, known_names: Iterable[str]) -> str | None:
    """Return the known name most similar to `name`, ignoring case, or None if none is similar."""
    names_by_lowercase = {known_name.lower(): known_name for known_name in reversed(list(known_names))}
    matches = get_close_matches(name.lower()[:100], names_by_lowercase, n=1, cutoff=0.65)
    return names_by_lowercase[matches[0]] if matches else None


def format_suggestion(name: str, known_names: Iterable[str]) -> str:
    """Return the final clause of a message about an unknown `name`: the closest match, or the valid names."""
    candidates = list(known_names)
    if closest_name := find_closest_match(name, candidates):
        return f"did you mean `{closest_name}`?"
    return f"choose from {format_names(candidates, max_count=24)}" if candidates else "there is none to choose from"
