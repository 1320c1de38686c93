"""Render a lesson as plain text."""

from itertools import groupby, zip_longest

from autograd.extend import FloatArray

from ..steps import Lesson, LessonStep
from ..symbolic import Printer, is_large_matrix, make_given_equation
from .columns import split_equation


def render_text(lesson: Lesson) -> str:
    """Return the givens, and then the numbered steps under a heading for each pass."""
    lines = [format_givens(lesson)]
    for kind, steps in groupby(lesson.steps, lambda step: step.kind):
        lines += ["", kind.heading]
        lines += [add_step_number(step.number, format_step(step, lesson.printer)) for step in steps]
    return "\n".join(lines)


def format_givens(lesson: Lesson, printer: Printer | None = None) -> str:
    """Return a line such as "Given w = 3, x = 2". `printer` defaults to the lesson's."""
    equations = [make_given_equation(symbol) for symbol in lesson.get_givens()]
    return "Given " + (printer or lesson.printer).format_message(equations)


def add_step_number(number: int, text: str) -> str:
    """Put `number` before the first line of `text`, and indent the other lines."""
    return f"{number:4}. " + text.replace("\n", "\n        ")


def format_step(step: LessonStep, printer: Printer) -> str:
    """Return the text of `step`, with any matrices set out in rows and columns."""
    if not step.result.is_matrix:
        return step.format_text(printer)
    columns = split_equation(step.equation, step.labels, printer)
    blocks = [_format_block(column.numbers, printer) for column in columns]
    rows = printer.format_table(zip_longest(*blocks, fillvalue=""), str.center)
    definition = printer.format_definition(step.result, step.equation.formula)
    return "\n".join([definition, *rows, *step.format_remarks(printer)])


def _format_block(numbers: str | FloatArray, printer: Printer) -> list[str]:
    """Return a line for each row of a matrix and one for its shape. Text is a single line."""
    if isinstance(numbers, str) or is_large_matrix(numbers):
        return [printer.format_message(numbers)]
    rows = printer.format_table(numbers.tolist(), str.rjust)
    brackets = ["[]"] if len(rows) == 1 else ["⎡⎤", *["⎢⎥"] * (len(rows) - 2), "⎣⎦"]
    lines = [pair[0] + row + pair[1] for row, pair in zip(rows, brackets)]
    return [*lines, "×".join(map(str, numbers.shape))]
