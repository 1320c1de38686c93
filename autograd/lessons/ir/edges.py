"""The edges along which gradients flow, and the table of a graph's gradients."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..symbolic import (
    CHAIN_PRODUCT,
    Call,
    Constant,
    Derivative,
    Expr,
    GradientPath,
    Symbol,
    find_gradient_paths,
    make_call,
    make_result_symbol,
    make_sum,
    recognize_activation,
    simplify_expr,
)
from .composite_ops import CompositeCall, differentiate_composite_call
from .nodes import MatrixNode, Node, ScalarNode

_MAX_LISTED_USES = 6


@dataclass(frozen=True, eq=False)
class NodePaths:
    """The paths through the formula of one node. They are found on demand: a matrix needs few."""

    node: ScalarNode
    composite_call: CompositeCall | None

    @cached_property
    def by_leaf(self) -> Mapping[Expr, Sequence[GradientPath]]:
        paths: Iterable[GradientPath]
        if self.composite_call:
            paths = differentiate_composite_call(self.composite_call, self.node.symbol)
        else:
            assert self.node.formula is not None
            paths = find_gradient_paths(recognize_activation(self.node.formula), self.node.symbol)
        grouped = defaultdict(list)
        for path in paths:
            grouped[path.leaf].append(path)
        return grouped


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Edge:
    """`source` is computed from `target`, so a gradient flows from source to target.

    An edge into a matrix has only these fields. Every other edge is a `ScalarEdge`.
    """

    source: Node
    target: Node
    index: int  # among the edges into the target, in the order of the backward pass
    sibling_count: int  # the number of edges into the target, including this one

    @property
    def is_last(self) -> bool:
        """Whether its contribution completes the target's gradient."""
        return self.index == self.sibling_count - 1


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ScalarEdge(Edge):
    """An edge with a local gradient. Its formulas are built on demand."""

    source: ScalarNode
    target: ScalarNode
    source_paths: NodePaths
    upstream_gradient: Symbol  # ∂L/∂source
    target_gradient: Symbol  # ∂L/∂target
    starts_at_output: bool
    has_indirect_route: bool  # whether the source also depends on the target through other nodes

    @property
    def paths(self) -> Sequence[GradientPath]:
        """A path for each occurrence of the target in the source's formula."""
        return self.source_paths.by_leaf[self.target.symbol]

    @property
    def calls(self) -> list[Call]:
        """The calls in the source's formula that lie on its paths."""
        return [call for path in self.paths for call, _ in path.calls]

    @cached_property
    def local_formula(self) -> Expr:
        """The local gradient. For a + a it is 1 + 1, which shows that the uses accumulate."""
        terms = [path.gradient for path in self.paths]
        if 1 < len(terms) <= _MAX_LISTED_USES:
            simplified = list(map(simplify_expr, terms))
            if all(isinstance(term, Constant) for term in simplified):
                return make_sum(simplified)
        return simplify_expr(make_sum(terms))

    @cached_property
    def local_symbol(self) -> Symbol:
        """∂source/∂target, which is marked "direct" if there is an indirect route too."""
        source_name = self.source.name
        via = source_name if self.has_indirect_route else None
        name = Derivative(source_name, self.target.name, via)
        return make_result_symbol(name, self.local_formula)

    @cached_property
    def chain_product(self) -> Call:
        """∂L/∂source × ∂source/∂target."""
        return make_call(CHAIN_PRODUCT, self.upstream_gradient, self.local_symbol)

    @property
    def contribution_formula(self) -> Expr:
        """The chain product or, from the output, where ∂L/∂L is 1, the local gradient's formula."""
        return self.local_formula if self.starts_at_output else self.chain_product

    @cached_property
    def contribution(self) -> Symbol:
        """The symbol for what it adds to the target's gradient, such as "∂L/∂w via h"."""
        if self.sibling_count == 1:
            return self.target_gradient
        name = self.target_gradient.name
        assert isinstance(name, Derivative)
        return make_result_symbol(name._replace(via=self.source.name), self.chain_product)


@dataclass(frozen=True, eq=False, kw_only=True)
class ActivationGradient:
    """The factors of δ = ∂L/∂h ⊙ g′(z), for a layer's activation h = g(z)."""

    output: MatrixNode  # h
    upstream_formula: Expr  # the formula of ∂L/∂h
    derivative: Expr  # g′(z): a symbol, or a call of ReLU′
    derivative_formula: Expr | None  # None if the entries' formulas differ in form, or for ReLU
    entry_derivatives: Expr  # a table with the formula of each entry of g′(z)
    is_single_op: bool  # False if g is written out, as z·σ(z) is

    def get_definitions(self) -> dict[Symbol, Expr]:
        """Return the formula of g′(z), if that is a symbol."""
        if isinstance(self.derivative, Symbol):
            return {self.derivative: self.derivative_formula or self.entry_derivatives}
        return {}


@dataclass(frozen=True, eq=False)
class MatrixGradient:
    """How the gradient of a matrix is computed."""

    formula: Expr
    activation: ActivationGradient | None = None  # for a weighted sum that has one
    cross_entropy: tuple[Expr, Expr] | None = None  # p and y, if `formula` is a multiple of p − y


@dataclass(frozen=True, eq=False)
class GradientTable:
    """The gradients and edges of a graph. It is empty for a forward pass alone."""

    symbols: Mapping[Node, Symbol] = field(default_factory=dict)  # ∂L/∂node
    incoming: Mapping[Node, tuple[Edge, ...]] = field(default_factory=dict)
    outgoing: Mapping[Node, tuple[Edge, ...]] = field(default_factory=dict)
    matrix_gradients: Mapping[Node, MatrixGradient] = field(default_factory=dict)

    def get_incoming(self, node: Node) -> tuple[Edge, ...]:
        """Return the edges from the nodes that use `node`, in the order of the backward pass."""
        return self.incoming.get(node, ())

    def get_scalar_incoming(self, node: Node) -> list[ScalarEdge]:
        """Return the incoming edges of a scalar `node`, all of which have local gradients."""
        return [edge for edge in self.get_incoming(node) if isinstance(edge, ScalarEdge)]

    def get_outgoing(self, node: Node) -> tuple[Edge, ...]:
        """Return the edges to the nodes that `node` passes a gradient to."""
        return self.outgoing.get(node, ())

    def get_scalar_outgoing(self, node: Node) -> list[ScalarEdge]:
        """Return the outgoing edges that do not end at a matrix."""
        return [edge for edge in self.get_outgoing(node) if isinstance(edge, ScalarEdge)]

    def get_activation(self, node: Node) -> ActivationGradient | None:
        """Return the activation that the gradient of a weighted-sum matrix passes through."""
        gradient = self.matrix_gradients.get(node)
        return gradient.activation if gradient else None
