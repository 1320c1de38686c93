"""Symbolic differentiation: run each op's own rule on expressions instead of floats."""

from collections.abc import Iterator, Sequence
from math import isclose
from typing import NamedTuple

from . import ops
from .expressions import ONE, Call, Constant, Expr, ExprLike, as_expr
from .ops import CallKind, evaluate_op

# Their local gradients are written as numbers. For max and min, a note says which side won.
_KINDS_WITH_CONSTANT_GRADIENTS = (CallKind.SUM, CallKind.MAXIMUM, CallKind.MINIMUM)
_NAMED_DERIVATIVES = {
    CallKind.RELU: ops.RELU_DERIVATIVE,
    CallKind.LEAKY_RELU: ops.LEAKY_RELU_DERIVATIVE,
}


class GradientPath(NamedTuple):
    """The path from the result of a formula down to one occurrence of a symbol or a constant."""

    leaf: Expr
    gradient: Expr  # the product of the local gradients along the path
    calls: tuple[tuple[Call, int], ...] = ()  # each call on the path, and the argument's index


def find_gradient_paths(formula: Expr, result: Expr | None = None) -> Iterator[GradientPath]:
    """Yield a path for each symbol and constant in `formula`, from left to right.

    `result` is a symbol for the whole formula. With it, the gradient of h = σ(z) is h(1 − h).
    """
    if not isinstance(formula, Call):
        yield GradientPath(formula, ONE)
        return
    reuses_result = result is not None and formula.kind is not CallKind.DIVIDE  # −a/b², not −y/b
    for index, outer in enumerate(differentiate_call(formula)):
        if reuses_result and outer.args:
            outer = outer.substitute(lambda expr: result if expr.key == formula.key else None)
        for leaf, inner, calls in find_gradient_paths(formula.args[index]):
            yield GradientPath(leaf, _multiply_gradients(outer, inner), ((formula, index), *calls))


def differentiate_call(call: Call) -> list[Expr]:
    """Return the formula of the local gradient for each argument of a scalar `call`.

    A formula that disagrees with the rule's numerical result is replaced with that number. A
    user's rule may, for example, take another branch on expressions than on floats.
    """
    if call.kind in _NAMED_DERIVATIVES:
        return [Call(_NAMED_DERIVATIVES[call.kind], call.args)]
    numbers = compute_local_gradients(call)
    if call.kind in _KINDS_WITH_CONSTANT_GRADIENTS:
        return [ONE if number == 1 else Constant(number) for number in numbers]
    operands = [arg.scalar if isinstance(arg, Constant) else arg for arg in call.args]
    gradients: Sequence[ExprLike]
    try:
        _, gradients = call.op.evaluate(operands)
    except TypeError, ArithmeticError, ValueError:  # a user's rule may run on floats only
        gradients = numbers
    return [
        formula if isclose(formula.scalar, number) else Constant(number)
        for formula, number in zip(map(as_expr, gradients), numbers)
    ]


def compute_local_gradients(call: Call) -> Sequence[float]:
    """Return the numerical local gradient for each argument of a scalar `call`."""
    return evaluate_op(call.op, [arg.scalar for arg in call.args])[1]


def _multiply_gradients(outer: Expr, inner: Expr) -> Expr:
    if inner is ONE:
        return outer
    return inner if outer is ONE else outer * inner
