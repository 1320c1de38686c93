"""Stage 2: partition a trace into groups of nodes, each of which is one array operation.

A node is *batched* if it depends on the example. The others, such as weights, are *shared* by a
whole batch. A node *needs a gradient* if a parameter contributes to it.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from autograd import Value
from autograd.extend import (
    Op,
    Scalar,
    SumGroup,
    WeightedSum,
    find_weighted_sums,
    get_op,
    get_operands,
    get_scalar_operands,
    group_into_layers,
    primitives,
)

from .tracer import Trace, TraceError

type Argument = Sequence[Scalar]  # a vector, or one scalar in a sequence of one


class ElementwiseGroup(NamedTuple):
    """Nodes that one call of the op's rule computes together."""

    op: Op
    arguments: dict[Value, Sequence[Argument]]  # of each node
    is_batched: bool


type Group = ElementwiseGroup | SumGroup  # a SumGroup is one matrix product


class GroupedGraph(NamedTuple):
    """The result of this stage."""

    groups: list[Group]  # each after the groups that it reads
    outputs: list[Scalar]  # every Value among them is batched
    batched: set[Value]
    needs_gradient: set[Value]


class Level(NamedTuple):
    """When a group can run. Shared groups sort first, since they read nothing batched."""

    is_batched: bool
    depth: int


class ArgumentKind(NamedTuple):
    """What one argument must have in common across the nodes of a group."""

    length: int
    is_batched: bool
    needs_gradient: bool


def group_nodes(trace: Trace, parameters: Sequence[Value]) -> GroupedGraph:
    """Return the groups that compute the trace's outputs, in the order of execution."""
    grouper = _Grouper(trace, parameters)
    sums = _find_sums(trace, grouper.batched)
    inner_nodes = {node for weighted_sum in sums.values() for node in weighted_sum.inner_nodes}
    layers = _find_layers(trace, sums, grouper.batched)
    layer_by_node = {node: layer for layer in layers for node in layer.sums}

    # Shared nodes go first, so that all of a layer's weights are placed before the layer.
    for node in sorted(trace.nodes, key=grouper.batched.__contains__):
        if node in inner_nodes or node in grouper.depths:
            continue
        if node in layer_by_node:
            grouper.add_layer(layer_by_node[node])
        elif node in sums:
            grouper.add_node(node, primitives.dot, [sums[node].weights, sums[node].inputs])
        elif op := get_op(node):
            grouper.add_node(node, op, _split_arguments(op, get_scalar_operands(node)))
        else:
            grouper.add_node(node, primitives.copy, [[trace.copies[node]]])
    outputs = grouper.broadcast(trace.outputs)
    groups = [group for _, group in sorted(grouper.groups, key=lambda entry: entry[0])]
    return GroupedGraph(groups, outputs, grouper.batched, grouper.needs_gradient)


def _find_sums(trace: Trace, batched: set[Value]) -> dict[Value, WeightedSum]:
    """Return the sums to compute as dot products: each `dot`, and each long `a*b + c*d + …`."""
    # A `dot` absorbs its bias and nothing more, or its inputs might differ from its layer's.
    dot_roots = {node: node for node in trace.nodes if get_op(node) is primitives.dot}
    for node in trace.nodes:
        if get_op(node) is primitives.add and len(batched.intersection(node.inputs)) == 1:
            for operand in node.inputs:
                if dot_roots.get(operand) is operand:
                    dot_roots[operand] = node
    roots = set(dot_roots.values())
    sums = find_weighted_sums(trace.nodes, [*trace.outputs, *trace.copies.values(), *roots])
    return {
        node: weighted_sum
        for node, weighted_sum in sums.items()
        if len(weighted_sum.weights) > 2 or node in roots or node in dot_roots
    }


def _find_layers(
    trace: Trace, sums: dict[Value, WeightedSum], batched: set[Value]
) -> list[SumGroup]:
    """Return the sums that multiply a shared matrix by a batched vector."""
    shared = {*trace.leaves, *trace.earlier_nodes, *trace.nodes}
    shared -= batched
    layers = group_into_layers(sums, shared)
    return [layer for layer in layers if not batched.isdisjoint(layer.inputs)]


def _split_arguments(op: Op, operands: Sequence[Scalar]) -> Sequence[Argument]:
    return op.split_vectors(operands) if op.vector_count else [[operand] for operand in operands]


class _Grouper:
    """Puts nodes into groups. Each node must be added after its operands."""

    def __init__(self, trace: Trace, parameters: Sequence[Value]) -> None:
        self.groups: list[tuple[Level, Group]] = []
        self.depths: dict[Scalar, int] = {}  # of each node that has been added
        self.needs_gradient = set(parameters)
        self.batched = set(chain(*trace.input_blocks))
        self._detached_nodes = trace.detached_nodes
        self._broadcast_copies: dict[Scalar, Value] = {}
        self._group_by_key: dict[tuple[Level, Op, tuple[ArgumentKind, ...]], ElementwiseGroup] = {}

        if any(not self.needs_gradient.isdisjoint(node.inputs) for node in trace.earlier_nodes):
            raise TraceError(
                "A trace cannot follow a Value that was computed from the weights before the "
                "call. Compute it inside the call."
            )
        for node in trace.nodes:
            operands = [trace.copies[node]] if node in trace.copies else get_operands(node)
            if not self.batched.isdisjoint(operands):
                self.batched.add(node)

    def add_node(self, node: Value, op: Op, arguments: Sequence[Argument]) -> None:
        """Add the node to the group with the same level, op and kinds of argument."""
        is_attached = node not in self._detached_nodes
        kinds = tuple(
            ArgumentKind(
                length=len(argument),
                is_batched=not self.batched.isdisjoint(argument),
                needs_gradient=is_attached and not self.needs_gradient.isdisjoint(argument),
            )
            for argument in arguments
        )
        if any(kind.needs_gradient for kind in kinds):
            self.needs_gradient.add(node)
        arguments = [
            self.broadcast(argument) if kind.is_batched else argument
            for argument, kind in zip(arguments, kinds)
        ]
        self.depths[node] = self._compute_depth(chain(*arguments))
        level = Level(node in self.batched, self.depths[node])
        key = level, op, kinds
        if key not in self._group_by_key:
            self._group_by_key[key] = ElementwiseGroup(op, {}, level.is_batched)
            self.groups.append((level, self._group_by_key[key]))
        self._group_by_key[key].arguments[node] = arguments

    def add_layer(self, layer: SumGroup) -> None:
        """Add a matrix product, as a group of its own."""
        inputs = self.broadcast(layer.inputs)
        depth = self._compute_depth(inputs)  # the weights are shared, so they are ready earlier
        self.depths.update(dict.fromkeys(layer.sums, depth))
        if not self.needs_gradient.isdisjoint(chain(inputs, *layer.weights)):
            self.needs_gradient.update(layer.sums)
        self.groups.append((Level(True, depth), layer._replace(inputs=tuple(inputs))))

    def broadcast(self, items: Sequence[Scalar]) -> list[Scalar]:
        """Replace each shared Value with a batched copy, so that one buffer holds all the items."""
        copies = self._broadcast_copies
        for item in items:
            if isinstance(item, Value) and item not in self.batched and item not in copies:
                copies[item] = +item
                self.batched.add(copies[item])
                self.add_node(copies[item], primitives.copy, [[item]])
        return [copies.get(item, item) for item in items]

    def _compute_depth(self, operands: Iterable[Scalar]) -> int:
        """Return one more than the depth of the deepest operand. A leaf has depth 0."""
        computed = self.depths.keys() & operands
        return 1 + max(map(self.depths.__getitem__, computed), default=0)
