"""The working that stands below the graph: an equation in columns, and remarks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...steps import EdgeStep, LabelRole, LessonStep, StepKind, SummaryStep
from ...symbolic import Constant, Equation, Expr, MessagePart
from ..columns import Column, split_equation
from .cells import Cell, make_static_cell, wrap_text
from .matrices import EquationMatrixFormatter
from .scene import Scene
from .styles import LARGE_FONT_SIZE, StyleName

_MAX_COLUMN_LENGTH = 70  # in characters
_STYLES_BY_ROLE = {
    LabelRole.LOCAL_GRADIENT: StyleName.LOCAL_GRADIENT,
    LabelRole.OLD_VALUE: StyleName.PARAMETER,
    LabelRole.EARLIER_RESULT: StyleName.PARTIAL_GRADIENT,
}


class Annotation(NamedTuple):
    """The style of one operand of an equation, and the label under it."""

    style: StyleName = StyleName.VALUE
    label: str = ""


class CaptionColumn(NamedTuple):
    """One column of an equation, from the top."""

    symbols: Cell
    numbers: Cell
    label: Cell


@dataclass(frozen=True)
class Caption:
    """The parts of a caption, from the top."""

    title: str
    columns: Sequence[CaptionColumn] = ()
    remarks: Sequence[str] = ()
    table: Sequence[Sequence[str]] = ()
    code: str = ""  # the user's statement


def build_step_caption(scene: Scene, step: LessonStep) -> Caption:
    """Return the heading, equation and remarks of `step`."""
    printer = scene.printer
    title = printer.format_message(scene.lesson.get_heading(step))
    remarks = list(dict.fromkeys(map(printer.format_message, _select_remarks(step))))
    code_node = step.edge.source if isinstance(step, EdgeStep) else step.read_node or step.node
    if isinstance(step, SummaryStep):
        return Caption(title, (), remarks, printer.format_cells(step.table), code_node.source_code)
    caption = build_equation_caption(scene, title, step.equation, annotate_step(scene, step))
    return replace(caption, remarks=[*remarks, *caption.remarks], code=code_node.source_code)


def annotate_step(scene: Scene, step: LessonStep) -> dict[Expr, Annotation]:
    """Return the style and label of each labelled operand in the equation of `step`."""
    annotations = {
        expr: Annotation(_STYLES_BY_ROLE.get(label.role, StyleName.VALUE), label.text)
        for expr, label in step.labels.items()
    }
    is_backward = step.kind is StepKind.BACKWARD
    result_style = StyleName.NEW_GRADIENT if is_backward else StyleName.RESULT
    is_one_path = step.labels[step.result].role is LabelRole.CONTRIBUTION
    annotations[step.result] = Annotation(
        result_style, annotations[step.result].label if is_one_path else ""
    )
    if step.read_node:
        upstream = scene.lesson.gradients.symbols[step.read_node]
        annotations[upstream] = annotations[upstream]._replace(style=StyleName.UPSTREAM_GRADIENT)
    return annotations


def build_equation_caption(
    scene: Scene, title: str, equation: Equation, annotations: Mapping[Expr, Annotation]
) -> Caption:
    """Show `equation` with a column for each matrix and each operand in `annotations`.

    If it has heatmaps, a remark gives their scale.
    """
    parts = split_equation(equation, annotations, scene.printer)
    matrices = [part.numbers for part in parts if not isinstance(part.numbers, str)]
    formatter = EquationMatrixFormatter(matrices, scene.printer)
    columns = []
    for part in parts:
        annotation = annotations.get(part.expr, Annotation()) if part.expr else Annotation()
        columns.append(_build_column(formatter, part, *annotation))
    return Caption(title, columns, formatter.describe_scale())


def _select_remarks(step: LessonStep) -> list[MessagePart]:
    """Omit the origin and the path of `step`, which its heading and its labels already state."""
    if isinstance(step, SummaryStep):
        return [step.summary, *step.notes]
    if isinstance(step, EdgeStep) and not step.edge.starts_at_output:
        local_formula = step.edge.local_formula
        if not isinstance(local_formula, Constant):
            return [Equation(step.edge.local_symbol, local_formula), *step.notes]
    return list(step.notes)


def _build_column(
    formatter: EquationMatrixFormatter, column: Column, style: StyleName, label: str
) -> CaptionColumn:
    if isinstance(column.numbers, str):
        symbols_style = style
        text = wrap_text(column.numbers, _MAX_COLUMN_LENGTH)
        numbers = make_static_cell(text, style, font_size=LARGE_FONT_SIZE)
    else:
        symbols_style = StyleName.VALUE
        kind = formatter.select_kind(column.numbers)
        text = formatter.format_matrix(column.numbers)
        numbers = make_static_cell(text, style, kind, LARGE_FONT_SIZE)
        shape = "×".join(map(str, column.numbers.shape))
        label = f"{label}, {shape}" if label else shape
    symbols_text = wrap_text(column.symbols, _MAX_COLUMN_LENGTH)
    symbols = make_static_cell(symbols_text, symbols_style, font_size=LARGE_FONT_SIZE)
    return CaptionColumn(symbols, numbers, make_static_cell(label, StyleName.NOTE))
