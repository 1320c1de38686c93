"""Convert a lesson to the data that the page's script reads."""

from collections.abc import Mapping, Sequence

from autograd.extend import pause_garbage_collector

from ...grading import build_answer_key, export_answer_key, export_grading_data
from ...ir import Node
from ...steps import (
    MAX_PATH_COUNT,
    Lesson,
    LessonStep,
    expand_chain_rule,
    format_question,
    is_askable,
)
from ...symbolic import Equation, MessagePart
from ..graphviz.builder import build_scene
from ..graphviz.captions import build_step_caption
from ..graphviz.cells import BRACKET_WIDTH, Cell, CellKind
from ..graphviz.dot import render_layout
from ..graphviz.scene import Scene, SceneEdge, SceneNode
from ..graphviz.styles import FONT_SIZE, HEATMAP_COLORS, LEGEND, STYLES, StyleName
from ..text import format_givens
from .references import ReferenceFinder
from .schema import (
    CellData,
    CellKeyframe,
    DetailData,
    EdgeKeyframe,
    NodeData,
    PageData,
    QuestionData,
    StepData,
    StyleData,
    ThemeData,
    TitleKeyframe,
)

# In a larger graph, a selected node shows its stored gradients and not every path to the output.
_MAX_NODE_COUNT_FOR_PATHS = 200

type _DetailIndices = Mapping[object, int]  # each scalar node's index in PageData.details


@pause_garbage_collector()
def export_page_data(lesson: Lesson) -> PageData:
    """Draw `lesson`, and return all that the page shows. Raises ValueError if it is too large."""
    scene = build_scene(lesson)
    scalars = [
        scalar
        for scene_node in scene.nodes
        for node in scene_node.lesson_nodes
        for scalar in node.entries or [node]
    ]
    detail_indices: _DetailIndices = {scalar: index for index, scalar in enumerate(scalars)}
    reference_finder = ReferenceFinder(scene)
    return PageData(
        svg=render_layout(scene),
        cells=[_export_cell(cell, detail_indices) for cell in scene.cells],
        nodes=[_export_node(node, detail_indices) for node in scene.nodes],
        edges=[_export_edge(edge) for edge in scene.edges],
        details=[_export_detail(scalar, lesson) for scalar in scalars],
        steps=[_export_step(step, scene, reference_finder) for step in lesson.steps],
        givens=format_givens(lesson),
        theme=_export_theme(scene.cells),
        grading=export_grading_data(),
    )


def _export_cell(cell: Cell, detail_indices: _DetailIndices) -> CellData:
    track = [
        CellKeyframe(time=time, text=state.text, style=state.style, quiz_text=state.quiz_text)
        for time, state in cell.track.changes.items()
    ]
    return CellData(
        track=track,
        kind=cell.kind,
        width=cell.size.width,
        height=cell.size.height,
        font_size=cell.font_size,
        detail_indices=[detail_indices[entry] for entry in cell.entries],
    )


def _export_node(node: SceneNode, detail_indices: _DetailIndices) -> NodeData:
    scalars = [lesson_node for lesson_node in node.lesson_nodes if not lesson_node.entries]
    return NodeData(detail_indices=[detail_indices[scalar] for scalar in scalars])


def _export_edge(edge: SceneEdge) -> list[EdgeKeyframe]:
    return [
        EdgeKeyframe(time=time, arrow=state.arrow, style=state.style)
        for time, state in edge.track.changes.items()
    ]


def _export_detail(node: Node, lesson: Lesson) -> DetailData:
    """Return the value of a scalar `node` at each time, its formula and its chain rule."""
    printer = lesson.printer
    titles = []
    for time in (0, *lesson.index.get_updates(node)):
        number = printer.format_number(float(lesson.get_value_at(node, time)))
        titles.append(TitleKeyframe(time=time, text=f"{node.name} = {number}"))

    lines: list[MessagePart] = [Equation(node.symbol, node.formula)] if node.formula else []
    if lesson.index.get_gradient_step(node):
        is_large = len(lesson.graph.nodes) > _MAX_NODE_COUNT_FOR_PATHS
        max_path_count = 0 if is_large or lesson.graph.get_matrix(node) else MAX_PATH_COUNT
        lines += expand_chain_rule(node, lesson.gradients, printer.digits, max_path_count)
    working = "\n".join(map(printer.format_message, lines))
    return DetailData(titles=titles, working=working, code=node.source_code)


def _export_step(step: LessonStep, scene: Scene, reference_finder: ReferenceFinder) -> StepData:
    caption = build_step_caption(scene, step)
    return StepData(
        kind=step.kind,
        title=caption.title,
        columns=[[_export_cell(cell, {}) for cell in column] for column in caption.columns],
        remarks=list(caption.remarks),
        table=[list(row) for row in caption.table],
        code=caption.code,
        references=reference_finder.find_references(step),
        question=_export_question(step, scene.lesson) if is_askable(step) else None,
    )


def _export_question(step: LessonStep, lesson: Lesson) -> QuestionData:
    key = export_answer_key(build_answer_key(step, lesson))
    return QuestionData(lines=list(format_question(step, lesson)), key=key)


def _export_theme(cells: Sequence[Cell]) -> ThemeData:
    """Return the styles, with a legend of those that `cells` use."""
    used_styles = {state.style for cell in cells for state in cell.track.changes.values()}
    if any(cell.kind is CellKind.HEATMAP for cell in cells):
        used_styles |= {StyleName.NEGATIVE, StyleName.POSITIVE}
    styles = {
        name.value: StyleData(
            color=style.color,
            background=style.fill,
            is_bold=style.is_bold,
            is_italic=style.is_italic,
        )
        for name, style in STYLES.items()
    }
    return ThemeData(
        styles=styles,
        heatmap_colors=HEATMAP_COLORS,
        legend={name: label for name, label in LEGEND.items() if name in used_styles},
        font_size=FONT_SIZE,
        bracket_width=BRACKET_WIDTH,
    )
