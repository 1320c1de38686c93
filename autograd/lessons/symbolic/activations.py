"""Recognise a sigmoid or a tanh that is written out, by the values that it takes."""

from collections.abc import Callable
from functools import partial
from math import isclose, nan

from autograd.extend import Op, primitives

from .expressions import Call, Constant, Expr
from .ops import CallKind, evaluate_op

PROBE_POINTS = (-1.3, 0.4, 2.1)
_EXPECTED_VALUES = {
    op: [evaluate_op(op, [point])[0] for point in PROBE_POINTS]
    for op in (primitives.sigmoid, primitives.tanh)
}


def identify_activation(function: Callable[[float], float]) -> Op | None:
    """Return the sigmoid or tanh op if `function` agrees with it at every probe point."""
    for op, expected_values in _EXPECTED_VALUES.items():
        if all(map(isclose, map(function, PROBE_POINTS), expected_values)):
            return op
    return None


def recognize_activation(formula: Expr) -> Expr:
    """Return σ(z) or tanh(z) if `formula` computes it from exponentials, and otherwise `formula`.

    z is sought in the argument of the first exponential, from the outside in: −2z, 2z, z.
    """
    candidates = [call.args[0] for call in formula.find_calls(CallKind.EXP)[:1]]
    while len(candidates) == 1:
        [argument] = candidates
        if op := identify_activation(partial(_evaluate_at, formula, argument)):
            return Call(op, (argument,))
        candidates = [arg for arg in argument.args if not isinstance(arg, Constant)]
    return formula


def _evaluate_at(formula: Expr, argument: Expr, point: float) -> float:
    """Evaluate `formula` where `argument` equals `point`. NaN if it depends on anything else."""
    result = formula.substitute(lambda expr: Constant(point) if expr.key == argument.key else None)
    return nan if result.find_symbols() else result.scalar
