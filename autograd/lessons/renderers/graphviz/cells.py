"""Cells whose state changes with time, and tables of them.

A cell has the size of its longest text, so the layout is the same at every time.
"""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from .styles import FONT_SIZE, StyleName

BRACKET_WIDTH = 10  # the space on each side of a matrix, in points
VERTICAL_PADDING = 6
_HORIZONTAL_PADDING = 10
_ANSWER_WIDTH = 50  # extra space in a cell of a blank sheet, to write the answer in
_LINE_HEIGHT = 1.3
_MAX_GROUP_LENGTH = 52  # in characters
_GLUE = "\0"  # stands for a space at which no line may break
_UNBREAKABLE_SPACE = re.compile(r"[=+−×→] |(?:^|(?<=, ))\S+ (?==)")
_EM_WIDTHS = {
    " .,:;/|'′ijl()[]·ftr": 0.32,
    "₀₁₂₃₄₅₆₇₈₉⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾⁻ᵀ": 0.42,
    "mwMW%@½…→⊙▬": 0.98,
}


@dataclass(frozen=True)
class Track[State]:
    """A state for every time."""

    changes: Mapping[int, State]  # the state from each time on. It starts at time 0.

    def get_state(self, time: int) -> State:
        return self.changes[max(start for start in self.changes if start <= time)]


class CellState(NamedTuple):
    """What a cell shows at one time."""

    text: str
    style: StyleName = StyleName.VALUE
    quiz_text: str = ""  # replaces a text that would give away an answer in a quiz


class CellKind(StrEnum):
    """How a cell's text is set. A matrix's text has a line per row and a word per entry."""

    TEXT = "text"
    LEFT_ALIGNED_TEXT = "left"
    MATRIX = "numbers"
    HEATMAP = "shades"  # each word is a key of HEATMAP_COLORS

    @property
    def is_matrix(self) -> bool:
        return self in (CellKind.MATRIX, CellKind.HEATMAP)


class Size(NamedTuple):
    """In points."""

    width: int
    height: int


@dataclass(frozen=True, eq=False)
class Cell:
    """One rectangle of text, or one matrix."""

    track: Track[CellState]
    kind: CellKind = CellKind.TEXT
    entries: Sequence[object] = ()  # the lesson's node for each entry of a matrix, row by row
    font_size: int = FONT_SIZE

    @cached_property
    def size(self) -> Size:
        texts = [state.text for state in self.track.changes.values()]
        padding = _HORIZONTAL_PADDING
        if all("?" in text for text in texts):
            padding += _ANSWER_WIDTH
        sizes = [_measure_text(text, self.kind, self.font_size, padding) for text in texts]
        return Size(max(size.width for size in sizes), max(size.height for size in sizes))


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of cells and other tables. It stretches to fill its parent unless its size is fixed."""

    rows: Sequence[Sequence[Element]]
    has_fixed_size: bool = False

    @cached_property
    def size(self) -> Size:
        width = sum(max(element.size.width for element in column) for column in zip(*self.rows))
        height = sum(max(element.size.height for element in row) for row in self.rows)
        return Size(width, height)

    def iter_cells(self) -> Iterator[Cell]:
        """Yield every cell, those of nested tables included, in reading order."""
        for row in self.rows:
            for element in row:
                if isinstance(element, Table):
                    yield from element.iter_cells()
                else:
                    yield element


type Element = Cell | Table


def stack_elements(elements: Iterable[Element], has_fixed_size: bool = False) -> Table:
    """Return a table of one column."""
    return Table([[element] for element in elements], has_fixed_size)


def make_static_cell(
    text: str,
    style: StyleName = StyleName.VALUE,
    kind: CellKind = CellKind.TEXT,
    font_size: int = FONT_SIZE,
) -> Cell:
    """Return a cell that is the same at every time."""
    return Cell(Track({0: CellState(text, style)}), kind, font_size=font_size)


def wrap_text(text: str, max_line_length: int = 34) -> str:
    """Break `text` into lines, between terms.

    An operator may start a line, but never ends one, and a name stays with its "=". A bracketed
    group stays whole, unless it is longer than both a line and `_MAX_GROUP_LENGTH`.
    """
    if len(text) <= max_line_length:
        return text
    characters = list(_UNBREAKABLE_SPACE.sub(lambda match: match[0][:-1] + _GLUE, text))
    for start, end in _find_bracketed_groups(text):
        if end - start <= max(max_line_length, _MAX_GROUP_LENGTH):
            characters[start:end] = text[start:end].replace(" ", _GLUE)
    lines = textwrap.fill("".join(characters), max_line_length, break_long_words=False)
    return lines.replace(_GLUE, " ")


def _find_bracketed_groups(text: str) -> Iterator[tuple[int, int]]:
    """Yield the indices of each opening bracket and its closing bracket."""
    starts = []
    for index, character in enumerate(text):
        if character in "([":
            starts.append(index)
        elif character in ")]" and starts:
            yield starts.pop(), index


@lru_cache(16384)
def _measure_text(text: str, kind: CellKind, font_size: int, padding: int) -> Size:
    """Return slightly more than the size of `text` in Arial."""
    rows = [line.split() if kind.is_matrix else [line] for line in text.split("\n")]
    column_count = len(rows[0])
    if kind is CellKind.HEATMAP:
        entry_width = _get_heatmap_entry_length(column_count)
        entry_height = _get_heatmap_entry_length(len(rows))
    else:
        em_width = max(sum(map(_get_em_width, entry)) for row in rows for entry in row)
        entry_width = round(font_size * em_width) + padding
        entry_height = round(_LINE_HEIGHT * font_size)
    brackets_width = 2 * BRACKET_WIDTH if kind.is_matrix else 0
    return Size(
        entry_width * column_count + brackets_width, entry_height * len(rows) + VERTICAL_PADDING
    )


def _get_heatmap_entry_length(entry_count: int) -> int:
    """Fit `entry_count` entries into about 100 points, at 3 to 14 points each."""
    return min(14, max(3, 100 // entry_count))


@lru_cache
def _get_em_width(character: str) -> float:
    for characters, em_width in _EM_WIDTHS.items():
        if character in characters:
            return em_width
    if unicodedata.east_asian_width(character) in "WF":
        return 1
    return 0.75 if character.isupper() else 0.58
