"""The backward pass: sort the graph, and apply the chain rule from the output back."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from math import isfinite
from operator import attrgetter
from threading import RLock
from typing import TYPE_CHECKING

from .errors import create_gradient_error

if TYPE_CHECKING:
    from .value import Value

# Nodes are numbered in the order in which they are created.
next_sequence_number = count().__next__
get_sequence_number: Callable[[Value], int] = attrgetter("_sequence_number")

_backward_lock = RLock()  # threads may share weights


def sort_topologically(outputs: Iterable[Value]) -> tuple[list[Value], list[Value]]:
    """Return the leaves of the outputs' graph, and its other nodes with each after its operands."""
    leaves = []
    nodes = []
    visited: set[Value] = set()
    queue: list[Value | None] = list(outputs)
    for value in queue:  # the queue grows as we go, so a deep graph needs no recursion
        if value is not None and value not in visited:
            visited.add(value)
            if value._op is None:
                leaves.append(value)
            else:
                nodes.append(value)
                queue += value._operands
    nodes.sort(key=get_sequence_number)  # a node is always created after its operands
    return leaves, nodes


def backpropagate(nodes: Sequence[Value]) -> None:
    """Apply the chain rule to each of the sorted `nodes`, starting with the last.

    For each operand of a node, that is
        operand.grad += node.grad * ∂node/∂operand

    Every user of a node comes later in `nodes`, so the node's `.grad` is complete when we reach it.
    """
    for node in reversed(nodes):
        upstream_grad = node.grad
        local_grads = node._local_grads
        index = 0  # zip would be neater, but creating one for each node doubles the time
        for operand in node._operands:
            if operand is not None:  # None stands for a constant
                operand.grad += upstream_grad * local_grads[index]
            index += 1  # noqa: SIM113


def run_backward_pass(output: Value, leaves: list[Value], nodes: list[Value]) -> None:
    """Add ∂output/∂v to `v.grad` for each v in the graph. If that fails, no `.grad` changes."""
    values = leaves + nodes
    with _backward_lock:
        # Set earlier gradients aside, or they would flow back through the graph a second time.
        earlier_grads = {value: value.grad for value in values if value.grad != 0.0}
        try:
            for value in earlier_grads:
                value.grad = 0.0
            output.grad = 1.0  # ∂output/∂output
            backpropagate(nodes)
            _check_finite(leaves, nodes)
            if earlier_grads:
                _add_earlier_grads(earlier_grads, output)
        except BaseException:
            for value in values:
                value.grad = earlier_grads.get(value, 0.0)
            raise


def _check_finite(leaves: Iterable[Value], nodes: Sequence[Value]) -> None:
    """Raise if a gradient is infinite or NaN. Any such gradient reaches at least one leaf."""
    for leaf in leaves:
        if not isfinite(leaf.grad):
            raise create_gradient_error(nodes, [node.grad for node in nodes])


def _add_earlier_grads(earlier_grads: dict[Value, float], output: Value) -> None:
    for value, earlier_grad in earlier_grads.items():
        is_computed_output = value is output and output._op is not None  # its .grad stays 1
        if earlier_grad is not None and not is_computed_output:  # PyTorch users clear with None
            value.grad += earlier_grad
    _check_finite(earlier_grads, nodes=())
