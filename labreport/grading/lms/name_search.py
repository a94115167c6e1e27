"""Finding students' names and numbers inside a file name."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from labreport.i18n.translator import HAN_RANGES
from labreport.utils.text import normalize_name

MAX_KEY_TOKENS = 12
MIN_NUMBER_LENGTH = 4
MIN_WORD_LENGTH = 3
"""Inside a longer text, a shorter number or word identifies no student."""

# These are compiled on first use, since a pattern that contains HAN is slow to compile.
_TOKEN = rf"[{HAN_RANGES}]|\d+|[^\W\d_{HAN_RANGES}]+"
_CHINESE_STOP_WORDS = (
    "第?[一二三四五六七八九十]+[次章周週组組班]|(实验|實驗|作业|作業)[一二三四五六七八九十]?|报告|報告|模式识别|模式識別"
    "|图形识别|圖形識別|圖形辨識|机器学习|機器學習|上机|上機|课程|課程|代码|代碼|程式|程序|答案|答题|答題|结果|結果|提交"
    "|繳交|补交|補交|修改|最终|最終|副本|姓名|学号|學號|同学|同學|小组|小組|组长|組長|组员|組員|成员|成員|分类器?|分類器?"
    "|感知[器机機]|贝叶斯|貝氏|聚类|分群|线性|線性|判别|判別"
)
_STOP_WORD = re.compile(
    r"labs?|hw|homework|assignment|exp|experiment|ex|exercise|project|report|answers?|sheet|spec|submission|solution"
    r"|code|final|late|copy|old|new|v|version|group|team|and|with|by"
)
_YEAR = re.compile(r"20[23]\d")
_NAME_SEPARATORS = ("", " ", "-", "'", "’", ".", ". ")
_NAME_DOTS = "·•・‧"


def normalize_key(text: str) -> str:
    """Remove case, punctuation and leading zeros, as Canvas and Excel do. Separate numbers stay separate."""
    numbers_and_words = re.sub(r"(?<=\d)[\W_]+(?=\d)", "\0", normalize_name(text))
    return re.sub(r"[^\w\0]|_", "", numbers_and_words).lstrip("0")


def is_chinese(text: str) -> bool:
    """Return whether `text` starts with a Chinese character."""
    return not text.isascii() and bool(re.match(f"[{HAN_RANGES}]", text))


class Mention(NamedTuple):
    """A key of the roster that occurs in a file name."""

    key: str
    is_delimited: bool
    """False if it may be part of a longer name, as 王明 is of 王明华, or Ann Lee of Mary Ann Lee."""


class _Span(NamedTuple):
    """The character range of a roster key in a normalized file name."""

    start: int
    end: int
    key: str


@dataclass
class NameIndex:
    """The normalized names, numbers and user names of a roster."""

    rows_by_key: dict[str, set[int]] = field(default_factory=dict)
    """The row indices for each entire name, number or user name, as `normalize_key` returns it."""
    rows_by_name_word: dict[str, set[int]] = field(default_factory=dict)
    """The row indices for each single word of a name that is not Chinese."""
    context_words: set[str] = field(default_factory=set)
    """The roster's other cells, such as departments, which can adjoin a name without extending it."""

    def find_mentions(self, file_name: str) -> list[Mention]:
        """Return each key in `file_name` that is not inside a longer key."""
        text = normalize_name(file_name)
        spans = list(_find_spans(text, self.rows_by_key))
        spans = [span for span in spans if not any(_contains_span(other, span) for other in spans)]
        return [Mention(span.key, self._is_delimited(text, span, spans)) for span in spans]

    def _is_delimited(self, text: str, span: _Span, spans: list[_Span]) -> bool:
        """Return whether the text around `span` cannot be the rest of a longer name."""
        if any(map(str.isdecimal, span.key)):
            return True
        # The adjacent text ends at the next name, unless that is one character, which could belong to this name.
        names = [other for other in spans if len(other.key) > 1]
        start = max((other.end for other in names if other.end <= span.start), default=0)
        end = min((other.start for other in names if other.start >= span.end), default=len(text))
        before = text[start : span.start]
        after = text[span.end : end]
        if is_chinese(span.key):
            conjunctions = ("和", "与", "與", "及")
            before = "" if start > 0 and before in conjunctions else before
            after = "" if end < len(text) and after in conjunctions else after
            return self._is_chinese_start(before) and self._is_chinese_end(after)
        return self._is_delimited_by_words(text[span.start : span.end], before, after)

    def _is_chinese_start(self, before: str) -> bool:
        """Return whether a Chinese name can start after the text `before`."""
        if not before or not (is_chinese(before[-1]) or before[-1] in _NAME_DOTS):
            return True
        is_stop_word = re.search(rf"({_CHINESE_STOP_WORDS}|\d[班组組级級号號])$", before)
        return bool(is_stop_word) or before.endswith(tuple(self.context_words))

    def _is_chinese_end(self, after: str) -> bool:
        """Return whether a Chinese name can end before the text `after`."""
        if not after or not (is_chinese(after) or after[0] in _NAME_DOTS):
            return True
        return bool(re.match(rf"{_CHINESE_STOP_WORDS}|的|第\d", after)) or after.startswith(tuple(self.context_words))

    def _is_delimited_by_words(self, name: str, before: str, after: str) -> bool:
        """Return whether the words next to the non-Chinese `name` cannot be part of it."""
        if re.match(r"\d{1,3}(?!\d)", after):  # jdoe2 is another user than jdoe.
            return False
        previous_word = re.search(rf"(?P<word>[^\W\d_{HAN_RANGES}]+)(?P<separator>[\W_]*)$", before)
        next_word = re.match(rf"(?P<separator>[\W_]*)(?P<word>[^\W\d_{HAN_RANGES}]+)", after)
        name_separators = {*_NAME_SEPARATORS, *re.findall(r"[\W_]+", name)}
        for adjacent in filter(None, (previous_word, next_word)):
            if _STOP_WORD.fullmatch(adjacent["word"]):
                continue
            if adjacent["separator"] in name_separators or name in self.rows_by_name_word:
                return False
        return True


def list_numbers(text: str) -> list[str]:
    """Return the digit sequences of `text` that could be student numbers."""
    return [number for number in re.findall(r"\d+", normalize_name(text)) if _is_identifying(number)]


def _is_identifying(text: str) -> bool:
    """Return whether `text` is specific enough to identify a student. A year is not."""
    if text.isdecimal():
        return len(text) >= MIN_NUMBER_LENGTH and not _YEAR.fullmatch(text)
    return is_chinese(text) or len(text) >= MIN_WORD_LENGTH


def _find_spans(text: str, keys: Container[str]) -> Iterator[_Span]:
    """Yield each sequence of up to MAX_KEY_TOKENS tokens in `text` that normalizes to one of `keys`."""
    tokens = list(re.finditer(_TOKEN, text))
    for index, first in enumerate(tokens):
        for last in tokens[index : index + MAX_KEY_TOKENS]:
            candidate = text[first.start() : last.end()]
            key = normalize_key(candidate)
            if key in keys and _is_identifying(candidate):
                yield _Span(first.start(), last.end(), key)


def _contains_span(outer: _Span, inner: _Span) -> bool:
    return outer != inner and outer.start <= inner.start and inner.end <= outer.end
