"""Choose how much detail a graph of this size can show, or refuse one that is too large."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...ir import Node, ScalarLayer, ScalarNode
from ...steps import Lesson

MAX_ELEMENT_COUNT = 1000  # nodes and edges
MAX_CROSSED_RANK_COUNT = 12_000
# Past either of these limits, each node lists its own local gradients.
_MAX_LABELLED_EDGE_COUNT = 10
_MAX_LABELLED_DEPTH = 3
_MAX_WEIGHT_LABEL_COUNT = 40  # with more weights, each is a bare line


class Detail(NamedTuple):
    """How much a drawing of this size can show."""

    has_edge_labels: bool
    has_weight_labels: bool
    crossed_rank_count: int


def choose_detail(lesson: Lesson, layers: Sequence[ScalarLayer]) -> Detail:
    """Choose the labels that suit the size of the graph, or refuse one that is too large."""
    nodes = lesson.graph.nodes
    depth, crossed_rank_count = _measure_ranks(lesson)
    edge_count = sum(len(lesson.gradients.get_outgoing(node)) for node in nodes)
    drawn_weights = [
        weight for layer in layers for _ in layer.inputs for row in layer.weights for weight in row
    ]
    element_count = len(set(nodes) - set(drawn_weights)) if layers else len(nodes) + edge_count
    if element_count > MAX_ELEMENT_COUNT or crossed_rank_count > MAX_CROSSED_RANK_COUNT:
        raise ValueError(
            f"This picture would be unreadable: it has {element_count:,} nodes and edges (limit "
            f"{MAX_ELEMENT_COUNT:,}), and its edges cross {crossed_rank_count:,} columns (limit "
            f"{MAX_CROSSED_RANK_COUNT:,}). print(explain(...)) gives the working."
        )
    is_small = edge_count <= _MAX_LABELLED_EDGE_COUNT and depth <= _MAX_LABELLED_DEPTH
    return Detail(
        has_edge_labels=is_small and not layers and not lesson.graph.matrix_layers,
        has_weight_labels=len(drawn_weights) <= _MAX_WEIGHT_LABEL_COUNT,
        crossed_rank_count=crossed_rank_count,
    )


def _measure_ranks(lesson: Lesson) -> tuple[int, int]:
    """Return the depth of the graph, and the number of columns that its edges pass over."""
    graph = lesson.graph
    links = [(source, node) for node in reversed(graph.nodes) for source in graph.get_inputs(node)]
    depths = Counter[Node]()  # the distance from the output
    for source, node in links:
        depths[source] = max(depths[source], depths[node] + int(is_value_node(node)))
    crossed_rank_count = sum(max(0, depths[source] - depths[node] - 1) for source, node in links)
    return max(depths.values(), default=0), crossed_rank_count


def is_value_node(node: Node) -> bool:
    """Return whether `node` stands for a Value, unlike a matrix or a side calculation."""
    return isinstance(node, ScalarNode) and node.value is not None
