"""The structure of the JSON that the page's script reads.

A time is a number of completed steps. A track is a list of keyframes in order of time, from 0.
"""

from typing import Literal, TypedDict

from ...grading.page_data import AnswerKeyData, GradingData

type ReferenceRole = Literal["result", "upstream", "operand"]


class StyleData(TypedDict):
    """How a cell or an edge looks in one state."""

    color: str
    background: str  # empty for none
    is_bold: bool
    is_italic: bool


class ThemeData(TypedDict):
    """The colours and sizes that the page shares with the pictures."""

    styles: dict[str, StyleData]  # by CSS class
    heatmap_colors: dict[str, str]  # by the word that stands for an entry of a heatmap
    legend: dict[str, str]  # the label of each style that this lesson uses
    font_size: int
    bracket_width: int


class CellKeyframe(TypedDict):
    """What a cell shows from `time` on."""

    time: int
    text: str
    style: str
    quiz_text: str  # if not empty, it replaces `text` during a quiz


class CellData(TypedDict):
    """One rectangle of text, or one matrix. Sizes are in the graph's units."""

    track: list[CellKeyframe]
    kind: str  # a value of CellKind
    width: int
    height: int
    font_size: int
    detail_indices: list[int]  # into PageData.details, for each entry of a matrix


class NodeData(TypedDict):
    """One node of the drawing."""

    detail_indices: list[int]  # into PageData.details, for each scalar that the node shows


class EdgeKeyframe(TypedDict):
    """How an edge is drawn from `time` on."""

    time: int
    arrow: str  # "forward", "back" or "none"
    style: str


class TitleKeyframe(TypedDict):
    """A scalar's name and value from `time` on."""

    time: int
    text: str


class DetailData(TypedDict):
    """What the panel shows for a scalar that the reader selects."""

    titles: list[TitleKeyframe]
    working: str  # its formula and its chain rule
    code: str


class QuestionData(TypedDict):
    """A step as a quiz asks it."""

    lines: list[str]
    key: AnswerKeyData


class ReferenceData(TypedDict):
    """Something in the graph that a step names. The page keeps it in view, or points to it."""

    node_index: int
    name: str
    role: ReferenceRole


class StepData(TypedDict):
    """The caption of one step, and its question."""

    kind: str  # "forward", "backward" or "update"
    title: str
    columns: list[list[CellData]]  # per term of the equation: its symbols, numbers and label
    remarks: list[str]
    table: list[list[str]]
    code: str
    references: list[ReferenceData]  # the most important first
    question: QuestionData | None  # None for a step that is too long to work by hand


class PageData(TypedDict):
    """Everything that the script displays."""

    svg: str  # the graph's layout with empty cells, whose ids index the next three lists
    cells: list[CellData]
    nodes: list[NodeData]
    edges: list[list[EdgeKeyframe]]
    details: list[DetailData]
    steps: list[StepData]
    givens: str
    theme: ThemeData
    grading: GradingData
