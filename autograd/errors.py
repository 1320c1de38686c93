"""The error for a result or a gradient that is not a finite real number."""

import reprlib
from collections.abc import Sequence
from math import isfinite, nan
from typing import TYPE_CHECKING, Literal, cast

import numpy as np

from .registry import Op, OpCategory

if TYPE_CHECKING:
    from .value import Value

_DEFAULT_ADVICE = "Keep the numbers in range: scale the inputs or lower the learning rate."
_POSITIVE_INPUT_ADVICE = "Keep its input above 0, for instance by adding 1e-12 to it."
_ADVICE_BY_OP_NAME = {
    "divide": "Keep the divisor away from 0, for instance by adding 1e-12 to it.",
    "log": _POSITIVE_INPUT_ADVICE,
    "log1p": "Keep its input above -1.",
    "sqrt": _POSITIVE_INPUT_ADVICE,
    "power": (
        "Use a base above 0, or a plain whole number as the exponent, and keep the result in range."
    ),
}


class UndefinedError(ArithmeticError, ValueError):
    """A result or a gradient is not a finite real number."""


def evaluate_ieee754(op: Op, numbers: Sequence[float]) -> tuple[float, tuple[float, ...]]:
    """Run a rule that raised on Python's floats on NumPy's, which give ∞ or NaN in its place.

    The result may then be finite, and an undefined local gradient matters only if it is used.
    """
    if op.vector_count:
        return nan, (nan,) * len(numbers)
    with np.errstate(all="ignore"):
        result, local_grads = op.flat_rule(*map(np.float64, numbers))
    return float(result), tuple(map(float, local_grads))


def create_undefined_error(
    quantity: Literal["value", "slope", "gradient"], op: Op, numbers: Sequence[float]
) -> UndefinedError:
    """Return the error that says that `op` has no finite `quantity` at these operand numbers."""
    if op.category is OpCategory.USER:
        arguments: Sequence[object] = numbers
        advice = f"Keep its inputs where {op.name} is defined, or check its rules."
    else:
        arguments = op.group_operands(numbers)
        advice = _ADVICE_BY_OP_NAME.get(op.name, _DEFAULT_ADVICE)
    call = f"{op.name}({', '.join(map(reprlib.repr, arguments))})"
    return UndefinedError(f"{call} has no finite real {quantity}. {advice}")


def create_gradient_error(nodes: Sequence[Value], grads: Sequence[float]) -> UndefinedError:
    """Return the error that names the first op of a backward pass to pass on a non-finite gradient.

    `nodes` is in topological order, and `grads` has the gradient that the pass gave each node.
    """
    for node, upstream_grad in zip(reversed(nodes), reversed(grads)):
        for operand, local_grad in zip(node._operands, node._local_grads):
            if operand is not None and not isfinite(upstream_grad * local_grad):
                op = cast(Op, node._op)
                if isfinite(local_grad):
                    return create_undefined_error("gradient", op, node._operand_numbers)
                return create_undefined_error("slope", op, node._operand_numbers)
    return UndefinedError(
        "A sum of gradients is not finite. Scale the inputs or the loss down, and clear old .grads."
    )
