"""Matchers for the formulas of the backward pass."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import prod

import numpy as np

from ...steps import MatrixStep
from ...symbolic import (
    Call,
    CallKind,
    Constant,
    Expr,
    ExprLike,
    evaluate_op,
    make_call,
    recognize_activation,
)
from .context import MAX_ALTERNATIVE_COUNT, Confusion, Match, StepContext

# The chain rule


@dataclass(frozen=True)
class ChainProduct(Match):
    """expr = upstream × local"""

    upstream: Expr
    local: Expr


def find_chain_products(context: StepContext) -> Iterator[ChainProduct]:
    """Yield the product of an upstream gradient with a local one, or with a layer's g′(z)."""
    edge = context.edge
    if edge and not edge.starts_at_output:
        for call in context.formula.find_calls(CallKind.CHAIN_PRODUCT):
            yield ChainProduct(call, call.args[0], edge.local_symbol)
    elif isinstance(context.step, MatrixStep):
        for call in context.formula.find_calls(CallKind.MULTIPLY):
            if call.args[1] is context.step.activation_derivative:
                yield ChainProduct(call, *call.args)


@dataclass(frozen=True)
class LocalGradient(Match):
    """expr is the formula of the local gradient whose symbol is `local`."""

    local: Expr


def find_last_local_gradient(context: StepContext) -> Iterator[LocalGradient]:
    """Yield the local gradient in a sum over paths, where it is one factor of the last term."""
    if context.edge and context.formula.kind is CallKind.SUM:
        yield LocalGradient(context.edge.local_formula, context.edge.local_symbol)


def find_gradients_with_factor_two(context: StepContext) -> Iterator[Match]:
    """Yield the local gradient of a square, a half, a double or the library's squared error."""
    match = Match(context.edge.local_formula if context.edge else context.formula)
    calls = context.edge.calls if context.edge else []
    operands = [arg for expr in (*calls, match.expr) for arg in expr.args[:2]]
    has_factor_two = any(arg.is_constant(2) or arg.is_constant(0.5) for arg in operands)
    is_squared_error = (
        not calls and any(find_differences(context)) and not any(find_logit_gradients(context))
    )
    if has_factor_two or is_squared_error:
        yield match


# The derivative of one op


@dataclass(frozen=True)
class OpDerivative(Match):
    """The local gradient `expr` contains `derivative` × `cofactor`.

    `derivative` is that of `call` with respect to its `argument`.
    """

    call: Call
    argument: Expr
    derivative: Expr
    cofactor: float = 1

    def replace_derivative(self, replacement: ExprLike) -> Expr:
        """Return the local gradient with `replacement` in place of the op's derivative."""
        return self.expr + (replacement - self.derivative) * self.cofactor

    def differentiate_at_output(self) -> Expr:
        """Return f′(f(z)), for a call f(z) of one argument."""
        return _differentiate_call(make_call(self.call.op, self.call), 0)


def find_derivatives(*kinds: CallKind) -> Callable[[StepContext], Iterator[OpDerivative]]:
    """Return a matcher for the derivatives of the ops of `kinds` that a gradient passes through."""

    def find_matches(context: StepContext) -> Iterator[OpDerivative]:
        yield from _find_activation_derivative(context, kinds)
        yield from _find_edge_derivatives(context, kinds)

    return find_matches


def find_power_derivatives(context: StepContext) -> Iterator[OpDerivative]:
    """Yield each derivative of xⁿ, except where losing n is a lost 2, ½ or sign."""
    for match in _find_edge_derivatives(context, (CallKind.POWER,)):
        exponent = match.call.args[1]
        if isinstance(exponent, Constant) and exponent.scalar not in (-1, 0, 0.5, 1, 2):
            yield match


def _find_activation_derivative(
    context: StepContext, kinds: tuple[CallKind, ...]
) -> Iterator[OpDerivative]:
    step = context.step
    if isinstance(step, MatrixStep) and step.activation_node and step.activation_derivative:
        derivative = step.activation_derivative
        call = recognize_activation(context.get_definition(step.activation_node.symbol))
        if isinstance(call, Call) and call.kind in kinds and len(call.args) == 1:
            yield OpDerivative(derivative, call, call.args[0], derivative)


def _find_edge_derivatives(
    context: StepContext, kinds: tuple[CallKind, ...]
) -> Iterator[OpDerivative]:
    if not (edge := context.edge):
        return
    for path in edge.paths:
        for call, index in path.calls:
            if call.kind in kinds:
                others = [each for each in path.calls if each[0] is not call]
                cofactor = prod(_differentiate_call(*each).scalar for each in others)
                derivative = _differentiate_call(call, index)
                yield OpDerivative(edge.local_formula, call, call.args[index], derivative, cofactor)


def _differentiate_call(call: Call, argument_index: int) -> Constant:
    """Return the value of the derivative of `call` with respect to one argument."""
    if call.kind is CallKind.SUM:  # evaluating a long sum for each of its terms would be quadratic
        return Constant(1.0)
    operands = [arg.value for arg in call.args]
    _, gradients = evaluate_op(call.op, operands)  # type: ignore[arg-type]  # rules take arrays too
    return Constant(gradients[argument_index])


# Losses


@dataclass(frozen=True)
class Difference(Match):
    """expr = prediction − target"""

    prediction: Expr
    target: Expr


def find_differences(context: StepContext) -> Iterator[Difference]:
    """Yield each difference of two symbols."""
    for call in context.formula.find_calls(CallKind.SUBTRACT):
        if all(arg.name for arg in call.args):
            yield Difference(call, *call.args)


def find_logit_gradients(context: StepContext) -> Iterator[Difference]:
    """Yield the p − y of a cross-entropy. The loss computes p itself, so p gets no gradient."""
    graph = context.lesson.graph
    for match in find_differences(context):
        node = graph.find_node(match.prediction)
        is_shown = node and node.formula and not graph.get_matrix(node)
        if node and is_shown and not context.lesson.gradients.get_incoming(node):
            yield match


def find_other_targets(context: StepContext) -> Iterator[Confusion]:
    """Yield the y in p − y, with the y of each other class."""
    for match in find_logit_gradients(context):
        target = match.target
        if target.is_matrix and len(target.matrix) > 1:
            for shift in range(1, len(target.matrix))[:MAX_ALTERNATIVE_COUNT]:
                yield Confusion(target, Constant(np.roll(target.matrix, shift, axis=0)))
        else:
            yield Confusion(target, Constant(1 - target.value))


# Paths that meet


@dataclass(frozen=True)
class Contribution(Match):
    """expr = contribution + remainder: the gradient along one path, and along all the others."""

    contribution: Expr
    remainder: Expr
    path: str  # such as "the path through s"
    other_paths: str  # such as "z also reaches L directly"


def find_contributions(context: StepContext) -> Iterator[Contribution]:
    """Yield each term of a sum over paths. Of many terms, yield only the last few."""
    formula = context.formula
    if not context.edge or formula.kind is not CallKind.SUM:
        return
    node = context.edge.target
    output = context.lesson.graph.outputs[0]
    edges = context.lesson.gradients.get_scalar_incoming(node)
    routes = ["directly" if e.starts_at_output else f"through {e.source.name}" for e in edges]
    for index in range(len(edges))[-MAX_ALTERNATIVE_COUNT:]:
        contribution = formula.args[index]
        path = "the direct path" if edges[index].starts_at_output else f"the path {routes[index]}"
        other_route = routes[1 - index] if len(routes) == 2 else "by other paths"
        other_paths = f"{node.name} also reaches {output.name} {other_route}"
        yield Contribution(formula, contribution, formula - contribution, path, other_paths)
