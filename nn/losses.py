"""Loss functions, which measure how far one example's output is from its target, and softmax.

Written with Values, as in micrograd, they are:

    softmax(zs)                  [z.exp() / sum(z.exp() for z in zs) for z in zs]
    cross_entropy(zs, index)     -softmax(zs)[index].log()
    binary_cross_entropy(z, y)   -y * z.sigmoid().log() - (1 - y) * (1 - z.sigmoid()).log()
    squared_error(y_hat, y)      0.5 * (y_hat - y) ** 2

Here each loss is a single node in the graph, which is faster and cannot overflow.

As in autograd/primitives.py, a rule returns the result and then the local gradients: one vector
for the outputs, and one for the targets.

Read `map_elements(f, zs)` as `[f(z) for z in zs]`. It lets `fit` run a rule on a whole batch.
"""

from collections.abc import Callable, Iterable
from operator import neg, sub
from typing import Any, overload

from autograd import Value, dot
from autograd.extend import (
    Number,
    Numeric,
    OpCategory,
    Operand,
    RuleResult,
    Scalar,
    Vector,
    VectorRuleResult,
    apply_binary,
    apply_vector,
    dispatch,
    register_op,
)

from . import loss_validation
from .logits import find_max_logit_node, get_same_node, mark_as_probabilities
from .validation import Scalars

exp = dispatch.exp
map_elements = dispatch.map_elements

type Values = Value | Iterable[Value]
type Numbers = Number | Iterable[Number]
type LossFunction = Callable[[Any, Any], Scalars]  # takes a model's output and its target


# The maths. A logit z is a raw output of the model, y is a target and p is a probability.


@register_op("squared_error", OpCategory.LOSS, vector_count=2)
def squared_error_op[T: Numeric](y_hats: Vector[T], ys: Vector[T]) -> VectorRuleResult[T]:
    """L = ½ Σ (ŷ − y)², so ∂L/∂ŷ = ŷ − y."""
    errors: Vector[T] = map_elements(sub, y_hats, ys)
    loss = 0.5 * dispatch.dot(errors, errors)
    return loss, (errors, map_elements(neg, errors))


@register_op(
    "binary_cross_entropy", OpCategory.LOSS, vector_count=2, find_logits_node=get_same_node
)
def binary_cross_entropy_op[T: Numeric](zs: Vector[T], ys: Vector[T]) -> VectorRuleResult[T]:
    """L = −y ln p − (1 − y) ln(1 − p), where p = sigmoid(z), so ∂L/∂z = p − y."""
    z, y = zs[0], ys[0]
    # This equals L, and does not overflow for a large z.
    loss = dispatch.maximum(z, 0.0) - z * y + dispatch.log1p(exp(-dispatch.absolute(z)))
    ps = map_elements(dispatch.sigmoid, zs)
    return loss, (map_elements(sub, ps, ys), map_elements(neg, zs))


@register_op("cross_entropy", OpCategory.LOSS, vector_count=2, find_logits_node=get_same_node)
def cross_entropy_op[T: Numeric](zs: Vector[T], ys: Vector[T]) -> VectorRuleResult[T]:
    """L = −Σ y ln p, where p = softmax(z), so ∂L/∂z = p − y."""
    max_logit = dispatch.max_element(zs)  # see softmax
    shifted = map_elements(lambda z: z - max_logit, zs)
    exponentials = map_elements(exp, shifted)
    total = dispatch.sum_elements(exponentials)
    ps = map_elements(lambda exponential: exponential / total, exponentials)
    log_total = dispatch.log(total)
    minus_log_ps = map_elements(lambda z: log_total - z, shifted)  # right even if p rounds to 0
    loss = dispatch.dot(ys, minus_log_ps)
    return loss, (map_elements(sub, ps, ys), minus_log_ps)


@overload
def softmax(logits: Iterable[Value]) -> list[Value]: ...
@overload
def softmax(logits: Iterable[Number]) -> list[float]: ...
def softmax(logits: Iterable[Operand]) -> list[Value] | list[float]:
    """Turn logits into probabilities that sum to 1: each eᶻ, divided by the sum of them all.

    >>> [round(p, 3) for p in softmax([2, 1, 0])]
    [0.665, 0.245, 0.09]
    """
    zs = loss_validation.read_softmax_logits(logits)
    # Subtracting the largest logit changes no probability, and keeps exp from overflowing.
    max_logit = apply_vector(max_logit_op, zs)
    exponentials = [exp(z - max_logit) for z in zs]
    total = dot(exponentials, [1.0] * len(zs))  # their sum, as one node
    if isinstance(total, Value):
        return [apply_binary(probability_op, exponential, total) for exponential in exponentials]
    return mark_as_probabilities(exponential / total for exponential in exponentials)


@register_op("largest", OpCategory.SOFTMAX, vector_count=1, find_logits_node=get_same_node)
def max_logit_op[T: Numeric](zs: Vector[T]) -> VectorRuleResult[T]:
    """The largest logit. Its local gradients are 0, since no probability depends on it."""
    return dispatch.max_element(zs), (map_elements(lambda z: 0.0, zs),)


@register_op("softmax", OpCategory.SOFTMAX, find_logits_node=find_max_logit_node)
def probability_op[T: Numeric](exponential: T, total: T) -> RuleResult[T]:
    """A division with its own name, so that `cross_entropy` can tell a probability from a logit."""
    p = exponential / total
    return p, (1 / total, -p / total)


# The functions to call. Each validates its arguments and applies its rule.
# The `@overload` lines tell an editor that Values give a Value, and plain numbers give a float.


@overload
def squared_error(outputs: Values, targets: Scalars) -> Value: ...
@overload
def squared_error(outputs: Numbers, targets: Numbers) -> float: ...
@overload
def squared_error(outputs: Scalars, targets: Scalars) -> Scalar: ...
def squared_error(outputs: Scalars, targets: Scalars) -> Scalar:
    """Return the loss for predicting quantities. It takes one output, or a list of them.

    >>> squared_error(3, 1)
    2.0
    """
    y_hats, ys = loss_validation.read_squared_error_arguments(outputs, targets)
    return apply_vector(squared_error_op, y_hats, ys)


@overload
def binary_cross_entropy(logit: Values, target: Scalars) -> Value: ...
@overload
def binary_cross_entropy(logit: Numbers, target: Numbers) -> float: ...
@overload
def binary_cross_entropy(logit: Scalars, target: Scalars) -> Scalar: ...
def binary_cross_entropy(logit: Scalars, target: Scalars) -> Scalar:
    """Return the loss for a yes-or-no question. The target is 1 for yes and 0 for no.

    >>> round(binary_cross_entropy(0, 1), 3)
    0.693
    """
    zs, ys = loss_validation.read_binary_cross_entropy_arguments(logit, target)
    return apply_vector(binary_cross_entropy_op, zs, ys)


@overload
def cross_entropy(logits: Iterable[Value], target: Scalars) -> Value: ...
@overload
def cross_entropy(logits: Iterable[Number], target: Numbers) -> float: ...
@overload
def cross_entropy(logits: Iterable[Operand], target: Scalars) -> Scalar: ...
def cross_entropy(logits: Iterable[Operand], target: Scalars) -> Scalar:
    """Return the loss for choosing a class. The target is its index, or each class's probability.

    >>> round(cross_entropy([2, 1, 0], 0), 3)
    0.408
    """
    zs, ys = loss_validation.read_cross_entropy_arguments(logits, target)
    return apply_vector(cross_entropy_op, zs, ys)
