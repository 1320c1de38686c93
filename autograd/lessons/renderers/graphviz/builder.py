"""Build a lesson's `Scene`. The view decides only which cells share a node."""

import re
from collections.abc import Iterable, Sequence

from autograd.extend import is_parameter

from ...ir import MatrixLayer, MatrixNode, Node, ScalarEdge, ScalarLayer, ScalarNode
from ...options import View
from ...steps import Lesson
from ...symbolic import make_given_equation
from .cells import CellKind, Element, Table, make_static_cell, stack_elements, wrap_text
from .current_grads import CurrentGradCellFactory
from .detail import Detail, choose_detail, is_value_node
from .edges import Routes, build_edges
from .node_cells import CellFactory
from .scene import Scene, SceneNode, SceneNodeKind
from .styles import StyleName
from .timeline import SceneMode, Timeline

_SCALAR_VIEWS = (View.FULL, View.OPS)  # in which every node lists its local gradients
_WEIGHT_NAME = re.compile(r"(w|weights?)(_.*)?", re.IGNORECASE)
_BIAS_NAME = re.compile(r"(b|bias|biases)(_.*)?")


def build_scene(lesson: Lesson, mode: SceneMode = SceneMode.WORKED) -> Scene:
    """Return the drawing of `lesson`."""
    timeline = Timeline(lesson, mode)
    scalar_layers = lesson.graph.layers if lesson.view is View.NETWORK else ()
    detail = choose_detail(lesson, scalar_layers)
    builder = _SceneBuilder(timeline, detail)
    for matrix_layer in lesson.graph.matrix_layers:
        builder.add_matrix_layer(matrix_layer)
    for scalar_layer in scalar_layers:
        builder.add_scalar_layer(scalar_layer)
    builder.add_remaining_nodes(lesson.graph.nodes)
    scene = builder.finish_scene()

    has_heatmap = any(cell.kind is CellKind.HEATMAP for cell in scene.cells)
    if timeline.is_blank and (has_heatmap or not detail.has_weight_labels):
        raise ValueError("A sheet to fill in must state every weight. Use a smaller net.")
    return scene


def _find_parameters(lesson: Lesson) -> set[Node]:
    """Return the leaves that are updated, belong to a model of nn, or are named like parameters.

    A leaf named b is a bias only if there is a weight too, since it may be one of a, b and c.
    """
    leaves = {
        node: value for value, node in lesson.graph.nodes_by_value.items() if not node.formula
    }
    parameters: set[Node] = {
        node
        for node, value in leaves.items()
        if is_parameter(value) or _WEIGHT_NAME.fullmatch(node.name.base)
    }
    if parameters:
        parameters.update(node for node in leaves if _BIAS_NAME.fullmatch(node.name.base))
    return parameters.union(lesson.updated_nodes)


class _SceneBuilder:
    """Collects the nodes of a scene, and then connects them."""

    def __init__(self, timeline: Timeline, detail: Detail) -> None:
        self._timeline = timeline
        self._detail = detail
        self._lesson = timeline.lesson
        self._graph = timeline.lesson.graph
        self._index = timeline.lesson.index
        self._shows_current_grads = timeline.mode is SceneMode.CURRENT_GRADS
        factory_class = CurrentGradCellFactory if self._shows_current_grads else CellFactory
        self._cells = factory_class(timeline)
        self._parameters = _find_parameters(timeline.lesson)
        self._nodes: list[SceneNode] = []
        self._ranks: list[list[SceneNode]] = []
        self._scene_nodes: dict[Node, SceneNode] = {}
        self._routes: Routes = {}

    def finish_scene(self) -> Scene:
        return Scene(
            timeline=self._timeline,
            nodes=self._nodes,
            edges=build_edges(self._timeline, self._scene_nodes, self._routes),
            ranks=self._ranks,
            has_edge_labels=self._detail.has_edge_labels,
            crossed_rank_count=self._detail.crossed_rank_count,
        )

    def _add_node(
        self,
        rows: Iterable[Element],
        lesson_nodes: Sequence[Node],
        kind: SceneNodeKind = SceneNodeKind.BOX,
        neuron_output: Node | None = None,
    ) -> SceneNode:
        node_id = f"n{len(self._nodes)}"
        node = SceneNode(node_id, stack_elements(rows), lesson_nodes, kind, neuron_output)
        self._nodes.append(node)
        self._scene_nodes.update(dict.fromkeys(lesson_nodes, node))
        return node

    # One node for each Value

    def add_remaining_nodes(self, nodes: Sequence[Node]) -> None:
        """Add each Value that is not drawn yet, with its side calculations, such as S and p."""
        side_nodes: dict[Node, list[Node]] = {}
        groups: dict[Node, list[Node]] = {}  # the list that holds each side calculation
        pending: list[Node] = []  # side calculations for the next Value
        for node in nodes:
            if node in self._scene_nodes:
                continue
            if is_value_node(node):
                side_nodes[node] = pending
                pending = []
            elif node.formula:
                inputs = self._graph.get_inputs(node)
                groups[node] = next((groups[each] for each in inputs if each in groups), pending)
                groups[node].append(node)
        for node, calculations in side_nodes.items():
            self._add_value_node(node, calculations)

    def _add_value_node(self, node: Node, side_nodes: list[Node]) -> None:
        cells = self._cells
        has_edge_labels = self._detail.has_edge_labels
        edges = self._get_shown_edges(node) if self._lesson.view in _SCALAR_VIEWS else []
        style = StyleName.PARAMETER if node in self._parameters else StyleName.HEADER
        rows: list[Element]
        if node.formula or has_edge_labels:
            rows = [cells.make_header(node.symbol, node.formula, style), cells.make_value(node)]
        else:
            rows = [cells.make_named_value(node, style)]
        # A network omits ∂L/∂L, which is always 1. L.grad may be any number.
        shows_seed = (
            self._lesson.view in _SCALAR_VIEWS or self._timeline.mode is SceneMode.CURRENT_GRADS
        )
        if shows_seed or self._lesson.gradients.get_incoming(node):
            rows += cells.make_gradient(node)
        rows += [
            cells.make_named_value(each, StyleName.AUXILIARY, shows_formula=self._timeline.is_blank)
            for each in side_nodes
        ]
        rows += self._make_plain_number_rows(node, side_nodes)
        if not has_edge_labels:
            rows += map(cells.make_local_gradient, edges)
        scene_node = self._add_node(rows, [node, *side_nodes])
        if has_edge_labels:
            for edge in edges:
                self._add_edge_label(edge, scene_node)

    def _add_edge_label(self, edge: ScalarEdge, source: SceneNode) -> None:
        rows: list[Element] = [self._cells.make_local_gradient(edge, not self._timeline.is_blank)]
        if not self._shows_current_grads:
            rows.append(self._cells.make_chain_product(edge))
        label = self._add_node(rows, [], SceneNodeKind.EDGE_LABEL)
        self._routes[edge.target, source] = [self._scene_nodes[edge.target], label]

    def _get_shown_edges(self, node: Node) -> list[ScalarEdge]:
        """Return the edges from `node` whose local gradients are shown."""
        if self._timeline.is_blank and self._lesson.wrt_nodes:  # only those are asked for
            return []
        edges = self._lesson.gradients.get_scalar_outgoing(node)
        return [edge for edge in edges if self._index.get_edge_step(edge)]

    def _make_plain_number_rows(self, node: Node, side_nodes: list[Node]) -> list[Element]:
        """Return a row such as "x = 2, y = 1" for the inputs that have no node or row already."""
        equations = [
            make_given_equation(each.symbol)
            for each in self._graph.get_inputs(node)
            if each.symbol.is_fixed and each not in self._scene_nodes and each not in side_nodes
        ]
        text = wrap_text(self._timeline.printer.format_message(equations))
        return [make_static_cell(text, StyleName.AUXILIARY)] if equations else []

    # One node for each neuron

    def add_scalar_layer(self, layer: ScalarLayer) -> None:
        """Add a node for each neuron, with each weight on the edge that it scales."""
        for inputs, weighted_sums, outputs in zip(layer.inputs, layer.weighted_sums, layer.outputs):
            given_nodes = [
                self._add_node(self._make_leaf_rows(node, StyleName.HEADER), [node])
                for node in dict.fromkeys(inputs)
                if not node.formula and node not in self._scene_nodes
            ]
            self.add_remaining_nodes(inputs)
            neurons: list[SceneNode] = []
            weight_labels: list[SceneNode] = []
            for index, weights in enumerate(layer.weights):
                biases = layer.biases[index : index + 1]  # one or none
                neurons.append(
                    self._add_neuron(weighted_sums[index], outputs[index], weights, biases)
                )
                weight_labels += self._add_weights(neurons[-1], inputs, weights)
            self._ranks += [given_nodes, neurons, weight_labels]

    def _add_neuron(
        self,
        weighted_sum: ScalarNode,
        output: ScalarNode,
        weights: Sequence[Node],
        biases: Sequence[Node],
    ) -> SceneNode:
        """Add a node with the rows z, h = g(z), the bias, ∂L/∂h, ∂h/∂z and ∂L/∂z."""
        cells = self._cells
        has_activation = self._graph.get_inputs(output) == (weighted_sum,)
        results = [weighted_sum, output] if has_activation else [weighted_sum]
        rows: list[Element] = [
            cells.make_named_value(node, StyleName.HEADER, shows_formula=node is not weighted_sum)
            for node in results
        ]
        rows += [Table([self._make_leaf_rows(bias, StyleName.PARAMETER)]) for bias in biases]
        if has_activation:
            rows += cells.make_gradient(output)
            rows += map(cells.make_local_gradient, self._get_shown_edges(output))
        rows += cells.make_gradient(weighted_sum)
        unlabelled_weights = [] if self._detail.has_weight_labels else weights
        lesson_nodes = [*results, *biases, *unlabelled_weights]
        neuron = self._add_node(rows, lesson_nodes, neuron_output=output)
        for bias in biases:
            self._routes[bias, neuron] = []
        return neuron

    def _add_weights(
        self, neuron: SceneNode, inputs: Sequence[Node], weights: Sequence[Node]
    ) -> list[SceneNode]:
        """Route each input to `neuron` through the label of its weight, and return the labels."""
        labels = []
        for input_node, weight in zip(inputs, weights):
            route = [self._scene_nodes[input_node]]
            if self._detail.has_weight_labels:
                rows = self._make_leaf_rows(weight, StyleName.PARAMETER)
                kind = SceneNodeKind.WEIGHT_LABEL
                labels.append(self._add_node(rows, [weight], kind, neuron.neuron_output))
                route.append(labels[-1])
            self._routes[input_node, neuron] = route
            self._routes[weight, neuron] = route[-1:]
        return labels

    def _make_leaf_rows(self, node: Node, style: StyleName) -> list[Element]:
        return [self._cells.make_named_value(node, style), *self._cells.make_gradient(node)]

    # One node for each group of matrices

    def add_matrix_layer(self, layer: MatrixLayer) -> None:
        """Add a node for the layer's parameters, on the edge to a node for its results."""
        if layer.input not in self._scene_nodes:
            self._add_matrices([layer.input], StyleName.HEADER)
        parameters = [layer.weights, layer.bias] if layer.bias else [layer.weights]
        parameter_node = self._add_matrices(parameters, StyleName.PARAMETER)

        # The last layer takes all that is left, such as the probabilities and the targets.
        is_last = layer is self._graph.matrix_layers[-1]
        others = self._graph.nodes[::-1] if is_last else self._graph.get_inputs(layer.output)
        results = [
            node
            for node in dict.fromkeys([layer.weighted_sum, layer.output, *others])
            if isinstance(node, MatrixNode) and node not in self._scene_nodes
        ]
        result_node = self._add_matrices(results, StyleName.HEADER)
        self._routes[layer.input, result_node] = [self._scene_nodes[layer.input], parameter_node]

    def _add_matrices(self, matrices: Sequence[MatrixNode], style: StyleName) -> SceneNode:
        """Add one node with `matrices` side by side, each above its gradient."""
        headers: list[Element] = []
        values: list[Element] = []
        gradients: list[Element] = []
        for index, matrix in enumerate(matrices):
            shows_formula = self._timeline.is_blank or index > 0
            formula = matrix.formula if shows_formula else None
            headers.append(self._cells.make_header(matrix.symbol, formula, style))
            forward_step = self._index.get_forward_step(matrix)
            is_shown = not forward_step or forward_step in self._timeline.shown_steps
            values.append(
                self._cells.make_matrix_value(matrix) if is_shown else make_static_cell("")
            )
            gradients.append(self._make_matrix_gradient(matrix))
        return self._add_node([Table([headers, values, gradients])], matrices)

    def _make_matrix_gradient(self, matrix: MatrixNode) -> Table:
        """Return the gradient of `matrix` under a header, and that of each entry in `wrt`."""
        gradient_step = self._index.get_gradient_step(matrix)
        rows = self._cells.make_gradient(matrix)
        if rows:
            rows.insert(0, self._cells.make_gradient_header(matrix))
        for entry in matrix.entries:
            if self._index.get_gradient_step(entry) != gradient_step:
                rows += self._cells.make_gradient(entry)
        return stack_elements(rows or [make_static_cell("", font_size=0)])
