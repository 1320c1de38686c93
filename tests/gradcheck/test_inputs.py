"""The forms that `f` and `wrt` may take, and the names of the rows."""

from functools import wraps

import numpy as np
import pytest

from autograd import Value, dot, gradcheck
from nn import MLP, cross_entropy, softmax


def get_names(report):
    return [row.name for row in report.rows]


@pytest.mark.parametrize("convert", [Value, float, np.float32])
def test_the_inputs_are_passed_to_a_function_that_takes_them(convert):
    report = gradcheck(lambda a, b: a * b, [convert(1), convert(2)])
    assert [row[:2] for row in report.rows] == [("a", 2), ("b", 1)] and report


def pass_through(function):
    return wraps(function)(lambda *args, **kwargs: function(*args, **kwargs))


@pytest.mark.parametrize(
    ("f", "wrt", "expected_names"),
    [
        (lambda *xs: dot(xs, xs), (1.0, 2.0), ["wrt[0]", "wrt[1]"]),
        (lambda zs: cross_entropy(zs, 0), [[1.0, 2.0]], ["zs[0]", "zs[1]"]),
        (lambda M: (M @ M).sum(), np.ones((1, 1)), ["M[0][0]"]),
        (lambda b, a: a / b, {"a": 1, "b": 2}, ["a", "b"]),
        (pass_through(lambda a, b=2: a * b), [3], ["a"]),
        (Value.tanh, 0.5, ["self"]),
    ],
)
def test_other_ways_to_take_the_inputs(f, wrt, expected_names):
    report = gradcheck(f, wrt)
    assert get_names(report) == expected_names
    assert {row.verdict for row in report.rows} == {"ok"}


def test_a_function_that_needs_no_arguments_gets_none():
    w = Value(3)
    for f in (lambda k=2: k * w, pass_through(lambda: 2 * w), lambda *args, **kwargs: 2 * w):
        assert gradcheck(f, [w]).rows[0].backprop == 2


def test_too_many_inputs_for_the_function():
    with pytest.raises(TypeError, match=r"f takes \(zs\), but wrt has 2 items.*wrt=\[zs\]"):
        gradcheck(lambda zs: cross_entropy(zs, 0), [1.0, 2.0])


def test_a_dict_is_passed_by_keyword():
    with pytest.raises(TypeError, match=r"keyword argument.*lambda: f\(params\)"):
        gradcheck(lambda params: params["W"].sum(), {"W": np.ones(2)}, {"W": np.ones(2)})


def test_claimed_gradients_of_a_function_that_takes_its_inputs():
    assert gradcheck(lambda a, v: a * v.sum(), [2.0, [1.0, 3.0]], [4, [2, 2]])
    assert gradcheck(lambda x: x[0] * x[1], [(2.0, 3.0)], [(3, 2)])
    assert not gradcheck(lambda a, v: a * v.sum(), [2.0, [1.0, 3.0]], [4, [2, 3]])


@pytest.mark.parametrize("container", [list, np.array])
def test_nested_values(container):
    W, b = container([[Value(1), Value(2)], [Value(3), Value(4)]]), Value(5)

    def f():
        return (np.array(W) @ [0.1, 0.2] + b).prod()

    expected_names = ["W[0][0]", "W[0][1]", "W[1][0]", "W[1][1]", "b"]
    assert get_names(gradcheck(f, [W, b])) == expected_names
    assert get_names(gradcheck(f, W)) == expected_names[:4]
    assert get_names(gradcheck(f, {"M": W, "c": b}))[1::3] == ["M[0][1]", "c"]


def test_a_models_parameters_are_named_by_their_access_paths():
    model = MLP(3, [2, 2], "tanh", seed=0)
    parameters = model.parameters()
    for p in parameters:
        p.grad = 0.0
    names = get_names(gradcheck(lambda: cross_entropy(model([1, 2, 3]), 0), parameters))
    assert names[6] == "model.layers[0].neurons[1].w[2]"
    assert names[-1] == "model.layers[1].neurons[1].b"


def test_values_of_a_subclass_have_their_variables_names():
    class Weight(Value):
        pass

    w, ws = Weight(1), [Weight(2)]
    assert get_names(gradcheck(lambda: w * ws[0], [w, *ws])) == ["w", "ws[0]"]


@pytest.mark.parametrize("seed", range(5))
def test_a_true_gradient_of_0_is_ok(seed):
    rng = np.random.default_rng(seed)
    zs, shift = rng.normal(size=3), Value(rng.normal())
    reports = [
        gradcheck(lambda: cross_entropy(zs + shift, 0), [shift]),
        gradcheck(lambda logits: sum(softmax(logits)), [zs]),
    ]
    bias, X = rng.normal(size=1), rng.normal(size=8)
    centered = X - X.mean()
    upstream = 3 * centered**2

    def compute_centered_loss():
        return ((X + bias - (X + bias).mean()) ** 3).sum()

    reports.append(gradcheck(compute_centered_loss, bias, [(upstream - upstream.mean()).sum()]))
    assert {row.verdict for report in reports for row in report.rows} == {"ok"}
