"""Find the activation of each neuron, and the layers that feed one another.

Three rules apply, and a later one overrides an earlier one:

1. A written-out sigmoid or tanh of a weighted sum is its activation.
2. So is an activation op that is the sum's only user.
3. Whatever the next layer reads of a sum is its activation, unless it adds a skip connection.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from autograd.extend import Scalar, Value, get_op, primitives

from ..symbolic import PROBE_POINTS, identify_activation
from .code_index import CodeIndex
from .layers import Layer, Row
from .node_kinds import is_activation, is_additive
from .value_graph import ValueGraph, reevaluate_graph


class LayerLink(NamedTuple):
    """One example's activations in the layer at `lower_index` are inputs at `upper_index`."""

    lower_index: int
    upper_index: int
    example_index: int  # in the lower layer
    activations: Row


def attach_activations(
    layers: Sequence[Layer], graph: ValueGraph, code: CodeIndex
) -> tuple[list[Layer], list[LayerLink]]:
    """Return `layers` with their activations, and the links between them."""
    sums = [z for layer in layers for row in layer.preactivations for z in row]
    origins = trace_origins(sums, graph)
    activation_ops = find_activation_ops(sums, graph)
    unresolved = {node: z for node, z in origins.items() if z not in activation_ops}
    activations = find_written_out_activations(unresolved) | activation_ops

    rows_by_layer = [_get_activation_rows(layer, activations) for layer in layers]
    links = find_layer_links(layers, exclude_skip_connections(origins, graph, code))
    for link in links:
        rows_by_layer[link.lower_index][link.example_index] = link.activations
    activated = [replace(x, activations=tuple(rows)) for x, rows in zip(layers, rows_by_layer)]
    return activated, links


def trace_origins(sums: Sequence[Value], graph: ValueGraph) -> dict[Value, Value]:
    """Map each of `sums`, and each node that is a function of one of them alone, to that sum."""
    origins = {z: z for z in sums}
    for node in graph.nodes:
        inputs = graph.inputs[node]
        if get_op(node) is primitives.maximum:  # ignore the leaf in `np.maximum(Value(0), z)`
            inputs = [value for value in inputs if get_op(value)]
        input_origins = set(map(origins.get, inputs))
        if len(input_origins) == 1 and (origin := input_origins.pop()) is not None:
            origins.setdefault(node, origin)
    return origins


def exclude_skip_connections(
    origins: Mapping[Value, Value], graph: ValueGraph, code: CodeIndex
) -> dict[Value, Value]:
    """Return `origins` without the results of a `+` that also joins two branches of the graph.

    In the first iteration of `x = x + tanh(W @ x)`, x may hold floats. The result is then a
    function of one sum alone, but it is no more an activation than in the later iterations.
    """
    joins = {
        code.statements[node]
        for node in graph.nodes
        if is_additive(node) and code.is_explicit(node) and node not in origins
        if len(graph.inputs[node]) > 1
    }
    return {
        node: z for node, z in origins.items() if node is z or code.statements[node] not in joins
    }


def find_activation_ops(sums: Sequence[Value], graph: ValueGraph) -> dict[Value, Value]:
    """Map each sum whose only user is an activation op to that user."""
    users = {z: graph.get_only_user(z) for z in sums}
    return {z: user for z, user in users.items() if user is not None and is_activation(user)}


def find_written_out_activations(origins: Mapping[Value, Value]) -> dict[Value, Value]:
    """Map each sum to the first node that computes its sigmoid or tanh, by whatever ops."""
    nodes = [node for node, z in origins.items() if node is not z]
    numbers_at = {
        point: reevaluate_graph(nodes, dict.fromkeys(origins.values(), point)).numbers
        for point in PROBE_POINTS
    }

    def is_sigmoid_or_tanh(node: Value) -> bool:
        return identify_activation(lambda point: numbers_at[point][node]) is not None

    return {origins[node]: node for node in reversed(nodes) if is_sigmoid_or_tanh(node)}


def find_layer_links(layers: Sequence[Layer], origins: Mapping[Value, Value]) -> list[LayerLink]:
    """Find each row of inputs that is an elementwise function of an earlier layer's sums."""

    def get_origin(item: Scalar) -> Value | None:
        return origins.get(item) if isinstance(item, Value) else None

    links = []
    positions: dict[tuple[Value | None, ...], tuple[int, int]] = {}  # by row of sums
    for layer_index, layer in enumerate(layers):
        for inputs in layer.inputs:
            if position := positions.get(tuple(map(get_origin, inputs))):
                lower_index, example_index = position
                links.append(LayerLink(lower_index, layer_index, example_index, cast(Row, inputs)))
        for example_index, sums in enumerate(layer.preactivations):
            positions[sums] = layer_index, example_index
    return links


def _get_activation_rows(layer: Layer, activations: Mapping[Value, Value]) -> list[Row]:
    """A layer has an activation function only if every one of its sums has one."""
    if all(z in activations for row in layer.preactivations for z in row):
        return [tuple(activations[z] for z in row) for row in layer.preactivations]
    return list(layer.preactivations)
