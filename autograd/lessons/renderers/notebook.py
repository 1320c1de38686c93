"""Render a lesson as notebook output: the stepper if the output is trusted, and else its text.

An untrusted notebook deletes an <iframe>, and a sanitized export prints its source. Both keep <div>
and <pre>, and drop the attributes that they do not know. So the page is stored in an attribute, and
an event handler, which survives only in trusted output, puts it in place of the text.
"""

import html
import re
from importlib.resources import files

from autograd.utils.graphviz import GraphvizUnavailableError

from ..steps import Lesson
from .html import render_page
from .text import render_text

MAX_TEXT_LENGTH = 20_000
MAX_EXCERPT_LENGTH = 1_000  # of the text below an error message
_MATRIX_LINE = re.compile(r"[⎡⎢⎣]|\d×\d")  # a row of a matrix, or its shape
_NOTICE = (
    "This is the working as text, because the stepper's script does not run here. "
    'To step through it, open the file that <code>.save("working.html")</code> writes or, '
    "in Jupyter, trust the notebook."
)


def render_notebook_html(lesson: Lesson) -> str:
    """Return the HTML for `_repr_html_`. If the lesson cannot be drawn, it gives the reason."""
    text = render_text(lesson)
    try:
        page = render_page(lesson)
    except (ValueError, GraphvizUnavailableError) as error:  # IPython would print a traceback
        excerpt = _format_text(_truncate_text(text, MAX_EXCERPT_LENGTH))
        return f"<div><strong>{html.escape(str(error))}</strong></div>{excerpt}"

    handler = files().joinpath("notebook.js").read_text(encoding="utf-8")
    # A <div> has no load event, but content-visibility gives it one for coming into view.
    # In a browser without that event, the pointer triggers the handler.
    return (
        '<div style="content-visibility: auto; overflow: auto" '
        'oncontentvisibilityautostatechange="this.onpointerover()" '
        f'onpointerover="{html.escape(handler)}" data-page="{html.escape(page)}">'
        f"<div><em>{_NOTICE}</em></div>"
        f"{_format_text(_truncate_text(text, MAX_TEXT_LENGTH))}</div>"
    )


def _truncate_text(text: str, max_length: int) -> str:
    """Cut a text of over `max_length` characters at a line break, and say how to get the rest."""
    if len(text) <= max_length:
        return text
    start = text[:max_length].rsplit("\n", 1)[0]
    return f'{start}\n…\nFor all of the working, print it or use .save("working.txt").'


def _format_text(text: str) -> str:
    """Return `text` as HTML in which no row of a matrix wraps, even with every style removed."""
    escaped = html.escape(text)
    if not _MATRIX_LINE.search(escaped):
        return f"<pre><code>{escaped}</code></pre>"
    lines = [
        line.replace(" ", "&nbsp;") if _MATRIX_LINE.search(line) else line
        for line in escaped.splitlines()
    ]
    return "".join(f"<div><code>{line or '&nbsp;'}</code></div>" for line in lines)
