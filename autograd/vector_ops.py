"""Apply an op whose arguments are vectors, such as `dot` or a loss."""

from collections.abc import Iterable
from typing import Self

from .registry import Op
from .value import Operand, Operands, Scalar, create_node, split_operands

_NO_VALUES = frozenset([None])


class OperandVector(tuple[Operand, ...]):
    """A vector whose numbers are read once, because many ops are about to use it."""

    split: tuple[Operands, tuple[float, ...]]

    def __new__(cls, items: Iterable[Operand]) -> Self:
        vector = super().__new__(cls, items)
        vector.split = split_operands(vector)
        return vector


def apply_vector(op: Op, *vectors: Iterable[Operand]) -> Scalar:
    """Return the node for `op(*vectors)`, or a plain number if no element is a Value."""
    operands: Operands = ()
    numbers: tuple[float, ...] = ()
    for vector in vectors:
        split = vector.split if type(vector) is OperandVector else split_operands(vector)
        operands += split[0]
        numbers += split[1]
    node = create_node(op, operands, numbers)
    return node._number if _NO_VALUES.issuperset(operands) else node
