"""Parsing of the numbers, lists and linear formulas that students type into an answer sheet."""

import re
import unicodedata
from collections.abc import Sequence

from labreport.utils.text import FULL_WIDTH_TO_ASCII

Number = tuple[float, float]
"""A value and its resolution: the magnitude of its last digit, or 0 if it is exact."""

_DIGITS = r"(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?"
_NUMBER = re.compile(r"([+-]?(?:\d+\.?(\d*)|\.(\d+)))(?:e([+-]?\d{1,3}))?(%|/\d+)?", re.ASCII)
_POWER = re.compile(r"(?<=\d) ?[x*] ?10 ?(?:\^ ?[({]?([+-]?\d{1,3})[)}]?)")
_DECORATION = re.compile(
    r"(?<=\d) ?(?:[个個人次条條例名]|样本|樣本|错误|錯誤|(?:errors?|samples?|rows?|[cm]m|kg)\b(?! ?[=:]))+"
    r"|(?<=[\])])(?:'|\^?t\b)|^(?:[约約~]|about )"
)
_LABEL = re.compile(r"((?<![\w.])[^\W\d]\w{0,30}(?:\(\w{1,9}\))?) ?[=:]")
_BIAS = re.compile(r"b|bias|w_?0|偏置|偏差")
_FACTOR = re.compile(rf"({_DIGITS}) ?\*(?= ?\[| )(.*)")
_TERM = re.compile(rf"([+-]*)(?:\(([+-]?{_DIGITS})\)|({_DIGITS}))?\*?(?:@(\d+)@)?(?=[+-]|$)")
MAX_FORMULA_LENGTH = 5000


def parse_typed_numbers(text: str, count: int | None = None, features: Sequence[str] = ()) -> list[Number]:
    """Parse the numbers in `text`, or return an empty list if it cannot be parsed.

    The expected `count` selects among ambiguous readings. With `features`, `text` may be a linear formula in them.
    """
    text = _normalize_text(text)
    readings = [_parse_list(_strip_labels(text, count, bias_last=bool(features)))]
    if "." not in text:  # A comma between digits is a decimal separator only if that gives `count` numbers.
        with_decimal_points = re.sub(r"(?<=\d),(?=\d)", ".", text)
        readings.append(_parse_list(_strip_labels(with_decimal_points, count, bias_last=bool(features))))
    if features and len(text) < MAX_FORMULA_LENGTH:
        readings.append(_parse_formula(text, features))
    return next((reading for reading in readings if len(reading) == count), readings[0])


def _normalize_text(text: str) -> str:
    """Convert superscripts, full-width characters and powers of ten to lowercase ASCII notation."""
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^\g<0>", text)
    text = (
        unicodedata.normalize("NFKC", text)
        .translate(FULL_WIDTH_TO_ASCII | str.maketrans("、×·≈【】’", ";**=[]'"))
        .casefold()
    )
    text = _POWER.sub(r"e\1", " ".join(text.split()))
    return re.sub(r" ?([%/]) ?(?=\d)| (?=%)", lambda match: match[1] or "", text.replace("% ", "%;")).rstrip(".")


def _strip_labels(text: str, count: int | None, bias_last: bool) -> str:
    """Reduce `w=[1 2], b=3` to its numbers, and `40/300 = 13.33%` to its result if `count` is 1."""
    if count == 1:
        text = text.rpartition("=")[2].strip()
    prefix, *tokens = _LABEL.split(_DECORATION.sub(" ", text))
    labeled_values = list(zip(tokens[::2], tokens[1::2], strict=True))
    if bias_last:
        labeled_values.sort(key=lambda pair: bool(_BIAS.fullmatch(pair[0])))
    return " ".join([prefix, *(value for _, value in labeled_values)]).strip()


def _parse_list(text: str) -> list[Number]:
    """Parse separated numbers. A common factor may precede them, as MATLAB prints it: `1.0e-03 * [3.42 2.50]`."""
    factor = 1.0
    if factor_match := _FACTOR.fullmatch(text):
        factor = float(factor_match[1])
        text = factor_match[2]
    matches = [_NUMBER.fullmatch(token) for token in re.split(r"[\s,;\[\](){}]+", text) if token]
    if not all(matches):
        return []
    numbers = [_parse_number(match) for match in matches if match]
    return [(value * factor, resolution * factor) for value, resolution in numbers]


def _parse_number(match: re.Match[str]) -> Number:
    """Convert a match of `_NUMBER`, whose suffix is `%` or a denominator such as `/300`."""
    mantissa, decimals, bare_decimals, exponent, suffix = match.groups()
    scale = float(f"1e{exponent or 0}") / (100 if suffix == "%" else 1)
    if suffix and suffix != "%":
        denominator = float(suffix[1:]) or float("nan")
        return float(mantissa) * scale / denominator, 0.0
    decimal_count = min(len(decimals or bare_decimals or ""), 300)
    return float(mantissa) * scale, 10.0**-decimal_count * scale


def _parse_formula(text: str, features: Sequence[str]) -> list[Number]:
    """Return the weights and then the bias of a formula such as `g(x) = 2*x1 - x2 + 3`, or an empty list.

    A variable is a feature's name or its number. Each is replaced by `@index@` before the terms are parsed.
    """
    d = len(features)
    indices = {name: index for index, name in enumerate("xyz"[:d] if d <= 3 else "")}
    indices |= {form.format(index + 1): index for index in range(d) for form in ("x{}", "x_{}", "x({})")}
    indices |= {
        _normalize_text(name).replace(" ", ""): index for index, name in enumerate(features) if name[:1].isalpha()
    }
    text = re.sub(r"^[^\W\d]\w*(\([\w,]*\))?=(?!0$)|(>=?|=|≥)0$", "", text.replace(" ", ""))
    # An e between digits is an exponent, whatever the features are called.
    pattern = "|".join([r"(?<=\d)e[+-]?\d", *map(re.escape, sorted(indices, key=len, reverse=True))])
    text = re.sub(pattern, lambda name: f"@{indices[name[0]]}@" if name[0] in indices else name[0], text)
    terms = dict[int, Number]()
    position = 0
    while position < len(text):
        term = _TERM.match(text, position)
        if not term or not any(term.groups()[1:]):
            return []
        index = int(term[4] or d)  # The bias has index d.
        if index in terms:
            return []
        coefficient = term[2] or term[3]
        value, resolution = _parse_list(coefficient)[0] if coefficient else (1.0, 0.0)
        terms[index] = (value * (-1) ** term[1].count("-"), resolution)
        position = term.end()
    return [terms.get(index, (0.0, 0.0)) for index in range(d + 1)] if terms.keys() - {d} else []
