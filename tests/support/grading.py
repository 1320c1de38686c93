"""Steps with chosen answers, and other helpers for the tests of grading."""

import numpy as np

from autograd import Value, explain
from nn import MLP


def get_verdict(mark):
    assert not (mark.right and mark.too_rough) and bool(mark) == mark.right
    return "right" if mark.right else "too rough" if mark.too_rough else "wrong"


def make_step_with_answer(answer):
    """Return a forward step that gives `answer`: a positive number, or a list for a vector."""
    if not isinstance(answer, list):
        return explain([abs(Value(answer))]).steps[0]
    zeros = [0] * len(answer)  # W is not square, so no answer is taken for a transpose
    net = MLP(1 + len(zeros), [len(answer)])
    net.layers[0].weights = [[entry, *zeros] for entry in answer]
    return explain(net([1, *zeros]), view="layers").steps[0]


def make_update_step(weight, gradient, lr):
    w = Value(weight)
    return explain(w * gradient, w, lr).steps[-2]


def format_entries(numbers, format_spec):
    """Return the text of each entry of a number, vector or matrix."""
    return [format(number, format_spec) for number in np.ravel(numbers)]


def sigmoid(z):
    return 1 / (1 + np.exp(-z))
