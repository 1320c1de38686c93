"""Save a lesson with the renderer that the file's suffix selects.

To add an output format, write a function from a `Lesson` to text or bytes, and add it to
`RENDERERS`.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Literal

from autograd.utils.files import FilePath, write_atomically
from autograd.utils.graphviz import PICTURE_SUFFIXES, Picture, validate_suffix

from ..options import validate_integer
from ..steps import Lesson
from .documents import LatexPrinter, MarkdownPrinter, Question, render_document, render_paper
from .graphviz.pictures import draw_blank_sheet, draw_lesson, draw_step
from .graphviz.slides import draw_slide, render_deck
from .html import render_page
from .text import render_text

type Renderer = Callable[[Lesson], str | bytes]

_DOCUMENT_PRINTERS = {".tex": LatexPrinter(), ".md": MarkdownPrinter()}


def _make_picture_renderers(draw: Callable[[Lesson], Picture]) -> dict[str, Renderer]:
    """Return a renderer for each picture suffix, which encodes the picture that `draw` returns."""

    def render_picture(lesson: Lesson, suffix: str) -> bytes:
        return draw(lesson).to_bytes(suffix.removeprefix("."))

    return {suffix: partial(render_picture, suffix=suffix) for suffix in PICTURE_SUFFIXES}


def _make_document_renderers(is_blank: bool) -> dict[str, Renderer]:
    return {
        suffix: partial(render_document, printer=printer, is_blank=is_blank)
        for suffix, printer in _DOCUMENT_PRINTERS.items()
    }


RENDERERS: Mapping[str, Renderer] = {
    **_make_picture_renderers(draw_lesson),
    ".html": render_page,
    ".txt": lambda lesson: render_text(lesson) + "\n",
    **_make_document_renderers(is_blank=False),
}
_BLANK_SHEET_RENDERERS: Mapping[str, Renderer] = {
    **_make_picture_renderers(draw_blank_sheet),
    **_make_document_renderers(is_blank=True),
}
_DECK_RENDERERS: Mapping[str, Renderer] = {".pdf": render_deck}


def save_lesson(
    lesson: Lesson, path: FilePath, step: int | Literal["all"] | None = None, blank: bool = False
) -> None:
    """Write `lesson` to `path`. `step` and `blank` are as for `Explanation.save`."""
    description, renderers = _select_renderers(lesson, step, blank)
    render = renderers[validate_suffix(path, list(renderers), description)]
    content = render(lesson)
    write_atomically(path, content.encode() if isinstance(content, str) else content)


def save_questions(
    path: FilePath, questions: Sequence[Question], title: str = "", blank: bool = False
) -> None:
    """Write `questions` to one LaTeX or Markdown file, with their answers unless `blank`."""
    printer = _DOCUMENT_PRINTERS[validate_suffix(path, list(_DOCUMENT_PRINTERS), "a paper")]
    write_atomically(path, render_paper(questions, title, printer, blank).encode())


def _select_renderers(
    lesson: Lesson, step: int | Literal["all"] | None, blank: bool
) -> tuple[str, Mapping[str, Renderer]]:
    """Return a description of what `step` and `blank` ask for, and its renderers by suffix."""
    if blank and step is not None:
        raise ValueError(
            f"A blank sheet has no steps filled in, got step={step!r}. Leave out step or blank."
        )
    if blank:
        return "a blank sheet", _BLANK_SHEET_RENDERERS
    if step is None:
        return "the working", RENDERERS
    if step == "all":
        return "a slide for each step", _DECK_RENDERERS

    step_count = len(lesson.steps)
    index = validate_integer(step, 'step, unless it is "all",', -step_count, step_count - 1)
    time = lesson.steps[index].number
    renderers = _make_picture_renderers(partial(draw_slide, time=time))
    # Fitting a slide runs Graphviz, which a .dot file must not need.
    renderers[".dot"] = lambda lesson: draw_step(lesson, time).to_bytes("dot")
    return "one step", renderers
