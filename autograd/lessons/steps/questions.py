"""A step as a question: what is asked, and the facts that suffice to answer it."""

from dataclasses import replace

import numpy as np

from ..ir import Node, ScalarEdge, ScalarNode
from ..symbolic import (
    MAX_DIGITS,
    CallKind,
    Equation,
    Printer,
    Symbol,
    choose_display_digits,
    find_sufficient_digits,
    is_large_matrix,
    join_sides,
)
from .lesson import Lesson
from .records import EdgeStep, LessonStep, UpdateStep

_MAX_QUOTED_TERMS = 12  # of a longer sum, a question quotes only the term that it is about
_MAX_STATED_INPUTS = 4
_MAX_ANSWER_SIZE = 12  # a quiz does not ask for a matrix with more entries


def format_question(step: LessonStep, lesson: Lesson) -> tuple[str, str]:
    """Return the question, such as "h = w·x = ?", and one line with the facts that it needs."""
    printer = lesson.printer
    name = printer.format_name(step.result.name)
    question = join_sides(name, _format_stated_formula(step, printer), "?")

    facts = _format_definitions(step.edge, lesson) if isinstance(step, EdgeStep) else []
    numbers = [
        Equation(symbol, min_digits=choose_display_digits(symbol, 0))
        for symbol in find_stated_symbols(step, lesson)
    ]
    precise_printer = replace(printer, digits=choose_question_digits(step, printer.digits))
    facts.append(precise_printer.format_message(numbers))
    if step.qualifier:
        facts.append(printer.format_message(step.qualifier))
    return question, "; ".join(filter(None, facts))


def choose_question_digits(step: LessonStep, digits: int) -> int:
    """Return at least `digits`, and enough for the stated numbers to give the right answer."""
    digits = max(digits, step.equation.min_digits)
    if isinstance(step, UpdateStep):  # the weight's rounding error must be small beside its change
        weight, change = (np.abs(arg.value).max() for arg in step.question_formula.args)
        while 0 < change < weight * 10.0 ** (2 - digits) and digits < MAX_DIGITS:
            digits += 1
    return find_sufficient_digits(step.question_formula, step.result, digits) or digits


def is_askable(step: LessonStep) -> bool:
    """Return whether `step` can be answered by hand from what its question states."""
    if any(is_large_matrix(symbol.value) for symbol in step.question_formula.find_symbols()):
        return False
    is_small = np.size(step.result.value) <= _MAX_ANSWER_SIZE
    return is_small and step.question_formula is not step.result


def find_stated_symbols(step: LessonStep, lesson: Lesson) -> list[Symbol]:
    """Return the symbols whose numbers the question of `step` states."""
    symbols = step.question_formula.find_symbols()
    hidden = [step.result]
    if isinstance(step, EdgeStep):
        edge = step.edge
        inputs = _find_relevant_inputs(edge, lesson)
        symbols = [*inputs, *edge.local_formula.find_symbols(), *symbols]
        if edge.starts_at_output:
            hidden.append(edge.upstream_gradient)
    return [symbol for symbol in dict.fromkeys(symbols) if symbol not in hidden]


def _find_relevant_inputs(edge: ScalarEdge, lesson: Lesson) -> list[Symbol]:
    """Return the inputs of the edge's source or, of many, those that decide a max or a min."""
    inputs = lesson.graph.get_inputs(edge.source)
    if len(inputs) <= _MAX_STATED_INPUTS:
        return [node.symbol for node in inputs]
    selections = [call for call in edge.calls if call.kind in (CallKind.MAXIMUM, CallKind.MINIMUM)]
    return [symbol for call in selections for symbol in call.find_symbols()]


def _format_stated_formula(step: LessonStep, printer: Printer) -> str:
    """Return the formula in the question, or "" if finding that formula is the question."""
    formula = step.question_formula
    if isinstance(step, EdgeStep):
        if step.edge.starts_at_output:
            return ""
        formula = step.equation.formula or formula
    return printer.format_formula(formula, step.result)


def _format_definitions(edge: ScalarEdge, lesson: Lesson) -> list[str]:
    """Return the formula of the edge's source, and of the auxiliary nodes that it rests on."""
    printer = lesson.printer
    source = edge.source
    has_many_terms = len(lesson.gradients.get_outgoing(source)) > _MAX_QUOTED_TERMS
    if has_many_terms and len(edge.paths) == 1 and edge.paths[0].calls:
        root, index = edge.paths[0].calls[0]
        if root.kind is CallKind.SUM:
            term = printer.format_formula(root.args[index])
            return [f"{printer.format_name(source.name)} = … + {term} + …"]
    nodes: list[Node] = [source]
    for node in nodes:  # the list grows
        for each in lesson.graph.get_inputs(node):
            is_auxiliary = isinstance(each, ScalarNode) and each.value is None
            if is_auxiliary and each not in nodes:
                nodes.append(each)
    return [printer.format_definition(node.symbol, node.formula) for node in nodes if node.formula]
