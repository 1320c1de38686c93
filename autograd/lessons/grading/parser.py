"""Parse a typed answer into its numbers and their precision.

The page's script uses the same patterns, so they keep to the syntax that JavaScript shares.
"""

import math
import re
from typing import NamedTuple

import numpy as np

from .messages import MESSAGES

MAX_ENTRY_LENGTH = 200  # characters. The patterns take quadratic time on some texts.

_FRACTIONS = {"½": "1/2", "⅓": "1/3", "⅔": "2/3", "¼": "1/4", "¾": "3/4", "⅕": "1/5", "⅛": "1/8"}

# Applied in order, these leave one spelling of each number.
REPLACEMENTS = [
    ("[−–]", "-"),
    (r"[()\[\]]", " "),
    *((f"(?<![0-9.]){character}(?![0-9.])", text) for character, text in _FRACTIONS.items()),
    (r"(?<=[-+/])\s+|\s+(?=/)", ""),
]

# The decimal separator is a point or a comma.
_DECIMAL_PATTERN = "([-+]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?)"
ANSWER_PATTERN = f"^{_DECIMAL_PATTERN}(?:/{_DECIMAL_PATTERN})?$"
# In 1,500 the comma may be a decimal separator or a thousands separator.
AMBIGUOUS_COMMA_PATTERN = "(?<![0-9])[1-9][0-9]{0,2},[0-9]{3}(?![0-9])"
# Captures an integer's trailing zeros after its first two digits, the decimals, and the exponent.
PRECISION_PATTERN = "^[-+]?(?:[0-9]{2,}?(0*)|[0-9]*(?:[.,]([0-9]*))?)(?:[eE]([-+]?[0-9]+))?$"


class Entry(NamedTuple):
    """One number of an answer, as the student typed it."""

    text: str
    number: float
    resolution: float  # the value of one unit in its last significant digit; 0 for a fraction


def parse_answer(text: str) -> float:
    """Return the number in a typed answer, or raise ValueError.

    >>> parse_answer("1.5"), parse_answer("3/2"), parse_answer("−0.335"), parse_answer("(-½)")
    (1.5, 1.5, -0.335, -0.5)
    """
    _validate_length(text, entry_count=1)
    normalized = _normalize_text(text)
    if re.search(AMBIGUOUS_COMMA_PATTERN, normalized):
        raise ValueError(MESSAGES["ambiguous_comma"].format(text=repr(text)))
    if match := re.match(ANSWER_PATTERN, normalized):
        numerator, denominator = (float(part.replace(",", ".")) for part in match.groups("1"))
        if denominator and math.isfinite(numerator / denominator):
            return numerator / denominator
    raise ValueError(MESSAGES["not_a_number"].format(text=repr(text)))


def parse_entries(answer: object, entry_count: int) -> list[Entry]:
    """Parse text, a number, a nested list or an array into `entry_count` entries, row by row.

    In the text of a vector or matrix, a comma always separates two entries.

    >>> [entry.text for entry in parse_entries("(1, -½)", 2)]
    ['1', '-1/2']
    >>> [entry.text for entry in parse_entries([[1, 2.0], [30.0, "0.40"]], 4)]
    ['1', '2.0', '30', '0.40']
    """
    if isinstance(answer, str) and entry_count > 1:
        _validate_length(answer, entry_count)
        answer = re.findall(r"[^\s,;]+", _normalize_text(answer))
    texts = [_format_item(item) for item in np.array(answer, dtype=object).ravel()]
    if len(texts) != entry_count:
        expected = "one number" if entry_count == 1 else f"{entry_count} numbers, row by row"
        raise ValueError(f"This answer needs {expected}, but has {len(texts)}.")
    return [Entry(text, parse_answer(text), parse_resolution(text)) for text in texts]


def parse_resolution(text: str) -> float:
    """Return the value of one unit in the last significant digit, or 0 for a fraction.

    An integer's trailing zeros are not significant, except within its first two digits.

    >>> [parse_resolution(text) for text in ("0.50", "3", "20", "1200", "1.5e-3", "1/3")]
    [0.01, 1.0, 1.0, 100.0, 0.0001, 0.0]
    """
    match = re.match(PRECISION_PATTERN, _normalize_text(text))
    if match is None:
        return 0.0
    trailing_zeros, decimals, exponent = match.groups("")
    return float(f"1e{len(trailing_zeros) - len(decimals) + int(exponent or 0)}")


def _validate_length(text: str, entry_count: int) -> None:
    if len(text) > MAX_ENTRY_LENGTH * entry_count:
        raise ValueError(MESSAGES["too_long"].format(limit=MAX_ENTRY_LENGTH))


def _format_item(item: object) -> str:
    """Return a number's text. Python prints 12 as 12.0, so that ".0" is not a typed digit."""
    if isinstance(item, str):
        return item
    return re.sub(r"(?<=\d\d)\.0$", "", str(item))


def _normalize_text(text: str) -> str:
    for pattern, replacement in REPLACEMENTS:
        text = re.sub(pattern, replacement, text)
    return text.strip()
