"""Helpers that read a lesson's text, and check it with the independent parser in reader.py."""

import os
import re
import subprocess
import sys

from autograd.lessons.steps import expand_chain_rule
from tests.support import reader


def list_forward_formulas(text):
    """Return each forward step of a printed lesson in symbols, such as "h = w·x"."""
    forward = text.partition("Backward pass")[0]
    return [" = ".join(line.split(" = ")[:2]) for line in re.findall(r"\n +\d+\. (.*)", forward)]


def format_all_working(explanation):
    """Return the givens, the steps, and the chain rule that the page shows for each node."""
    lesson = explanation._lesson
    lines = [str(explanation).partition("\n")[0], *(step.text for step in explanation.steps)]
    for node in lesson.graph.nodes:
        if lesson.index.get_gradient_step(node) and not lesson.graph.matrices:
            chain_rule = expand_chain_rule(node, lesson.gradients, lesson.printer.digits)
            lines += map(lesson.printer.format_message, chain_rule)
    return "\n".join(lines)


def check_equations(explanation, precise):
    """Assert that every printed equation holds, and return each symbol's number by its name.

    `precise` is the same lesson with more digits.
    """
    lesson = explanation._lesson
    gradients = lesson.gradients
    entries = [entry for node in lesson.graph.nodes for entry in node.entries]
    symbols = [entry.symbol for entry in entries]
    symbols += [gradients.symbols[entry] for entry in entries if gradients.get_incoming(entry)]
    numbers = {lesson.printer.format_name(symbol.name): symbol.display_value for symbol in symbols}
    precise_text = format_all_working(precise)
    checked_count = reader.check_working(format_all_working(explanation), precise_text, numbers)
    assert checked_count >= len(explanation.steps)
    return numbers | dict(reader.list_stated_values(precise_text))


def run_python(*arguments, **options):
    """Run a new interpreter with UTF-8 output, and capture that."""
    environment = os.environ | {"PYTHONIOENCODING": "utf-8", "PYTHON_BASIC_REPL": "1"}
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, env=environment, capture_output=True, encoding="utf-8", **options
    )
