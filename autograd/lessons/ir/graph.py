"""The graph that a lesson shows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from autograd.extend import Value

from ..symbolic import CallKind, Constant, Expr, Number
from .composite_ops import CompositeCall
from .nodes import MatrixLayer, MatrixNode, Node, ProbabilityGroup, ScalarLayer, ScalarNode


@dataclass(frozen=True, eq=False, kw_only=True)
class DisplayGraph:
    """Named nodes and their formulas. In the layer view, matrices stand for most scalars."""

    scalar_nodes: tuple[ScalarNode, ...]  # each after its inputs, and those in matrices too
    outputs: tuple[ScalarNode, ...]
    layers: tuple[ScalarLayer, ...]
    composite_calls: Mapping[ScalarNode, CompositeCall]  # for each result of softmax or a loss
    probability_groups: tuple[ProbabilityGroup, ...]
    used_names: frozenset[str]
    matrices: tuple[MatrixNode, ...] = ()
    matrix_layers: tuple[MatrixLayer, ...] = ()
    containing_matrices: Mapping[Node, MatrixNode] = field(default_factory=dict)

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        """The nodes to show, each after its inputs."""
        if not self.matrices:
            return self.scalar_nodes
        scalars = [node for node in self.scalar_nodes if node not in self.containing_matrices]
        return tuple(sorted([*self.matrices, *scalars], key=is_computed))

    def get_matrix(self, node: Node) -> MatrixNode | None:
        """Return the matrix that stands for a scalar `node`, if there is one."""
        return self.containing_matrices.get(node)

    def get_inputs(self, node: Node) -> tuple[Node, ...]:
        """Return the shown nodes that `node` is computed from, or an entry's scalar inputs."""
        if not isinstance(node, ScalarNode):
            symbols = node.formula.find_symbols() if node.formula else []
            return tuple(self._nodes_by_symbol[symbol] for symbol in symbols)
        if not self.matrices or node in self.containing_matrices:
            return node.inputs
        return tuple(dict.fromkeys(self.get_matrix(each) or each for each in node.inputs))

    def find_node(self, expr: Expr) -> Node | None:
        """Return the node whose symbol is `expr`, if there is one."""
        return self._nodes_by_symbol.get(expr)

    @cached_property
    def nodes_by_value(self) -> Mapping[Value, ScalarNode]:
        """The node of each Value that has one."""
        return {node.value: node for node in self.scalar_nodes if node.value is not None}

    @cached_property
    def _nodes_by_symbol(self) -> Mapping[Expr, Node]:
        entries = [entry for matrix in self.matrices for entry in matrix.entries]
        return {node.symbol: node for node in (*self.scalar_nodes, *self.matrices, *entries)}


def is_computed(node: Node) -> bool:
    return node.formula is not None


def get_display_value(node: Node) -> Number:
    return node.symbol.display_value


def is_relu_off(node: Node, get_value: Callable[[Node], Number] = get_display_value) -> bool:
    """Return whether a scalar `node` is 0 because its one ReLU is off."""
    if not isinstance(node, ScalarNode) or not node.formula or get_value(node) != 0:
        return False
    numbers: dict[Expr, Expr] = {each.symbol: Constant(get_value(each)) for each in node.inputs}
    relus = filter(_is_relu, node.formula.substitute(numbers.get).walk())
    return [relu.value for relu in relus] == [0]


def _is_relu(expr: Expr) -> bool:
    if expr.kind is CallKind.MAXIMUM:
        return any(arg.is_constant(0) for arg in expr.args)
    return expr.kind is CallKind.RELU
