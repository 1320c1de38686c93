"""Equations and sentences as data, which a `Printer` turns into text."""

from collections.abc import Sequence
from string.templatelib import Template
from typing import NamedTuple

from .expressions import Call, Constant, Expr
from .names import Name
from .ops import Number
from .rounding import choose_display_digits, make_result_symbol


class Equation(NamedTuple):
    """result = formula, which is printed in symbols, then in numbers, and then as the result."""

    result: Expr
    formula: Expr | None = None  # with None, the equation only states the result
    symbolic_formula: Expr | None = None  # what to print in symbols, if not `formula`
    shows_arguments: bool = False  # whether to print the value of each argument of `formula` too
    min_digits: int = 0


# A sentence for any printer, such as t"compute {symbol}". Each interpolation is a MessagePart.
type Message = Template
type MessagePart = str | int | Number | Expr | Equation | Message | Sequence[MessagePart]


def make_given_equation(symbol: Expr) -> Equation:
    """State the value of a given `symbol`, with every digit if it looks like a literal."""
    return Equation(symbol, min_digits=choose_display_digits(Constant(symbol.value), 0))


def evaluate_arguments(call: Call) -> Call:
    """Return `call` with each argument replaced with a symbol for its value."""
    return Call(call.op, tuple([make_result_symbol(Name("argument"), arg) for arg in call.args]))


def join_sides(*sides: str) -> str:
    """Join the sides of an equation with "=", omitting any that is empty or repeated."""
    return " = ".join(dict.fromkeys(filter(None, sides)))
