"""Print names, numbers, formulas and sentences as Unicode text. A subclass prints them as TeX."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from string.templatelib import Template
from typing import ClassVar

import numpy as np

from autograd.extend import FloatArray

from .call_rules import CallFormatter, Fragment, Precedence, Style
from .equations import Equation, MessagePart, evaluate_arguments, join_sides
from .expressions import Call, Constant, Expr
from .names import SUPERSCRIPTS, AnyName, Derivative, FunctionDerivative, Name, QualifiedName
from .ops import Number
from .rounding import (
    choose_display_digits,
    find_sufficient_digits,
    format_significant,
    is_large_matrix,
)

_FORMULA_PATTERN = re.compile(r"[-−+*/^<>= ]|^[\d.]")  # matches the label "a + b"
_PRODUCT_PATTERN = re.compile("[e×−]")  # matches −2 and 1e5
_CAN_FOLLOW_COEFFICIENT = re.compile(r"\(|[a-df-zA-Zŷα-ω](?![a-zA-Z(])")  # 2x, but 2·sin(x)


@dataclass(frozen=True)
class Printer:
    """Formats symbolic data with `digits` significant digits, or more where a line needs them."""

    digits: int = 4
    abbreviates_sums: bool = False  # whether a sum of over four terms keeps only its ends

    MATRIX_RANGE_TEMPLATE: ClassVar[str] = "[{}×{}, from {} to {}]"

    def format_message(self, part: MessagePart) -> str:
        """Format a sentence or one part of it. The items of a list are joined with commas."""
        match part:
            case str() | int():
                return str(part)
            case Template():
                pieces = [piece if isinstance(piece, str) else piece.value for piece in part]
                return "".join(map(self.format_message, pieces))
            case Equation():
                return self.wrap_math(self.format_equation(part))
            case Expr():
                return self.wrap_math(self.format_name(part.name) or self.format_formula(part))
            case float() | np.ndarray():
                return self.wrap_math(self.format_number(part))
        return ", ".join(map(self.format_message, part))

    def format_equation(self, equation: Equation) -> str:
        """Format "name = symbols = numbers = result", omitting numbers that would not add up."""
        result, formula = equation.result, equation.formula
        digits = max(self.digits, equation.min_digits)
        sides = [self.format_name(result.name)]
        if formula is not None:
            operand_digits = find_sufficient_digits(formula, result, digits)
            style = Style(as_numbers=False, digits=operand_digits or digits)
            sides.append(self.format_expr(equation.symbolic_formula or formula, style).text)
            sides.append(self._format_numbers(formula, operand_digits))
        if equation.shows_arguments and isinstance(formula, Call):
            call = evaluate_arguments(formula)
            sides.append(self._format_numbers(call, find_sufficient_digits(call, result, digits)))
        return join_sides(*sides, self.format_number(result.display_value, digits))

    def format_definition(self, symbol: Expr, formula: Expr | None) -> str:
        """Format "name = symbols", or only the name if `formula` is None."""
        right_side = self.format_formula(formula, symbol) if formula else ""
        return join_sides(self.format_name(symbol.name), right_side)

    def format_formula(self, formula: Expr, result: Expr | None = None) -> str:
        """Format `formula` in symbols. Its constants get the digits that `result` needs."""
        digits = None if result is None else find_sufficient_digits(formula, result, self.digits)
        return self.format_expr(formula, Style(False, digits or self.digits)).text

    def format_expr(self, expr: Expr, style: Style, is_leading: bool = True) -> Fragment:
        """Format `expr`. `is_leading` is False after an operator, where −2 needs parentheses."""
        if isinstance(expr, Call):
            return CallFormatter(self, expr, style, is_leading).format_call()
        if expr.name and not style.as_numbers:
            is_phrase = isinstance(expr.name, QualifiedName)
            precedence = Precedence.QUOTIENT if is_phrase else Precedence.ATOM
            return Fragment(self.format_operand_name(expr.name), precedence)
        text = self.format_number(expr.display_value, choose_display_digits(expr, style.digits))
        is_product = not expr.is_matrix and _PRODUCT_PATTERN.search(text)
        return Fragment(text, Precedence.PRODUCT if is_product else Precedence.ATOM)

    def format_name(self, name: AnyName | None) -> str:
        """Format any kind of name. None gives an empty string."""
        match name:
            case Name():
                return self.format_plain_name(name)
            case Derivative(numerator, denominator):
                return self.format_derivative(numerator, denominator) + self._format_via(name)
            case QualifiedName(qualifier, plain_name):
                return self.format_text(f"{qualifier} ") + self.format_name(plain_name)
            case FunctionDerivative(function, argument):
                return self.format_function(function + "′", [self.format_name(argument)])
        return ""

    def format_operand_name(self, name: AnyName) -> str:
        """Format `name` for use in a formula, in parentheses if it would read as a formula."""
        text = self.format_name(name)
        is_formula = isinstance(name, Name) and _FORMULA_PATTERN.search(name.base)
        is_contribution = isinstance(name, Derivative) and name.via
        return self.parenthesize(text) if is_formula or is_contribution else text

    def format_number(self, value: Number, digits: int | None = None) -> str:
        """Format a scalar or a matrix to `digits` significant digits, by default the printer's."""
        if isinstance(value, np.ndarray):
            return self.format_matrix(value, digits)
        text = format_significant(value, digits or self.digits)
        text = text.replace("-", "−").replace("inf", "∞")
        return re.sub(r"e\+?(−?)0?", r"e\1", text) if "e" in text else text

    def format_matrix(self, matrix: FloatArray, digits: int | None = None) -> str:
        """Format the entries of `matrix`, or only its shape and range if it is large."""
        if is_large_matrix(matrix):
            minimum = self.format_number(matrix.min())
            maximum = self.format_number(matrix.max())
            return self.MATRIX_RANGE_TEMPLATE.format(*matrix.shape, minimum, maximum)
        rows = [[self.format_number(entry, digits) for entry in row] for row in matrix.tolist()]
        return self.format_grid(rows)

    def format_function(self, name: str, arguments: Sequence[str]) -> str:
        return self.format_text(name) + self.parenthesize(", ".join(arguments))

    def format_cells(self, rows: Iterable[Iterable[MessagePart]]) -> list[list[str]]:
        return [list(map(self.format_message, row)) for row in rows]

    def format_table(
        self, rows: Iterable[Iterable[MessagePart]], align: Callable[[str, int], str] = str.ljust
    ) -> list[str]:
        """Return the lines of a table, with each cell padded to its column's width by `align`."""
        cells = self.format_cells(rows)
        widths = [max(map(len, column)) for column in zip(*cells)]
        return ["  ".join(map(align, row, widths)).rstrip() for row in cells]

    def _format_numbers(self, formula: Expr, digits: int | None) -> str:
        return self.format_expr(formula, Style(True, digits)).text if digits else ""

    def _format_via(self, derivative: Derivative) -> str:
        via = derivative.via
        if via is None:
            return ""
        if via == derivative.numerator:
            return self.format_text(" direct")
        return self.format_text(" via ") + self.format_name(via)

    # A printer for another notation overrides the rest.

    def wrap_math(self, text: str) -> str:
        """Mark `text` as mathematics within a sentence."""
        return text

    def format_text(self, text: str) -> str:
        """Format words within mathematics."""
        return text

    def format_plain_name(self, name: Name) -> str:
        return str(name)

    def parenthesize(self, text: str) -> str:
        return f"({text})"

    def format_derivative(self, numerator: Name, denominator: Name) -> str:
        return f"∂{self.format_operand_name(numerator)}/∂{self.format_operand_name(denominator)}"

    def format_product(self, first_factor: Expr, left: str, right: str) -> str:
        """Join the texts of two factors with a dot, or with nothing as in 2x and ½(y − t)²."""
        is_coefficient = (
            isinstance(first_factor, Constant)
            and re.fullmatch(r"−?[\d.]+", left)
            and abs(first_factor.scalar) not in (0, 1)
        )
        if is_coefficient and _CAN_FOLLOW_COEFFICIENT.match(right):
            return re.sub(r"^(−?)0\.5$", r"\1½", left) + right
        return f"{left}·{right}"

    def format_quotient(self, numerator: Fragment, denominator: Fragment) -> Fragment:
        left = self._parenthesize_below(Precedence.PRODUCT, numerator)
        right = self._parenthesize_below(Precedence.POWER, denominator)
        return Fragment(f"{left}/{right}", Precedence.QUOTIENT)

    def format_power(self, base: str, exponent: Fragment) -> str:
        if re.fullmatch(r"−?\d+", exponent.text):
            return base + exponent.text.translate(SUPERSCRIPTS)
        return f"{base}^{self._parenthesize_below(Precedence.ATOM, exponent)}"

    def format_grid(self, rows: Sequence[Sequence[str]]) -> str:
        """Format the entries of a matrix. A single column is written as a tuple."""
        if len(rows[0]) == 1:
            return self.parenthesize(", ".join(row[0] for row in rows))
        return "[[" + "], [".join(map(", ".join, rows)) + "]]"

    def _parenthesize_below(self, required: Precedence, fragment: Fragment) -> str:
        return self.parenthesize(fragment.text) if fragment.precedence < required else fragment.text
