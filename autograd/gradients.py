"""Compute gradients without changing any `.grad`, by running backprop on a copy of the graph."""

from collections.abc import Callable, Iterable, Sequence
from math import isfinite
from typing import cast, overload

from .errors import create_gradient_error
from .graph import backpropagate, sort_topologically
from .value import Scalar, Value


class _ShadowNode:
    """Stands in for a Value in `backpropagate`, so that the Value's own `.grad` is left alone."""

    grad: Scalar = 0.0
    _operands: Sequence[_ShadowNode | None]
    _local_grads: Sequence[Scalar]


@overload
def compute_gradients(
    output: Value,
    wrt: Iterable[Value],
    get_local_grads: Callable[[Value], Sequence[float]] | None = None,
) -> list[float]: ...
@overload
def compute_gradients(
    output: Value, wrt: Iterable[Value], get_local_grads: Callable[[Value], Sequence[Scalar]]
) -> list[Scalar]: ...
def compute_gradients(
    output: Value,
    wrt: Iterable[Value],
    get_local_grads: Callable[[Value], Sequence[Scalar]] | None = None,
) -> Sequence[Scalar]:
    """Return ∂output/∂v for each v in `wrt`, or 0 if the output does not depend on v.

    No `.grad` changes. If `get_local_grads` is given, it replaces each node's stored local
    gradients, and the results are not checked for being finite.
    """
    leaves, nodes = sort_topologically((output,))
    shadows: dict[Value | None, _ShadowNode] = {value: _ShadowNode() for value in leaves + nodes}
    sorted_shadows = [shadows[node] for node in nodes]
    for node, shadow in zip(nodes, sorted_shadows):
        shadow._operands = tuple(map(shadows.get, node._operands))
        shadow._local_grads = get_local_grads(node) if get_local_grads else node._local_grads

    shadows[output].grad = 1.0
    backpropagate(cast("list[Value]", sorted_shadows))

    if get_local_grads is None:
        leaf_grads = cast("list[float]", [shadows[leaf].grad for leaf in leaves])
        if not all(map(isfinite, leaf_grads)):
            node_grads = cast("list[float]", [shadow.grad for shadow in sorted_shadows])
            raise create_gradient_error(nodes, node_grads)
    return [shadows[value].grad if value in shadows else 0.0 for value in wrt]
