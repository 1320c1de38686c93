"""Compute everything that is needed to grade one step."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from autograd.extend import FloatArray

from ..steps import Lesson, LessonStep, StepKind, UpdateStep
from ..symbolic import Expr, Number
from .displayed_numbers import Reading, compute_edge_answers, list_readings
from .matchers import StepContext
from .mistake_rules import RULES
from .mistakes import Mistake, find_mistakes
from .rounding_bounds import compute_rounding_bounds
from .targets import ENTRY_TOLERANCE, INTEGER_TOLERANCE, RELATIVE_TOLERANCE, Target
from .topics import DEFAULT_TOPICS

# It would take many digits of a new weight to exclude a mistake that alters its change by less.
_NEGLIGIBLE_STEP_FRACTION = 0.25
# Carrying 4 figures from step to step gives a right answer, unless it loses more than this.
_MAX_CARRIED_ERROR = 0.05
_MAX_COUNT = 1e12  # from here on, floating-point error may change the units digit


class Distractor(NamedTuple):
    """A mistake whose answer can be told from the correct one."""

    mistake: Mistake
    target: Target
    must_be_excluded: bool  # whether a right answer needs enough digits to differ from this one


@dataclass(frozen=True, kw_only=True)
class AnswerKey:
    """The correct answer to one step, and the answers that known mistakes give."""

    shape: tuple[int, int]  # rows and columns; a vector is one row
    correct: Target
    # Per entry, the range of answers that the rounding of earlier results can explain.
    lower_bounds: FloatArray
    upper_bounds: FloatArray
    old_weights: FloatArray  # per entry, the weight that an update starts from; otherwise zeros
    mistakes: list[Mistake]  # including those that happen to give the correct answer
    distractors: list[Distractor]
    single_digit_is_exact: bool  # whether "3" means exactly 3, and not 2.5 to 3.5
    topic: str  # what to practise if the answer is wrong and matches no distractor

    @property
    def entry_count(self) -> int:
        return self.shape[0] * self.shape[1]

    def format_entry_label(self, index: int) -> str:
        """Return "entry 2" or "row 1, column 2" for an index in row-major order."""
        row_count, column_count = self.shape
        row, column = divmod(index, column_count)
        return f"row {row + 1}, column {column + 1}" if row_count > 1 else f"entry {column + 1}"


@np.errstate(all="ignore")  # a mistake may divide by 0
def build_answer_key(step: LessonStep, lesson: Lesson) -> AnswerKey:
    """Compute the correct answer to `step`, and apply each mistake rule to it."""
    exact = _make_target(step, [step.answer])
    readings = list_readings(step, lesson.printer.digits, exact.tolerances)
    bounds = compute_rounding_bounds(lesson)[step.number]
    correct_answers = [
        step.answer,
        *(reading.evaluate(step.question_formula, {}) for reading in readings),
        *compute_edge_answers(step, lesson.printer.digits),
    ]
    if np.allclose(np.ravel(bounds.typical), exact.exact_value, _MAX_CARRIED_ERROR, atol=0):
        correct_answers.append(bounds.typical)
    mistakes = list(find_mistakes(RULES[type(step)], StepContext(step, lesson)))
    is_update = isinstance(step, UpdateStep)
    old_weights = step.node.symbol.value if is_update else np.zeros_like(step.answer)
    row_count, column_count = np.atleast_2d(step.answer).shape
    return AnswerKey(
        shape=(row_count, column_count),
        correct=_make_target(step, correct_answers),
        lower_bounds=np.fmin(np.ravel(bounds.lower), exact.exact_value),
        upper_bounds=np.fmax(np.ravel(bounds.upper), exact.exact_value),
        old_weights=np.ravel(old_weights),
        mistakes=[mistake for mistake, _ in mistakes],
        distractors=list(_make_distractors(step, mistakes, exact, readings)),
        single_digit_is_exact=step.kind is not StepKind.UPDATE,  # 3 may be a rounding of 2.975
        topic=DEFAULT_TOPICS[step.kind],
    )


def _make_distractors(
    step: LessonStep,
    mistakes: Iterable[tuple[Mistake, Mapping[Expr, Expr]]],
    exact: Target,
    readings: Sequence[Reading],
) -> Iterator[Distractor]:
    """Yield each mistake whose answer is outside the tolerance of the `exact` answer."""
    formula = step.question_formula
    negligible_error = 0.0
    if isinstance(step, UpdateStep):
        _, change = formula.args
        negligible_error = _NEGLIGIBLE_STEP_FRACTION * np.abs(change.value).max()
    for mistake, replacements in mistakes:
        errors = exact.compute_errors(np.ravel(mistake.answer))
        if (errors > exact.tolerances).any():
            answers = [reading.evaluate(formula, replacements) for reading in readings]
            target = _make_target(step, [mistake.answer, *answers])
            yield Distractor(mistake, target, bool(errors.max() > negligible_error))


def _make_target(step: LessonStep, answers: Sequence[Number]) -> Target:
    """Make a target of `answers`, of which the first is exact.

    An entry's tolerance is 0.5% of the largest entry, but at most 5% of itself. For new weights,
    these are percentages of their changes.
    """
    # The formula of a matrix may be a single constant, as in δ = 1.
    rows = np.array(np.broadcast_arrays(*map(np.ravel, answers)))
    values = rows[np.isfinite(rows).all(axis=1)]
    reference = step.question_formula.args[1].value if isinstance(step, UpdateStep) else values[0]
    magnitudes = np.abs(np.ravel(reference))
    tolerances = np.minimum(RELATIVE_TOLERANCE * magnitudes.max(), ENTRY_TOLERANCE * magnitudes)
    if magnitudes.max() < _MAX_COUNT and not (values[0] % 1).any():
        tolerances = np.minimum(tolerances, INTEGER_TOLERANCE)
    return Target(values, tolerances)
