"""The ops that are called as functions, and `grad`."""

from collections.abc import Iterable, Sequence
from typing import cast, overload

from . import dispatch, primitives
from .accessors import as_value, validate_values
from .conversion import Number, as_float
from .gradients import compute_gradients
from .registry import Op
from .utils.garbage_collection import pause_garbage_collector
from .value import Operand, Scalar, Value
from .vector_ops import OperandVector, apply_vector


@overload
def dot(ws: Iterable[Value], xs: Iterable[Operand]) -> Value: ...
@overload
def dot(ws: Iterable[Operand], xs: Iterable[Value]) -> Value: ...
@overload
def dot(ws: Iterable[Number], xs: Iterable[Number]) -> float: ...
@overload
def dot(ws: Iterable[Operand], xs: Iterable[Operand]) -> Scalar: ...
def dot(ws: Iterable[Operand], xs: Iterable[Operand]) -> Scalar:
    """Return w₁x₁ + w₂x₂ + … as one node, or as a plain number if no element is a Value.

    >>> dot([Value(1), Value(2)], [3, 4]).data
    11.0
    """
    ws = tuple(ws)
    xs = xs if type(xs) is OperandVector else tuple(xs)
    if len(ws) != len(xs):
        raise ValueError(f"dot needs equally long lists, got {len(ws)} and {len(xs)}.")
    return apply_vector(primitives.dot, ws, xs)


@overload
def maximum(a: Value, b: Operand) -> Value: ...
@overload
def maximum(a: Operand, b: Value) -> Value: ...
@overload
def maximum(a: Number, b: Number) -> float: ...
def maximum(a: Operand, b: Operand) -> Scalar:
    """Return the larger of two Values or numbers. In a tie, each gets half of the gradient."""
    return dispatch.maximum(_as_scalar(a), _as_scalar(b))


@overload
def minimum(a: Value, b: Operand) -> Value: ...
@overload
def minimum(a: Operand, b: Value) -> Value: ...
@overload
def minimum(a: Number, b: Number) -> float: ...
def minimum(a: Operand, b: Operand) -> Scalar:
    """Return the smaller of two Values or numbers. In a tie, each gets half of the gradient."""
    return dispatch.minimum(_as_scalar(a), _as_scalar(b))


def _as_scalar(operand: Operand) -> Scalar:
    return operand if isinstance(operand, Value) else as_float(operand)


def grad(y: Value, xs: Value | Iterable[Value]) -> list[Value]:
    """Return ∂y/∂x for each x, as Values that can be differentiated again. No `.grad` changes.

    >>> x = Value(2)
    >>> [first] = grad(x**3, [x])
    >>> [second] = grad(first, [x])
    >>> first.data, second.data
    (12.0, 12.0)
    """
    inputs = validate_values(xs, "grad")
    if not isinstance(y, Value):
        raise TypeError(f"grad differentiates one Value, not a {type(y).__name__}.")
    try:
        with pause_garbage_collector():
            return list(map(as_value, compute_gradients(y, inputs, _build_local_grads)))
    except ArithmeticError, ValueError:
        compute_gradients(y, [])  # raises the error that `backward` would, which names the op
        raise


def _build_local_grads(node: Value) -> Sequence[Scalar]:
    """Run the node's rule on its operands in place of their numbers, so that it builds a graph."""
    operands = map(_restore_operand, node._operands, node._operand_numbers)
    _, local_grads = cast("Op", node._op).flat_rule(*operands)
    return local_grads


def _restore_operand(operand: Value | None, number: float) -> Scalar:
    """Return an operand as it was in the forward pass, when it held `number`."""
    if operand is None:
        return number
    if operand._number == number:
        return operand
    link = +operand  # Its .data was edited since, so put a node with the old number in between.
    link._number = number
    link._operand_numbers = (number,)
    return link
