"""The numbers that an answer is compared with, and how close it must come."""

from dataclasses import dataclass

import numpy as np

from autograd.extend import FloatArray

EPSILON = 1e-12  # above floating-point error, and below the rounding of any student
RELATIVE_TOLERANCE = 0.005
ENTRY_TOLERANCE = 0.05  # relative to an entry that is small beside the others in its matrix
INTEGER_TOLERANCE = 0.5  # a count that is off by one is wrong, however large it is
# A student who rounds to 2.00 or to 0.000 may type it without the zeros.
SINGLE_DIGIT_RESOLUTION = 0.01
ZERO_RESOLUTION = 0.001


@dataclass(frozen=True)
class Target:
    """The answer that the correct working gives, or that one mistake gives."""

    # One column per entry. The first row is exact, and the others come from rounded numbers.
    values: FloatArray
    tolerances: FloatArray  # absolute, one per entry

    @property
    def exact_value(self) -> FloatArray:
        return self.values[0, :]

    def compute_errors(self, numbers: FloatArray) -> FloatArray:
        """Return each entry's distance to the nearest of its values, less floating-point error."""
        distances: FloatArray = np.abs(self.values - numbers).min(axis=0)
        return distances - compute_noise(numbers)


def compute_noise(numbers: FloatArray) -> float:
    """Return the absolute error that floating-point arithmetic may cause in `numbers`."""
    return EPSILON * (float(np.abs(numbers).max()) or 1)


def is_close_enough(answer: float, truth: float) -> bool:
    """Return whether `answer` is within 0.5% of `truth`, or within both 0.005 and 6% of it.

    >>> is_close_enough(0.33, 1 / 3), is_close_enough(0.3, 1 / 3), is_close_enough(0, 1e-5)
    (True, False, False)
    """
    two_decimals_tolerance = min(0.00501, 0.06 * abs(truth))
    tolerance = max(RELATIVE_TOLERANCE * abs(truth), two_decimals_tolerance, EPSILON)
    if truth % 1 == 0:
        tolerance = min(tolerance, INTEGER_TOLERANCE)
    return abs(answer - truth) <= tolerance
