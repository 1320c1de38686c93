"""The forward half of the layer view: group a stack of layers into matrices.

The numbers are gathered from the scalar nodes, and the formulas are written independently of
them, so a wrong formula would not give the stated result.
"""

from collections.abc import Collection
from dataclasses import replace

from autograd.extend import Value, primitives

from ..analysis import Network, find_stack_defect
from ..symbolic import SOFTMAX, Expr, Name, make_call
from .graph import DisplayGraph
from .layer_names import MatrixNames
from .matrix_builder import MatrixBuilder
from .naming import NameTable
from .nodes import (
    LayerPart,
    MatrixLayer,
    MatrixNode,
    NodeRole,
    ScalarLayer,
    ScalarNode,
    Table,
    flatten_table,
    map_table,
)


class NotLayersError(ValueError):
    """The graph cannot be shown in the layer view."""

    def __init__(self, reason: str, advice: str = "") -> None:
        super().__init__(reason, advice)
        self.reason = reason
        self.advice = advice or 'Use view="full".'

    def __str__(self) -> str:
        return f"This graph is not made of layers: {self.reason}. {self.advice}"


def group_into_matrices(
    graph: DisplayGraph, network: Network, names: NameTable, targets: Collection[Value]
) -> DisplayGraph:
    """Return `graph` with matrices for its layers. `targets` are the Values in wrt and update."""
    if defect := find_stack_defect(network.layers):
        raise NotLayersError(defect)
    builder = MatrixBuilder(graph)
    layers: list[MatrixLayer] = []
    for number, layer in enumerate(graph.layers, 1):
        layer_input = layers[-1].output if layers else None
        layers.append(_add_layer(builder, layer, number, layer_input, names.matrix_names))
    if not {entry.value for entry in layers[0].input.entries}.isdisjoint(targets):
        raise NotLayersError("update or wrt names one of its inputs, which a layer leaves out")
    _add_probabilities(builder, graph, layers[-1].output)
    return replace(builder.build_graph(), matrix_layers=tuple(layers))


def _add_layer(
    builder: MatrixBuilder,
    layer: ScalarLayer,
    number: int,
    layer_input: MatrixNode | None,
    names: MatrixNames,
) -> MatrixLayer:
    """Add the matrices of one layer. Each but the weights has a column for each example."""
    tables = layer.get_tables(includes_inputs=layer_input is None)

    def claim_part(part: LayerPart) -> tuple[Name, Table[ScalarNode]]:
        if any(entry in builder.containing_matrices for entry in flatten_table(tables[part])):
            raise NotLayersError(f"layer {number} shares its numbers with another")
        rows = tables[part] if part is LayerPart.WEIGHTS else tuple(zip(*tables[part]))
        return builder.claim_matrix_name(names[number, part], rows), rows

    layer_input = layer_input or builder.add_matrix(*claim_part(LayerPart.INPUT))
    weights = builder.add_matrix(*claim_part(LayerPart.WEIGHTS), can_be_vector=False)
    formula = weights.symbol @ layer_input.symbol
    bias = None
    if LayerPart.BIAS in tables:
        bias = builder.add_matrix(*claim_part(LayerPart.BIAS))
        if len(bias.rows) not in (1, len(weights.rows)):
            raise NotLayersError(f"only some neurons of layer {number} share a bias")
        formula += bias.symbol
    if LayerPart.WEIGHTED_SUM not in tables:
        output = builder.add_matrix(*claim_part(LayerPart.OUTPUT), formula)
        return MatrixLayer(layer_input, weights, bias, output, output)

    weighted_sum = builder.add_matrix(*claim_part(LayerPart.WEIGHTED_SUM), formula)
    name, rows = claim_part(LayerPart.OUTPUT)
    activation = _stack_activations(builder, rows, weighted_sum)
    if activation is None:
        raise NotLayersError(f"layer {number}'s activations differ, or use other Values")
    output = builder.add_matrix(name, rows, activation)
    return MatrixLayer(layer_input, weights, bias, weighted_sum, output)


def _stack_activations(
    builder: MatrixBuilder, outputs: Table[ScalarNode], weighted_sum: MatrixNode
) -> Expr | None:
    """Return g(z), if each output is the same function of its own weighted sum alone."""
    inputs = [
        node for entry in flatten_table(outputs) for node in entry.inputs if node.value is not None
    ]
    if tuple(inputs) != weighted_sum.entries:
        return None
    return builder.stack_formulas(map_table(lambda entry: entry.formula or entry.symbol, outputs))


def _add_probabilities(builder: MatrixBuilder, graph: DisplayGraph, logits: MatrixNode) -> None:
    """Add one matrix for the probabilities, if the ops of `nn` compute them all from `logits`."""
    groups = {frozenset(group.logits) for group in graph.probability_groups}
    if groups == {frozenset([entry.value]) for entry in logits.entries}:
        formula = make_call(primitives.sigmoid, logits.symbol)
    elif groups == {frozenset(entry.value for entry in column) for column in zip(*logits.rows)}:
        formula = make_call(SOFTMAX, logits.symbol)
    else:
        return
    probabilities = {
        graph.nodes_by_value[logit]: probability
        for group in graph.probability_groups
        for logit, probability in zip(group.logits, group.probabilities)
        if isinstance(logit, Value)
    }
    rows = map_table(probabilities.__getitem__, logits.rows)
    name = builder.claim_matrix_name(Name(rows[0][0].name.base), rows)
    matrix = builder.add_matrix(name, rows, formula)
    for entry in matrix.entries:
        for node in entry.inputs:
            if node.role is NodeRole.NORMALIZER:  # softmax(z) stands for it too
                builder.containing_matrices[node] = matrix
