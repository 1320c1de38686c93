"""The colours and fonts of a drawing. The pictures and the page share them."""

from dataclasses import dataclass
from enum import StrEnum

FONT_SIZE = 18
LARGE_FONT_SIZE = 22  # of a caption's title and equation

BLACK = "#1B2430"
GREY = "#5F6B7A"
BLUE = "#0B5FA5"
LIGHT_BLUE = "#A9CBEA"
PALE_BLUE = "#EEF5FC"
RUST = "#A83305"
PEACH = "#FFE8D9"
YELLOW = "#FFE27A"
LILAC = "#E0D6F7"

# The fill of an entry in a heatmap, by its level: "0" is the most negative, and "4" is zero.
HEATMAP_COLORS = {
    "0": "#2166AC",
    "1": "#67A9CF",
    "2": "#A9D0E6",
    "3": "#E3EFF5",
    "4": "#F7F7F7",
    "5": "#FDE9DC",
    "6": "#F9B998",
    "7": "#EF8A62",
    "8": "#B2182B",
    "?": "#D5DAE1",  # not computed yet
}


class StyleName(StrEnum):
    """The state of a cell or an edge. Its value is the CSS class on the page."""

    VALUE = "value"
    TITLE = "title"
    HEADER = "head"
    AUXILIARY = "aside"  # a side calculation, a constant or a line of code
    NOTE = "note"
    RESULT = "result"  # the value that the current step computes
    PARAMETER = "parameter"

    LOCAL_GRADIENT = "local"
    UNKNOWN_GRADIENT = "unknown"
    PARTIAL_GRADIENT = "partial"
    FINAL_GRADIENT = "final"
    UPSTREAM_GRADIENT = "stored"  # the stored gradient that the current step reads
    NEW_GRADIENT = "new"  # the gradient that the current step adds to
    MISMATCHED_GRAD = "mismatch"  # a `.grad` that differs from one backward pass

    ACTIVE = "active"  # the edge that the current step goes back along
    IDLE = "idle"  # an edge that no gradient has crossed
    DONE = "done"  # an edge that a gradient has crossed
    OFF = "off"  # an edge into a ReLU that is off

    NEGATIVE = "negative"  # the two samples of a heatmap in the legend
    POSITIVE = "positive"


@dataclass(frozen=True)
class Style:
    """How a state looks. No two states differ by colour alone."""

    color: str
    fill: str = ""  # empty for none
    is_bold: bool = False  # for an edge, thick
    is_italic: bool = False  # for an edge, dashed
    has_border: bool = False


STYLES = {
    StyleName.VALUE: Style(BLACK),
    StyleName.TITLE: Style(BLACK, is_bold=True),
    StyleName.HEADER: Style(BLACK, "#E9ECF1", is_bold=True),
    StyleName.AUXILIARY: Style(BLACK, "#F4F6F9"),
    StyleName.NOTE: Style(GREY),
    StyleName.RESULT: Style(BLACK, PEACH, is_bold=True),
    StyleName.PARAMETER: Style(BLACK, LILAC, is_bold=True),
    StyleName.LOCAL_GRADIENT: Style(BLUE, PALE_BLUE),
    StyleName.UNKNOWN_GRADIENT: Style(GREY),
    StyleName.PARTIAL_GRADIENT: Style(RUST, is_italic=True),
    StyleName.FINAL_GRADIENT: Style(RUST),
    StyleName.UPSTREAM_GRADIENT: Style(RUST, YELLOW, is_bold=True, has_border=True),
    StyleName.NEW_GRADIENT: Style(RUST, PEACH, is_bold=True),
    StyleName.MISMATCHED_GRAD: Style("#8E1240", "#FFD6E4", is_bold=True, has_border=True),
    StyleName.ACTIVE: Style(RUST, is_bold=True),
    StyleName.IDLE: Style("#98A2B0"),
    StyleName.DONE: Style("#D98E6E"),
    StyleName.OFF: Style("#B8C0CB", is_italic=True),
    StyleName.NEGATIVE: Style(BLACK, HEATMAP_COLORS["1"]),
    StyleName.POSITIVE: Style(BLACK, HEATMAP_COLORS["7"]),
}

LEGEND = {
    StyleName.LOCAL_GRADIENT: "local gradient",
    StyleName.UNKNOWN_GRADIENT: "?: not computed yet",
    StyleName.PARTIAL_GRADIENT: "partial sum + …",
    StyleName.FINAL_GRADIENT: "final gradient",
    StyleName.UPSTREAM_GRADIENT: "stored, in use",
    StyleName.MISMATCHED_GRAD: "≠: differs from one backward pass",
    StyleName.PARAMETER: "parameter",
    StyleName.NEGATIVE: "negative",
    StyleName.POSITIVE: "positive",
}
