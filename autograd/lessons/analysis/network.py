"""See a graph as a neural network: layers of neurons, each applied to one or more examples."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from autograd.extend import Scalar, Value, find_weighted_sums, get_op, is_parameter, primitives

from .activations import attach_activations
from .layers import Layer, find_linear_layers
from .source_graph import SourceGraph
from .statements import NamePriority
from .value_graph import ValueGraph


@dataclass(frozen=True, eq=False)
class Network:
    """The layers of a graph. Every field is empty if the graph is not a network."""

    layers: Sequence[Layer]
    parameters: frozenset[Value]  # the weights and biases
    neuron_nodes: frozenset[Value]  # the computed inputs, preactivations and activations
    sum_nodes: Mapping[Value, Sequence[Value]]  # the products and partial sums in each neuron
    inner_nodes: frozenset[Value]  # those, and the nodes inside the activation functions


def detect_network(
    source: SourceGraph, required: Collection[Value] = (), is_requested: bool = False
) -> Network:
    """Find the layers of `source`. No Value in `required` is hidden inside a neuron.

    Unless `is_requested`, nor is any result that the user named, and only a graph that
    `is_evident_network` has layers.
    """
    graph = source.graph
    visible = set(required)
    if not is_requested:
        variables = source.variables.items()
        visible.update(value for value, name in variables if name.priority < NamePriority.LOOP)
    boundaries = [node for node in graph.nodes if ends_weighted_sum(node, graph)]
    sums = find_weighted_sums(graph.all_nodes, [*graph.outputs, *visible, *boundaries])

    layers, links = attach_activations(find_linear_layers(source, sums), graph, source.code)
    linked = {index for link in links for index in (link.lower_index, link.upper_index)}
    layers = [x for index, x in enumerate(layers) if index in linked or not is_lone_product(x)]
    if not (is_requested or is_evident_network(layers)):
        layers = []

    preactivations = [z for layer in layers for z in chain(*layer.preactivations)]
    activations = [h for layer in layers for h in chain(*layer.activations)]
    inputs = [x for layer in layers for x in _select_computed(chain(*layer.inputs))]
    sum_nodes = {z: sums[z].inner_nodes for z in preactivations}
    inner_nodes = set(chain(*sum_nodes.values()))
    for z, h in zip(preactivations, activations):
        inner_nodes |= _find_nodes_between(z, h, graph) - visible
    return Network(
        layers=layers,
        parameters=frozenset(w for layer in layers for w in chain(*layer.weights, layer.biases)),
        neuron_nodes=frozenset(inputs + preactivations + activations),
        sum_nodes=sum_nodes,
        inner_nodes=frozenset(inner_nodes),
    )


def find_stack_defect(layers: Sequence[Layer]) -> str:
    """Return why `layers` are not one stack, in which each feeds the next, or "" if they are."""
    if not layers:
        return "it has no weighted sums such as w₁x₁ + w₂x₂ + b"
    if _select_computed(chain(*layers[0].inputs)):
        return "the inputs of its first layer are themselves computed, as in a recurrent net"
    for number, (lower, upper) in enumerate(pairwise(layers), 2):
        if _get_identities(upper.inputs) != _get_identities(lower.activations):
            return f"the inputs of layer {number} are not just the outputs of the one before"
    return ""


def is_evident_network(layers: Sequence[Layer]) -> bool:
    """Return whether `layers` come from `nn`, or are a stack with several neurons in a layer."""
    if any(is_nn_neuron(layer.preactivations[0][0]) for layer in layers):
        return True
    # Two products such as u·h and v·h at the end are a coincidence, not a layer of two neurons.
    is_coincidence = bool(layers) and is_lone_product(layers[-1])
    candidates = layers[:-1] if is_coincidence else layers
    return any(len(layer.weights) > 1 for layer in candidates) and not find_stack_defect(layers)


def is_lone_product(layer: Layer) -> bool:
    """Return whether each neuron is only w·x, which is a layer only as part of a stack."""
    return len(layer.inputs[0]) == 1 and not layer.biases


def is_nn_neuron(node: Value) -> bool:
    """Return whether `node` is the `dot(w, x) + b` of an `nn.Neuron`."""
    inputs = node.inputs if get_op(node) is primitives.add else ()
    return len(inputs) == 2 and get_op(inputs[0]) is primitives.dot and is_parameter(inputs[1])


def ends_weighted_sum(node: Value, graph: ValueGraph) -> bool:
    """Return whether what is added to `node` is not part of its neuron.

    A plain number is not a bias, so in (ŷ + 1)² the neuron ends at ŷ.
    """
    if is_nn_neuron(node):
        return True
    user = graph.get_only_user(node)
    if user is None or get_op(user) is not primitives.add:
        return False
    return any(not isinstance(term, Value) and term != 0 for term in graph.operands[user])


def _find_nodes_between(preactivation: Value, activation: Value, graph: ValueGraph) -> set[Value]:
    """Return the Values inside an activation function that takes several ops."""
    visited = {preactivation}
    pending = [activation]
    while pending:
        value = pending.pop()
        if value not in visited:
            visited.add(value)
            pending += graph.inputs[value]
    return visited - {preactivation, activation}


def _select_computed(items: Iterable[Scalar]) -> list[Value]:
    return [item for item in items if isinstance(item, Value) and get_op(item)]


def _get_identities(rows: Sequence[Sequence[Scalar]]) -> list[list[int]]:
    """Comparing a Value with a float would record a data read, so rows are compared by `id`."""
    return [list(map(id, row)) for row in rows]
