"""Which objects count as real numbers, and their conversion to the floats that Values hold."""

import numbers
import reprlib
from math import isfinite
from typing import TYPE_CHECKING, SupportsFloat, TypeGuard, cast

import numpy as np

from .errors import UndefinedError

if TYPE_CHECKING:
    from decimal import Decimal
    from fractions import Fraction

type Number = float | np.floating | np.integer | Fraction | Decimal


def is_number(candidate: object) -> TypeGuard[Number]:
    """Return whether `candidate` is one real number of any type, NumPy's included."""
    if type(candidate) is int or isinstance(candidate, float):  # the common case, quickly
        return True
    if getattr(candidate, "shape", None) == ():
        if getattr(candidate, "mask", False):  # a masked element stands for a missing number
            return False
        candidate = cast(np.generic, candidate).item()
    if isinstance(candidate, numbers.Complex):
        return isinstance(candidate, numbers.Real)
    return isinstance(candidate, numbers.Number)  # a Decimal is neither Complex nor Real


def to_float_or_none(candidate: object) -> float | None:
    """Return `as_float(candidate)`, or None if `candidate` is no real number."""
    if type(candidate) is float and isfinite(candidate):
        return candidate
    return as_float(candidate) if type(candidate) is int or is_number(candidate) else None


def as_float(number: object) -> float:
    """Return `number` as a finite Python float, so that a type such as uint8 cannot wrap around."""
    if type(number) is float and isfinite(number):
        return number
    if type(number) is not int and not is_number(number):
        raise TypeError(
            f"Expected one real number, got the {type(number).__name__} {reprlib.repr(number)}. "
            "Make one Value per number, and use .data for the number in a Value."
        )
    convertible: SupportsFloat = number
    try:
        if isfinite(convertible):
            return float(convertible)
    except OverflowError:
        raise UndefinedError("This number is too large for a float. Scale it down.") from None
    raise UndefinedError(f"{number} is not a finite number. Remove or replace it.")
