"""What a document says: a lesson's working, a blank sheet, or a paper of several questions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from ...steps import EdgeStep, Lesson, LessonStep, StepKind, SummaryStep, choose_question_digits
from ...symbolic import escape_unprintable, is_large_matrix, join_sides
from ..text import format_givens
from .printer import DocumentPrinter

_ANSWER_BOX = r"\boxed{\Big.\hspace{20em}}"
_ENTRY_BOX = r"\boxed{\Big.\hspace{4em}}"


class Question(NamedTuple):
    """One question of a paper."""

    text: str
    answer: Lesson | str = ""  # what the key prints


def render_document(lesson: Lesson, printer: DocumentPrinter, is_blank: bool) -> str:
    """Return a whole document with the working of `lesson`, or with a sheet to fill in."""
    return printer.format_document(_format_lesson(lesson, printer, is_blank))


def render_paper(
    questions: Sequence[Question], title: str, printer: DocumentPrinter, is_blank: bool
) -> str:
    """Return a whole document of numbered `questions`, with their answers unless `is_blank`."""
    blocks = [printer.format_heading(escape_unprintable(title), level=0)] if title else []
    for number, question in enumerate(questions, 1):
        blocks.append(printer.format_heading(f"Question {number}", level=1))
        blocks += _format_paragraphs(question.text, printer)
        if isinstance(question.answer, Lesson):
            blocks += _format_lesson(question.answer, printer, is_blank)
        elif is_blank:
            blocks += [printer.format_sentence(printer.wrap_math(_ANSWER_BOX))] * 2
        elif question.answer:
            blocks += _format_paragraphs(f"Answer: {question.answer}", printer)
    return printer.format_document(blocks)


def _format_paragraphs(text: str, printer: DocumentPrinter) -> list[str]:
    """Return a paragraph for each line of a user's `text`."""
    return [printer.format_sentence(escape_unprintable(line.strip())) for line in text.splitlines()]


def _format_lesson(lesson: Lesson, printer: DocumentPrinter, is_blank: bool) -> Iterator[str]:
    printer = replace(printer, digits=lesson.printer.digits)
    return _format_blank_sheet(lesson, printer) if is_blank else _format_working(lesson, printer)


def _format_working(lesson: Lesson, printer: DocumentPrinter) -> Iterator[str]:
    """Yield the givens, and then the numbered steps under a heading for each pass."""
    yield printer.format_sentence(format_givens(lesson, printer))
    for kind, steps in groupby(lesson.steps, lambda step: step.kind):
        yield printer.format_heading(kind.heading, level=2)
        for step in steps:
            yield printer.format_item(step.number, [step.statement, *step.format_remarks(printer)])
            if isinstance(step, SummaryStep) and step.table:
                yield printer.format_tabular(step.table)


def _format_blank_sheet(lesson: Lesson, printer: DocumentPrinter) -> Iterator[str]:
    """Yield the problem, and a box for each answer, numbered as in the working.

    With `wrt`, only those gradients and the update are asked for, with space for the working.
    """
    yield _format_exact_givens(lesson, printer)
    if lesson.wrt_nodes:
        yield _format_forward_pass(lesson, printer)
    for step in lesson.get_worksheet_steps():
        lines = [_format_blank_equation(step, printer)]
        asks_for_all_paths = lesson.wrt_nodes and isinstance(step, EdgeStep)
        if step.qualifier and not asks_for_all_paths:
            lines.append(printer.format_message(step.qualifier))
        yield printer.format_item(step.number, lines)
        if lesson.wrt_nodes and step.kind is not StepKind.UPDATE:
            yield printer.WORKING_SPACE  # it also ends a Markdown list, which would be renumbered


def _format_exact_givens(lesson: Lesson, printer: DocumentPrinter) -> str:
    """State the givens with enough digits for every answer, as 1.00000001 − 1 needs 9."""
    for symbol in lesson.get_givens():
        if is_large_matrix(symbol.value):
            row_count, column_count = symbol.matrix.shape
            raise ValueError(
                f"A blank sheet would state too many numbers: {symbol.name} is "
                f"{row_count}×{column_count}. Use a smaller network."
            )
    step_digits = [choose_question_digits(step, printer.digits) for step in lesson.steps]
    exact_printer = replace(printer, digits=max(step_digits, default=printer.digits))
    return printer.format_sentence(format_givens(lesson, exact_printer))


def _format_forward_pass(lesson: Lesson, printer: DocumentPrinter) -> str:
    definitions = [
        printer.wrap_math(printer.format_definition(node.symbol, node.formula))
        for node in lesson.graph.nodes
        if node.formula
    ]
    return printer.format_sentence("The forward pass is " + ", ".join(definitions))


def _format_blank_equation(step: LessonStep, printer: DocumentPrinter) -> str:
    """Only forward formulas are stated. The student has to find all the others."""
    result = step.result
    answer_box = _ANSWER_BOX
    if result.is_matrix and not is_large_matrix(result.value):
        answer_box = printer.format_grid([[_ENTRY_BOX] * len(row) for row in result.matrix])
    formula = step.question_formula if step.kind is StepKind.FORWARD else None
    return printer.wrap_math(join_sides(printer.format_definition(result, formula), answer_box))
