"""The rules by which a `Printer` writes each kind of call: its operators and its parentheses."""

from collections.abc import Callable
from enum import IntEnum
from itertools import batched
from typing import TYPE_CHECKING, NamedTuple

from . import ops
from .expressions import Call, Constant, Expr, Symbol
from .names import Name
from .ops import CallKind
from .rounding import is_large_matrix

if TYPE_CHECKING:
    from .printer import Printer

_MAX_TERM_COUNT = 24  # of a longer sum, only the first and last terms are written
_MAX_ABBREVIATED_TERM_COUNT = 4
_FUNCTION_NAMES = {
    CallKind.LOG: "ln",
    CallKind.SIGMOID: "σ",
    CallKind.RELU: "ReLU",
    CallKind.LEAKY_RELU: "LeakyReLU",
    CallKind.MAXIMUM: "max",
    CallKind.MINIMUM: "min",
}


class Precedence(IntEnum):
    """How tightly the outermost operator of a text binds."""

    SUM = 0
    QUOTIENT = 1
    PRODUCT = 2
    POWER = 3
    ATOM = 4


class Fragment(NamedTuple):
    """The text of an expression, and its precedence."""

    text: str
    precedence: Precedence = Precedence.ATOM


class Style(NamedTuple):
    """Whether symbols are written as their values, and to how many significant digits."""

    as_numbers: bool
    digits: int


def get_function_name(call: Call) -> str:
    """Return the name of the op as it is written in mathematics, such as "ln" or "σ"."""
    return _FUNCTION_NAMES.get(call.kind, call.op.name)


class CallFormatter(NamedTuple):
    """Formats one call. `is_leading` is False after an operator, where −2 needs parentheses."""

    printer: Printer
    call: Call
    style: Style
    is_leading: bool

    def format_call(self) -> Fragment:
        """Apply the rule for the call's kind."""
        return _RULES.get(self.call.kind, CallFormatter.format_function)(self)

    def format_sum(self) -> Fragment:
        """a + b − c, or a + … + z if the sum is long."""
        first, *others = self.call.args
        texts = [self._format_operand(first, Precedence.SUM, is_leading=True)]
        limit = _MAX_ABBREVIATED_TERM_COUNT if self.printer.abbreviates_sums else _MAX_TERM_COUNT
        if len(self.call.args) > limit:
            texts.append("+ …")
            others = others[-1:]
        for term in others:
            if term.kind is CallKind.NEGATE:
                texts.append("− " + self._format_operand(term.args[0], Precedence.QUOTIENT))
            else:
                texts.append("+ " + self._format_operand(term, Precedence.SUM))
        return Fragment(" ".join(texts), Precedence.SUM)

    def format_difference(self) -> Fragment:
        """a − b, as the sum of a and −b."""
        left, right = self.call.args
        return self.printer.format_expr(Call(ops.SUM, (left, -right), self.call.value), self.style)

    def format_negation(self) -> Fragment:
        """−a"""
        operand = self._format_operand(self.call.args[0], Precedence.QUOTIENT)
        return Fragment("−" + operand, Precedence.QUOTIENT)

    def format_product(self) -> Fragment:
        """w·x or 2x in symbols, and 3 × 2 in numbers and in the chain rule."""
        first, second = self.call.args
        if first.is_matrix and second.is_matrix:
            return self.format_elementwise_product()
        is_chain_rule = self.call.kind is CallKind.CHAIN_PRODUCT
        if isinstance(first, Symbol) and isinstance(second, Constant) and not is_chain_rule:
            first, second = second, first
        left = self._format_operand(first, Precedence.PRODUCT, self.is_leading)
        right = self._format_operand(second, Precedence.PRODUCT)
        if self.style.as_numbers or is_chain_rule:
            return Fragment(f"{left} × {right}", Precedence.PRODUCT)
        return Fragment(self.printer.format_product(first, left, right), Precedence.PRODUCT)

    def format_elementwise_product(self) -> Fragment:
        """a ⊙ b"""
        first, second = self.call.args
        left = self._format_operand(first, Precedence.POWER, self.is_leading)
        right = self._format_operand(second, Precedence.PRODUCT)
        return Fragment(f"{left} ⊙ {right}", Precedence.QUOTIENT)

    def format_matrix_product(self) -> Fragment:
        """Wx, or weights·x if a name has several letters."""
        if self.style.as_numbers:
            separator = " "
        else:
            separator = "·" if any(map(_has_long_name, self.call.find_symbols())) else ""
        factors = [self._format_operand(arg, Precedence.PRODUCT) for arg in self.call.args]
        return Fragment(separator.join(factors), Precedence.PRODUCT)

    def format_quotient(self) -> Fragment:
        """a/b"""
        return self.printer.format_quotient(*self._format_arguments())

    def format_power(self) -> Fragment:
        """a², or (a⁽¹⁾)² if the name has a superscript of its own."""
        base, exponent = self.call.args
        base_text = self._format_operand(base, Precedence.ATOM)
        if not self.style.as_numbers and _has_superscript(base):
            base_text = self.printer.parenthesize(base_text)
        text = self.printer.format_power(base_text, self.printer.format_expr(exponent, self.style))
        return Fragment(text, Precedence.POWER)

    def format_transpose(self) -> Fragment:
        """Wᵀ in symbols, and the transposed matrix in numbers."""
        if self.style.as_numbers:
            return self._format_value()
        return Fragment(self._format_operand(self.call.args[0], Precedence.ATOM) + "ᵀ")

    def format_table(self) -> Fragment:
        """A grid of formulas, or of their values if there are too many."""
        if self.style.as_numbers or is_large_matrix(self.call.value):
            return self._format_value()
        texts = [fragment.text for fragment in self._format_arguments()]
        return Fragment(self.printer.format_grid(list(batched(texts, self.call.matrix.shape[1]))))

    def format_function(self) -> Fragment:
        """f(a, b)"""
        texts = [fragment.text for fragment in self._format_arguments()]
        return Fragment(self.printer.format_function(get_function_name(self.call), texts))

    def _format_value(self) -> Fragment:
        return Fragment(self.printer.format_matrix(self.call.matrix, self.style.digits))

    def _format_arguments(self) -> list[Fragment]:
        return [self.printer.format_expr(arg, self.style) for arg in self.call.args]

    def _format_operand(self, operand: Expr, required: Precedence, is_leading: bool = False) -> str:
        """Parenthesize `operand` if it binds less than `required`, or would repeat a sign."""
        text, precedence = self.printer.format_expr(operand, self.style, is_leading)
        repeats_sign = text.startswith("−") and not is_leading
        return self.printer.parenthesize(text) if precedence < required or repeats_sign else text


_RULES: dict[CallKind, Callable[[CallFormatter], Fragment]] = {
    CallKind.SUM: CallFormatter.format_sum,
    CallKind.SUBTRACT: CallFormatter.format_difference,
    CallKind.NEGATE: CallFormatter.format_negation,
    CallKind.MULTIPLY: CallFormatter.format_product,
    CallKind.CHAIN_PRODUCT: CallFormatter.format_product,
    CallKind.MATRIX_PRODUCT: CallFormatter.format_matrix_product,
    CallKind.DIVIDE: CallFormatter.format_quotient,
    CallKind.POWER: CallFormatter.format_power,
    CallKind.TRANSPOSE: CallFormatter.format_transpose,
    CallKind.TABLE: CallFormatter.format_table,
}


def _has_long_name(symbol: Symbol) -> bool:
    return isinstance(symbol.name, Name) and len(symbol.name.base) > 1


def _has_superscript(expr: Expr) -> bool:
    return isinstance(expr.name, Name) and bool(expr.name.layer or expr.name.prime_count)
