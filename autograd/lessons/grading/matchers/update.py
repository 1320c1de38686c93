"""Matchers for the update of a weight."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ...steps import Lesson, LessonStep, StepKind, UpdateStep
from ...symbolic import Constant, Expr, evaluate_expr
from ..lesson_cache import cache_per_lesson
from .context import Confusion, Match, StepContext


@dataclass(frozen=True)
class WeightUpdate(Match):
    """expr = weight − change, where change = η × gradient"""

    weight: Expr
    change: Expr
    gradient: Expr


def find_weight_update(context: StepContext) -> Iterator[WeightUpdate]:
    if isinstance(context.step, UpdateStep):
        weight, change = context.formula.args
        _, gradient = change.args
        yield WeightUpdate(context.formula, weight, change, gradient)


def find_early_updates(context: StepContext) -> Iterator[Confusion]:
    """Yield each symbol whose value changes if the weights are updated before the backward pass."""
    early_values = _compute_early_values(context.lesson)
    for symbol, value in _select_operands(context.step, early_values).items():
        yield Confusion(symbol, value)


@cache_per_lesson
def _compute_early_values(lesson: Lesson) -> dict[Expr, Expr]:
    """Map each updated weight to its new value, and each gradient to its value from those."""
    values: dict[Expr, Expr] = {
        step.node.symbol: step.result for step in lesson.steps if isinstance(step, UpdateStep)
    }
    for step in lesson.steps if values else ():
        if step.kind is StepKind.BACKWARD and (operands := _select_operands(step, values)):
            values[step.result] = Constant(evaluate_expr(step.question_formula, None, operands))
    return values


def _select_operands(step: LessonStep, values: Mapping[Expr, Expr]) -> dict[Expr, Expr]:
    """Return the items of `values` that `step` reads, except for the step's own weight."""
    return {
        symbol: values[symbol]
        for symbol in step.question_formula.find_symbols()
        if symbol in values and symbol is not step.node.symbol
    }
