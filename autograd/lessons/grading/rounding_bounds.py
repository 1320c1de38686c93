"""Bound the answers of a student who rounds each result and carries it on to later steps."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from autograd.extend import primitives

from ..ir import MatrixNode
from ..steps import Lesson, LessonStep, MatrixStep, SummaryStep, UpdateStep
from ..symbolic import SOFTMAX, Call, Constant, Expr, make_call
from .intervals import Interval, propagate_intervals, round_outward
from .lesson_cache import cache_per_lesson


@cache_per_lesson
@np.errstate(all="ignore")  # an end of an interval may lie outside a function's domain
def compute_rounding_bounds(lesson: Lesson) -> Mapping[int, Interval]:
    """Return the range of each step's answer before its own rounding, by step number.

    Every given number, earlier result and intermediate result may be rounded to 3 or more figures
    or decimal places. The errors accumulate from step to step.
    """
    propagator = _ErrorPropagator(lesson)
    return {step.number: propagator.visit_step(step) for step in lesson.steps}


class _ErrorPropagator:
    """Holds the interval of each symbol that the steps so far have computed or read."""

    def __init__(self, lesson: Lesson) -> None:
        self._lesson = lesson
        self._intervals: dict[Expr, Interval] = {}

    def visit_step(self, step: LessonStep) -> Interval:
        """Return the range of the step's answer, and record its rounded range for later steps."""
        if isinstance(step, SummaryStep) and not step.table:
            self._carry_new_weights(step)
        if isinstance(step, MatrixStep):
            self._bound_probabilities(step.node)
        for symbol, formula in step.definitions.items():
            self._record(symbol, self._evaluate(formula))
        # To 3 places, η·∂L/∂w is often 0. Rounding it so is no different from rounding the answer.
        allow_fixed_point = not isinstance(step, UpdateStep)
        interval = self._evaluate(step.question_formula, allow_fixed_point)
        return self._record(step.result, interval)

    def _record(self, result: Expr, interval: Interval) -> Interval:
        """Store the rounded range of `result`, and return the unrounded one."""
        # A formula may overflow where the engine does not, and a matrix's may be one constant.
        exact = result.display_value
        ends = [np.where(np.isfinite(end), end, exact) for end in interval]
        interval = Interval(*(end if result.is_matrix else end.item() for end in ends))
        self._intervals[result] = round_outward(interval)
        return interval

    def _carry_new_weights(self, summary: SummaryStep) -> None:
        """Give each "new w" that the summary reads the range of that weight's update."""
        for step in self._lesson.steps:
            if isinstance(step, UpdateStep):
                for index, node in enumerate(step.node.entries or [step.node]):
                    interval = self._intervals[step.result].get_entry(index)
                    self._intervals[summary.new_symbols[node]] = interval

    def _bound_probabilities(self, logits: MatrixNode) -> None:
        """Bound the p in δ = p − y, if a cross-entropy is written out and no step computes p."""
        gradient = self._lesson.gradients.matrix_gradients[logits]
        if gradient.cross_entropy is None:
            return
        probabilities, _ = gradient.cross_entropy
        for op in (SOFTMAX, primitives.sigmoid):
            formula = make_call(op, logits.symbol)
            if np.allclose(formula.value, probabilities.value):
                self._intervals.setdefault(probabilities, round_outward(self._evaluate(formula)))

    def _evaluate(self, expr: Expr, allow_fixed_point: bool = True) -> Interval:
        """Return the range of `expr`, in which the result of each inner call may be rounded."""
        if not isinstance(expr, Call):
            if expr not in self._intervals:
                self._intervals[expr] = self._bound_leaf(expr)
            return self._intervals[expr]
        operands = []
        for arg in expr.args:
            operand = self._evaluate(arg, allow_fixed_point)
            operands.append(round_outward(operand, allow_fixed_point) if arg.args else operand)
        return propagate_intervals(expr, operands)

    def _bound_leaf(self, leaf: Expr) -> Interval:
        """Return the range of an entry of a computed matrix, or else of a given number."""
        matrix, index = self._matrix_entries.get(leaf, (None, 0))
        if matrix in self._intervals:
            return self._intervals[matrix].get_entry(index)
        is_coefficient = isinstance(leaf, Constant) or leaf is self._lesson.learning_rate
        value = leaf.display_value
        return round_outward(Interval(value, value, value), not is_coefficient)

    @cached_property
    def _matrix_entries(self) -> dict[Expr, tuple[Expr | None, int]]:
        """Map each entry of a matrix or of its gradient to that matrix and the flat index."""
        gradients = self._lesson.gradients.symbols
        entries: dict[Expr, tuple[Expr | None, int]] = {}
        for matrix in self._lesson.graph.matrices:
            for index, entry in enumerate(matrix.entries):
                entries[entry.symbol] = matrix.symbol, index
                if entry in gradients:
                    entries[gradients[entry]] = gradients.get(matrix), index
        return entries
