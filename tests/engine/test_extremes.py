"""The edges of each op's domain, through `backward`, `grad` and `gradcheck` alike."""

import math

import pytest
from pytest import approx

from autograd import UndefinedError, Value, dot, grad, gradcheck
from nn import binary_cross_entropy, cross_entropy

GRADIENT_FUNCTIONS = {
    "backward": lambda f, xs: f(*xs).backward() or [x.grad for x in xs],
    "grad": lambda f, xs: [g.data for g in grad(f(*xs), xs)],
    "gradcheck": lambda f, xs: [row.backprop for row in gradcheck(lambda: f(*xs), xs).rows],
}
every_gradient_function = pytest.mark.parametrize(
    "compute_gradients", GRADIENT_FUNCTIONS.values(), ids=GRADIENT_FUNCTIONS
)


@pytest.mark.parametrize(
    ("f", "point", "value", "gradient"),
    [
        (lambda a, b: a**b, [2, 5], 32, [80, 32 * math.log(2)]),
        (lambda x: 3**x, [2], 9, [9 * math.log(3)]),
        (lambda x: x**2, [-3], 9, [-6]),
        (lambda x: x**-1.0, [-2], -0.5, [-0.25]),
        (lambda x: x**0, [0], 1, [0]),
        (lambda x: x**1, [0], 0, [1]),
        (lambda x: x**1.5, [0], 0, [0]),
        (lambda x: 0**x, [2], 0, [0]),
        (lambda a, b: a**b, [0, 0], 1, [0, 0]),
        (lambda a, b: a**b, [0, 1], 0, [1, 0]),
        (lambda a, b: a**b, [0, 2], 0, [0, 0]),
        (lambda a, b: a / b, [1e200, 1e200], 1, [1e-200, -1e-200]),
        (Value.tanh, [800], 1, [0]),
        (Value.tanh, [-800], -1, [0]),
        (Value.sigmoid, [800], 1, [0]),
        (Value.sigmoid, [-800], 0, [0]),
        (Value.sigmoid, [-50], math.exp(-50), [math.exp(-50)]),
        (Value.exp, [-800], 0, [0]),
        (Value.log, [1e-300], -300 * math.log(10), [1e300]),
        (lambda z: binary_cross_entropy(z, 1), [-800], 800, [-1]),
        (lambda z: binary_cross_entropy(z, 1), [800], 0, [0]),
        (lambda *z: cross_entropy(z, 1), [1000, 0], 1000, [1, -1]),
        (lambda *z: cross_entropy(z, 0), [400, 400], math.log(2), [-0.5, 0.5]),
    ],
)
def test_defined(f, point, value, gradient):
    xs = [*map(Value, point)]
    assert f(*xs).data == approx(value, rel=1e-13, abs=0)
    for compute_gradients in GRADIENT_FUNCTIONS.values():
        assert compute_gradients(f, xs) == approx(gradient, rel=1e-13, abs=0)
    assert gradcheck(lambda: f(*xs), xs)


@pytest.mark.parametrize(
    ("f", "x", "call"),
    [
        (lambda x: x**0.5, -4, "power(-4.0, 0.5)"),
        (lambda x: (-4) ** x, 0.5, "power(-4.0, 0.5)"),
        (lambda x: x**-1, 0, "power(0.0, -1.0)"),
        (lambda x: x**x, 200, "power(200.0, 200.0)"),
        (Value.log, 0, "log(0.0)"),
        (Value.log, -1, "log(-1.0)"),
        (Value.sqrt, -1, "sqrt(-1.0)"),
        (Value.exp, 710, "exp(710.0)"),
        (lambda x: x / 0, 1, "divide(1.0, 0.0)"),
        (lambda x: x / x, 0, "divide(0.0, 0.0)"),
        (lambda x: 1 / x, 1e-320, "divide(1.0, 1e-320)"),
        (lambda x: x * x, 1e200, "multiply(1e+200, 1e+200)"),
        (lambda x: x + x, 1e308, "add(1e+308, 1e+308)"),
        (lambda x: dot([x], [x]), 1e200, "dot((1e+200,), (1e+200,))"),
    ],
)
def test_no_real_value(f, x, call):
    with pytest.raises(UndefinedError) as caught:
        f(Value(x))
    cause, advice = str(caught.value).split(" has no finite real value. ")
    assert cause == call and advice


@every_gradient_function
@pytest.mark.parametrize(
    ("f", "x", "expected_message"),
    [
        (Value.sqrt, 0, r"sqrt\(0.0\)"),
        (lambda x: x**0.5, 0, r"power\(0.0, 0.5\)"),
        (lambda x: 0 * x.sqrt(), 0, "sqrt"),  # 0 × ∞ is never guessed
        (lambda x: (x * x).sqrt(), 0, "sqrt"),
        (lambda x: (-2) ** x, 2, "power"),
        (lambda x: x**x, -2, "power"),
        (Value.log, 1e-320, "log"),
        (lambda x: 1 / x, 1e-200, "divide"),
        (lambda x: x * 1e200 * 1e200, 1e-300, "multiply"),
        (lambda x: x.relu() * 1e200 * 1e200, -1, "multiply"),
        (lambda x: x * 1e308 + x * 1e308, 1e-300, "sum of gradients"),
    ],
)
def test_no_finite_slope(compute_gradients, f, x, expected_message):
    x, other = Value(x), Value(1)
    with pytest.raises(UndefinedError, match=expected_message):
        compute_gradients(lambda x, other: f(x) + other, [x, other])
    assert x.grad == other.grad == 0
    assert compute_gradients(lambda x, other: x * 2 + other, [x, other]) == [
        2,
        1,
    ]  # nothing is left behind
