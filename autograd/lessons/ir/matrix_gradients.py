"""The backward half of the layer view: δ for each layer, and from it ∂L/∂W and ∂L/∂b."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from autograd.extend import FloatArray, Value

from ..analysis import LogitGradient
from ..symbolic import (
    ONE,
    RELU_DERIVATIVE,
    ROW_SUMS,
    SUM_OF_ENTRIES,
    Call,
    CallKind,
    Derivative,
    Expr,
    FunctionDerivative,
    Name,
    Number,
    Symbol,
    get_function_name,
    make_call,
    make_sum,
    make_table,
    recognize_activation,
    simplify_expr,
)
from .edges import ActivationGradient, Edge, GradientTable, MatrixGradient, ScalarEdge
from .graph import DisplayGraph, is_computed, is_relu_off
from .matrix_builder import MatrixBuilder
from .name_allocator import choose_letter, claim_name
from .naming import NameTable
from .nodes import MatrixLayer, MatrixNode, Node, ScalarNode, map_table

type EdgeTable = dict[Node, tuple[Edge, ...]]


def differentiate_matrices(
    graph: DisplayGraph,
    gradients: GradientTable,
    names: NameTable,
    logit_gradients: Mapping[Value, LogitGradient],
) -> tuple[DisplayGraph, GradientTable]:
    """Extend the scalar `gradients` to the matrices of `graph`.

    The returned graph also has the matrices of plain numbers that the formulas need, such as y.
    """
    builder = MatrixBuilder(graph)
    incoming, outgoing = _connect_matrices(graph, gradients)
    matrices = [
        node
        for node in reversed(graph.nodes)
        if isinstance(node, MatrixNode) and (node in incoming or outgoing[node])
    ]
    external = _ExternalGradients(graph, gradients, builder)
    matrix_gradients: dict[Node, MatrixGradient] = {
        matrix: MatrixGradient(external.make_formula(matrix)) for matrix in matrices
    }
    symbols = _make_gradient_symbols(graph, gradients, matrices, builder)
    backpropagation = _LayerBackpropagation(gradients, symbols, matrix_gradients, builder)
    for layer in reversed(graph.matrix_layers):
        backpropagation.add_layer(layer)

    logits = graph.matrix_layers[-1].weighted_sum
    if shortcut := _make_cross_entropy_gradient(logits, logit_gradients, names, builder):
        matrix_gradients[logits] = replace(shortcut, activation=matrix_gradients[logits].activation)
    return builder.build_graph(), GradientTable(
        symbols={**gradients.symbols, **symbols},
        incoming={**gradients.incoming, **incoming},
        outgoing={**gradients.outgoing, **outgoing},
        matrix_gradients=matrix_gradients,
    )


def _connect_matrices(graph: DisplayGraph, gradients: GradientTable) -> tuple[EdgeTable, EdgeTable]:
    """Return the incoming edges of each matrix, and the outgoing edges of each shown node.

    All the scalar edges from one node into one matrix merge into a single edge.
    """
    network_input = graph.matrix_layers[0].input  # the layer view omits its gradient
    sources = defaultdict[Node, list[Node]](list)
    scalar_edges: dict[Node, list[Edge]] = {}
    matrix_targets: dict[Node, list[MatrixNode]] = {}
    for node in reversed(graph.nodes):
        edges = [edge for each in node.entries or [node] for edge in gradients.get_outgoing(each)]
        scalar_edges[node] = [edge for edge in edges if not graph.get_matrix(edge.target)]
        targets = dict.fromkeys(graph.get_matrix(edge.target) for edge in edges)
        matrices = [matrix for matrix in targets if matrix and matrix is not network_input]
        matrix_targets[node] = sorted(matrices, key=is_computed)
        for matrix in matrices:
            sources[matrix].append(node)

    matrix_edges = {
        (source, target): Edge(source=source, target=target, index=index, sibling_count=len(users))
        for target, users in sources.items()
        for index, source in enumerate(users)
    }
    incoming = {
        target: tuple(matrix_edges[source, target] for source in users)
        for target, users in sources.items()
    }
    outgoing = {
        source: (*edges, *(matrix_edges[source, target] for target in matrix_targets[source]))
        for source, edges in scalar_edges.items()
    }
    return incoming, outgoing


def _make_gradient_symbols(
    graph: DisplayGraph,
    gradients: GradientTable,
    matrices: list[MatrixNode],
    builder: MatrixBuilder,
) -> dict[Node, Symbol]:
    """Return ∂L/∂matrix for each of `matrices`. That of a weighted sum is called δ."""

    def get_entry_gradient(entry: ScalarNode) -> Number:
        return gradients.symbols[entry].display_value if entry in gradients.symbols else 0.0

    layers = graph.matrix_layers
    deltas = {
        layer.weighted_sum: claim_name(
            Name("δ", layer=number if len(layers) > 1 else 0), builder.used_names
        )
        for number, layer in enumerate(layers, 1)
    }
    return {
        matrix: Symbol(
            deltas.get(matrix) or Derivative(graph.outputs[0].name, matrix.name),
            np.array(map_table(get_entry_gradient, matrix.rows), dtype=float),
        )
        for matrix in matrices
    }


class _ExternalGradients:
    """Writes what reaches a matrix from outside the layers: from the loss, or from a penalty."""

    def __init__(
        self, graph: DisplayGraph, gradients: GradientTable, builder: MatrixBuilder
    ) -> None:
        self._outputs = graph.outputs
        self._gradients = gradients
        self._builder = builder
        self._neurons = {
            entry
            for layer in graph.matrix_layers
            for entry in layer.weighted_sum.entries + layer.output.entries
        }
        # Gradients that depend on no Value, such as 1/n in a mean, are written as formulas.
        self._constant_gradients: dict[ScalarNode, Expr] = {}
        for node in reversed(graph.scalar_nodes):
            if node not in self._neurons and gradients.get_outgoing(node):
                edges = gradients.get_scalar_incoming(node)
                if all(map(self._has_constant_contribution, edges)):
                    self._constant_gradients[node] = self._sum_contributions(node, edges)

    def make_formula(self, matrix: MatrixNode) -> Expr:
        table = map_table(self._make_entry_formula, matrix.rows)
        return self._builder.stack_formulas(table) or make_table(table)

    def _make_entry_formula(self, entry: ScalarNode) -> Expr:
        edges = self._gradients.get_scalar_incoming(entry)
        external_edges = [edge for edge in edges if edge.source not in self._neurons]
        return self._sum_contributions(entry, external_edges)

    def _sum_contributions(self, node: ScalarNode, edges: list[ScalarEdge]) -> Expr:
        return ONE if node in self._outputs else make_sum(map(self._make_contribution, edges))

    def _make_contribution(self, edge: ScalarEdge) -> Expr:
        if factor := self._constant_gradients.get(edge.source):
            return simplify_expr(factor * edge.local_formula)
        return edge.upstream_gradient * edge.local_formula

    def _has_constant_contribution(self, edge: ScalarEdge) -> bool:
        if edge.source not in self._constant_gradients:
            return False
        return all(symbol.is_fixed for symbol in edge.local_formula.find_symbols())


class _LayerBackpropagation:
    """Adds each layer's terms to `matrix_gradients`, from the last layer to the first."""

    def __init__(
        self,
        scalar_gradients: GradientTable,
        symbols: Mapping[Node, Symbol],
        matrix_gradients: dict[Node, MatrixGradient],
        builder: MatrixBuilder,
    ) -> None:
        self._scalar_gradients = scalar_gradients
        self._symbols = symbols
        self._matrix_gradients = matrix_gradients
        self._builder = builder

    def add_layer(self, layer: MatrixLayer) -> None:
        weighted_sum = layer.weighted_sum
        if layer.output is not weighted_sum:
            activation = self._differentiate_activation(layer)
            upstream, derivative = activation.upstream_formula, activation.derivative
            term = derivative if upstream.is_constant(1) else upstream * derivative
            self._add_term(weighted_sum, term, activation)

        delta = self._symbols[weighted_sum]
        self._add_term(layer.weights, delta @ layer.input.symbol.transpose())
        if layer.input in self._matrix_gradients:
            self._add_term(layer.input, layer.weights.symbol.transpose() @ delta)
        if layer.bias is None:
            return
        if len(layer.bias.rows) < len(weighted_sum.rows):  # all the neurons share one bias
            self._add_term(layer.bias, make_call(SUM_OF_ENTRIES, delta))
        else:
            bias_term = delta if weighted_sum.is_vector else make_call(ROW_SUMS, delta)
            self._add_term(layer.bias, bias_term)

    def _add_term(
        self, matrix: MatrixNode, term: Expr, activation: ActivationGradient | None = None
    ) -> None:
        formula = term + self._matrix_gradients[matrix].formula
        self._matrix_gradients[matrix] = MatrixGradient(formula, activation)

    def _differentiate_activation(self, layer: MatrixLayer) -> ActivationGradient:
        output = layer.output
        argument = layer.weighted_sum.symbol
        call = output.formula
        assert isinstance(call, Call)
        is_single_op = call.args == (argument,) and call.kind is not CallKind.NEGATE
        table = map_table(self._get_entry_derivative, output.rows)
        entry_derivatives = make_table(table)
        derivative: Expr
        derivative_formula = None
        if is_single_op and call.kind is CallKind.RELU:
            derivative = make_call(RELU_DERIVATIVE, argument)
        else:
            function = get_function_name(call) if is_single_op else _name_activation(output)
            name = FunctionDerivative(function, layer.weighted_sum.name)
            derivative = Symbol(name, entry_derivatives.value)
            if not any(map(is_relu_off, output.entries)):
                derivative_formula = self._builder.stack_formulas(table)
        return ActivationGradient(
            output=output,
            upstream_formula=self._matrix_gradients[output].formula,
            derivative=derivative,
            derivative_formula=derivative_formula,
            entry_derivatives=entry_derivatives,
            is_single_op=is_single_op,
        )

    def _get_entry_derivative(self, entry: ScalarNode) -> Expr:
        [edge] = self._scalar_gradients.get_scalar_outgoing(entry)
        return edge.local_formula


def _name_activation(output: MatrixNode) -> str:
    """Return "σ" or "tanh" for an activation that writes one of them out, and otherwise "g"."""
    entry = output.entries[0]
    call = recognize_activation(entry.formula or entry.symbol)
    is_recognized = call is not entry.formula and isinstance(call.args[0], Symbol)
    return get_function_name(call) if is_recognized and isinstance(call, Call) else "g"


def _make_cross_entropy_gradient(
    logits: MatrixNode,
    logit_gradients: Mapping[Value, LogitGradient],
    names: NameTable,
    builder: MatrixBuilder,
) -> MatrixGradient | None:
    """Return δ = scale × (p − y), if the loss is a written-out cross-entropy of all `logits`."""
    values = [entry.value for entry in logits.entries if entry.value is not None]
    found = [logit_gradients[value] for value in values if value in logit_gradients]
    if len(found) < len(values) or len({gradient.scale for gradient in found}) > 1:
        return None

    def find_symbol(entries: list[float], letter: str) -> Symbol:
        numbers: FloatArray = np.reshape(entries, logits.symbol.matrix.shape)
        for matrix in builder.matrices.values():
            candidate = matrix.symbol.matrix
            if candidate.shape == numbers.shape and np.allclose(candidate, numbers, atol=0):
                return matrix.symbol
        name = claim_name(choose_letter(letter, names.user_letters), builder.used_names)
        return Symbol(name, numbers)

    probabilities = find_symbol([gradient.probability for gradient in found], "p")
    targets = find_symbol([gradient.target for gradient in found], "y")
    formula = simplify_expr(found[0].scale * (probabilities - targets))
    return MatrixGradient(formula, cross_entropy=(probabilities, targets))
