"""Text utilities: normalize user input, and format a list for a sentence."""

import re
import unicodedata
from collections.abc import Iterable

# Matches the Unicode names of the invisible characters that are not in category Cf.
INVISIBLE_CHARACTER_PATTERN = "VARIATION SELECTOR|GRAPHEME JOINER|HANGUL .*FILLER"
# Unicode classifies these two as symbols, but they also close a quoted URL.
CLOSING_SYMBOLS = ">`"


def normalize_text(text: str) -> str:
    """Return `text` in lowercase NFKC form, for comparison with a known name.

    Invisible characters, surrounding whitespace and trailing punctuation are removed.
    """
    # Normalize per character: a long run of combining marks would take quadratic time.
    normalized = "".join(unicodedata.normalize("NFKC", char) for char in text)
    chars = [
        char
        for char in normalized
        if unicodedata.category(char) != "Cf"
        and not re.search(INVISIBLE_CHARACTER_PATTERN, unicodedata.name(char, ""))
    ]
    # Dictation produces "Rock.", and a URL in a sentence gains the next punctuation.
    while chars and is_punctuation_or_space(chars[-1]):
        chars.pop()
    return "".join(chars).lstrip().lower()


def is_punctuation_or_space(char: str) -> bool:
    """Return whether `char` is Unicode punctuation, a closing symbol or whitespace."""
    is_punctuation = unicodedata.category(char).startswith("P")
    return is_punctuation or char in CLOSING_SYMBOLS or char.isspace()


def join_with_or(items: Iterable[object]) -> str:
    """Format `items` as alternatives: "1, 2 or 3"."""
    *leading, last = map(str, items)
    return f"{', '.join(leading)} or {last}" if leading else last
