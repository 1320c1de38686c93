"""The arguments of `explain`, validated."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from autograd.extend import Value, as_float, validate_values

from .symbolic import MAX_DIGITS

MAX_ITERATIONS = 1000

type ValueOrValues = Value | Iterable[Value]


class View(StrEnum):
    """What one node of a lesson stands for."""

    FULL = "full"  # a statement
    OPS = "ops"  # an op
    NETWORK = "network"  # a neuron
    LAYERS = "layers"  # a matrix


@dataclass(frozen=True)
class LessonOptions:
    """What a lesson is to show. Each tuple of Values is free of duplicates."""

    outputs: tuple[Value, ...]
    has_gradients: bool = True  # False for a list of outputs, which gets a forward pass only
    view: View | None = None  # None selects the most detailed view that is legible
    digits: int = 4
    wrt: tuple[Value, ...] | None = None  # None asks for every gradient
    update: tuple[Value, ...] = ()
    learning_rate: float | None = None  # None if, and only if, `update` is empty
    iterations: int = 1

    @property
    def targets(self) -> tuple[Value, ...]:
        """The Values in `wrt` and `update`, each of which needs a node of its own."""
        return (self.wrt or ()) + self.update


def parse_options(
    y: object,
    update: ValueOrValues = (),
    lr: float | None = None,
    view: str = "auto",
    wrt: ValueOrValues | None = None,
    iterations: int = 1,
    digits: int = 4,
) -> LessonOptions:
    """Validate the arguments of `explain`, as far as that needs no graph."""
    parsed_view = _parse_view(view)
    digits = validate_integer(digits, "digits", 1, MAX_DIGITS)
    iterations = validate_integer(iterations, "iterations", 1, MAX_ITERATIONS)
    if isinstance(y, np.ndarray) and y.size == 1:
        y = y.item()
    outputs = _parse_outputs(y)
    weights = _parse_update(update, lr, iterations)
    has_gradients = isinstance(y, Value)
    if not has_gradients and (weights or wrt is not None):
        raise ValueError(
            "y is a list of outputs, which has no gradients. For wrt or update, explain a loss."
        )
    return LessonOptions(
        outputs=outputs,
        has_gradients=has_gradients,
        view=parsed_view,
        digits=digits,
        wrt=None if wrt is None else tuple(dict.fromkeys(validate_values(wrt, "wrt"))),
        update=weights,
        learning_rate=None if lr is None else as_float(lr),
        iterations=iterations,
    )


def apply_gradient_mode(options: LessonOptions, gradients: str) -> LessonOptions:
    """Validate the `gradients` argument of `draw`, and drop the backward pass for "none"."""
    modes = ("computed", "current", "none")
    if gradients not in modes:
        raise ValueError(f"gradients is one of {modes}, not {gradients!r}.")
    if gradients == "current" and not options.has_gradients:
        raise ValueError('gradients="current" needs one Value as y, but y is a list of outputs.')
    if gradients == "none" and options.wrt is not None:
        raise ValueError('wrt selects gradients, but gradients="none". Leave out one of the two.')
    return replace(options, has_gradients=False) if gradients == "none" else options


def validate_integer(number: object, parameter: str, minimum: int, maximum: int) -> int:
    """Return `number` as an int, if it equals an integer from `minimum` to `maximum`."""
    candidates = range(minimum, maximum + 1)
    is_scalar = isinstance(number, int | float | np.number)
    if not is_scalar or number not in candidates:
        raise ValueError(
            f"{parameter} must be an integer from {minimum:,} to {maximum:,}, got {number!r}."
        )
    return candidates[candidates.index(number)]  # type: ignore[arg-type]  # 3.0 equals 3


def _parse_view(view: str) -> View | None:
    names = ("auto", *(member.value for member in View))
    if view not in names:
        raise ValueError(f"view is one of {names}, not {view!r}.")
    return None if view == "auto" else View(view)


def _parse_outputs(y: object) -> tuple[Value, ...]:
    items = list(y) if isinstance(y, Iterable) else []
    outputs = []
    for item in items or [y]:
        if not isinstance(item, Value):
            raise TypeError(
                f"Expected one Value or a flat list as y, got a {type(item).__name__}. Make the "
                "numbers that you start from Values, as in cross_entropy([Value(2), Value(1)], 0)."
            )
        outputs.append(item)
    return tuple(dict.fromkeys(outputs))


def _parse_update(update: ValueOrValues, lr: float | None, iterations: int) -> tuple[Value, ...]:
    weights = validate_values(update, "update")
    if bool(weights) != (lr is not None) or (iterations > 1 and not weights):
        raise ValueError(
            "update and lr go together, and iterations needs both, as in update=[w], lr=0.1. "
            f"Got len(update)={len(weights)}, lr={lr!r} and iterations={iterations}."
        )
    for index, weight in enumerate(weights):
        if weight.op:
            raise ValueError(
                f"update[{index}] must be a leaf Value, got the result of {weight.op!r}, "
                "which is computed from others."
            )
    return tuple(dict.fromkeys(weights))
