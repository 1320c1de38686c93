"""Read and write a Value's private fields on behalf of code outside the engine.

Unlike `.data`, none of these records a data read or is refused in a trace.
"""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import cast

from .call_sites import CallSite
from .conversion import as_float
from .graph import next_sequence_number
from .registry import Op
from .value import Operand, Operands, Scalar, Value, allocate

# The op that computed a Value, or None for a leaf.
get_op: Callable[[Value], Op | None] = attrgetter("_op")
# A Value's current number.
get_number: Callable[[Value], float] = attrgetter("_number")


def get_numbers(items: Iterable[Operand]) -> list[float]:
    """Return each item's number, whether the item is a Value or a plain number."""
    return [item._number if isinstance(item, Value) else as_float(item) for item in items]


def set_numbers(values: Iterable[Value], finite_floats: Iterable[float]) -> None:
    """Set each Value's `.data`, with no validation."""
    for value, number in zip(values, finite_floats):
        value._number = number
        value._shared_record = None


def get_operands(value: Value) -> Operands:
    """Return the Value for each operand, or None for a constant. A leaf has no operands."""
    return () if value._op is None else value._operands


def get_operand_numbers(node: Value) -> tuple[float, ...]:
    """Return the number that each operand held in the forward pass."""
    return node._operand_numbers


def get_scalar_operands(node: Value) -> list[Scalar]:
    """Return each operand as it was written: a Value or a plain number."""
    pairs = zip(node._operands, node._operand_numbers)
    return [number if operand is None else operand for operand, number in pairs]


def get_local_grads(node: Value) -> tuple[float, ...]:
    """Return ∂node/∂operand for each operand."""
    return node._local_grads


def get_call_site(value: Value) -> CallSite | None:
    """Return where the Value was computed. A leaf has no call site, and nor has a copied node."""
    if value._op is None or value._code is None:
        return None
    return CallSite(value._code, value._offset)


def assign_sequence_number(leaf: Value) -> None:
    """Give a leaf the next sequence number, so that a trace can order it among the nodes."""
    leaf._sequence_number = next_sequence_number()


def find_logits_node(value: Value) -> Value | None:
    """For softmax or a cross-entropy, return the node whose first argument is the logits.

    All the probabilities of one softmax have the same such node.
    """
    op = value._op
    return op.find_logits_node(value) if op and op.find_logits_node else None


def get_logits(value: Value) -> tuple[Scalar, ...]:
    """Return the logits of a softmax or a cross-entropy. Any other Value has none."""
    node = find_logits_node(value)
    if node is None:
        return ()
    return cast("Op", node._op).split_vectors(get_scalar_operands(node))[0]


def create_parameters(finite_floats: Iterable[float]) -> list[Value]:
    """Create leaves that are marked as weights, so that `w -= step` can be refused."""
    parameters = []
    for number in finite_floats:  # __init__ would double the time to build a large model
        parameter = allocate(Value)
        parameter._number = number
        parameter.grad = 0.0
        parameter._op = None
        parameter._is_parameter = True
        parameters.append(parameter)
    return parameters


def is_parameter(value: Value) -> bool:
    """Return whether `create_parameters` created the Value."""
    return value._op is None and value._is_parameter


def as_value(item: Operand) -> Value:
    """Return a Value unchanged, and a plain number as a new leaf."""
    return item if isinstance(item, Value) else Value(item)


def validate_values(values: Value | Iterable[Value], caller: str) -> list[Value]:
    """Return one Value or a flat iterable of them as a list. `caller` starts the error message."""
    items = list(values) if isinstance(values, Iterable) else [values]
    for item in items:
        if not isinstance(item, Value):
            raise TypeError(
                f"{caller} needs a flat list of Values, such as [w, b], W.flat or "
                f"model.parameters(), but found a {type(item).__name__}."
            )
    return items
