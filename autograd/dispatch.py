"""The functions that rules are written with. Each chooses its implementation by argument type.

A float goes to `math` and an array to NumPy. A Value or a formula gets a node for the op.
"""

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Protocol, cast

import numpy as np

from .numeric_types import FloatArray, Numeric, Symbolic, Vector
from .registry import get_registered_op

CONCRETE_TYPES = (np.ndarray, float, int, np.generic)
_PYTHON_NUMBER_TYPES = {float, int}


class UnaryFunction(Protocol):
    def __call__[T: Numeric](self, x: T, /) -> T: ...


class BinaryFunction(Protocol):
    def __call__[T: Numeric](self, a: T, b: T | float, /) -> T: ...


def _create_unary(
    name: str, on_float: Callable[[float], float], on_array: Callable[[FloatArray], object]
) -> UnaryFunction:
    """Return the function that applies the op `name` to an argument of any Numeric type."""
    key = f"autograd.{name}"

    def function(x: float | FloatArray | Symbolic) -> object:
        if type(x) is float or type(x) is int:
            return on_float(x)
        if isinstance(x, CONCRETE_TYPES):
            return on_array(cast("FloatArray", x))
        return x.__apply_op__(get_registered_op(key), (x,))

    return cast(UnaryFunction, function)


def _create_extremum(
    name: str, is_preferred: Callable[..., bool], on_arrays: np.ufunc
) -> BinaryFunction:
    """Return `maximum` or `minimum`, for arguments of any Numeric type."""
    key = f"autograd.{name}"

    def function(a: float | Symbolic, b: float | Symbolic) -> object:
        if type(a) in _PYTHON_NUMBER_TYPES and type(b) in _PYTHON_NUMBER_TYPES:
            return float(a if is_preferred(a, b) else b)  # type: ignore[arg-type]
        for operand in (a, b):
            if not isinstance(operand, CONCRETE_TYPES):
                return operand.__apply_op__(get_registered_op(key), (a, b))
        return on_arrays(a, b)

    return cast(BinaryFunction, function)


def _compute_sigmoid[T: Numeric](x: T) -> T:
    """1 / (1 + e⁻ˣ), arranged so that exp never gets a large positive number."""
    return exp(minimum(x, 0.0)) / (1 + exp(-absolute(x)))


maximum = _create_extremum("maximum", operator.gt, np.maximum)
minimum = _create_extremum("minimum", operator.lt, np.minimum)
exp = _create_unary("exp", math.exp, np.exp)
log = _create_unary("log", math.log, np.log)
log1p = _create_unary("log1p", math.log1p, np.log1p)
sqrt = _create_unary("sqrt", math.sqrt, np.sqrt)
sin = _create_unary("sin", math.sin, np.sin)
cos = _create_unary("cos", math.cos, np.cos)
tanh = _create_unary("tanh", math.tanh, np.tanh)
absolute = _create_unary("abs", abs, np.abs)
sigmoid = _create_unary("sigmoid", _compute_sigmoid, _compute_sigmoid)
relu = _create_unary("relu", lambda x: x if x > 0 else 0.0, lambda x: np.maximum(x, 0.0))
sign = _create_unary("sign", lambda x: float((x > 0) - (x < 0)), np.sign)
step = _create_unary("step", lambda x: 1.0 if x > 0 else 0.0, lambda x: (x > 0).astype(float))


def power[T: Numeric](base: T, exponent: T | float) -> T:
    """Return base ** exponent. Where Python would return a complex number, this raises."""
    if type(base) is float and type(exponent) in _PYTHON_NUMBER_TYPES:
        return math.pow(base, exponent)  # type: ignore[arg-type, return-value]
    return base**exponent


def decremented_power[T: Numeric](base: T, exponent: T) -> T | float:
    """Return base ** (exponent − 1), but 1 for 0⁰, so that the local gradient b·aᵇ⁻¹ is 0."""
    if type(exponent) is float:
        return power(base, exponent - 1) if exponent else 1.0
    return power(base, exponent - 1 + (_is_zero(base) & _is_zero(exponent)))


def log_of_base[T: Numeric](base: T) -> T:
    """Return ln(base), but 0 for a base of 0, since 0ᵇ does not change with b."""
    return log(base + _is_zero(base))


def _is_zero(x: object) -> bool:
    """For an array, the result is an array of bools."""
    if isinstance(x, CONCRETE_TYPES):
        return cast(bool, x == 0)
    return cast(Symbolic, x).__is_zero__()


# A vector is a tuple or, for a whole batch at once, an array whose first axis is the vector's.


def dot[T: Numeric](ws: Vector[T], xs: Vector[T]) -> T:
    """Return w₁x₁ + w₂x₂ + …"""
    if type(ws) is tuple:
        return sum(map(operator.mul, ws, xs))  # type: ignore[no-any-return]
    return cast("T", np.add.reduce(operator.mul(ws, xs)))


def map_elements[T: Numeric, R](function: Callable[..., R], *vectors: Vector[T]) -> Vector[R]:
    """Return `[function(x) for x in vector]`, or the same over several vectors in parallel."""
    if type(vectors[0]) is tuple:
        return tuple(map(function, *vectors))
    return cast("Vector[R]", function(*vectors))


def sum_elements[T: Numeric](vector: Vector[T]) -> T:
    """Return the sum of the vector's elements."""
    if type(vector) is tuple:
        return cast("T", sum(vector))
    return cast("T", np.add.reduce(cast("FloatArray", vector)))


def max_element[T: Numeric](vector: Vector[T]) -> T:
    """Return the largest of the vector's elements."""
    if type(vector) is tuple:
        return cast("T", reduce(maximum, vector))
    return cast("T", np.maximum.reduce(cast("FloatArray", vector)))
