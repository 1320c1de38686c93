"""Decide whether an analytical derivative agrees with the numerical one."""

from math import ulp
from typing import Literal, NamedTuple

from .finite_differences import (
    BasePoint,
    NumericalDerivative,
    Perturbable,
    compute_central_difference,
    find_numerical_derivative,
)

type Verdict = Literal["ok", "wrong", "kink", "rounding", "edge", "unused"]

# At its best step, a central difference has a relative error near ε^(2/3): 4e-11 in float64 and
# 2e-5 in float32. The tolerances lie above those. They are relative, so that a tiny gradient is
# held to the same standard as any other.
RELATIVE_TOLERANCE = 1e-6
LOW_PRECISION_RELATIVE_TOLERANCE = 1e-4

# A relative tolerance cannot confirm a derivative of 0, so that has an absolute one. It is the
# relative tolerance of a derivative of 1.
ZERO_TOLERANCE = 1e-6

# With a dropout rate of ½ on one unit, this many equal results happen once in 16 checks. Each
# disagreement is tested again.
DETERMINISM_TRIAL_COUNT = 4


class DerivativeCheck(NamedTuple):
    """The two derivatives for one input, and the verdict on them."""

    analytical: float
    numerical: NumericalDerivative
    verdict: Verdict

    @property
    def absolute_error(self) -> float:
        """How far off the analytical derivative is. It is at most 0 within the range of a kink."""
        return self.numerical.measure_distance(self.analytical)


def check_derivative(point: BasePoint, x: Perturbable, analytical: float) -> DerivativeCheck:
    """Measure the derivative of f for `x`, and compare `analytical` with it."""
    is_low = point.is_low_precision
    tolerance = abs(analytical) * (
        LOW_PRECISION_RELATIVE_TOLERANCE if is_low else RELATIVE_TOLERANCE
    )
    numerical = find_numerical_derivative(point, x, analytical, tolerance)
    error = numerical.measure_distance(analytical)

    verdict: Verdict
    if not numerical.is_measured:
        verdict = "edge"
    elif error > max(numerical.error_bound, tolerance):
        verdict = "wrong" if _is_reproducible(point, x, numerical, error) else "rounding"
    elif numerical.half_jump:
        verdict = "kink"
    elif error <= tolerance or _is_tightly_bounded(point, numerical, analytical, tolerance):
        verdict = "ok"
    else:
        verdict = "rounding"

    if verdict != "ok":
        check_determinism(point)
    return DerivativeCheck(analytical, numerical, verdict)


def check_determinism(point: BasePoint) -> None:
    """Raise if f is random, since that would make any gradient look wrong."""
    if any(point.evaluate() != point.output for _ in range(DETERMINISM_TRIAL_COUNT)):
        raise ValueError(
            "f gives different results for the same inputs. Turn dropout off with "
            "model.eval(), and draw random numbers and update weights outside f."
        )


def _is_tightly_bounded(
    point: BasePoint, numerical: NumericalDerivative, analytical: float, tolerance: float
) -> bool:
    """Return whether agreement within the error bound is enough to confirm `analytical`."""
    # Where terms cancel, backprop leaves a few rounding errors in place of an exact 0.
    if abs(analytical) <= 100 * ulp(point.output):
        return numerical.error_bound <= ZERO_TOLERANCE
    return numerical.error_bound <= 100 * tolerance  # the bound overstates by about this much


def _is_reproducible(
    point: BasePoint, x: Perturbable, numerical: NumericalDerivative, error: float
) -> bool:
    """Return whether other steps measure the same derivative, to a small fraction of `error`.

    Rounding noise does not repeat at steps of a similar size. A kink within the step does not
    repeat at much smaller ones, which get a wider margin for their own rounding error.
    """
    similar_steps = [numerical.step * fraction for fraction in (0.53, 0.61, 0.73, 0.87)]
    small_steps = [numerical.step / 20, numerical.step / 200]
    margins = dict.fromkeys(similar_steps, error / 30)
    margins |= {step: error / 8 + point.rounding_floor / step for step in small_steps}
    return all(
        abs(compute_central_difference(point.evaluate, x, step).derivative - numerical.value)
        < margin
        for step, margin in margins.items()
    )
