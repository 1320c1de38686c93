"""Rounding: what a reader computes from the numbers of a formula as they are printed."""

from collections.abc import Mapping
from functools import lru_cache
from math import isclose, isfinite, nan
from types import MappingProxyType

import numpy as np

from .expressions import Call, Constant, Expr, Symbol
from .names import AnyName
from .ops import CallKind, Number, compute_result

MAX_DIGITS = 15
NEGLIGIBLE_MAGNITUDE = 1e-10  # a smaller result may consist of rounding error alone

_MAX_LITERAL_DIGITS = 7  # a number with no more digits was probably typed
_MAX_INTEGER_DIGITS = 6  # an integer part of this length is never rounded
_MAX_MATRIX_SIDE = 10
_MAX_MATRIX_SIZE = 36
_NO_REPLACEMENTS: Mapping[Expr, Expr] = MappingProxyType({})


@lru_cache(65536)
def format_significant(number: float, digits: int) -> str:
    """Format `number` to `digits` significant digits, but keep a short integer part whole."""
    integer_digits = len(f"{abs(number):.0f}")
    if integer_digits <= _MAX_INTEGER_DIGITS:
        digits = max(digits, integer_digits)
    if digits <= 10:
        number *= 1 + 1e-14  # so that a tie rounds away from 0, as by hand
    return f"{number + 0.0:.{digits}g}"  # + 0.0 turns −0 into 0


def round_significant(number: float, digits: int) -> float:
    """Return the number that `format_significant` prints, or NaN if `number` is not finite."""
    return float(format_significant(number, digits)) if isfinite(number) else nan


def choose_display_digits(expr: Expr, digits: int) -> int:
    """Return `digits`, or more for a plain number that looks like a literal, such as 1234.5."""
    if expr.is_fixed and not expr.is_matrix:
        is_literal = round_significant(expr.scalar, _MAX_LITERAL_DIGITS) == expr.scalar
        return max(digits, _MAX_LITERAL_DIGITS) if is_literal else digits
    return digits


def is_large_matrix(value: Number) -> bool:
    """Return whether `value` is a matrix with too many entries to print."""
    if not isinstance(value, np.ndarray):
        return False
    return max(value.shape) > _MAX_MATRIX_SIDE or value.size > _MAX_MATRIX_SIZE


def evaluate_expr(
    expr: Expr, digits: int | None = None, replacements: Mapping[Expr, Expr] = _NO_REPLACEMENTS
) -> Number:
    """Evaluate `expr` from its displayed numbers, rounded to `digits` unless that is None.

    Each subexpression in `replacements` is replaced first. Its replacement may contain it.
    """
    return _evaluate(expr, digits, replacements, replaced=())


def _evaluate(
    expr: Expr, digits: int | None, replacements: Mapping[Expr, Expr], replaced: tuple[Expr, ...]
) -> Number:
    """`replaced` has the expressions inside whose replacements `expr` lies."""
    if expr in replacements and expr not in replaced:
        return _evaluate(replacements[expr], digits, replacements, (*replaced, expr))
    if isinstance(expr, Call):
        operands = [_evaluate(arg, digits, replacements, replaced) for arg in expr.args]
        return compute_result(expr.op, operands)
    value = expr.display_value
    if digits is None:
        return value
    if isinstance(value, np.ndarray):
        return np.array([[round_significant(x, digits) for x in row] for row in value.tolist()])
    return round_significant(value, choose_display_digits(expr, digits))


def find_sufficient_digits(formula: Expr, result: Expr, digits: int) -> int | None:
    """Return how many digits the numbers in `formula` need to give `result` to `digits` digits.

    For example, 1.00001 − 1 needs 6. Return None if no number of digits is enough.
    """
    if any(is_large_matrix(expr.value) for expr in (result, *formula.find_symbols())):
        return digits  # its entries are not printed
    for candidate in range(digits, MAX_DIGITS + 1):
        if _agrees_when_printed(evaluate_expr(formula, candidate), result.display_value, digits):
            return candidate
    return None


def _agrees_when_printed(actual: Number, expected: Number, digits: int) -> bool:
    """Compare to the last digit or, in a matrix, to about the last of its largest entry."""
    if isinstance(expected, np.ndarray) or isinstance(actual, np.ndarray):
        tolerance = max(np.abs(expected).max(), 1e-9) * 5 * 10**-digits
        return bool(np.abs(actual - expected).max() <= tolerance)
    if expected == 0:
        return bool(abs(actual) < 10**-digits)
    if isclose(actual, expected, rel_tol=1e-13):  # a tie could round either way
        return True
    return format_significant(actual, digits) == format_significant(expected, digits)


def make_result_symbol(name: AnyName, formula: Expr, value: Number | None = None) -> Symbol:
    """Make a symbol for the result of `formula`, which the engine may have computed as `value`."""
    value = formula.value if value is None else value
    return Symbol(name, value, compute_display_value(formula, value))


def make_result_constant(formula: Expr) -> Constant:
    """Make an unnamed number for the result of `formula`."""
    return Constant(formula.value, compute_display_value(formula, formula.value))


def compute_display_value(formula: Expr, value: Number) -> Number:
    """Return `value`, the result of `formula`, or 0 if it consists of rounding error alone."""
    is_negligible = not isinstance(value, np.ndarray) and 0 < abs(value) < NEGLIGIBLE_MAGNITUDE
    return 0.0 if is_negligible and _evaluate_with_cancellation(formula) == 0 else value


def _evaluate_with_cancellation(expr: Expr) -> Number:
    """Evaluate `expr`, taking a sum as 0 if it is within rounding error of its terms."""
    if not isinstance(expr, Call):
        return expr.display_value
    operands = [_evaluate_with_cancellation(arg) for arg in expr.args]
    result = compute_result(expr.op, operands)
    if expr.kind in (CallKind.SUM, CallKind.SUBTRACT):
        rounding_error = 1e-15 * np.abs(np.array(operands)).sum()
        return 0.0 if np.abs(result) <= rounding_error else result
    return result
