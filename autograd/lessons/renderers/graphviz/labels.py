"""Write tables and cells as Graphviz's HTML-like labels."""

from collections.abc import Callable, Sequence

from autograd.utils.graphviz import escape_label_text

from .cells import BRACKET_WIDTH, VERTICAL_PADDING, Cell, CellKind, Element, Table
from .styles import HEATMAP_COLORS, STYLES, Style

BORDERLESS = 'BORDER="0" CELLSPACING="0"'
_MAX_FONT_SIZE = 255  # that a label can state. Larger text takes the size of the graph's font.
_BRACKET_SERIF_WIDTH = 6


def format_table(
    table: Table,
    format_content: Callable[[Cell], str],
    attributes: str = BORDERLESS,
    scale: float = 1,
) -> str:
    """Return a <TABLE> with `attributes`. `format_content` returns the <TD> of a cell."""

    def format_element(element: Element) -> str:
        if isinstance(element, Table):
            return f"<TD>{format_table(element, format_content, BORDERLESS, scale)}</TD>"
        return format_content(element)

    if table.has_fixed_size:
        width, height = table.size
        attributes += f' FIXEDSIZE="TRUE" {format_size(width * scale + 1, height * scale + 1)}'
    return _join_rows(["".join(map(format_element, row)) for row in table.rows], attributes)


def format_cell(cell: Cell, time: int = 0, scale: float = 1) -> str:
    """Return the <TD> of `cell` at `time`, enlarged by `scale`."""
    state = cell.track.get_state(time)
    style = STYLES[state.style]
    size = format_size(cell.size.width * scale, cell.size.height * scale)
    if cell.kind.is_matrix:
        return f"<TD {size}>{_format_matrix(cell, state.text, style, scale)}</TD>"
    attributes = _format_colors(style)
    if style.has_border:
        attributes += ' BORDER="1"'
    if cell.kind is CellKind.LEFT_ALIGNED_TEXT:
        attributes += ' ALIGN="LEFT" BALIGN="LEFT"'
    return f"<TD {size} {attributes}>{_format_text(state.text, style, cell.font_size * scale)}</TD>"


def format_size(width: float, height: float) -> str:
    return f'WIDTH="{int(width)}" HEIGHT="{int(height)}"'


def _format_matrix(cell: Cell, text: str, style: Style, scale: float) -> str:
    """Return a <TABLE> of the entries in `text`, between two brackets."""
    entries = [line.split() for line in text.split("\n")]
    width = cell.size.width * scale - 2 * BRACKET_WIDTH * scale
    height = cell.size.height * scale - VERTICAL_PADDING * scale
    entry_size = format_size(width / len(entries[0]), height / len(entries))

    def format_entry(entry: str) -> str:
        if cell.kind is CellKind.HEATMAP:
            return f'<TD {entry_size} BGCOLOR="{HEATMAP_COLORS[entry]}"></TD>'
        return f"<TD {entry_size}>{_format_text(entry, style, cell.font_size * scale)}</TD>"

    def format_bracket(side: str) -> str:
        size = format_size(_BRACKET_SERIF_WIDTH * scale, 1)
        return f'<TD {size} ROWSPAN="{len(entries)}" BORDER="1" SIDES="{side}TB"></TD>'

    rows = ["".join(map(format_entry, row)) for row in entries]
    rows[0] = format_bracket("L") + rows[0] + format_bracket("R")
    size = format_size(width + 2 * _BRACKET_SERIF_WIDTH * scale, height)
    return _join_rows(rows, f'{BORDERLESS} {_format_colors(style)} FIXEDSIZE="TRUE" {size}')


def _format_text(text: str, style: Style, font_size: float) -> str:
    if not text:  # Graphviz rejects an empty <FONT>
        return ""
    text = escape_label_text(text)
    if style.is_bold:
        text = f"<B>{text}</B>"
    if style.is_italic:
        text = f"<I>{text}</I>"
    point_size = f' POINT-SIZE="{int(font_size)}"' if int(font_size) <= _MAX_FONT_SIZE else ""
    return f'<FONT COLOR="{style.color}"{point_size}>{text}</FONT>'


def _format_colors(style: Style) -> str:
    fill = f' BGCOLOR="{style.fill}"' if style.fill else ""
    return f'COLOR="{style.color}"{fill}'


def _join_rows(rows: Sequence[str], attributes: str) -> str:
    body = "</TR><TR>".join(rows)
    return f'<TABLE {attributes} CELLBORDER="0" CELLPADDING="0"><TR>{body}</TR></TABLE>'
