"""Split an equation into columns, each with its symbols above its numbers, as on a blackboard."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import NamedTuple

from autograd.extend import FloatArray

from ..symbolic import (
    CallKind,
    Equation,
    Expr,
    Fragment,
    Printer,
    Style,
    Symbol,
    find_sufficient_digits,
)

_PLACEHOLDER = "\0"  # no name contains it, since names escape control characters


class Column(NamedTuple):
    """One operand of an equation, or the operators between two operands."""

    symbols: str
    numbers: str | FloatArray
    expr: Expr | None = None  # None for operators


@dataclass(frozen=True)
class _SplittingPrinter(Printer):
    """Prints a placeholder for each matrix and labelled expression, and collects those."""

    labelled: Container[Expr] = ()
    collected: list[Expr] = field(default_factory=list)

    def format_expr(self, expr: Expr, style: Style, is_leading: bool = True) -> Fragment:
        if not _is_matrix_operand(expr) and expr not in self.labelled:
            return super().format_expr(expr, style, is_leading)
        self.collected.append(expr)
        in_symbols = Printer().format_expr(expr, style._replace(as_numbers=False))
        return Fragment(_PLACEHOLDER, in_symbols.precedence)


def split_equation(equation: Equation, labelled: Container[Expr], printer: Printer) -> list[Column]:
    """Return the columns of `equation`: one for the result, each matrix and each of `labelled`."""
    result, formula = equation.result, equation.formula
    result_digits = max(printer.digits, equation.min_digits)
    columns = [_make_operand_column(result, result_digits, printer)]
    if formula is None:
        return columns

    digits = find_sufficient_digits(formula, result, result_digits) or result_digits
    symbol_texts, operands = _split_formula(formula, Style(False, digits), labelled, printer)
    number_texts, _ = _split_formula(formula, Style(True, digits), labelled, printer)
    if equation.symbolic_formula and not operands:
        symbol_texts = [printer.format_formula(equation.symbolic_formula, result)]

    columns.append(Column("=", "="))
    for symbols, numbers, operand in zip(symbol_texts, number_texts, [*operands, None]):
        if symbols or numbers:
            columns.append(Column(symbols, numbers))
        if operand:
            columns.append(_make_operand_column(operand, digits, printer))
    return columns


def _split_formula(
    formula: Expr, style: Style, labelled: Container[Expr], printer: Printer
) -> tuple[list[str], list[Expr]]:
    """Return the texts around the operands that get a column, and those operands."""
    splitter = _SplittingPrinter(printer.digits, printer.abbreviates_sums, labelled)
    texts = splitter.format_expr(formula, style).text.split(_PLACEHOLDER)
    return [text.strip() for text in texts], splitter.collected


def _make_operand_column(expr: Expr, digits: int, printer: Printer) -> Column:
    symbols = "" if expr.kind is CallKind.TABLE else printer.format_formula(expr)
    if expr.is_matrix:
        return Column(symbols, expr.matrix, expr)
    return Column(symbols, printer.format_expr(expr, Style(True, digits)).text, expr)


def _is_matrix_operand(expr: Expr) -> bool:
    is_operand = isinstance(expr, Symbol) or expr.kind in (CallKind.TRANSPOSE, CallKind.TABLE)
    return expr.is_matrix and is_operand
