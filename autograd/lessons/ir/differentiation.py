"""Add the edges and the gradients of a graph's scalar nodes.

The formulas are symbolic, but each gradient's number comes from the engine's own backward pass.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from autograd.extend import compute_gradients

from ..symbolic import NEGLIGIBLE_MAGNITUDE, Derivative, Symbol, compute_display_value, make_sum
from .edges import GradientTable, NodePaths, ScalarEdge
from .graph import DisplayGraph
from .nodes import Node, ScalarNode


def differentiate_graph(graph: DisplayGraph) -> GradientTable:
    """Return ∂output/∂node for each node that is a Value, and the edges between those nodes."""
    [output] = graph.outputs
    assert output.value is not None
    nodes = graph.nodes_by_value
    numbers = dict(zip(nodes.values(), compute_gradients(output.value, nodes)))
    targets = {node: _list_targets(node, graph) for node in numbers}
    paths = {node: NodePaths(node, graph.composite_calls.get(node)) for node in numbers}
    indirect_routes = _find_indirect_routes(targets)

    symbols: dict[Node, Symbol] = {}
    incoming: dict[Node, tuple[ScalarEdge, ...]] = {}
    sources = defaultdict[ScalarNode, list[ScalarNode]](list)

    def make_edges(target: ScalarNode, gradient: Symbol) -> tuple[ScalarEdge, ...]:
        return tuple(
            ScalarEdge(
                source=source,
                target=target,
                index=index,
                sibling_count=len(sources[target]),
                source_paths=paths[source],
                upstream_gradient=symbols[source],
                target_gradient=gradient,
                starts_at_output=not incoming[source],
                has_indirect_route=(source, target) in indirect_routes,
            )
            for index, source in enumerate(sources[target])
        )

    for node, number in reversed(numbers.items()):
        gradient = Symbol(Derivative(output.name, node.name), number)
        incoming[node] = make_edges(node, gradient)
        if _is_rounding_error(number, incoming[node]):
            gradient = Symbol(gradient.name, number, display_value=0.0)
            incoming[node] = make_edges(node, gradient)
        symbols[node] = gradient
        for target in targets[node]:
            sources[target].append(node)

    edges = {(edge.source, edge.target): edge for group in incoming.values() for edge in group}
    outgoing: dict[Node, tuple[ScalarEdge, ...]] = {
        source: tuple([edges[source, target] for target in targets[source]]) for source in numbers
    }
    return GradientTable(symbols, incoming, outgoing)


def _list_targets(node: ScalarNode, graph: DisplayGraph) -> Sequence[ScalarNode]:
    """Return the nodes that `node` passes a gradient to. A softmax or loss skips its own p."""
    inputs: Iterable[Node | None] = node.inputs
    if call := graph.composite_calls.get(node):
        inputs = dict.fromkeys(map(graph.find_node, call.inputs + call.targets))
    return [each for each in inputs if isinstance(each, ScalarNode) and each.value is not None]


def _is_rounding_error(gradient: float, edges: Iterable[ScalarEdge]) -> bool:
    """Return whether `gradient` is not 0, although its formula cancels exactly."""
    if not 0 < abs(gradient) < NEGLIGIBLE_MAGNITUDE:
        return False
    formula = make_sum(edge.chain_product for edge in edges)
    return float(compute_display_value(formula, gradient)) == 0


def _find_indirect_routes(
    targets_by_source: Mapping[ScalarNode, Sequence[ScalarNode]],
) -> set[tuple[ScalarNode, ScalarNode]]:
    """Return each (source, target) for which the source also reaches the target indirectly."""
    # Sets of nodes are bit masks here, which keeps a long chain fast.
    bits = {node: 1 << index for index, node in enumerate(targets_by_source)}
    ancestors: dict[ScalarNode, int] = {}
    routes = set()
    for source, targets in targets_by_source.items():
        direct = indirect = 0
        for target in targets:
            direct |= bits[target]
            indirect |= ancestors[target]
        ancestors[source] = direct | indirect
        if direct & indirect:
            routes |= {(source, target) for target in targets if indirect & bits[target]}
    return routes
