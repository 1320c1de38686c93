"""Text for consoles that cannot show ∂ or subscripts, such as redirected output on Windows."""

import re
import sys
import unicodedata

_ASCII_BY_SYMBOL = str.maketrans(
    {
        "∂": "d",
        "−": "-",
        "×": "*",
        "·": "*",
        "→": "->",
        "←": "<-",
        "…": "...",
        "′": "'",
        "½": "(1/2)",
        "ᵀ": "^T",
        "≈": "~",
        "≤": "<=",
        "≥": ">=",
        "\N{COMBINING CIRCUMFLEX ACCENT}": "_hat",
        "\N{COMBINING MACRON}": "_bar",
        # These are one character for one, so that matrices stay aligned.
        "⊙": "o",
        **dict.fromkeys("⎡⎢⎣", "["),
        **dict.fromkeys("⎤⎥⎦", "]"),
    }
)
_GREEK_LETTER_NAMES = {"η": "lr", "σ": "sigmoid", "λ": "lambda"}  # others use their Unicode name


def to_printable(text: str) -> str:
    """Return `text` unchanged if standard output can encode it, and otherwise in ASCII."""
    try:
        text.encode(getattr(sys.stdout, "encoding", None) or "utf-8")
    except UnicodeEncodeError:
        return _transliterate(text)
    return text


def print_text(text: str) -> None:
    """Print `text` in a form that standard output can encode."""
    print(to_printable(text), flush=True)


def _transliterate(text: str) -> str:
    text = re.sub("(?<=[0-9])×(?=[0-9])", "x", text)  # a shape
    text = re.sub("⁽.*?⁾|[⁻⁰¹²³⁴-⁹]+", _mark_superscript, text)
    text = re.sub("(?<=[α-ωᵀ])(?=[a-zA-Zα-ω])", " ", text)  # δx is "delta x"
    text = re.sub("[α-ω]", _spell_greek_letter, text).translate(_ASCII_BY_SYMBOL)
    text = unicodedata.normalize("NFKD", text)  # ₁ is 1, ℓ is l, and an accent follows its letter
    return text.translate(_ASCII_BY_SYMBOL).encode("ascii", "namereplace").decode()


def _mark_superscript(match: re.Match[str]) -> str:
    """Mark a power with ^, and a layer's number with _ so that it does not read as a power."""
    return ("_" if match[0].startswith("⁽") else "^") + match[0]


def _spell_greek_letter(match: re.Match[str]) -> str:
    letter = match[0]
    return _GREEK_LETTER_NAMES.get(letter) or unicodedata.name(letter).split()[-1].lower()
