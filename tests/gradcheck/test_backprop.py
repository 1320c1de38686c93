"""The checker itself: no false alarms, no misses, and no trace left behind."""

import asyncio
import io
import random
import subprocess
import sys
import weakref
from functools import partial, wraps
from typing import TypeVar

import numpy as np
import pytest

from autograd import Value, define_op, dot, gradcheck
from nn import MLP, binary_cross_entropy, cross_entropy, softmax, squared_error
from tests.support.random_graphs import build, random_leaves

softplus = define_op("softplus", lambda m, x: m.log(1 + m.exp(x)), lambda m, out, x: m.sigmoid(x))


def create_skewed_op(factor):
    """The identity, with a slope that is off by this factor."""
    return define_op("skewed", lambda m, x: x, lambda m, out, x: factor)


def get_verdicts(f, wrt):
    return [row.verdict for row in gradcheck(f, wrt).rows]


SMOOTH = [
    (lambda x: 2 * x, 0),
    (lambda x: x, 2),
    (lambda x: x * x, 1e12),
    (lambda x: x * x, 1e-12),
    (lambda x: x * x, -1e150),
    (lambda x: 1e-30 * x * x, 3),
    (lambda x: 1e30 * x * x, 3),
    (lambda x: x + 1, 1e-300),
    (lambda x: 1 + 1e-5 * x, 1),
    (lambda x: 1 / x, 1e-5),
    (lambda x: 1 / x, -1e-100),
    (lambda x: (x + 1e-12).log(), 0),
    (lambda x: (1 - x).log(), 1 - 1e-6),
    (lambda x: (1e6 * x).sin(), 0),
    (Value.sin, 1e6),
    (Value.log, 1e-9),
    (Value.log, 1e-300),
    (Value.log, 1e300),
    (Value.sqrt, 1e-20),
    (Value.exp, 709.7),
    (Value.exp, -600),
    (Value.relu, 1e-7),
    (lambda x: abs(x) + 1, -1e-5),
]


@pytest.mark.parametrize(("f", "number"), SMOOTH)
def test_a_right_gradient_passes_and_a_slightly_wrong_one_fails(f, number):
    x = Value(number)
    assert get_verdicts(lambda: f(x), [x]) == ["ok"]
    for factor in (2.001 / 2, 0.999, 0.5, 0, -1):
        report = gradcheck(lambda factor=factor: f(create_skewed_op(factor)(x)), [x])
        assert not report and report.rows[0].verdict == "wrong", factor


def test_a_tiny_gradient_that_is_off_by_half():
    tiny = define_op("tiny", lambda m, x: 1e-20 * x, lambda m, out, x: 0.5e-20)
    x = Value(1)
    assert not gradcheck(lambda: tiny(x), [x])
    assert not gradcheck(lambda: 1 + 1e-9 * create_skewed_op(0.5)(x), [x])


def test_a_slope_where_f_is_flat():
    straight_through = define_op("through", lambda m, x: m.step(x), lambda m, out, x: 1)
    x = Value(1)
    assert not gradcheck(lambda: straight_through(x), [x])


@pytest.mark.parametrize(
    ("f", "number", "verdict"),
    [
        (Value.relu, 0, "kink"),
        (Value.step, 0, "kink"),
        (abs, 0, "kink"),
        (lambda x: abs(x) + 5, 0, "kink"),
        (lambda x: (x - 3).relu() + x * x, 3, "kink"),
        (lambda x: x.relu() + 5, 1e-15, "kink"),
        (lambda x: 2 * x.relu() - (-x).relu(), 0, "kink"),
        (lambda x: x.relu() - (-x).relu(), 0, "kink"),
        (Value.relu, -1e-7, "ok"),
        (Value.step, 1e-7, "ok"),
        (lambda x: x.relu() ** 2, 0, "ok"),
        (lambda x: x**3, 0, "ok"),
        (lambda x: (x - 1) ** 2 + 5, 1, "ok"),
        (Value.tanh, 800, "ok"),
        (Value.tanh, 15, "rounding"),
        (lambda x: x + 1e20, 1, "rounding"),
        (lambda x: (x + 1e14) - 1e14, 1, "rounding"),
        (Value.sin, 1e100, "rounding"),
        (softplus, -40, "rounding"),
        (lambda x: x**1.5, 0, "edge"),
    ],
)
def test_what_differences_cannot_settle_is_not_called_wrong(f, number, verdict):
    x = Value(number)
    report = gradcheck(lambda: f(x), [x])
    assert report and report.rows[0].verdict == verdict


def test_rounding_inside_an_op_raises_no_false_alarm():
    rng = random.Random(0)
    for _ in range(150):
        x, zs = Value(rng.uniform(-45, -15)), [Value(rng.gauss(0, 20)) for _ in range(3)]
        assert gradcheck(lambda x=x: softplus(x), [x])
        assert gradcheck(lambda zs=zs: cross_entropy(zs, 0), zs)


@pytest.mark.parametrize("power", range(17))
def test_large_terms_that_cancel_inside_a_dot_raise_no_false_alarm(power):
    big, a, x = Value(1.3 * 10**power), Value(0.37), Value(-1.21)
    assert gradcheck(lambda: dot([big, a, big], [1, x, -1]), [a, x])


@pytest.mark.parametrize("scale", [1e-12, 1e-6, 1e6, 1e9, 1e12])
def test_huge_and_tiny_inputs_raise_no_false_alarm(scale):
    for seed in range(40):
        xs = [Value(x.data * scale) for x in random_leaves(seed)]
        assert gradcheck(lambda seed=seed, xs=xs: build(seed, xs), xs), seed


LOSSES = {
    "cross_entropy": (3, lambda out: cross_entropy(out, 1)),
    "binary_cross_entropy": (1, lambda out: binary_cross_entropy(out, 1)),
    "squared_error": (2, lambda out: squared_error(out, [0.5, -1])),
    "softmax and log": (3, lambda out: -softmax(out)[1].log()),
}


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("activation", ["tanh", "sigmoid", "identity", "relu", softplus])
def test_whole_networks(activation, loss):
    outputs, loss = LOSSES[loss]
    model = MLP(2, [4, 3, outputs], activation, seed=1)
    for layer in model.layers:
        layer.biases = layer.biases + 0.1
    rows = [[0.5, -1.2], [-0.3, 0.8]]
    assert {*get_verdicts(lambda: sum(loss(model(x)) for x in rows), model.parameters())} == {"ok"}


def test_a_network_with_a_slightly_wrong_activation():
    model = MLP(2, [3, 2], lambda z: create_skewed_op(1.001)(z.tanh()), seed=0)
    verdicts = get_verdicts(lambda: cross_entropy(model([0.5, -1.2]), 0), model.parameters())
    assert verdicts == ["wrong"] * 9 + ["ok"] * 8


@pytest.mark.parametrize("seed", range(5))
def test_zero_biases_with_a_zero_input(seed):
    model = MLP(2, [4, 4, 2], seed=seed)
    verdicts = get_verdicts(lambda: cross_entropy(model([0, 0]), 0), model.parameters())
    assert {*verdicts} == {"ok", "kink"}


def test_inputs_may_be_repeated_unused_or_inner():
    x, unused = Value(2), Value(1)
    assert get_verdicts(lambda: x * x, iter([x, unused, x])) == ["ok", "unused", "ok"]
    h = x * 3
    assert gradcheck(lambda: h * h, h).rows[0][1::3] == (12, "ok")
    assert get_verdicts(lambda: (Value(2) * 3) ** 2 + unused, [h, unused]) == ["unused", "ok"]


def test_another_models_parameters_are_refused():
    model, other = MLP(2, [2, 1], seed=0), MLP(2, [2, 1], seed=0)
    for wrt in (other.parameters(), []):
        with pytest.raises(ValueError, match="f uses none of these Values"):
            gradcheck(lambda: model([1, 2]), wrt)


def test_a_gradient_that_is_dropped_is_wrong():
    x = Value(2)
    for f in (lambda: x * x.detach(), lambda: Value(x.data**2)):
        assert get_verdicts(f, [x]) == ["wrong"]
    x.data = 0
    for f in (lambda: (1 + x).log().detach(), lambda: create_skewed_op(0)((x + 1000) - 1000)):
        assert get_verdicts(f, [x]) == ["wrong"]


def test_a_graph_built_earlier_is_refused_if_it_uses_the_inputs():
    x, w = Value(2), Value(3)
    h = (x * x).tanh()
    for f in (lambda: h, lambda: h * x):
        with pytest.raises(ValueError, match="Move that computation inside f"):
            gradcheck(f, [x])
    assert get_verdicts(lambda: h * w, [w]) == ["ok"]


def test_a_random_f_is_refused():
    model = MLP(2, [8, 1], "tanh", dropout=0.5, seed=0)
    with pytest.raises(ValueError, match=r"different results.*model\.eval\(\)"):
        gradcheck(lambda: model([1, 2]), model.parameters())
    model.eval()
    assert gradcheck(lambda: model([1, 2]), model.parameters())


@pytest.mark.parametrize(
    ("f", "wrt", "cause"),
    [
        (Value(1), [Value(1)], "needs a function"),
        (lambda v, w: v * w, [Value(1)], "missing a required argument"),
        (lambda: Value(1), [1.0], "found a float"),
        (lambda: 1.0, [Value(1)], "not a float"),
        (lambda: [Value(1)], [Value(1)], "not a list"),
    ],
)
def test_bad_arguments(f, wrt, cause):
    with pytest.raises(TypeError, match=cause):
        gradcheck(f, wrt)


@pytest.mark.parametrize("error", [None, KeyError, KeyboardInterrupt])
def test_data_and_grad_are_restored(error):
    a, b = Value(0.1), Value(0.7)
    a.grad, b.grad = 5.0, None

    def f():
        y = a * b
        y.backward()
        if error and b.data != 0.7:
            raise error
        return y

    if error:
        with pytest.raises(error):
            gradcheck(f, [a, b])
    else:
        assert gradcheck(f, [a, b])
    assert (a.data, a.grad, b.data, b.grad) == (0.1, 5, 0.7, None)


def test_the_table():
    w1, ws, unnamed = Value(3), [Value(1e-5), Value(0)], {Value(2, "bias"): 0}
    report = gradcheck(
        lambda: w1 * create_skewed_op(2)(w1) + ws[0] ** 2 + ws[1].relu(), [w1, *ws, *unnamed]
    )
    headline, header, *lines = repr(report).splitlines()
    assert str(report) == repr(report)
    assert headline == "w1 is wrong: backprop 9, numeric 6."
    assert header.split() == ["input", "backprop", "numeric", "error", "verdict"]
    assert lines[0].split() == ["w1", "9", "6", "3.3e-01", "wrong"]
    assert lines[1].split()[:2] == ["ws[0]", "2e-05"]
    assert lines[2].split() == ["ws[1]", "0", "0.5", "5.0e-01", "kink"]
    assert lines[3].split() == ["bias", "0", "0", "0.0e+00", "unused"]
    assert lines[4].startswith("1 wrong. Check the slope rules")


def test_an_input_with_no_name_goes_by_its_position():
    _hidden = [Value(1), Value(2)]
    report = gradcheck(lambda: _hidden[0] * _hidden[1], _hidden)
    assert [row.name for row in report.rows] == ["wrt[0]", "wrt[1]"]


def test_unrelated_objects_among_the_variables_never_matter():
    loop = asyncio.new_event_loop()
    loop.close()
    T, future, dead = TypeVar("T"), asyncio.Future(loop=loop), weakref.proxy(set())
    mixed, v = [T, future, dead, Value(3)], np.array(2.0)
    assert gradcheck(mixed[3].tanh, [mixed[3]]).rows[0].name == "mixed[3]"
    assert gradcheck(lambda: v * v, v, 2 * v).rows[0].name == "v"


def test_an_arrays_outermost_name_wins():
    def get_row_name(array):
        return gradcheck(array.sum, array, 1).rows[0].name

    b = np.array(2.0)
    assert [get_row_name(b), get_row_name(np.array(2.0))] == ["b", "array"]


@pytest.mark.skipif(sys.version_info < (3, 15), reason="Python 3.14 has no lazy imports")
def test_the_lessons_are_not_loaded():
    code = "from autograd import Value, gradcheck; w = Value(1); gradcheck(w.exp, [w]); "
    code += "import sys; print('graphviz' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_a_console_that_is_not_utf8(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    w = Value(0, "w₁")
    assert b"\nw1 " in repr(gradcheck(w.relu, [w])).encode("cp1252")


def test_f_may_get_its_arguments_from_a_wrapper():
    a, b = Value(3), Value(2)
    decorated = wraps(lambda w: w * w)(lambda: a * a)  # shows the signature of what it wraps
    built_in = partial(max, a, b)  # has no signature
    assert [gradcheck(f, [a]).rows[0].backprop for f in (decorated, built_in)] == [6, 1]
