"""Softmax and the losses of `nn` as a textbook writes them.

Their rules in `nn` are arranged for numerical stability, which would obscure a lesson.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograd.extend import dispatch

from ..analysis import CompositeOp
from ..symbolic import Expr, GradientPath, Symbol, make_sum

_MAX_EXPONENT = 700  # beyond ±700, exp overflows or underflows


@dataclass(frozen=True, eq=False)
class CompositeCall:
    """The operands of one softmax or loss."""

    op: CompositeOp
    inputs: tuple[Expr, ...]  # the logits or, for the squared error, the predictions
    probabilities: tuple[Expr, ...]  # empty for the squared error
    targets: tuple[Expr, ...]  # empty for softmax

    def rename_symbols(self, symbols: Mapping[Symbol, Symbol]) -> CompositeCall:
        inputs, probabilities, targets = (
            tuple([expr.rename_symbols(symbols) for expr in group])
            for group in (self.inputs, self.probabilities, self.targets)
        )
        return CompositeCall(self.op, inputs, probabilities, targets)


def make_exponentials(logits: Sequence[Expr]) -> list[Expr]:
    """Return exp(z) for each logit, shifted by the largest only if exp would overflow."""
    largest = max(logit.scalar for logit in logits)
    needs_shift = abs(largest) > _MAX_EXPONENT
    return [dispatch.exp(logit - largest if needs_shift else logit) for logit in logits]


def make_loss_formula(call: CompositeCall) -> Expr:
    """Return the formula of a squared error or a cross-entropy."""
    if call.op is CompositeOp.SQUARED_ERROR:
        return 0.5 * make_sum((z - y) ** 2 for z, y in zip(call.inputs, call.targets))
    classes = list(zip(call.probabilities, call.targets))
    if call.op is CompositeOp.BINARY_CROSS_ENTROPY:
        [(probability, target)] = classes
        classes.append((1 - probability, 1 - target))
    if all(y.is_fixed and y.scalar in (0, 1) for y in call.targets):  # a label selects one term
        return -make_sum(dispatch.log(p) for p, y in classes if y.scalar)
    return -make_sum(y * dispatch.log(p) for p, y in classes)


def differentiate_composite_call(call: CompositeCall, result: Symbol) -> list[GradientPath]:
    """Return the local gradient of `result` for each input and each target."""
    match call.op:
        case CompositeOp.SOFTMAX:
            gradients = [
                result * (1 - result) if p is result else -result * p for p in call.probabilities
            ]
        case CompositeOp.SQUARED_ERROR:
            gradients = [z - y for z, y in zip(call.inputs, call.targets)]
            gradients += [y - z for z, y in zip(call.inputs, call.targets)]
        case CompositeOp.BINARY_CROSS_ENTROPY:
            gradients = [call.probabilities[0] - call.targets[0], -call.inputs[0]]
        case CompositeOp.CROSS_ENTROPY:
            gradients = [p - y for p, y in zip(call.probabilities, call.targets)]
            gradients += [-dispatch.log(p) for p in call.probabilities]
    return list(map(GradientPath, call.inputs + call.targets, gradients))
