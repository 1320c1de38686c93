"""Gradient descent on copies of the numbers. The user's Values do not change."""

from collections.abc import Mapping
from math import isfinite
from typing import NamedTuple

from autograd.extend import UndefinedError, Value, compute_gradients

from ..analysis import ValueGraph, reevaluate_graph


class DescentState(NamedTuple):
    """The graph after some number of updates."""

    numbers: Mapping[Value, float]  # of every Value
    gradients: Mapping[Value, float]  # of the weights


def apply_update(
    graph: ValueGraph, state: DescentState, learning_rate: float, needs_gradients: bool
) -> DescentState:
    """Move the weights once, and evaluate the graph again. Raise UndefinedError if that fails."""
    weights = {
        weight: state.numbers[weight] - learning_rate * gradient
        for weight, gradient in state.gradients.items()
    }
    numbers, local_grads = reevaluate_graph(graph.all_nodes, weights)
    for value, number in numbers.items():
        if not isfinite(number):
            outcome = f"{value.op or 'a weight'} has no finite real value"
            raise make_divergence_error(learning_rate, outcome)
    gradients = []
    if needs_gradients:
        gradients = compute_gradients(graph.outputs[0], weights, local_grads.__getitem__)
    if not all(map(isfinite, gradients)):
        raise make_divergence_error(learning_rate, "a gradient is not finite")
    return DescentState({**graph.numbers, **numbers}, dict(zip(weights, gradients)))


def make_divergence_error(learning_rate: float, outcome: str) -> UndefinedError:
    return UndefinedError(
        f"lr is too large here. After the update with lr={learning_rate:g}, {outcome}."
    )
