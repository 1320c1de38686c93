"""Choose a view for `view="auto"`."""

from ..analysis import SourceGraph, detect_network, is_additive
from ..options import View

_MAX_FULL_VIEW_NODES = 9  # a network this small is legible with a node for everything
_MAX_NETWORK_VIEW_WEIGHTS = 9  # in one layer, counted once for each example
_MAX_NETWORK_VIEW_LAYERS = 2
_MIN_CIRCUIT_DEPTH = 4
_CIRCUIT_OP_COUNTS = range(6, 13)


def choose_view(source: SourceGraph) -> View:
    """Return the most detailed view in which the graph is legible."""
    if is_circuit(source):
        return View.OPS
    network = detect_network(source)
    node_count = len(source.graph.leaves) + len(network.neuron_nodes)
    if len(network.sum_nodes) < 2 or node_count <= _MAX_FULL_VIEW_NODES:
        return View.FULL
    layers = network.layers
    weight_count = max(len(layer.weights) * sum(map(len, layer.inputs)) for layer in layers)
    if weight_count <= _MAX_NETWORK_VIEW_WEIGHTS and len(layers) <= _MAX_NETWORK_VIEW_LAYERS:
        return View.NETWORK
    return View.LAYERS


def is_circuit(source: SourceGraph) -> bool:
    """Match one deeply nested expression of a few ops, in which no Value is used twice.

    An example is 1/(1 + exp(−(w₀x₀ + w₁x₁ + w₂))). As one node, it would show no chain rule.
    """
    graph = source.graph
    if len(graph.outputs) > 1 or len(graph.nodes) not in _CIRCUIT_OP_COUNTS:
        return False
    *inner_nodes, output = graph.nodes
    statements = source.code.statements
    is_one_expression = all(
        source.code.is_explicit(node)
        and node not in source.variables
        and statements[node].function == statements[output].function
        for node in inner_nodes
    )
    if not is_one_expression or any(len(users) > 1 for users in graph.users.values()):
        return False
    depths = dict.fromkeys(graph.leaves, 0)
    for node in graph.nodes:
        depths[node] = max(depths[each] for each in graph.inputs[node]) + (not is_additive(node))
    return depths[output] >= _MIN_CIRCUIT_DEPTH
