"""Predicates on the op that computed a node."""

from enum import Enum

from autograd.extend import Op, OpCategory, Value, find_logits_node, get_op, primitives

# By name, so that a user's own op or function called "relu" counts too.
ACTIVATION_NAMES = {
    op.name
    for op in vars(primitives).values()
    if isinstance(op, Op) and op.category is OpCategory.ACTIVATION
}
_ADDITIVE_OPS = {primitives.add, primitives.subtract}


class CompositeOp(Enum):
    """The ops of `nn` that a lesson writes as in a textbook, not as they are computed."""

    SOFTMAX = "softmax"
    SQUARED_ERROR = "squared_error"
    BINARY_CROSS_ENTROPY = "binary_cross_entropy"
    CROSS_ENTROPY = "cross_entropy"


_COMPOSITE_OPS = {member.value: member for member in CompositeOp}
_COMPOSITE_CATEGORIES = (OpCategory.SOFTMAX, OpCategory.LOSS)


def get_composite_op(value: Value) -> CompositeOp | None:
    """Return the softmax or loss that computed `value`. A user's op of that name gives None."""
    op = get_op(value)
    return _COMPOSITE_OPS.get(op.name) if op and op.category in _COMPOSITE_CATEGORIES else None


def get_operand_node(node: Value) -> Value:
    """Return the node that holds the operands of `node`, which is itself except for a softmax.

    All the probabilities of one softmax share that node.
    """
    logits_node = find_logits_node(node)
    return node if logits_node is None else logits_node


def is_additive(value: Value) -> bool:
    """Return whether `value` is the result of + or −."""
    return get_op(value) in _ADDITIVE_OPS


def is_activation(value: Value) -> bool:
    return value.op in ACTIVATION_NAMES
