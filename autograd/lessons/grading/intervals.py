"""Interval arithmetic: the range of a result when each operand may have been rounded."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from autograd.extend import FloatArray, Op, primitives

from ..symbolic import ROW_SUMS, SUM_OF_ENTRIES, Call, CallKind, Number, compute_result

# A student keeps this many significant figures or decimal places. More than 6 change too little.
_DIGIT_COUNTS = np.array([3.0, 4.0, 5.0, 6.0])
_FOUR_DIGITS_INDEX = 1
_TIE_MARGIN = 1e-9  # so that floating-point error does not decide a tie
_SMALLEST_NONZERO = 1e-4  # to 4 places. A student who gets 0 cannot go on to divide by it.
_MAX_EXPONENT = 700  # exp overflows or vanishes beyond it
_MAX_CORNER_OPERANDS = 2

# These never decrease in any operand, and may take many operands or whole matrices.
_INCREASING_KINDS = (CallKind.SUM, CallKind.TABLE, CallKind.TRANSPOSE)
_INCREASING_OPS = (ROW_SUMS, SUM_OF_ENTRIES)


class Interval(NamedTuple):
    """The range of a scalar, or of each entry of a matrix."""

    lower: Number
    typical: Number  # what a student gets who keeps 4 significant figures
    upper: Number

    def get_entry(self, flat_index: int) -> Interval:
        return Interval(*(float(np.ravel(number)[flat_index]) for number in self))


def round_outward(interval: Interval, allow_fixed_point: bool = True) -> Interval:
    """Widen `interval` to contain its numbers rounded to 3 or more figures or decimal places.

    Rounding preserves order, so only the two ends need rounding. A number such as 0.25 stays exact.
    With `allow_fixed_point` False, only rounding to significant figures is allowed for.
    """
    # With `lower` negated, both ends widen by taking a maximum. The last axis is the digit count.
    numbers = np.array([-interval.lower, interval.upper, abs(interval.typical)])[..., None]
    orders_of_magnitude = np.floor(np.log10(np.abs(numbers)))
    roundings = _round_ties_up(numbers, 10 ** (_DIGIT_COUNTS - 1 - orders_of_magnitude))
    typical = np.copysign(roundings[2, ..., _FOUR_DIGITS_INDEX], interval.typical)
    if allow_fixed_point:
        roundings = np.maximum(roundings, _round_ties_up(numbers, 10**_DIGIT_COUNTS))
    negated_lower, upper, _ = np.maximum(roundings, numbers).max(axis=-1)
    return Interval(_as_number(-negated_lower), _as_number(typical), _as_number(upper))


def propagate_intervals(call: Call, operands: Sequence[Interval]) -> Interval:
    """Return the range of the result of `call`, given the range of each argument."""
    if call.kind in _INCREASING_KINDS or call.op in _INCREASING_OPS:
        return Interval(*(compute_result(call.op, numbers) for numbers in zip(*operands)))
    if call.kind is CallKind.MATRIX_PRODUCT:
        return _multiply_matrices(*operands)
    if call.kind is CallKind.SOFTMAX:
        return _apply_softmax(operands[0], exact=call.value)
    if len(operands) <= _MAX_CORNER_OPERANDS:
        return _evaluate_at_corners(call.op, operands, exact=call.value)
    return _add_deviations(call, operands)


def _evaluate_at_corners(op: Op, operands: Sequence[Interval], exact: Number) -> Interval:
    """Apply an entrywise op to each combination of sample points.

    The `exact` result takes the place of one that is undefined.
    """
    combinations = product(*map(_list_sample_points, operands))
    results = np.array([compute_result(op, points) for points in combinations])
    results = np.where(np.isfinite(results), results, exact)
    return Interval(*map(_as_number, (results.min(axis=0), results[0], results.max(axis=0))))


def _list_sample_points(interval: Interval) -> list[Number]:
    """Return the typical value, and where an op may be extreme: at an end, or at or beside 0."""
    lower, typical, upper = interval
    if not np.count_nonzero(upper - lower):
        return [typical]
    points = [typical, lower, upper]
    if np.count_nonzero(lower * upper <= 0):
        near_zero = (-_SMALLEST_NONZERO, 0.0, _SMALLEST_NONZERO)
        points += [_as_number(np.clip(point, lower, upper)) for point in near_zero]
    return points


def _add_deviations(call: Call, operands: Sequence[Interval]) -> Interval:
    """Vary one operand of a user's op at a time, and add up the changes in its result."""
    values = [arg.value for arg in call.args]
    lower = typical = upper = call.value
    for index, operand in enumerate(operands):
        results = [
            compute_result(call.op, [*values[:index], point, *values[index + 1 :]])
            for point in _list_sample_points(operand)
        ]
        deviations = np.nan_to_num(np.array(results) - call.value, posinf=0, neginf=0)
        lower = lower + deviations.min(axis=0)
        typical = typical + deviations[0]
        upper = upper + deviations.max(axis=0)
    return Interval(*map(_as_number, (lower, typical, upper)))


def _multiply_matrices(left: Interval, right: Interval) -> Interval:
    """Sum the products of entries, each of which the student may round before adding."""
    left_factors = Interval(*(np.expand_dims(matrix, 2) for matrix in left))
    right_factors = Interval(*(np.expand_dims(matrix, 0) for matrix in right))
    products = _evaluate_at_corners(primitives.multiply, [left_factors, right_factors], np.nan)
    if np.shape(products.typical)[1] > 1:
        products = round_outward(products)
    return Interval(*(np.sum(terms, axis=1) for terms in products))


def _apply_softmax(logits: Interval, exact: Number) -> Interval:
    """Divide each exponential by its column's sum. The student may round both."""
    largest = np.max(logits.typical, axis=0)
    shift = np.where(np.abs(largest) > _MAX_EXPONENT, largest, 0)
    exponentials = round_outward(Interval(*(np.exp(matrix - shift) for matrix in logits)))
    sums = round_outward(Interval(*(np.sum(matrix, axis=0) for matrix in exponentials)))
    quotients = _evaluate_at_corners(primitives.divide, [exponentials, sums], exact)
    return Interval(*(np.minimum(matrix, 1.0) for matrix in quotients))


def _round_ties_up(numbers: FloatArray, scales: FloatArray) -> FloatArray:
    """Round to multiples of 1/scale. Where that overflows, as it does for 0, keep the number."""
    rounded = np.floor(numbers * scales + (0.5 + _TIE_MARGIN)) / scales
    return np.where(np.isfinite(rounded), rounded, numbers)


def _as_number(array: Number) -> Number:
    """Return a scalar as a Python float, which is what an op's rule expects."""
    return array if isinstance(array, np.ndarray) and array.ndim else float(array)
