"""`grad`: gradients that can be differentiated again."""

import gc
import math

import numpy as np
import pytest

from autograd import UndefinedError, Value, grad, gradcheck


def iterate_derivatives(y, x, count):
    for _ in range(count):
        [y] = grad(y, [x])
        yield y.data


def test_derivatives_of_any_order():
    x = Value(2)
    assert [*iterate_derivatives(x**4, x, 6)] == [32, 48, 48, 24, 0, 0]
    cos, sin = math.cos(2), math.sin(2)
    assert [*iterate_derivatives(x.sin(), x, 5)] == [cos, -sin, -cos, sin, cos]
    x.data = 0
    assert [*iterate_derivatives(x**3, x, 5)] == [0, 0, 6, 0, 0]
    assert [*iterate_derivatives(x.tanh(), x, 5)] == [1, 0, -2, 0, 16]


def test_inputs_may_be_inner_repeated_unused_or_the_output():
    x, unused = Value(2), Value(1)
    (unused * 7).backward()
    h = x * 3
    y = h * h
    assert [g.data for g in grad(y, [h, x, x, unused, y, y + 1])] == [12, 36, 36, 0, 1, 0]
    assert (x.grad, h.grad, unused.grad) == (0, 0, 7)


def test_inputs_may_come_in_any_container():
    x = Value(3)
    for xs in (x, (x,), iter([x]), np.array([x])):
        assert [g.data for g in grad(x * x, xs)] == [6]


def test_a_gradient_can_be_part_of_a_loss():
    w, x = Value(3), Value(2)

    def compute_penalty():
        return grad(w * x * x, [x])[0] ** 2  # (2wx)²

    compute_penalty().backward()
    assert (w.grad, x.grad) == (96, 144)
    assert [row.verdict for row in gradcheck(compute_penalty, [w, x]).rows] == ["ok", "ok"]


def test_an_infinite_second_derivative_is_an_error():
    x = Value(0)
    with pytest.raises(UndefinedError, match="power"):
        [*iterate_derivatives(x**1.5, x, 2)]


@pytest.mark.parametrize("enabled", [True, False])
def test_the_garbage_collector_is_left_as_it_was(enabled):
    x = Value(0)
    (gc.enable if enabled else gc.disable)()
    try:
        with pytest.raises(UndefinedError):
            grad(x.sqrt(), [x])
        assert gc.isenabled() is enabled
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("y", "xs", "cause"),
    [
        (1.0, [Value(1)], "one Value, not a float"),
        ([Value(1)], [Value(1)], "one Value, not a list"),
        (Value(1), [1.0], "found a float"),
        (Value(1), [[Value(1)]], "flat list"),
    ],
)
def test_bad_arguments(y, xs, cause):
    with pytest.raises(TypeError, match=cause):
        grad(y, xs)


@pytest.mark.parametrize("f", [Value.sqrt, lambda x: x**0.5, lambda x: (x * 1e308 * 1e308).sin()])
def test_grad_refuses_what_backward_does_in_the_same_words(f):
    x = Value(0)
    with pytest.raises(ArithmeticError) as from_backward:
        f(x).backward()
    with pytest.raises(ArithmeticError) as from_grad:
        grad(f(x), [x])
    assert str(from_grad.value) == str(from_backward.value)
