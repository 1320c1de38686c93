"""Convert between a layer's Values and arrays of their numbers."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from autograd import Value
from autograd.extend import FloatArray, as_value, record_array_read

from .data import read_array
from .traversal import collect_values

type Parameters = Sequence[Value] | Sequence[Sequence[Value]]  # a vector or a matrix


def get_data(parameters: Parameters) -> FloatArray:
    """Return each parameter's `.data`, in a read-only array of the same shape."""
    record_array_read(lambda: collect_values(parameters), stacklevel=2)
    return _collect(parameters, lambda parameter: parameter.data)


def get_grads(parameters: Parameters) -> FloatArray:
    """Return each parameter's `.grad`. A plain number is a fixed weight, whose gradient is 0."""
    return _collect(parameters, lambda parameter: parameter.grad or 0.0)


def set_data(parameters: Parameters, numbers: ArrayLike, name: str) -> None:
    """Set every parameter's `.data`, or none of them if `numbers` is invalid."""
    values = np.array(parameters, dtype=object)
    array = read_array(numbers, name)
    if array.shape != values.shape:
        raise ValueError(
            f"{name} must have shape {values.shape}, with a row per neuron, not {array.shape}."
        )
    if not all(isinstance(value, Value) for value in values.flat):
        raise TypeError(f"Some {name} are plain numbers. Assign to each neuron's .w or .b.")
    for value, number in zip(values.flat, array.ravel().tolist()):
        value.data = number


def _collect(parameters: Parameters, get_number: Callable[[Value], float]) -> FloatArray:
    values = np.array(parameters, dtype=object)
    array = np.array([get_number(as_value(value)) for value in values.flat]).reshape(values.shape)
    array.flags.writeable = False  # an edit to this copy would be lost silently
    return array
