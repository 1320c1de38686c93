"""The types that an op's rule runs on.

Each op has one rule. It runs on floats for `backward`, on arrays for `fit`, on Values for `grad`
and on formulas for `explain`.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, Self

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .registry import Op

type FloatArray = NDArray[np.float64]

# One vector operand: a tuple or, in `fit`, an array whose first axis is the vector's.
type Vector[T] = Sequence[T]

# What a rule returns: the result, and then the local gradient for each argument.
type RuleResult[T] = tuple[T, tuple[T | float, ...]]
type VectorRuleResult[T] = tuple[T, tuple[Vector[T | float], ...]]


class Numeric(Protocol):
    """A float, an array, a Value or a formula: anything with arithmetic."""

    def __add__(self, other: Self | float, /) -> Self: ...
    def __radd__(self, other: float, /) -> Self: ...
    def __sub__(self, other: Self | float, /) -> Self: ...
    def __rsub__(self, other: float, /) -> Self: ...
    def __mul__(self, other: Self | float, /) -> Self: ...
    def __rmul__(self, other: float, /) -> Self: ...
    def __truediv__(self, other: Self | float, /) -> Self: ...
    def __rtruediv__(self, other: float, /) -> Self: ...
    def __pow__(self, other: Self | float, /) -> Self: ...
    def __neg__(self) -> Self: ...
    def __abs__(self) -> Self: ...


class Symbolic(Numeric, Protocol):
    """A Numeric that records the ops applied to it: a Value or a formula."""

    def __apply_op__(self, op: Op, operands: Sequence[Self | float], /) -> Self:
        """Return `op` applied to the flat `operands`, of which `self` is one."""

    def __is_zero__(self) -> bool:
        """Return whether the rule for a power must take its special case for 0."""
