"""Normalization of cell text and of names that users type."""

import unicodedata

INVISIBLE_CHARACTERS = dict.fromkeys([0, 0x1A, 0xAD, *range(0x200B, 0x2010), *range(0x202A, 0x202F), 0x2060, 0xFEFF])
"""A `str.translate` table that deletes NUL, Ctrl-Z, the soft hyphen, and zero-width and directional characters."""

FULL_WIDTH_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x2212: "-", 0x2013: "-", 0x3002: "."}
"""A `str.translate` table from full-width forms, the minus sign, the en dash and the Chinese period to ASCII."""

QUOTE_PAIRS = ("''", '""', "“”", "‘’")


def clean_text(text: str) -> str:
    """Remove invisible characters, surrounding whitespace and one pair of surrounding quotes."""
    if not text.isprintable():
        text = text.translate(INVISIBLE_CHARACTERS)
    text = text.strip()
    if len(text) > 1 and text[0] + text[-1] in QUOTE_PAIRS:
        return text[1:-1].strip()
    return text


def normalize_name(name: str) -> str:
    """Return the form in which names are compared, which ignores case, character width and repeated spaces."""
    return " ".join(unicodedata.normalize("NFKC", clean_text(name)).casefold().split())
