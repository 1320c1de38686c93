"""The records of a drawing: nodes made of cells, and the edges between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import NamedTuple

from ...ir import Node
from ...steps import Lesson
from ...symbolic import Printer
from .cells import Cell, Table, Track
from .styles import StyleName
from .timeline import Timeline


class SceneNodeKind(Enum):
    """What a node of the drawing is. Both kinds of label are nodes, so Graphviz gives them room."""

    BOX = auto()  # a value, a neuron or a group of matrices
    EDGE_LABEL = auto()  # the local gradient of an edge, above the product that it passes back
    WEIGHT_LABEL = auto()  # a weight, on the edge that it scales


@dataclass(frozen=True, eq=False)
class SceneNode:
    """One table of cells."""

    id: str  # "n0", "n1" and so on
    content: Table
    lesson_nodes: Sequence[Node]  # those that it shows
    kind: SceneNodeKind
    neuron_output: Node | None = None  # whose ReLU, when off, turns off the edges into this node


class Arrow(StrEnum):
    """Where an edge points. The values are those of Graphviz's `dir` attribute."""

    FORWARD = "forward"
    BACK = "back"
    NONE = "none"


class EdgeState(NamedTuple):
    """How an edge looks at one time."""

    arrow: Arrow
    style: StyleName


@dataclass(frozen=True, eq=False)
class SceneEdge:
    """A line from `tail` to `head`, in the direction of the forward pass."""

    id: str  # "e0", "e1" and so on
    tail: SceneNode
    head: SceneNode
    track: Track[EdgeState]


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    """The drawing of a lesson at every time."""

    timeline: Timeline
    nodes: Sequence[SceneNode]
    edges: Sequence[SceneEdge]
    ranks: Sequence[Sequence[SceneNode]]  # columns of nodes that keep their order, from the top
    has_edge_labels: bool
    crossed_rank_count: int  # the number of columns that edges pass over, in all

    @property
    def lesson(self) -> Lesson:
        return self.timeline.lesson

    @property
    def printer(self) -> Printer:
        return self.timeline.printer

    @property
    def end_time(self) -> int:
        return self.timeline.end_time

    @cached_property
    def cells(self) -> list[Cell]:
        """Every cell, in the order of the DOT source."""
        return [cell for node in self.nodes for cell in node.content.iter_cells()]
