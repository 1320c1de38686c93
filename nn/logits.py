"""Tell the results of softmax from logits, and find the logits that they came from."""

from collections.abc import Iterable

from autograd import Value
from autograd.extend import Scalar, get_numbers


class Probability(float):
    """A plain number that softmax returned."""


def mark_as_probabilities(numbers: Iterable[Scalar]) -> list[float]:
    """Return plain numbers as floats that `are_from_softmax` recognises."""
    return [Probability(number) for number in get_numbers(numbers)]


def are_from_softmax(items: Iterable[Scalar]) -> bool:
    """Return whether softmax returned every item."""
    return all(
        type(p) is Probability or (isinstance(p, Value) and p.op == "softmax") for p in items
    )


def get_same_node(node: Value) -> Value:
    """Serve as `find_logits_node` for an op whose own first argument is the logits."""
    return node


def find_max_logit_node(probability: Value) -> Value:
    """Return the node max_logit in exp(z − max_logit) / total. Its operands are the logits."""
    exponential = probability.inputs[0]
    shifted_logit = exponential.inputs[0]
    return shifted_logit.inputs[-1]
