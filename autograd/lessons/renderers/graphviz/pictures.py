"""Draw the graph above its caption, at its natural size."""

from collections.abc import Iterable, Sequence

from autograd.utils.graphviz import Picture

from ...steps import Lesson
from ...symbolic import escape_unprintable
from .builder import build_scene
from .captions import Caption, build_step_caption
from .cells import Cell, CellKind, Table, make_static_cell, stack_elements, wrap_text
from .dot import draw_graph
from .labels import format_cell, format_table
from .scene import Scene
from .styles import LARGE_FONT_SIZE, LEGEND, StyleName
from .summaries import build_blank_caption, build_current_grads_caption, build_final_caption
from .timeline import SceneMode

_MAX_TITLE_LENGTH = 84  # in characters
_MAX_REMARK_LENGTH = 110
_MAX_ROW_COUNT = 8  # of remarks, or of a table


def draw_lesson(lesson: Lesson) -> Picture:
    """Return the finished picture, with every value and gradient."""
    scene = build_scene(lesson)
    return _draw_with_caption(scene, scene.end_time, build_final_caption(scene))


def draw_current_grads(lesson: Lesson) -> Picture:
    """Return the finished picture with each Value's `.grad` in place of its gradient."""
    scene = build_scene(lesson, SceneMode.CURRENT_GRADS)
    return _draw_with_caption(scene, scene.end_time, build_current_grads_caption(scene))


def draw_blank_sheet(lesson: Lesson) -> Picture:
    """Return the picture with a "?" for each answer."""
    scene = build_scene(lesson, SceneMode.BLANK)
    return _draw_with_caption(scene, 0, build_blank_caption(scene))


def draw_step(lesson: Lesson, time: int) -> Picture:
    """Return the picture after `time` steps."""
    scene = build_scene(lesson)
    return _draw_with_caption(scene, time, build_step_caption(scene, lesson.steps[time - 1]))


def lay_out_caption(caption: Caption) -> list[Table]:
    """Return a table for each part of `caption`, from the top."""
    title = wrap_text(caption.title, _MAX_TITLE_LENGTH)
    equation_rows = list(zip(*caption.columns))
    remarks = _elide_rows([[line] for line in caption.remarks])
    code = "\n".join(map(escape_unprintable, caption.code.expandtabs().split("\n")))
    left = CellKind.LEFT_ALIGNED_TEXT
    code_kind = left if "\n" in code else CellKind.TEXT
    parts: list[Sequence[Sequence[Cell]]] = [
        [[make_static_cell(title, StyleName.TITLE, font_size=LARGE_FONT_SIZE)]],
        [row for row in equation_rows if any(cell.track.get_state(0).text for cell in row)],
        [[make_static_cell(wrap_text(line, _MAX_REMARK_LENGTH))] for [line] in remarks],
        [[make_static_cell(text, kind=left) for text in row] for row in _elide_rows(caption.table)],
        [[make_static_cell(code, StyleName.AUXILIARY, code_kind)]] if code else [],
    ]
    return [Table(rows, has_fixed_size=True) for rows in parts if rows]


def lay_out_legend(cells: Iterable[Cell], time: int | None) -> list[Table]:
    """Return the legend, if any, for the styles of `cells` at `time`, or for None at any time."""
    styles: set[StyleName] = set()
    for cell in cells:
        states = cell.track.changes.values() if time is None else [cell.track.get_state(time)]
        styles.update(state.style for state in states)
        if cell.kind is CellKind.HEATMAP:
            styles |= {StyleName.NEGATIVE, StyleName.POSITIVE}
    row: list[Cell] = []
    for style, text in LEGEND.items():
        if style in styles:
            row += [make_static_cell(text, style), make_static_cell("")]  # and a gap
    return [Table([row[:-1]], has_fixed_size=True)] if row else []


def _draw_with_caption(scene: Scene, time: int, caption: Caption) -> Picture:
    tables = lay_out_caption(caption)
    caption_cells = stack_elements(tables).iter_cells()
    tables += lay_out_legend([*scene.cells, *caption_cells], time)
    label = format_table(stack_elements(tables), format_cell, 'BORDER="0" CELLSPACING="4"')
    picture = draw_graph(scene, time)
    picture.graph_attr["label"] = f"<{label}>"
    return picture


def _elide_rows(rows: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
    """Replace the middle of a long table with one row of "…"."""
    if len(rows) <= _MAX_ROW_COUNT:
        return rows
    return [*rows[: _MAX_ROW_COUNT - 3], ["…"] * len(rows[0]), *rows[-2:]]
