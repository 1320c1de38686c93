"""Compare an answer with an answer key. The page's grading.js applies the same rule.

An answer matches a number if it is that number rounded to the digits typed, or is within the key's
tolerance of it. It is right if it matches the correct answer and has enough digits to be judged.
It is wrong only if the rounding of earlier results cannot explain it. Otherwise it is too rough.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from autograd.extend import FloatArray
from autograd.utils.console import to_printable

from .answer_key import AnswerKey
from .messages import MESSAGES
from .parser import Entry, parse_entries
from .targets import EPSILON, SINGLE_DIGIT_RESOLUTION, ZERO_RESOLUTION, Target, compute_noise

type BoolArray = NDArray[np.bool_]


@dataclass(frozen=True)
class Mark:
    """The result of `step.mark`. It is true if the answer is right."""

    right: bool
    mistake: str = ""  # a sentence for each known mistake that gives this answer
    topic: str = ""  # what to practise, if the answer is wrong
    slips: tuple[str, ...] = ()  # the names of those mistakes
    off: str = ""  # a sentence that locates the first wrong or too rough entry of a matrix
    too_rough: bool = False  # neither right nor wrong: more digits are needed
    rounded_too_early: bool = False  # too rough because of rounding before the last operation

    def __bool__(self) -> bool:
        return self.right

    def __str__(self) -> str:
        if self.right:
            return MESSAGES["right"]
        verdict = MESSAGES["wrong"]
        if self.too_rough:
            verdict = MESSAGES["rounded_too_early" if self.rounded_too_early else "too_rough"]
        return to_printable(f"{verdict} {self.mistake or self.off}".strip())


@np.errstate(all="ignore")  # an overflow, or a resolution of 0, gives a comparison that is False
def grade_answer(key: AnswerKey, answer: object) -> Mark:
    """Grade text, a number, a nested list or an array. Raise ValueError if it is unreadable."""
    typed = _TypedAnswer(parse_entries(answer, key.entry_count), key.single_digit_is_exact)
    is_distant = ~(typed.is_close_to(key.correct) | typed.is_rounding_of(key.correct))
    is_wrong = is_distant & ~typed.is_between(key.lower_bounds, key.upper_bounds)
    if is_wrong.any():
        return _grade_wrong_answer(key, typed, is_wrong)
    if is_distant.any():
        location = _locate_entry(key, typed, is_distant)
        return Mark(right=False, off=location, too_rough=True, rounded_too_early=True)

    needs_digits = ~typed.matches(key.correct)
    targets = [each.target for each in key.distractors if each.must_be_excluded]
    if any(typed.could_come_from(target, key.old_weights).all() for target in targets):
        needs_digits |= ~np.isclose(typed.numbers, key.correct.exact_value, EPSILON, EPSILON)
    if needs_digits.any():
        return Mark(right=False, off=_locate_entry(key, typed, needs_digits), too_rough=True)
    return Mark(right=True)


def _grade_wrong_answer(key: AnswerKey, typed: _TypedAnswer, is_wrong: BoolArray) -> Mark:
    """Name each mistake that gives the answer, and locate its first wrong entry."""
    mistakes = [mistake for mistake, target, _ in key.distractors if typed.matches(target).all()]
    prefix = MESSAGES["several_mistakes"] if len(mistakes) > 1 else ""
    sentences = MESSAGES["mistake_separator"].join(mistake.sentence for mistake in mistakes)
    return Mark(
        right=False,
        mistake=prefix + sentences,
        topic=mistakes[0].topic if mistakes else key.topic,
        slips=tuple(mistake.name for mistake in mistakes),
        off=_locate_entry(key, typed, is_wrong),
    )


def _locate_entry(key: AnswerKey, typed: _TypedAnswer, is_faulty: BoolArray) -> str:
    """Return the sentence that points to the first faulty entry, or "" for a scalar answer."""
    if key.entry_count == 1:
        return ""
    index = int(is_faulty.argmax())
    label = key.format_entry_label(index)
    return MESSAGES["check_entry"].format(entry=label, text=typed.entries[index].text)


class _TypedAnswer:
    """An answer's numbers and their precision. Each comparison gives one bool per entry."""

    def __init__(self, entries: list[Entry], single_digit_is_exact: bool) -> None:
        self.entries = entries
        self.numbers = np.array([entry.number for entry in entries])
        magnitudes = np.abs(self.numbers)
        largest_index = magnitudes.argmax()

        # A single digit, and any 0, is as precise as the largest entry: "0.012, 0" has 0.000.
        resolutions = np.array([entry.resolution for entry in entries])
        is_single_digit = (resolutions == 1) & (magnitudes < 10) & single_digit_is_exact
        max_resolution = 0 if is_single_digit[largest_index] else resolutions[largest_index]
        inherits_resolution = is_single_digit | (magnitudes == 0)
        resolutions[inherits_resolution & (resolutions > max_resolution)] = max_resolution
        self._rounding_errors = resolutions / 2
        self._is_single_digit = is_single_digit

        # One significant figure, as in 0.3, says little. So do the trailing zeros of 120.
        self._is_vague = resolutions > min(1, magnitudes[largest_index] / 9.5)

    def is_close_to(self, target: Target) -> BoolArray:
        return target.compute_errors(self.numbers) <= target.tolerances

    def is_rounding_of(self, target: Target) -> BoolArray:
        return target.compute_errors(self.numbers) <= self._rounding_errors

    def could_come_from(self, target: Target, old_weights: FloatArray) -> BoolArray:
        """Return whether each entry rounds `target`, perhaps from an old weight rounded alike.

        That can hide a wrong step size: 1.07 − 2 × 0.012 and 1.066 − 0.012 both round to 1.05.
        """
        resolutions = 2 * self._rounding_errors
        rounded_weights = np.floor(old_weights / resolutions + 0.5) * resolutions
        errors = np.abs(target.exact_value + (rounded_weights - old_weights) - self.numbers)
        return np.where(errors <= self._rounding_errors, True, self.is_rounding_of(target))

    def matches(self, target: Target) -> BoolArray:
        """Return whether each entry is close to `target`, or rounds it to enough digits."""
        return self.is_close_to(target) | (self.is_rounding_of(target) & ~self._is_vague)

    def is_between(self, lower_bounds: FloatArray, upper_bounds: FloatArray) -> BoolArray:
        """Return whether each entry is a rounding of some number between its bounds."""
        resolutions = np.where(self.numbers == 0, ZERO_RESOLUTION, SINGLE_DIGIT_RESOLUTION)
        rounding_errors = np.maximum(self._rounding_errors, self._is_single_digit * resolutions / 2)
        margins: FloatArray = rounding_errors + compute_noise(self.numbers)
        distances: FloatArray = np.maximum(lower_bounds - self.numbers, self.numbers - upper_bounds)
        return distances <= margins
