"""Fit the graph and its caption to a 16:9 slide, and join slides into a deck.

Graphviz lays out the graph with the caption as its label, and a viewport then zooms both to the
slide. The caption is first scaled by the inverse of that zoom, so it stays legible under any graph.
Lengths are in points of the slide, unless a name or a comment says otherwise.
"""

import io
import re
from functools import partial
from typing import NamedTuple

from autograd.utils.graphviz import Picture, render_pdfs

from ...steps import Lesson
from .builder import build_scene
from .captions import build_step_caption
from .cells import Table, stack_elements
from .dot import Direction, draw_framed_graph
from .labels import BORDERLESS, format_cell, format_size, format_table
from .pictures import lay_out_caption, lay_out_legend
from .scene import Scene
from .styles import FONT_SIZE
from .summaries import build_problem_caption

SLIDE_WIDTH, SLIDE_HEIGHT = 960, 540
_MARGIN = 12
_CONTENT_WIDTH = SLIDE_WIDTH - 2 * _MARGIN
_CONTENT_HEIGHT = SLIDE_HEIGHT - 2 * _MARGIN
# The height of a typical caption at full size, and the least fraction of it that a caption gets.
_SCALAR_CAPTION_HEIGHT = 192
_MATRIX_CAPTION_HEIGHT = 290
_MIN_CAPTION_ZOOM = 0.8
_MAX_CAPTION_GAP = 20
_MAX_GRAPH_ZOOM = 1.25
_MIN_ZOOM_GAIN_FOR_DOWN = 1.25  # left to right is the convention, so down must be much larger
_MAX_LABEL_SCALE = 60  # Graphviz limits the size of a table
_GRAPH_PADDING = 8  # that Graphviz adds on each side of the graph and of its label


class _Geometry(NamedTuple):
    """Where the graph and the caption stand, on every slide of a lesson."""

    direction: Direction
    graph_width: float  # before the zoom
    graph_zoom: float
    caption_gap: float  # between the graph and the caption
    caption_height: float
    max_caption_zoom: float


def draw_slide(lesson: Lesson, time: int) -> Picture:
    """Return the slide that shows the lesson after `time` steps. Time 0 shows the problem."""
    scene = build_scene(lesson)
    return _draw_slide(scene, time, _choose_geometry(scene))


def render_deck(lesson: Lesson) -> bytes:
    """Return a PDF with a slide for the problem, and one for each step."""
    scene = build_scene(lesson)
    geometry = _choose_geometry(scene)
    pages = render_pdfs(_draw_slide(scene, time, geometry) for time in range(scene.end_time))

    from pypdf import PdfWriter  # deferred, since it is slow to import

    writer = PdfWriter()
    for page in pages:
        writer.append(io.BytesIO(page))
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def _choose_geometry(scene: Scene) -> _Geometry:
    """Run the graph left to right, unless it is so tall that it is much larger running down."""
    geometry = _measure_geometry(scene, Direction.RIGHT)
    can_turn = not (scene.ranks or scene.has_edge_labels or scene.lesson.graph.matrix_layers)
    required_zoom = geometry.graph_zoom * _MIN_ZOOM_GAIN_FOR_DOWN
    is_limited_by_height = geometry.graph_zoom < _CONTENT_WIDTH / geometry.graph_width
    if can_turn and is_limited_by_height and required_zoom < 1:
        turned = _measure_geometry(scene, Direction.DOWN)
        if turned.graph_zoom > required_zoom:
            return turned
    return geometry


def _measure_geometry(scene: Scene, direction: Direction) -> _Geometry:
    """Lay out the graph, and give it all the room that a typical caption does not need."""
    svg = draw_framed_graph(scene, 0, direction).to_bytes("svg").decode()
    [view_box] = re.findall(r'<svg [^>]*viewBox="\S+ \S+ (\S+) (\S+)"', svg)
    width, height = map(float, view_box)
    has_matrices = bool(scene.lesson.graph.matrix_layers)
    typical_height = _MATRIX_CAPTION_HEIGHT if has_matrices else _SCALAR_CAPTION_HEIGHT
    max_graph_height = _CONTENT_HEIGHT - _MIN_CAPTION_ZOOM * typical_height
    zoom = min(_MAX_GRAPH_ZOOM, _CONTENT_WIDTH / width, max_graph_height / height)
    free_height = _CONTENT_HEIGHT - zoom * height
    spare_height = max(0, free_height - typical_height)
    gap = min(_MAX_CAPTION_GAP, spare_height / 3)
    top_margin = (spare_height - gap) / 2
    caption_zoom = min(1, free_height / typical_height)
    return _Geometry(direction, width, zoom, gap, free_height - top_margin - gap, caption_zoom)


def _draw_slide(scene: Scene, time: int, geometry: _Geometry) -> Picture:
    caption = _lay_out_slide_caption(scene, time)
    caption_zoom = min(
        geometry.max_caption_zoom,
        _CONTENT_WIDTH / caption.size.width,
        geometry.caption_height / caption.size.height,
    )
    # The label has one size on every slide, so the graph never moves.
    label_scale = min(1 / geometry.graph_zoom, _MAX_LABEL_SCALE)
    label_width = _CONTENT_WIDTH * label_scale
    gap_size = format_size(label_width, geometry.caption_gap * label_scale)
    area_size = format_size(label_width, geometry.caption_height * label_scale)
    label_height = (geometry.caption_gap + geometry.caption_height) * label_scale
    label_size = format_size(label_width, label_height + 1)
    text_scale = label_scale * caption_zoom
    format_content = partial(format_cell, scale=text_scale)
    table = format_table(caption, format_content, f'{BORDERLESS} VALIGN="TOP"', text_scale)
    label = (
        f'<TABLE {BORDERLESS} CELLPADDING="0" FIXEDSIZE="TRUE" {label_size}>'
        f"<TR><TD {gap_size}></TD></TR><TR><TD {area_size}>{table}</TD></TR></TABLE>"
    )

    # The viewport's centre is in the graph's own points, from its bottom left corner.
    center_x = max(geometry.graph_width / 2 - _GRAPH_PADDING, label_width / 2 + _GRAPH_PADDING)
    center_y = (SLIDE_HEIGHT / 2 - _MARGIN / 2) / geometry.graph_zoom
    picture = draw_framed_graph(scene, time, geometry.direction)
    picture.graph_attr.update(
        label=f"<{label}>",
        viewport=f"{SLIDE_WIDTH},{SLIDE_HEIGHT},{geometry.graph_zoom},{center_x},{center_y}",
        margin="0",
        fontsize=str(FONT_SIZE * text_scale),
    )
    return picture


def _lay_out_slide_caption(scene: Scene, time: int) -> Table:
    """Only the first slide has the legend. On the others, the equation labels its own colours."""
    if time == 0:
        tables = lay_out_caption(build_problem_caption(scene)) + lay_out_legend(scene.cells, None)
    else:
        tables = lay_out_caption(build_step_caption(scene, scene.lesson.steps[time - 1]))
    return stack_elements(tables, has_fixed_size=True)
