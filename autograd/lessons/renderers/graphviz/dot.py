"""Write a scene at one time in DOT, the language of Graphviz."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from enum import StrEnum
from itertools import count, pairwise

from autograd.utils.graphviz import Picture

from .cells import Cell
from .labels import format_cell, format_size, format_table
from .scene import Arrow, Scene, SceneEdge, SceneNodeKind
from .styles import BLACK, LIGHT_BLUE, LILAC, PALE_BLUE, RUST, STYLES, StyleName

_MAX_ROUTED_EDGE_COUNT = 500  # with the columns that they cross. Routing more is too slow.
_FAST_LAYOUT = {
    "splines": "line",
    "outputorder": "edgesfirst",
    "nslimit": "0.01",
    "mclimit": "0.01",
    "remincross": "false",
}
# Every node gets a frame, visible or not, since its width can affect the layout.
_FRAME_ATTRIBUTES = {"shape": "box", "margin": "0", "width": "0", "height": "0", "penwidth": "9"}
# For each `rankdir`, the sides at which an edge leaves one node and enters the next.
_PORTS = {"LR": ("e", "w"), "RL": ("w", "e"), "TB": ("s", "n"), "BT": ("n", "s")}
_EDGE_ENDS = re.compile(r"\A\tn\d+(:e)? -> n\d+(:w)?")
_CURRENT_STYLES = {StyleName.RESULT, StyleName.NEW_GRADIENT}
_TABLE_ATTRIBUTES = {
    SceneNodeKind.BOX: f'BORDER="2" COLOR="{BLACK}" BGCOLOR="white" CELLSPACING="0"',
    SceneNodeKind.EDGE_LABEL: (
        f'BORDER="2" COLOR="{LIGHT_BLUE}" BGCOLOR="{PALE_BLUE}" CELLSPACING="3" STYLE="ROUNDED"'
    ),
    SceneNodeKind.WEIGHT_LABEL: (
        f'BORDER="2" COLOR="{LILAC}" BGCOLOR="{LILAC}" CELLSPACING="3" STYLE="ROUNDED"'
    ),
}


class Direction(StrEnum):
    """Which way the forward pass runs. The values are those of Graphviz's `rankdir`."""

    RIGHT = "LR"
    DOWN = "TB"


class _GraphPicture(Picture):
    """A picture whose edges turn with `graph_attr["rankdir"]`, which Graphviz's ports do not."""

    def __iter__(self, *, subgraph: bool = False) -> Iterator[str]:
        tail_port, head_port = _PORTS.get(self.graph_attr.get("rankdir"), _PORTS["TB"])

        def turn_ports(match: re.Match[str]) -> str:
            return match[0].replace(":w", f":{head_port}").replace(":e ", f":{tail_port} ")

        for line in super().__iter__(subgraph=subgraph):
            yield _EDGE_ENDS.sub(turn_ports, line)


def draw_graph(scene: Scene, time: int) -> Picture:
    """Return the graph of `scene` at `time`, with no caption."""
    return _draw(scene, time, lambda cell: format_cell(cell, time), has_arrows=True)


def draw_framed_graph(scene: Scene, time: int, direction: Direction) -> Picture:
    """Return the graph with a frame around each node that the step at `time` writes to."""
    picture = draw_graph(scene, time)
    picture.graph_attr["rankdir"] = direction.value
    picture.node_attr.update(_FRAME_ATTRIBUTES, color="transparent")
    for node in scene.nodes:
        styles = {cell.track.get_state(time).style for cell in node.content.iter_cells()}
        if styles & _CURRENT_STYLES:
            is_box = node.kind is SceneNodeKind.BOX
            picture.node(node.id, color=RUST, style="solid" if is_box else "rounded")
    return picture


def render_layout(scene: Scene) -> str:
    """Return the graph as SVG, with empty cells and no arrows.

    The element of `scene.cells[i]` has the id "a_c<i>".
    """
    cell_indices = count()

    def format_empty_cell(cell: Cell) -> str:
        link = f'ID="c{next(cell_indices)}" HREF="#"'  # Graphviz gives an id only to a link
        return f'<TD {format_size(*cell.size)} {link} BGCOLOR="white"></TD>'

    return _draw(scene, 0, format_empty_cell, has_arrows=False).to_bytes("svg").decode()


def _draw(
    scene: Scene, time: int, format_content: Callable[[Cell], str], has_arrows: bool
) -> Picture:
    in_degrees = Counter(edge.head for edge in scene.edges)
    picture = _create_picture(scene)
    for node in scene.nodes:
        label = format_table(node.content, format_content, _TABLE_ATTRIBUTES[node.kind])
        keeps_input_order = in_degrees[node] > 2 and not scene.ranks  # as the terms of a sum do
        ordering = "in" if keeps_input_order else None
        picture.node(node.id, f"<{label}>", id=node.id, ordering=ordering)

    # Heavier edges are kept straighter.
    main_path = {edge.head for edge in scene.edges if in_degrees[edge.tail]}
    for edge in scene.edges:
        state = edge.track.get_state(time)
        style = STYLES[state.style]
        weight = 2 if edge.tail in main_path else 1
        picture.edge(
            *_get_ports(edge, has_ranks=bool(scene.ranks)),
            id=edge.id,
            dir=(state.arrow if has_arrows else Arrow.NONE).value,
            color=style.color,
            penwidth="3" if style.is_bold else "1.3",
            style="dashed" if style.is_italic else "solid",
            weight=str(8 if edge.head.kind is SceneNodeKind.EDGE_LABEL else weight),
        )
    for rank in scene.ranks:
        with picture.subgraph(graph_attr={"rank": "same"}, edge_attr={"style": "invis"}) as column:
            column.edges(pairwise(node.id for node in rank))
    return picture


def _create_picture(scene: Scene) -> Picture:
    """Return an empty picture with the layout settings for `scene`."""
    attributes = {
        "fontname": "Arial",
        "nodesep": "0.14",
        "pad": "0.11",
        "rankdir": Direction.RIGHT.value,
        "ranksep": f"{_choose_rank_gap(scene):.2f}",
    }
    if len(scene.edges) + scene.crossed_rank_count > _MAX_ROUTED_EDGE_COUNT:
        attributes |= _FAST_LAYOUT
    elif scene.ranks and not scene.crossed_rank_count:
        attributes["splines"] = "polyline"  # straight, unless a node is in the way
    return _GraphPicture(graph_attr=attributes, node_attr={"fontname": "Arial", "shape": "plain"})


def _choose_rank_gap(scene: Scene) -> float:
    """Return the gap between columns, in inches. It grows with the edges that meet or cross."""
    in_degrees = Counter(edge.head for edge in scene.edges)
    edge_count = max(in_degrees.values(), default=1)
    if not (scene.crossed_rank_count or scene.ranks):  # those are wide enough already
        out_degrees = Counter(edge.tail for edge in scene.edges)
        for edge in scene.edges:
            degrees = out_degrees[edge.tail], in_degrees[edge.head]
            if min(degrees) > 2:  # as between a kernel and its outputs
                edge_count = max(edge_count, degrees[0] * degrees[1])
    return min(0.08 * edge_count, 4) + (0.1 if scene.has_edge_labels else 0.3)


def _get_ports(edge: SceneEdge, has_ranks: bool) -> tuple[str, str]:
    """Return the ends of `edge`. At a label, and in a network, it joins the middle of a side."""
    tail, head = edge.tail.id, edge.head.id
    if has_ranks or edge.tail.kind is SceneNodeKind.EDGE_LABEL:
        tail += ":e"
    if has_ranks or edge.head.kind is SceneNodeKind.EDGE_LABEL:
        head += ":w"
    return tail, head
