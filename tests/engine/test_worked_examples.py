"""The course's examples of backprop, and three published ones."""

import pytest
from pytest import approx

from autograd import Value, dot, grad, gradcheck


def forward(x, y, w1, w2):
    h = w1 * x
    y_hat = w2 * h
    return h, y_hat, 0.5 * (y_hat - y) ** 2


def test_the_chain(chain):
    chain.L.backward()
    assert (chain.h.data, chain.y_hat.data, chain.L.data) == (0.5, 1.5, 0.125)
    assert (chain.y_hat.grad, chain.w2.grad, chain.h.grad, chain.w1.grad) == (0.5, 0.25, 1.5, 1.5)


def test_the_chains_update(chain):
    chain.L.backward()
    for w in (chain.w1, chain.w2):
        w.data -= 0.1 * w.grad
    _, y_hat, L = forward(chain.x, chain.y, chain.w1, chain.w2)
    assert (chain.w1.data, chain.w2.data) == approx((0.35, 2.975))
    assert (round(y_hat.data, 3), round(L.data, 4)) == (1.041, 0.0009)


def test_the_chain_again():
    w1, w2 = Value(1), Value(1)
    h, _, L = forward(2, 0, w1, w2)
    L.backward()
    assert (h.grad, w1.grad, w2.grad) == (2, 4, 4)


def test_a_sigmoid_neuron_written_out():
    z = dot([Value(2), Value(-1)], [1, 3]) + Value(1)
    for out in (z.sigmoid(), 1 / (1 + (-z).exp())):
        z.grad = 0.0
        out.backward()
        assert (out.data, z.grad) == (0.5, 0.25)


@pytest.mark.parametrize(
    ("function", "point", "value", "gradient"),
    [
        (lambda x, y, z: (x + y) * z, (-2, 5, -4), -12, [-4, -4, 3]),
        (lambda a, b: (a + b) * (b + 1), (2, 1), 6, [2, 5]),
        (lambda x1, x2: x1.log() + x1 * x2 - x2.sin(), (2, 5), 11.652, [5.5, 1.716]),
    ],
    ids=["Stanford CS231n notes", "Olah, Calculus on Computational Graphs", "Baydin et al. 2018"],
)
def test_published_example(function, point, value, gradient):
    xs = [*map(Value, point)]
    y = function(*xs)
    y.backward()
    assert round(y.data, 3) == value
    assert [round(x.grad, 3) for x in xs] == gradient
    assert [round(g.data, 3) for g in grad(y, xs)] == gradient
    assert [round(row.numeric, 3) for row in gradcheck(lambda: function(*xs), xs).rows] == gradient
