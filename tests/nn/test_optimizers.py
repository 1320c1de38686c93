"""SGD and Adam, one step at a time."""

import pytest
from pytest import approx

from autograd import Value
from nn import MLP, SGD, Adam


def record_weights(optimizer, gradients):
    [w], visited = optimizer.params, []
    for gradient in gradients:
        w.grad = gradient
        optimizer.step()
        visited.append(w.data)
    return visited


def test_the_courses_update(chain):
    chain.L.backward()
    optimizer = SGD([chain.w1, chain.w2], lr=0.1)
    optimizer.step()
    assert (chain.w1.data, chain.w2.data) == approx((0.35, 2.975))
    optimizer.zero_grad()
    assert (chain.w1.grad, chain.w2.grad) == (0, 0)


def test_momentum_and_weight_decay():
    assert record_weights(SGD([Value(1)], 0.1, momentum=0.5), [2, 4]) == approx([0.8, 0.3])
    assert record_weights(SGD([Value(1)], 0.1, weight_decay=0.5), [2, 0]) == approx([0.75, 0.7125])
    assert record_weights(SGD([Value(1)], 0.1, 0.5, 0.5), [2, 0]) == approx([0.75, 0.5875])


def test_adam():
    mean, square = (0.09 * 2 - 0.1 * 4) / 0.19, (0.000999 * 4 + 0.001 * 16) / 0.001999
    assert record_weights(Adam([Value(1)], 0.1), [2, -4]) == approx(
        [0.9, 0.9 - 0.1 * mean / square**0.5]
    )
    assert record_weights(Adam([Value(1)], 0.1, eps=2), [2]) == approx([0.95])


def test_a_parameter_listed_twice_moves_once():
    w = Value(1)
    assert record_weights(SGD([w, w], 0.1), [2]) == approx([0.8])


def test_a_gradient_cleared_with_none_counts_as_zero():
    assert record_weights(SGD([Value(1)], 0.1), [None]) == [1]


@pytest.mark.parametrize("bad", [1e308, float("nan"), float("inf")])
@pytest.mark.parametrize("make", [lambda w: SGD(w, 10, momentum=0.9), Adam])
def test_a_refused_step_changes_nothing(make, bad):
    optimizer = make([Value(1)])
    visited = record_weights(optimizer, [2])
    with pytest.raises(ArithmeticError):
        record_weights(optimizer, [bad])
    assert visited + record_weights(optimizer, [3]) == record_weights(make([Value(1)]), [2, 3])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: SGD([], 0.1), "no parameters"),
        (lambda: SGD(MLP(1, [1]), 0.1), r"model\.parameters\(\)"),
        (lambda: SGD(MLP(1, [1]).parameters, 0.1), r"model\.parameters\(\)"),
        (lambda: SGD([Value(1)], -0.1), "lr must"),
        (lambda: SGD([Value(1)], float("nan")), "lr must"),
        (lambda: SGD([Value(1)], 0.1, momentum=1), "momentum must"),
        (lambda: Adam([Value(1)], betas=(0.9, 1)), "betas"),
        (lambda: Adam([Value(1)], betas=0.9), "betas must be two"),
        (lambda: Adam([Value(1)], weight_decay=-1), "weight_decay must"),
    ],
)
def test_bad_settings(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


def test_the_default_rate_is_pytorchs():
    assert record_weights(SGD([Value(1)]), [2]) == approx([0.998])


def test_repr():
    assert repr(Adam(MLP(4, [5, 3]).parameters())) == "Adam(43 parameters, lr=0.001)"


def test_a_step_leaves_the_gradient_as_it_was():
    w = Value(1)
    w.grad = 4.0
    SGD([w], 0.5).step()
    assert (w.data, w.grad) == (-1, 4)
