"""Detect cross-entropy losses by their gradients, however they are written.

A loss is a cross-entropy if its gradient at some logits is a multiple of p − y, with the same y
for any values of those logits.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeGuard, cast

import numpy as np

from autograd.extend import (
    FloatArray,
    Scalar,
    Value,
    compute_gradients,
    find_weighted_sums,
    get_logits,
    get_op,
    primitives,
)

from ..symbolic import compute_softmax, evaluate_op
from .node_kinds import CompositeOp, get_composite_op, get_operand_node
from .value_graph import ValueGraph, reevaluate_graph

type Logits = Sequence[Value]  # of one softmax, or the single logit of a sigmoid

_RANDOM_POINT_COUNT = 3
_LOGARITHMS = (primitives.log, primitives.log1p)


class LogitGradient(NamedTuple):
    """The gradient of a cross-entropy at one logit: scale × (probability − target)."""

    scale: float
    probability: float
    target: float
    is_binary: bool


def detect_cross_entropy(graph: ValueGraph) -> dict[Value, LogitGradient]:
    """Return the gradient of each logit of a cross-entropy that the user wrote with logarithms."""
    if len(graph.outputs) > 1 or not any(get_op(node) in _LOGARITHMS for node in graph.nodes):
        return {}
    groups = [
        cast(Logits, group)
        for group in (*_find_softmax_logits(graph), *_find_written_out_logits(graph))
        if len(graph.users.keys() & group) == len(group)  # distinct Values, and no plain number
    ]
    logits = [logit for group in groups for logit in group]
    random_rows = np.random.default_rng(0).normal(size=(_RANDOM_POINT_COUNT, len(logits))).tolist()
    points = [{logit: graph.numbers[logit] for logit in logits}]
    points += [dict(zip(logits, row)) for row in random_rows]
    gradients = [_compute_gradients_at(point, graph) for point in points]

    logit_gradients: dict[Value, LogitGradient] = {}
    for group in groups:
        logit_gradients |= _fit_logit_gradients(
            group,
            probabilities=np.array([compute_probabilities(group, point) for point in points]),
            gradients=np.array([[row[logit] for logit in group] for row in gradients]),
        )
    return logit_gradients


def compute_probabilities(logits: Sequence[Scalar], numbers: Mapping[Value, float]) -> FloatArray:
    """Return the softmax of `logits`, or the sigmoid of a single one, at `numbers`."""
    vector = [numbers[logit] if isinstance(logit, Value) else logit for logit in logits]
    if len(vector) > 1:
        return compute_softmax(np.array(vector))
    return np.array([evaluate_op(primitives.sigmoid, vector)[0]])


def _find_softmax_logits(graph: ValueGraph) -> list[Sequence[Scalar]]:
    softmax_nodes = [node for node in graph.nodes if get_composite_op(node) is CompositeOp.SOFTMAX]
    one_per_softmax = {get_operand_node(node): node for node in softmax_nodes}
    return list(map(get_logits, one_per_softmax.values()))


def _find_written_out_logits(graph: ValueGraph) -> list[Logits]:
    """Return the arguments of each sum of exponentials, and of each other exp or sigmoid."""
    groups: list[Logits] = []
    grouped: set[Value] = set()
    for weighted_sum in find_weighted_sums(graph.nodes, graph.outputs).values():
        terms = weighted_sum.weights
        exponents = [term.inputs[0] for term in terms if _is_exponential(term)]
        if len(exponents) == len(terms) > 1:
            groups.append(_remove_common_shift(exponents, graph))
            grouped.update(exponents)
    for node in graph.nodes:
        if get_op(node) in (primitives.exp, primitives.sigmoid):
            logit = _remove_signs(node.inputs[0])
            if logit not in grouped:
                groups.append([logit])
    return groups


def _is_exponential(term: Scalar) -> TypeGuard[Value]:
    return isinstance(term, Value) and get_op(term) is primitives.exp


def _remove_common_shift(exponents: Logits, graph: ValueGraph) -> Logits:
    """Return each z if every exponent is z − m for the same m, as in a stable softmax."""
    if all(get_op(exponent) is primitives.subtract for exponent in exponents):
        shifts = {graph.operands[exponent][1] for exponent in exponents}
        if len(shifts) == 1:
            return [exponent.inputs[0] for exponent in exponents]
    return exponents


def _remove_signs(value: Value) -> Value:
    """Return z for −z, |z| or −|z|."""
    while get_op(value) in (primitives.negate, primitives.absolute):
        value = value.inputs[0]
    return value


def _compute_gradients_at(point: Mapping[Value, float], graph: ValueGraph) -> dict[Value, float]:
    """Return the output's gradient for each logit, where the logits have the numbers in `point`."""
    local_grads = reevaluate_graph(graph.all_nodes, point).local_grads
    logits = list(point)
    return dict(zip(logits, compute_gradients(graph.outputs[0], logits, local_grads.__getitem__)))


def _fit_logit_gradients(
    logits: Logits, probabilities: FloatArray, gradients: FloatArray
) -> dict[Value, LogitGradient]:
    """Solve gradient = scale × (p − y) at two random points, and check it at all the points.

    Both arrays have a row for each point, starting with the actual one.
    """
    change = probabilities[1] - probabilities[2]
    scale = (gradients[1] - gradients[2]) @ change / (change @ change)
    targets = np.round(probabilities[1] - gradients[1] / scale, 9) + 0.0  # + 0.0 turns −0 into 0
    are_probabilities = targets.min() >= 0 and targets.max() <= 1
    fits_every_point = np.allclose(gradients / scale, probabilities - targets)
    if not (scale > 0 and are_probabilities and fits_every_point):
        return {}
    rounded_scale = float(f"{scale:.10g}")
    return {
        logit: LogitGradient(rounded_scale, probability, target, is_binary=len(logits) == 1)
        for logit, probability, target in zip(logits, probabilities[0].tolist(), targets.tolist())
    }
