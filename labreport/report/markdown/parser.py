"""Parse Markdown with formulas and placeholders, accepting common LaTeX and Chinese usage. Raw HTML stays text."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

WORD_JOINER = "\u2060"
"""Inserted so that the parser recognizes bold text beside Chinese punctuation. The converter removes it."""
PLACEHOLDER_PATTERN = re.compile(r"\{\{\s*([^{}\n]{1,300}?)\s*\}\}")
_PLAIN_PUNCTUATION = frozenset(" ,.;:!?'\"()%/+=-–—‘’“”，。；：、！？（）")
_CHINESE_PUNCTUATION = r"\u3001-\u303f\uff01-\uff5e"


def is_plain(text: str) -> bool:
    """Return whether `text` consists of paragraphs without markup.

    Such text bypasses the parser, which takes longer to import than most prose takes to parse.
    """
    lines = filter(None, text.split("\n"))
    has_only_plain_characters = all(char.isalnum() or char in _PLAIN_PUNCTUATION for char in set(text) - {"\n"})
    return has_only_plain_characters and all(line[0].isalpha() and line[-1] != " " for line in lines)


def parse_markdown(text: str) -> list["SyntaxTreeNode"]:
    """Return the top-level nodes of the syntax tree of `text`."""
    from markdown_it.tree import SyntaxTreeNode

    segments = re.split(r"(?s)(```.*?```|`[^`\n]*`)", text)  # The segments at odd indices are code.
    segments[::2] = map(_normalize_markdown, segments[::2])
    return SyntaxTreeNode(_create_parser().parse("".join(segments))).children


def _normalize_markdown(text: str) -> str:
    """Rewrite the LaTeX and Chinese usage that strict CommonMark would misinterpret."""
    # LaTeX's formula delimiters and environments become dollar signs.
    text = re.sub(r"(?s)(?<!\\)\\\[(.*?[\\=^_].*?)\\\]", r"$$\1$$", text)
    text = re.sub(r"\\\((.+?)\\\)", r"$\1$", text)
    environment_pattern = r"\\begin\{((?:equation|align|gather)\*?)\}.*?\\end\{\2\}"
    text = re.sub(rf"(?s)(\$\$.*?\$\$)|{environment_pattern}", lambda match: match[1] or f"$${match[0]}$$", text)
    # An image path that contains a space needs angle brackets.
    text = re.sub(r"(!\[[^]\n]*\]\()([^()<>\"\n]* [^()<>\"\n]*)\)", r"\1<\2>)", text)
    text = re.sub(r"(?m)^ *\|.*$", lambda match: _escape_formula_bars(match[0]), text)
    # Bold text may start or end at punctuation only with a space outside it, and Chinese has no spaces.
    bold_boundary_pattern = rf"(?<=[{_CHINESE_PUNCTUATION}”’])(?=\*\*)|(?<=\*\*)(?=[{_CHINESE_PUNCTUATION}“‘])"
    return re.sub(bold_boundary_pattern, WORD_JOINER, text)


def _escape_formula_bars(table_row: str) -> str:
    """Replace each vertical bar in the formulas of `table_row` with a LaTeX command, since it would end the cell."""
    formula_pattern = r"(?<!\d)\$(?=\S)[^$]*(?<=\S)\$(?!\d)"
    return re.sub(formula_pattern, lambda match: match[0].replace("\\|", "\\Vert ").replace("|", "\\vert "), table_row)


def _tokenize_placeholder(state: Any, silent: bool) -> bool:
    """Consume a `{{ path }}` at the current position, as a markdown-it inline rule."""
    match = PLACEHOLDER_PATTERN.match(state.src, state.pos)
    if match is None:
        return False
    if not silent:
        state.push("placeholder", "", 0).content = match[1]
    state.pos = match.end()
    return True


@cache
def _create_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    # An indented paragraph must not become code, and a footnote parsed as a link definition would be dropped.
    parser.disable(["code", "reference"])
    parser.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
    parser.inline.ruler.before("escape", "placeholder", _tokenize_placeholder)
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # The converter validates links and images.
    return parser
