"""The numerical derivative of f for one input, with a bound on its error.

The central difference (f(x + h) − f(x − h)) / 2h has two errors:

- Truncation error, about h²·f‴/6, because f is curved. It falls as the step h shrinks.
- Rounding error, about ε/h if each result of f is off by ε. It grows as h shrinks.

The best h depends on f, so we try a decreasing sequence of steps.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import inf, nan, pi, ulp
from typing import NamedTuple, Protocol

import numpy as np

# Each step is this much smaller than the last. Near 10, it cuts the truncation error about a
# hundredfold. It is irrational, so that the rounding errors of two steps are unrelated.
STEP_RATIO = 3 * pi

# The change between two steps is about the error of the larger one, and so exceeds the error of
# the smaller. This margin covers a function whose higher derivatives are not yet negligible.
TRUNCATION_SAFETY_FACTOR = 4

type FloatType = type[np.floating]


class Perturbable(Protocol):
    """An input whose number can be assigned, such as a Value."""

    data: float


class BasePoint(NamedTuple):
    """What is known about f at the unperturbed inputs."""

    evaluate: Callable[[], float]  # runs f on the inputs as they are now
    output: float
    rounding_error: float  # a bound on the error of `output`
    rounding_floor: float  # the same if each op has intermediate results near 1, as ln(1 + x) has
    float_type: FloatType = np.float64  # the least precise type that f uses

    @property
    def is_low_precision(self) -> bool:
        return self.float_type is not np.float64


class CentralDifference(NamedTuple):
    derivative: float
    below: float  # f(x − h)
    above: float  # f(x + h)


@dataclass(frozen=True)
class NumericalDerivative:
    """The derivative that one step measured. The default stands for no measurement."""

    value: float = nan
    step: float = nan
    error_bound: float = inf
    # At a kink, the one-sided derivatives are `value` − `half_jump` and `value` + `half_jump`.
    half_jump: float = 0.0

    @property
    def is_measured(self) -> bool:
        return self.error_bound < inf

    def measure_distance(self, derivative: float) -> float:
        """Return how far `derivative` lies outside the range of the two one-sided derivatives."""
        return abs(self.value - derivative) - abs(self.half_jump)


def compute_central_difference(
    evaluate: Callable[[], float], x: Perturbable, step: float
) -> CentralDifference:
    """Perturb `x` by ±`step`, and return (f(x + h) − f(x − h)) / 2h."""
    original = x.data
    try:
        x.data = original + step
        above = evaluate()
        x.data = original - step
        below = evaluate()
    finally:
        x.data = original
    return CentralDifference((above - below) / (2 * step), below, above)


def find_numerical_derivative(
    point: BasePoint, x: Perturbable, analytical: float, tolerance: float
) -> NumericalDerivative:
    """Return the most reliable measurement, or the first within `tolerance` of `analytical`."""
    best = NumericalDerivative()
    for candidate in _measure_derivatives(point, x):
        if candidate.value == 0 and best.error_bound < abs(best.value) and not best.half_jump:
            break  # f has a derivative, but the steps have become too small to change its output
        if _is_more_reliable(candidate, best):
            best = candidate
        if best.measure_distance(analytical) <= tolerance and not best.half_jump:
            break
    return best


def _is_more_reliable(candidate: NumericalDerivative, best: NumericalDerivative) -> bool:
    """A smaller step wins if it halves the bound, or resolves a feature that the larger missed."""
    are_inconsistent = abs(candidate.value - best.value) > candidate.error_bound + best.error_bound
    return candidate.error_bound < best.error_bound / 2 or are_inconsistent


def _measure_derivatives(point: BasePoint, x: Perturbable) -> Iterator[NumericalDerivative]:
    """Yield a measurement for each step but the first, with a bound from the step before it."""
    previous: tuple[float, float] | None = None
    for step in _generate_steps(abs(float(x.data)), point):
        try:
            derivative, below, above = compute_central_difference(point.evaluate, x, step)
        except ArithmeticError, ValueError:
            continue  # the step left the domain of f
        left_derivative = (point.output - below) / step
        right_derivative = (above - point.output) / step
        jump = right_derivative - left_derivative
        if previous is not None:
            previous_derivative, previous_jump = previous
            half_jump, jump_error = _detect_kink(jump, previous_jump, point.rounding_floor / step)
            change = abs(derivative - previous_derivative) + jump_error
            error_bound = TRUNCATION_SAFETY_FACTOR * change
            error_bound += _bound_rounding_error(point, below, above) / step
            # Two noisy steps may agree by chance. Allow for the worst rounding, but let that
            # widen the bound at most a hundredfold, or no tiny gradient could ever be checked.
            error_bound += min(100 * error_bound, point.rounding_floor / step)
            yield NumericalDerivative(derivative, step, error_bound, half_jump)
        previous = derivative, jump


def _detect_kink(jump: float, previous_jump: float, noise: float) -> tuple[float, float]:
    """Return half the jump in the derivative, or 0 if f is smooth, and the error of that model.

    The one-sided derivatives of a smooth f differ by about h·f″, which shrinks with the step. At a
    kink the difference stays. We decide halfway between those two, and only well above the noise.
    """
    error_if_smooth = abs(jump - previous_jump / STEP_RATIO)
    if error_if_smooth > abs(previous_jump) / 2 + 10 * noise:
        return jump / 2, abs(jump - previous_jump)
    return 0.0, error_if_smooth


def _bound_rounding_error(point: BasePoint, below: float, above: float) -> float:
    """Bound the rounding error of `above` − `below`."""
    # If the output did not change at all, an op may have absorbed the step, as 1 + 1e-20 does.
    is_unchanged = below == point.output == above
    inner_error = point.rounding_floor if is_unchanged else point.rounding_error
    return inner_error + ulp(below) + ulp(above)


def _generate_steps(magnitude: float, point: BasePoint) -> Iterator[float]:
    """Yield decreasing steps h, each rounded so that `magnitude` + h is exact."""
    # A step must span a few units in the last place. An input of 0 has no scale, so assume 1e-9.
    smallest_step = 4 * float(np.finfo(point.float_type).eps) * (magnitude or 1e-9)
    # The two errors balance near ε^(1/3): 6e-6 in float64 and 5e-3 in float32. Start above that.
    step = max(magnitude, 1) * (1 if point.is_low_precision else 0.1)
    while True:
        step = float(point.float_type(magnitude + step / STEP_RATIO)) - magnitude
        if not smallest_step < step < inf:
            return
        yield step
