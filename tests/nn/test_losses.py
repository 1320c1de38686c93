"""Softmax and the three losses."""

from math import e, log

import numpy as np
import pytest
from pytest import approx

from autograd import Value
from nn import binary_cross_entropy, cross_entropy, softmax, squared_error


def compute_loss_and_gradient(loss, numbers, target):
    values = [*map(Value, numbers)]
    result = loss(values, target)
    result.backward()
    assert loss(numbers, target) == result.data  # plain numbers give a plain number
    return result.data, [value.grad for value in values]


@pytest.mark.parametrize(
    ("logits", "expected"),
    [
        ((2, 1, 0), (0.665, 0.245, 0.090)),
        ((0, 0, 0), (1 / 3,) * 3),
        ((5, 0), (0.993, 0.007)),
        ((1, 1), (0.5, 0.5)),
        ((1000, 0, -1000), (1, 0, 0)),
        ((-1000, -1000), (0.5, 0.5)),
        ((7,), (1,)),
    ],
)
def test_softmax(logits, expected):
    assert softmax(logits) == approx(expected, abs=5e-4)
    assert [p.data for p in softmax(map(Value, logits))] == softmax(logits)


@pytest.mark.parametrize("logits", [(2, 1, 0), (3, 3, 3), (0, 5, 5, -1, 5)])
def test_softmax_has_the_right_gradients_even_in_a_tie(logits):
    composed = compute_loss_and_gradient(lambda z, k: -np.log(softmax(z)[k]), logits, 1)
    assert composed[1] == approx(compute_loss_and_gradient(cross_entropy, logits, 1)[1], abs=1e-15)


def test_the_courses_cross_entropy():
    loss, gradient = compute_loss_and_gradient(cross_entropy, (2, 1, 0), 0)
    assert [loss, *gradient] == approx([0.408, -0.335, 0.245, 0.090], abs=5e-4)
    assert cross_entropy((2, 1, 0), 2) == approx(2.41, abs=5e-3)
    assert cross_entropy([Value(2), 1, 0], 2).op == "cross_entropy"


def test_the_floor_of_a_double_softmax():
    floor = cross_entropy([1] + [0] * 9, 0)
    assert floor == approx(log(1 + 9 / e)) == approx(1.461, abs=5e-4)
    for logits in np.random.default_rng(0).normal(0, 20, (50, 10)):
        assert cross_entropy(np.array(softmax(logits)), logits.argmax()) >= floor - 1e-12


@pytest.mark.parametrize("kind", [float, Value])
def test_softmax_twice_is_refused(kind):
    with pytest.raises(ValueError, match="Applied twice"):
        cross_entropy(softmax(map(kind, [2, 1, 0])), 0)


def test_sigmoid_twice_is_refused():
    with pytest.raises(ValueError, match="Applied twice"):
        binary_cross_entropy(Value(2).sigmoid(), 1)


def test_large_logits():
    assert compute_loss_and_gradient(cross_entropy, [1000, 0], 1) == (1000, [1, -1])
    assert compute_loss_and_gradient(cross_entropy, [400, 400], 0) == (
        approx(log(2)),
        approx([-0.5, 0.5]),
    )
    assert compute_loss_and_gradient(binary_cross_entropy, [-800], 1) == (800, [-1])
    assert compute_loss_and_gradient(binary_cross_entropy, [800], 1) == (0, [0])


@pytest.mark.parametrize(
    "target", [2.0, np.int64(2), np.uint8(2), np.array(2), [2], Value(2), (0, 0, 1), np.eye(3)[2]]
)
def test_each_form_of_a_class_target(target):
    assert compute_loss_and_gradient(cross_entropy, (2, 1, 0), target) == compute_loss_and_gradient(
        cross_entropy, (2, 1, 0), 2
    )


def test_float32_probabilities_are_right_to_their_own_precision():
    loss, gradient = compute_loss_and_gradient(
        cross_entropy, (2, 1, 0), np.float32([0.1, 0.2, 0.7])
    )
    exact_loss, exact_gradient = compute_loss_and_gradient(
        cross_entropy, (2, 1, 0), [0.1, 0.2, 0.7]
    )
    assert [loss, *gradient] == approx([exact_loss, *exact_gradient], abs=1e-7)


def test_two_classes_give_the_logistic_loss():
    for z, y in [(0.3, 0), (-2, 1), (4, 0.25)]:
        assert binary_cross_entropy(z, y) == approx(cross_entropy([0, z], [1 - y, y]))


def test_squared_error():
    assert compute_loss_and_gradient(squared_error, [1.5, 2], [1, 4]) == (2.125, [0.5, -2])
    assert squared_error(Value(1.5), 1).data == 0.125
    assert squared_error(np.uint8([1]), np.uint8([3])) == 2


@pytest.mark.parametrize("loss", [cross_entropy, binary_cross_entropy])
def test_several_true_labels_are_sent_to_a_sum_of_binary_losses(loss):
    logits, targets = [Value(2), Value(1), Value(0)], [1, 1, 0]
    with pytest.raises(ValueError, match="a binary loss for each") as caught:
        loss(logits, targets)
    advice = str(caught.value).rpartition(": ")[2].rstrip(".")
    total = eval(advice, globals(), {"logits": logits, "targets": targets})
    assert total.data == approx(log(1 + e**-2) + log(1 + e**-1) + log(2))


@pytest.mark.parametrize(
    ("loss", "outputs", "target", "message"),
    [
        *((cross_entropy, (2, 1, 0), k, "from 0 to 2") for k in (-1, 3, 1.5)),
        (cross_entropy, (2, 1, 0), "cat", "must be numbers"),
        (cross_entropy, (2, 1, 0), None, "must be numbers"),
        (cross_entropy, (2, 1, 0), np.nan, "not a finite"),
        (cross_entropy, (2, 1, 0), [0, 1], "2 entries for 3"),
        (cross_entropy, (2, 1, 0), [0, 1, 1], "sum to 1"),
        (cross_entropy, (2, 1, 0), [2, -1, 0], "sum to 1"),
        (cross_entropy, Value(2), 0, "binary_cross_entropy"),
        (cross_entropy, [[2, 1], [1, 0]], [0, 1], "whole batch"),
        (binary_cross_entropy, 2, -1, "from 0 to 1"),
        (binary_cross_entropy, [2, 1], 1, "one logit"),
        (squared_error, [2, 1], 1, "one target per output"),
        (squared_error, [], [], "one target per output"),
        (lambda z, _: softmax(z), [], None, "at least one"),
    ],
)
def test_bad_arguments(loss, outputs, target, message):
    with pytest.raises((TypeError, ValueError), match=message):
        loss(outputs, target)
