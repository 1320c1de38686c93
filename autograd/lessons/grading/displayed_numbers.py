"""The answers that a student gets from the rounded numbers that a lesson displays.

A picture shows a number to the lesson's digits, while the text and the question may show more. A
student may take each operand from any of them.
"""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from autograd.extend import FloatArray

from ..steps import EdgeStep, LessonStep, choose_question_digits
from ..symbolic import (
    CallKind,
    Constant,
    Expr,
    Number,
    evaluate_expr,
    is_large_matrix,
    round_significant,
)

_MAX_MIXED_SYMBOLS = 4  # with more, all the operands are read to the same number of digits


class Reading(NamedTuple):
    """One choice of the displayed numbers to work from."""

    digits: int
    shorter_numbers: Mapping[Expr, Expr]  # the symbols that are read to fewer digits

    def evaluate(self, formula: Expr, replacements: Mapping[Expr, Expr]) -> Number:
        """Evaluate `formula` from these numbers, with the `replacements` of a mistake."""
        return evaluate_expr(formula, self.digits, {**self.shorter_numbers, **replacements})


def list_readings(step: LessonStep, lesson_digits: int, tolerances: FloatArray) -> list[Reading]:
    """Return the question's reading, and each other that moves the answer noticeably.

    A change is noticeable if it exceeds a tenth of `tolerances` in some entry.
    """
    formula = step.question_formula
    question_digits = choose_question_digits(step, lesson_digits)
    readings = [Reading(question_digits, {})]
    if question_digits == lesson_digits:
        return readings
    answers = [np.ravel(readings[0].evaluate(formula, {}))]
    for digits in range(lesson_digits, question_digits):
        for reading in _mix_digits(formula, digits, question_digits):
            answer = np.ravel(reading.evaluate(formula, {}))
            if all((np.abs(answer - other) > tolerances / 10).any() for other in answers):
                readings.append(reading)
                answers.append(answer)
    return readings


def _mix_digits(formula: Expr, short_digits: int, long_digits: int) -> Iterator[Reading]:
    """Yield each way to read some symbols to `short_digits` and the others to `long_digits`."""
    symbols = formula.find_symbols()
    if any(is_large_matrix(symbol.value) for symbol in symbols):  # its entries are not displayed
        return
    yield Reading(short_digits, {})
    if len(symbols) <= _MAX_MIXED_SYMBOLS:
        shortened = [
            (symbol, Constant(number))
            for symbol in symbols
            if np.count_nonzero((number := evaluate_expr(symbol, short_digits)) - symbol.value)
        ]
        for count in range(1, len(shortened)):
            for pairs in combinations(shortened, count):
                yield Reading(long_digits, dict(pairs))


def compute_edge_answers(step: LessonStep, digits: int) -> list[Number]:
    """Return a sum over paths as worked from the gradients that a picture shows on the edges."""
    formula = step.equation.formula
    if not isinstance(step, EdgeStep) or not formula or formula.kind is not CallKind.SUM:
        return []
    from_contributions = sum(round_significant(term.scalar, digits) for term in formula.args)
    return [evaluate_expr(formula, digits), from_contributions]
