"""Mathematical names as data, so that each printer can typeset them in its own way."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

SUPERSCRIPTS = str.maketrans("−0123456789()", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾")
MAX_PRIME_COUNT = 3  # beyond it, a number in brackets replaces the primes

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# There is no ξ, since `xi` usually means an item of x.
_GREEK_LETTERS = {
    unicodedata.name(letter).split()[-1].lower(): letter for letter in "αβγδεζηθκμνπρστφχψω"
}
_GREEK_LETTERS |= {"eps": "ε", "lam": "λ", "lambda_": "λ"}
_ACCENTS = {"hat": "\N{COMBINING CIRCUMFLEX ACCENT}", "bar": "\N{COMBINING MACRON}"}
_IDENTIFIER_PARTS = re.compile(
    r"""
    (?P<base>.+?)
    (?:_?(?P<accent>hat|bar))?
    (?:_?(?P<digits>\d+))?
    (?:_(?P<final_accent>hat|bar))?
    """,
    re.DOTALL | re.VERBOSE,
)


class Name(NamedTuple):
    """A plain name. w₂₁⁽¹⁾ has the base "w", the subscript "21" and the layer 1."""

    base: str
    subscript: str = ""
    layer: int = 0  # 0 for no superscript
    prime_count: int = 0  # distinguishes two names that would read alike

    def append_subscript(self, index: int | str) -> Name:
        """Return this name with `index` as one more subscript."""
        return self._replace(subscript=",".join(filter(None, [self.subscript, str(index)])))

    def __str__(self) -> str:
        text = self.base + self.subscript.translate(_SUBSCRIPTS)
        if self.layer:
            text += f"({self.layer})".translate(SUPERSCRIPTS)
        if self.prime_count > MAX_PRIME_COUNT:
            return f"{text}[{self.prime_count + 1}]"
        return text + "′" * self.prime_count


class Derivative(NamedTuple):
    """∂numerator/∂denominator. With `via`, only the contribution that passes through that node."""

    numerator: Name
    denominator: Name
    via: Name | None = None


class QualifiedName(NamedTuple):
    """A name after a word, such as "new w"."""

    qualifier: str
    name: Name


class FunctionDerivative(NamedTuple):
    """The derivative of a function at an argument, such as g′(z)."""

    function: str
    argument: Name


type AnyName = Name | Derivative | QualifiedName | FunctionDerivative


def join_indices(*indices: int | str) -> str:
    """Write indices as one subscript, with commas if one of them has several digits."""
    texts = [str(index) for index in indices]
    separator = "," if any(len(text) > 1 for text in texts) else ""
    return separator.join(texts)


def strip_indices(variable: str) -> str:
    """Return "W" for "W[1][2]"."""
    return variable.partition("[")[0]


def parse_indices(variable: str) -> tuple[int, ...]:
    """Return (1, 2) for "W[1][2]"."""
    return tuple(map(int, re.findall(r"\[(\d+)\]", variable)))


def append_indices(variable: str, indices: tuple[int, ...]) -> str:
    """Return "W[1][2]" for "W" and (1, 2)."""
    return variable + "".join(f"[{index}]" for index in indices)


@lru_cache(4096)
def typeset_variable(variable: str) -> Name:
    """Convert a Python variable to the name that it would have in mathematics.

    >>> [str(typeset_variable(name)) for name in ("w1", "y_hat", "theta_0", "W[1][2]", "my_loss")]
    ['w₁', 'ŷ', 'θ₀', 'W₁₂', 'my_loss']
    """
    identifier = strip_indices(variable)
    subscript = join_indices(*parse_indices(variable))
    match = _IDENTIFIER_PARTS.fullmatch(identifier)
    assert match  # every part but the base is optional
    base = _GREEK_LETTERS.get(match["base"], match["base"])
    if accent := match["accent"] or match["final_accent"]:
        takes_accent = len(base) == 1 and (accent == "hat" or "_bar" in identifier)
        if not takes_accent:
            return Name(identifier, subscript)
        base = unicodedata.normalize("NFC", base + _ACCENTS[accent])
    return Name(escape_unprintable(base), match["digits"] or "").append_subscript(subscript)


def escape_unprintable(text: str) -> str:
    """Replace control characters, which neither SVG nor a terminal shows, with their escapes."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
