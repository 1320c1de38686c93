"""Validate settings, layer sizes and single examples. data.py validates whole data sets."""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import pairwise
from math import inf
from numbers import Integral
from typing import cast

import numpy as np

from autograd import Value
from autograd.extend import Operand, OperandVector, Scalar, is_number, validate_values

MAX_PARAMETER_COUNT = 5_000_000  # each is a Value, so many more would exhaust a laptop's memory

type Scalars = Operand | Iterable[Operand]  # one example's numbers or Values, or a single one


def validate_integer(number: int, name: str, minimum: int = 1) -> int:
    """Return the argument called `name` as an int, if it is one and is at least `minimum`."""
    if not isinstance(number, Integral) or number < minimum:
        raise ValueError(f"{name} must be an integer, {minimum} or more, not {number!r}.")
    return int(number)


def validate_number(number: float, name: str, below: float = inf) -> float:
    """Return the argument called `name` as a float, if 0 ≤ number < below."""
    if not is_number(number) or not 0 <= number < below:
        limit = "" if below == inf else f" and below {below}"
        raise ValueError(f"{name} must be a number, at least 0{limit}, not {number!r}.")
    return float(number)


def validate_betas(betas: tuple[float, float]) -> tuple[float, float]:
    """Return Adam's two decay rates as floats."""
    if np.shape(betas) != (2,):
        raise ValueError(f"betas must be two numbers, such as (0.9, 0.999), not {betas!r}.")
    beta1, beta2 = betas
    return validate_number(beta1, "betas[0]", below=1), validate_number(beta2, "betas[1]", below=1)


def validate_parameters(params: Iterable[Value], caller: str) -> list[Value]:
    """Return the Values that an optimizer is to train, each once."""
    parameters = list(dict.fromkeys(validate_values(params, caller)))
    if not parameters:
        raise ValueError(f"{caller} has no parameters to train. Pass model.parameters().")
    return parameters


def validate_sizes(nin: int, nouts: Sequence[int]) -> None:
    """Refuse invalid or oversized layers before any of them is built."""
    if np.ndim(nouts) != 1 or len(nouts) == 0:
        raise ValueError(f"nouts must list the layers' sizes, such as [5, 3], not {nouts!r}.")
    sizes = [validate_integer(nin, "nin"), *(validate_integer(nout, "nout") for nout in nouts)]
    parameter_count = sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))
    if parameter_count > MAX_PARAMETER_COUNT:
        raise ValueError(
            f"These sizes need {parameter_count:,} parameters, and the limit is "
            f"{MAX_PARAMETER_COUNT:,}. Use narrower layers, or move on to PyTorch."
        )


def read_inputs(x: Scalars, expected_count: int | None = None) -> OperandVector:
    """Return one example in the form that `dot` uses, so that a layer converts it only once."""
    inputs = x if isinstance(x, OperandVector) else OperandVector(read_scalars(x, "The input"))
    if expected_count is not None and len(inputs) != expected_count:
        message = f"Expected an example with {expected_count} inputs, not {len(inputs)}."
        if len(inputs) == 1:
            message += " In fit and predict, one example is [[a, b]], not [a, b]."
        raise ValueError(message)
    return inputs


def read_scalars(items: Scalars, name: str) -> list[Scalar]:
    """Return one example's numbers or Values as a list. A single one becomes a list of one."""
    if type(items) is list and items and type(items[0]) in (Value, float):
        return items  # the usual case, which needs none of the slower checks
    if isinstance(items, Value) or is_number(items):
        return [cast("Scalar", items)]
    if not isinstance(items, Iterable) or isinstance(items, str | bytes | Mapping | Set):
        raise TypeError(f"{name} must be numbers or Values, not {items!r}.")
    if getattr(items, "ndim", 1) == 1:
        scalars = items.tolist() if isinstance(items, np.ndarray) else list(items)
        if not scalars or not isinstance(scalars[0], list | tuple | np.ndarray):
            return cast("list[Scalar]", scalars)
    raise ValueError(f"{name} must be for one example, not a whole batch. Loop, or use predict.")
