"""The quiz in a terminal: ask for each step's answer, grade it, and then show the working."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from textwrap import indent

from autograd.utils.console import print_text

from ..grading import MESSAGES, AnswerKey, Mark, build_answer_key, grade_answer
from ..steps import Lesson, format_question, is_askable
from .text import add_step_number, format_step

_INDENT = " " * 6


def run_quiz(lesson: Lesson) -> None:
    """Ask each step until the lesson ends or the student quits, and print the score."""
    print_text("Type each number or fraction. To give a question up, type s. To quit, type q.")
    marks: dict[int, Mark] = {}  # by step number
    with suppress(KeyboardInterrupt, EOFError):
        for step in lesson.steps:
            working = format_step(step, lesson.printer)
            if is_askable(step):
                _print_step(step.number, *format_question(step, lesson))
                marks[step.number] = _read_and_grade(build_answer_key(step, lesson))
                _print_indented(working)
            else:
                _print_step(step.number, working, MESSAGES["not_asked"])
    _print_score(marks)


def _read_and_grade(key: AnswerKey) -> Mark:
    """Read answers until one is right or wrong, or the student gives up.

    Raise EOFError if the student quits.
    """
    if key.entry_count > 1:
        row_count, column_count = key.shape
        _print_indented(f"Type {row_count} × {column_count} numbers, row by row, as in 1 2; 3 4")
    while (text := input("    > ").strip().lower()) != "s":
        if text == "q":
            raise EOFError
        try:
            mark = grade_answer(key, text)
        except ValueError as error:
            _print_indented(str(error) if text else "Type your answer, or s to give this one up.")
            continue
        _print_indented(str(mark))
        if not mark.too_rough:
            return mark
    _print_indented("Given up.")
    return Mark(right=False, topic=key.topic)


def _print_score(marks: Mapping[int, Mark]) -> None:
    """Print the number of right answers, and the steps that were missed under each topic."""
    print_text(f"\nScore: {sum(mark.right for mark in marks.values())} of {len(marks)}")
    missed_steps = defaultdict[str, list[str]](list)
    for step_number, mark in marks.items():
        if not mark.right:
            missed_steps[mark.topic].append(str(step_number))
    topics = [
        f"{topic} ({'steps' if len(numbers) > 1 else 'step'} {', '.join(numbers)})"
        for topic, numbers in missed_steps.items()
    ]
    if topics:
        print_text(f"To practise: {'; '.join(topics)}.")


def _print_step(step_number: int, *lines: str) -> None:
    print_text("\n" + add_step_number(step_number, "\n".join(lines)))


def _print_indented(text: str) -> None:
    print_text(indent(text, _INDENT))
