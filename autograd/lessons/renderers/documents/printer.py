"""Print names, numbers and formulas as the TeX that both pdflatex and MathJax read.

Symbols and Greek letters stay Unicode while a formula is assembled. `replace_symbols` comes last.
"""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

from ...symbolic import (
    MAX_PRIME_COUNT,
    Fragment,
    MessagePart,
    Name,
    Number,
    Precedence,
    Printer,
)

MAX_SHORT_TEX_LENGTH = 110  # in characters. TeX of this length is sure to fit on one line.
_MATH_DELIMITER = "\0"  # no name contains it, since names escape control characters
_ACCENT_COMMANDS = {"\N{COMBINING CIRCUMFLEX ACCENT}": r"\hat", "\N{COMBINING MACRON}": r"\bar"}


def parse_tex_table(table: str) -> dict[str, str]:
    """Parse a table in which each character is followed by its TeX, with spaces between."""
    words = table.split()
    return dict(zip(words[::2], words[1::2]))


_TEX_BY_SYMBOL = parse_tex_table(r"""
∂ \partial  × \times  · \cdot  ⊙ \odot  … \ldots  ℓ \ell  ∇ \nabla  → \to  ← \gets  ∞ \infty
≤ \le  ≥ \ge  ≈ \approx  ≠ \ne  ± \pm  ÷ \div  √ \surd  ∑ \Sigma  ∏ \Pi  ∈ \in  ‖ \Vert  ω \omega
∘ \circ  ⇒ \Rightarrow  ∝ \propto  ℝ \mathbf{R}  Γ \Gamma  Δ \Delta  Θ \Theta  Λ \Lambda  Ξ \Xi
Π \Pi  Σ \Sigma  Φ \Phi  Ψ \Psi  Ω \Omega  − -  ⁻ {^{-}}  ′ {^{\prime}}  ᵀ {^{\top}}  ° {^{\circ}}
½ \tfrac{1}{2}  ⅓ \tfrac{1}{3}  ⅔ \tfrac{2}{3}  ¼ \tfrac{1}{4}  ¾ \tfrac{3}{4}  █ \rule{0.5em}{1ex}
⁰ {^0}  ¹ {^1}  ² {^2}  ³ {^3}  ⁴ {^4}  ⁵ {^5}  ⁶ {^6}  ⁷ {^7}  ⁸ {^8}  ⁹ {^9}  ⁽ {^(}  ⁾ {^)}
₀ {_0}  ₁ {_1}  ₂ {_2}  ₃ {_3}  ₄ {_4}  ₅ {_5}  ₆ {_6}  ₇ {_7}  ₈ {_8}  ₉ {_9}  ⁺ {^+}  ⁿ {^n}
ⁱ {^i}  ᵏ {^k}  ˡ {^l}  ᵗ {^t}  ˣ {^x}  ᶻ {^z}  ᵢ {_i}  ⱼ {_j}  ₖ {_k}  ₙ {_n}  ₜ {_t}  ₓ {_x}
α \alpha  β \beta  γ \gamma  δ \delta  ε \epsilon  ζ \zeta  η \eta  θ \theta  ι \iota  κ \kappa
λ \lambda  μ \mu  ν \nu  ξ \xi  π \pi  ρ \rho  σ \sigma  τ \tau  υ \upsilon  φ \phi  χ \chi  ψ \psi
""")
MATH_SYMBOLS = "".join(_TEX_BY_SYMBOL)  # the characters that only math mode can typeset
_SYMBOL_TRANSLATION = str.maketrans(_TEX_BY_SYMBOL)


def replace_symbols(math: str) -> str:
    """Replace each symbol and Greek letter in `math` with its TeX command."""
    math = re.sub(rf"([{MATH_SYMBOLS}])(?=[^\W_])", r"\1 ", math)  # a space ends the command
    return math.translate(_SYMBOL_TRANSLATION).strip()


class DocumentPrinter(Printer, ABC):
    """Prints maths as TeX. A subclass adds the markup and the escaping of its document format."""

    # The final braces keep "]" and a following "(" from making a Markdown link.
    MATRIX_RANGE_TEMPLATE = r"[{}×{}\text{{, from }}{{{}}}\text{{ to }}{{{}}}]{{}}"
    ROW_SEPARATOR: ClassVar[str]  # between the rows of a matrix
    WORKING_SPACE: ClassVar[str]  # an empty block for a student to write in

    @abstractmethod
    def format_document(self, blocks: Iterable[str]) -> str:
        """Join `blocks` into the content of a file."""

    @abstractmethod
    def format_heading(self, text: str, level: int) -> str:
        """Format a heading. Level 0 is the title."""

    @abstractmethod
    def format_item(self, number: int, lines: Sequence[MessagePart]) -> str:
        """Format one item of a numbered list."""

    @abstractmethod
    def format_tabular(self, rows: Sequence[Sequence[MessagePart]]) -> str:
        """Format a table whose first row is its header."""

    @abstractmethod
    def format_inline_math(self, math: str) -> str:
        """Put `math` in the delimiters that embed it in a sentence."""

    @abstractmethod
    def format_prose(self, text: str) -> str:
        """Escape `text` that is outside any maths."""

    def format_sentence(self, part: MessagePart) -> str:
        """Format `part` as finished markup, in which prose and maths alternate."""
        pieces = self.format_message(part).split(_MATH_DELIMITER)
        return "".join(
            self.format_inline_math(piece) if index % 2 else self.format_prose(piece)
            for index, piece in enumerate(pieces)
        )

    def fit_to_line(self, math: str) -> str:
        """Keep `math`, which cannot break across lines, from running off the page."""
        return math

    # The rest overrides `Printer`.

    def wrap_math(self, text: str) -> str:
        return _MATH_DELIMITER + text + _MATH_DELIMITER

    def format_plain_name(self, name: Name) -> str:
        text = self._format_base(name.base)
        if name.subscript:
            text += f"_{{{name.subscript}}}"
        superscript = f"({name.layer})" if name.layer else ""
        if name.prime_count > MAX_PRIME_COUNT:
            superscript += f"[{name.prime_count + 1}]"
        else:
            superscript += r"\prime" * name.prime_count
        return f"{text}^{{{superscript}}}" if superscript else text

    def format_number(self, value: Number, digits: int | None = None) -> str:
        return re.sub(r"(?<=\d)e(−?\d+)", r" × 10^{\1}", super().format_number(value, digits))

    def format_grid(self, rows: Sequence[Sequence[str]]) -> str:
        entries = self.ROW_SEPARATOR.join(map(" & ".join, rows))
        return self.fit_to_line(rf"\begin{{bmatrix}} {entries} \end{{bmatrix}}")

    def parenthesize(self, text: str) -> str:
        if "bmatrix" in text:
            return self.fit_to_line(rf"\left({text}\right)")
        # Between \left and \right, a long sum could not break.
        return rf"\biggl({text}\biggr)" if r"\frac" in text else f"({text})"

    def format_derivative(self, numerator: Name, denominator: Name) -> str:
        top, bottom = map(self.format_operand_name, (numerator, denominator))
        return rf"\frac{{∂{top}}}{{∂{bottom}}}"

    def format_quotient(self, numerator: Fragment, denominator: Fragment) -> Fragment:
        both = numerator.text + denominator.text
        if len(both) > MAX_SHORT_TEX_LENGTH or "bmatrix" in both:
            return super().format_quotient(numerator, denominator)
        return Fragment(rf"\frac{{{numerator.text}}}{{{denominator.text}}}", Precedence.QUOTIENT)

    def format_power(self, base: str, exponent: Fragment) -> str:
        return f"{base}^{{{self.fit_to_line(exponent.text)}}}"

    def _format_base(self, base: str) -> str:
        """Set one letter in italics, with any accent, and a longer name upright."""
        letters = unicodedata.normalize("NFD", base)
        if re.fullmatch("[a-zA-Z]", letters):
            return letters
        if re.fullmatch("[a-zA-Zα-ξπρσ-ω].", letters) and letters[1] in _ACCENT_COMMANDS:
            return f"{_ACCENT_COMMANDS[letters[1]]}{{{letters[0]}}}"
        return self.format_text(base)
