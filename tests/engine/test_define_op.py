"""A user's own op works wherever a built-in one does."""

import math

import pytest
from pytest import approx

from autograd import UndefinedError, Value, define_op, grad, gradcheck

hypot = define_op(
    "hypot", lambda m, a, b: m.sqrt(a * a + b * b), lambda m, out, a, b: [a / out, b / out]
)
root = define_op("root", lambda m, x: x**0.5, lambda m, out, x: 0.5 / out)


def test_backward_grad_and_gradcheck():
    a, b = Value(3), Value(4)
    y = hypot(a, b)
    y.backward()
    assert (y.data, a.grad, b.grad) == (5, 0.6, 0.8)
    assert [g.data for g in grad(grad(y, [a])[0], [a, b])] == approx([16 / 125, -12 / 125])
    assert [row.verdict for row in gradcheck(lambda: hypot(a, b), [a, b]).rows] == ["ok", "ok"]


def test_plain_numbers_and_repeated_inputs():
    a = Value(3)
    assert hypot(3, 4) == 5
    assert grad(hypot(a, 4), [a])[0].data == 0.6
    assert grad(hypot(a, a), [a])[0].data == approx(math.sqrt(2))


def test_it_goes_by_its_name():
    assert hypot.__name__ == "hypot"


@pytest.mark.parametrize(
    "name",
    [
        "exp",
        "log",
        "log1p",
        "sqrt",
        "sin",
        "cos",
        "tanh",
        "sigmoid",
        "relu",
        "step",
        "sign",
        "pow",
        "maximum",
        "minimum",
    ],
)
def test_each_function_of_m_is_the_same_on_floats_and_values(name):
    more = [0.3] if name in ("pow", "maximum", "minimum") else []
    probe = define_op("probe", lambda m, x: x, lambda m, out, x: getattr(m, name)(x, *more))
    x = Value(0.7)
    probe(x).backward()
    assert grad(probe(x), [x])[0].data == approx(x.grad, rel=1e-14)


def test_whole_numbers_in_a_rule_behave_as_floats_do():
    log_relu = define_op("log_relu", lambda m, x: m.log(m.maximum(x, 0)), lambda m, out, x: 1 / x)
    assert log_relu(Value(1)).data == 0
    with pytest.raises(UndefinedError, match=r"log_relu\(-1.0\)"):
        log_relu(Value(-1))


def test_undefined_values_and_slopes_name_the_op():
    with pytest.raises(UndefinedError, match=r"root\(-4.0\) has no finite real value"):
        root(Value(-4))  # complex, in Python
    x = Value(0)
    for differentiate in (Value.backward, lambda y: grad(y, [x])):
        with pytest.raises(UndefinedError, match=r"root\(0.0\) has no finite real slope"):
            differentiate(root(x))


@pytest.mark.parametrize(
    ("value", "slopes", "cause"),
    [
        (lambda m, x: x, lambda m, out, x: [1, 1], "list of 1 slopes, but gave 2"),
        (lambda m, x: x, lambda m, out, x: None, "one real number"),
        (lambda m, x: x * Value(2), lambda m, out, x: 2, "one real number"),
        (lambda x: x, lambda x: 1, r"rule of mine failed.*value\(m, \*inputs\)"),
        (lambda m, x: m.tan(x), lambda m, out, x: 1, "'tan'.*It has exp, log"),
        (lambda m, x: math.sin(x), lambda m, out, x: math.cos(x), "m in place of math"),
    ],
)
def test_a_badly_written_rule_is_explained(value, slopes, cause):
    x = Value(1)
    with pytest.raises(TypeError, match=cause):
        grad(define_op("mine", value, slopes)(x), [x])
