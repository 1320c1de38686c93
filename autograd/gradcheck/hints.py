"""Name the mistake that explains a wrong gradient, if one accounts for every element."""

from collections.abc import Sequence
from math import isclose
from typing import NamedTuple

import numpy as np

from autograd.extend import FloatArray

from .verdicts import DerivativeCheck

# A claim that is rounded to four figures is within this fraction of the true derivative.
ROUNDED_CLAIM_TOLERANCE = 1e-3

# A derivative this many times its error bound is known to 5%, enough to tell mistakes apart.
MIN_SIGNAL_TO_ERROR_RATIO = 20


class Wording(NamedTuple):
    """The parts of a hint that depend on who computed the gradient."""

    subject: str
    factor_question: str


CLAIM_WORDING = Wording(
    "The claim", "Does it or f lack a constant, such as a 1/2 or the 1/n of a mean?"
)
BACKPROP_WORDING = Wording("The gradient", "Does a rule lack a constant, or is a path detached?")


class _Measurements(NamedTuple):
    """Parallel arrays, with one element for each derivative that could be measured."""

    analytical: FloatArray
    numerical: FloatArray
    error_bounds: FloatArray
    half_jumps: FloatArray

    def matches(self, corrected: FloatArray) -> bool:
        """Return whether the `corrected` claim agrees with every measurement."""
        margins = (
            self.half_jumps + self.error_bounds + ROUNDED_CLAIM_TOLERANCE * abs(self.numerical)
        )
        return bool(np.all(abs(corrected - self.numerical) <= margins))

    @property
    def is_clear(self) -> np.typing.NDArray[np.bool]:
        """Whether each derivative stands well above its error."""
        return abs(self.numerical) > MIN_SIGNAL_TO_ERROR_RATIO * self.error_bounds + self.half_jumps


@np.errstate(all="ignore")  # a corrected claim may overflow, and then does not match
def find_hint(checks: Sequence[DerivativeCheck], shape: tuple[int, ...], wording: Wording) -> str:
    """Return a sentence about the gradient for one input of this `shape`, or "" if none fits."""
    if all(check.verdict != "wrong" for check in checks):
        return ""
    is_measured = [check.numerical.is_measured for check in checks]
    table = np.array(
        [
            (analytical, numerical.value, numerical.error_bound, abs(numerical.half_jump))
            for analytical, numerical, _ in checks
        ]
    )
    measurements = _Measurements(*table[is_measured].T)
    transposed = table[:, 0].reshape(shape).T.ravel()[is_measured]

    if not (measurements.numerical.any() or measurements.half_jumps.any()):
        return "Perturbing this input does not change f. Does f read it, or a copy of it?"
    if not measurements.analytical.any() and not measurements.half_jumps.all():
        return f"{wording.subject} is 0. Did the backward pass reach this input?"
    if not measurements.is_clear.any():
        return ""  # with that much error, any mistake would seem to fit
    if measurements.matches(measurements.analytical):
        return f"{wording.subject} is close. Was it rounded, or does it lack a small term?"
    if measurements.matches(-measurements.analytical):
        return f"{wording.subject} has the wrong sign."
    if shape == shape[::-1] and measurements.matches(transposed):
        return f"{wording.subject} is transposed."
    return _describe_constant_factor(measurements, wording)


def _describe_constant_factor(measurements: _Measurements, wording: Wording) -> str:
    """Return the hint for a claim that is a multiple of the true gradient, or else ""."""
    has_ratio = measurements.is_clear & (measurements.half_jumps == 0)
    if not has_ratio.any():
        return ""
    analytical = measurements.analytical[has_ratio]
    factor = float(np.median(analytical / measurements.numerical[has_ratio]))
    if factor == 0 or not measurements.matches(measurements.analytical / factor):
        return ""
    multiple = max(abs(factor), 1 / abs(factor))
    # Any one number is a multiple of any other. That is evidence only if the multiple is a small
    # integer, such as 2 or a batch size.
    is_small_integer = 1.5 < multiple < 500 and isclose(multiple, round(multiple), abs_tol=0.01)
    if not is_small_integer and len(set(analytical)) < 2:
        return ""
    size = "large" if abs(factor) > 1 else "small"
    sign = ", and has the wrong sign" if factor < 0 else ""
    return f"{wording.subject} is {multiple:.4g} times too {size}{sign}. {wording.factor_question}"
