"""Hints for common YAML typos, which the parser's messages explain poorly."""

import re
from collections.abc import Iterable
from dataclasses import replace

from labreport.core.exceptions import Location, Problem

MAX_SEARCHED_LINE_LENGTH = 500

# Each typo is a pattern and a message. The pattern's last matched group is the offending character.
_COMMON_TYPOS = [
    (r"^[ -]*(\t)|:(\t)", "YAML does not allow a tab here; use spaces"),
    (r"^ *([\u3000\xa0])|:([\u3000\xa0])", "this is a full-width or non-breaking space; use ordinary spaces"),
    (r"(?:^[ -]*|[{,] *)[\w.-]+ ?(：)", "this is a full-width colon (：); type an ordinary colon and a space (: )"),
    (r"[\[{][^\]}'\"]*([，、])", "this is a full-width comma (，); type an ordinary comma (,)"),
    (r": +([【｛［“‘])", "this is a full-width bracket or quote; type an ordinary one"),
    (r"(?:^[ -]*|[{,] *)[^\W\d][\w.-]*(:)[^\s,}/\\]", "YAML needs a space after this colon"),
]
_BACKSLASH_TYPO = (
    r'"[^"]*?(\\)',
    "inside double quotes, \\ starts an escape. Put a Windows path in single quotes, or use / as the separator",
)
_UNQUOTED_COLON_TYPO = (
    r"^[ -]*[\w.-]+: +[^'\"{\[#]*?(:)(?: |$)",
    "text that contains a colon and a space must be put in quotes",
)


def find_typo(text: str, file_name: str, line_numbers: Iterable[int], parser_message: str = "") -> Problem | None:
    """Return the first typo on the given one-based lines of `text`. `parser_message` selects the patterns to try."""
    lines = text.split("\n")
    is_escape_error = "escape" in parser_message or "hexdecimal" in parser_message  # This is ruamel.yaml's spelling.
    typos = [_BACKSLASH_TYPO] if is_escape_error else list(_COMMON_TYPOS)
    if "mapping values" in parser_message:
        typos.append(_UNQUOTED_COLON_TYPO)
    for line_number in line_numbers:
        if not 0 < line_number <= len(lines):
            continue
        line = lines[line_number - 1][:MAX_SEARCHED_LINE_LENGTH].split(" #")[0]
        for pattern, message in typos:
            if match := re.search(pattern, line):
                column = match.start(match.lastindex or 0) + 1
                return Problem(message, Location(file_name, line_number, column))
    return None


def add_typo_hint(problem: Problem, text: str, file_name: str) -> Problem:
    """Append a hint to `problem` if its line has a typo at or after its column.

    Some typos are valid YAML with a different meaning, and are detected only as an unknown key or an invalid value.
    """
    if problem.at.file != file_name:
        return problem
    typo = find_typo(text, file_name, [problem.at.line])
    if typo is None or typo.at.column < problem.at.column:
        return problem
    return replace(problem, message=f"{problem.message} (at column {typo.at.column}, {typo.message})")
