"""Find where in the drawing each step's working refers to, so that the page can keep it in view."""

from ...ir import Node
from ...steps import EdgeStep, LessonStep, StepKind
from ...symbolic import Expr
from ..graphviz.scene import Scene, SceneNodeKind
from ..graphviz.styles import StyleName
from .schema import ReferenceData, ReferenceRole


class ReferenceFinder:
    """Lists the parts of one scene that a step names."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._node_indices = {
            part: index
            for index, scene_node in enumerate(scene.nodes)
            for node in scene_node.lesson_nodes
            for part in (node, *node.entries)
        }
        # The label of the edge that each step goes back along, if edges have labels.
        self._label_indices = {
            time: scene.nodes.index(edge.head)
            for edge in scene.edges
            if edge.head.kind is SceneNodeKind.EDGE_LABEL
            for time, state in edge.track.changes.items()
            if state.style is StyleName.ACTIVE
        }

    def find_references(self, step: LessonStep) -> list[ReferenceData]:
        """Return the references of `step`, with the one that must be in view first."""
        gradients = self._scene.lesson.gradients.symbols
        symbol = gradients[step.node] if step.kind is StepKind.BACKWARD else step.node.symbol
        result = self._refer_to(step.node, symbol, "result")
        upstream = []
        if step.read_node:
            upstream = self._refer_to(step.read_node, gradients[step.read_node], "upstream")
        operands = self._find_operands(step)
        if isinstance(step, EdgeStep):
            # Consecutive steps share an upstream gradient, while their results, such as the
            # gradients of a recurrence's weights, may be at the far end of the graph.
            return upstream + result + operands
        return result + upstream + operands

    def _find_operands(self, step: LessonStep) -> list[ReferenceData]:
        """Return references to the local gradient of `step`, and to each value that it reads."""
        references = []
        symbols = step.equation.formula.find_symbols() if step.equation.formula else []
        if isinstance(step, EdgeStep):
            edge = step.edge
            symbols = [edge.source.symbol, *edge.local_formula.find_symbols(), *symbols]
            if step.number in self._label_indices:
                index = self._label_indices[step.number]
                references.append(self._create_reference(index, edge.local_symbol, "operand"))
        for symbol in dict.fromkeys(symbols):
            node = self._scene.lesson.graph.find_node(symbol)
            references += self._refer_to(node, symbol, "operand")
        return references

    def _refer_to(
        self, node: Node | None, symbol: Expr, role: ReferenceRole
    ) -> list[ReferenceData]:
        """Return a reference to `node`, or none if the drawing has no place for it."""
        if node not in self._node_indices:
            return []
        return [self._create_reference(self._node_indices[node], symbol, role)]

    def _create_reference(
        self, node_index: int, symbol: Expr, role: ReferenceRole
    ) -> ReferenceData:
        name = self._scene.printer.format_formula(symbol)
        return ReferenceData(node_index=node_index, name=name, role=role)
