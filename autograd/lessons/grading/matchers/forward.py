"""Matchers for the formulas of the forward pass."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ...ir import Node, ScalarLayer
from ...steps import ForwardStep, Lesson
from ...symbolic import CallKind, Constant, Expr, make_sum
from ..lesson_cache import cache_per_lesson
from .context import MAX_ALTERNATIVE_COUNT, Confusion, Match, StepContext


@dataclass(frozen=True)
class FunctionCall(Match):
    """expr = f(argument)"""

    argument: Expr


@dataclass(frozen=True)
class Addend(Match):
    """expr = … + term + …"""

    term: Expr


def find_whole_formula(context: StepContext) -> Iterator[Match]:
    yield Match(context.formula)


def find_calls(*kinds: CallKind) -> Callable[[StepContext], Iterator[FunctionCall]]:
    """Return a matcher for the calls of `kinds`, including an activation that is written out."""

    def find_matches(context: StepContext) -> Iterator[FunctionCall]:
        for expr, recognized in context.recognized_subexpressions:
            if recognized.kind in kinds:
                yield FunctionCall(expr, recognized.args[0])

    return find_matches


def find_addends(context: StepContext) -> Iterator[Addend]:
    """Yield each symbol that is a term of a sum."""
    for call in context.formula.find_calls(CallKind.SUM):
        yield from (Addend(call, term) for term in call.args if term.name)


def find_biases(context: StepContext) -> Iterator[Addend]:
    """Yield each sum of computed terms and symbols, with the symbols: b + c in w·x + b + c."""
    for call in context.formula.find_calls(CallKind.SUM):
        symbols = [term for term in call.args if term.name]
        if symbols and any(term.args for term in call.args):
            yield Addend(call, make_sum(symbols))


def find_squares(context: StepContext) -> Iterator[FunctionCall]:
    for call in context.formula.find_calls(CallKind.POWER):
        base, exponent = call.args
        if exponent.is_constant(2):
            yield FunctionCall(call, base)


def find_constant_divisors(context: StepContext) -> Iterator[Match]:
    for call in context.formula.find_calls(CallKind.DIVIDE):
        if isinstance(divisor := call.args[1], Constant):
            yield Match(divisor)


def find_half_factors(context: StepContext) -> Iterator[Match]:
    for call in context.formula.find_calls(CallKind.MULTIPLY):
        if (factor := call.args[0]).is_constant(0.5):
            yield Match(factor)


# Softmax


def find_exponentials(context: StepContext) -> Iterator[Confusion]:
    """Yield each softmax, exponential or sum of exponentials, and its value without them."""
    for call in context.formula.find_calls(CallKind.SOFTMAX):
        logits = call.args[0].matrix
        yield Confusion(call, Constant(logits / logits.sum(axis=0)))
    exponent_sums = _sum_exponents(context.lesson)
    for expr in context.formula.walk():
        if expr.kind is CallKind.EXP and expr.args[0].kind is not CallKind.NEGATE:
            yield Confusion(expr, expr.args[0])
        elif expr in exponent_sums:
            yield Confusion(expr, exponent_sums[expr])


def find_other_classes(context: StepContext) -> Iterator[Confusion]:
    """Yield a probability that is computed, or whose log is taken, with those of other classes."""
    log_arguments = [call.args[0] for call in context.formula.find_calls(CallKind.LOG)]
    for probability in [context.formula, *log_arguments]:
        quotient = context.get_definition(probability)
        if quotient.kind is not CallKind.DIVIDE:
            continue
        numerator, normalizer = quotient.args
        if normalizer in _sum_exponents(context.lesson) or _is_sum_of_exponentials(normalizer):
            for exponential in context.get_definition(normalizer).args[:MAX_ALTERNATIVE_COUNT]:
                if exponential.key != numerator.key:
                    yield Confusion(probability, exponential / normalizer)


@cache_per_lesson
def _sum_exponents(lesson: Lesson) -> dict[Expr, Expr]:
    """Map the symbol of each node S = exp(a) + exp(b) + … to the value of a + b + …."""
    return {
        node.symbol: Constant(sum(term.args[0].value for term in node.formula.args))
        for node in lesson.graph.scalar_nodes
        if node.formula and _is_sum_of_exponentials(node.formula)
    }


def _is_sum_of_exponentials(expr: Expr) -> bool:
    return expr.kind is CallKind.SUM and all(term.kind is CallKind.EXP for term in expr.args)


# Transposes, which the backward pass has too


def find_transposable_matrices(context: StepContext) -> Iterator[Confusion]:
    """Yield a square W in Wx or Wᵀδ, or else a matrix answer, with its transpose.

    For one neuron of a square layer, yield each weight with its mirror image across the diagonal.
    """
    products = [call.args for call in context.formula.find_calls(CallKind.MATRIX_PRODUCT)]
    square_matrices = [
        left for left, right in products if right.name and len(left.matrix) == len(right.matrix)
    ]
    for expr in square_matrices or [context.formula]:
        if expr.is_matrix and 1 not in expr.matrix.shape:
            yield Confusion(expr, expr.transpose())

    square_neurons = _index_square_layers(context.lesson)
    if isinstance(context.step, ForwardStep) and context.step.node in square_neurons:
        layer, row_index = square_neurons[context.step.node]
        for column_index, weight in enumerate(layer.weights[row_index]):
            yield Confusion(weight.symbol, layer.weights[column_index][row_index].symbol)


@cache_per_lesson
def _index_square_layers(lesson: Lesson) -> dict[Node, tuple[ScalarLayer, int]]:
    """Map each weighted sum of a layer with square weights to that layer and its row index."""
    return {
        weighted_sum: (layer, row_index)
        for layer in lesson.graph.layers
        if len(layer.weights) == len(layer.weights[0]) > 1
        for example in layer.weighted_sums
        for row_index, weighted_sum in enumerate(example)
    }
