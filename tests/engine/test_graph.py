"""What a node tells about itself: its op, its inputs and where it was made."""

import copy
import inspect
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from pathlib import Path

import numpy as np
import pytest

from autograd import Value, dot, grad, maximum, minimum
from autograd.extend import get_call_site, sort_topologically
from nn import MLP, Layer, Neuron, binary_cross_entropy, cross_entropy, softmax, squared_error
from tests.support.random_graphs import wave


def test_op_and_inputs():
    a, b = Value(3), Value(2)
    assert (a.op, a.inputs) == (None, ())
    for y, op, inputs in [
        (a - b, "subtract", (a, b)),
        (1 - a, "subtract", (a,)),
        (a * a, "multiply", (a, a)),
        (2**a, "power", (a,)),
        (a.tanh(), "tanh", (a,)),
        (maximum(0, b), "maximum", (b,)),
        (dot([a, 2], [b, a]), "dot", (a, b, a)),
        (wave(b, a), "wave", (b, a)),
    ]:
        assert (y.op, y.inputs) == (op, inputs)


@pytest.mark.parametrize("name", ["op", "inputs"])
def test_they_are_read_only(name):
    with pytest.raises(AttributeError):
        setattr(Value(1) + 1, name, None)


def add_in_call_site(a, b):
    a += b
    return a


BUILDERS = [
    lambda a, b: a * b,
    lambda a, b: 1 - a,
    lambda a, b: -a,
    lambda a, b: abs(a),
    lambda a, b: a.exp(),
    add_in_call_site,
    lambda a, b: a**2,
    lambda a, b: a**b,
    lambda a, b: 2**a,
    lambda a, b: sum([a, b]),
    lambda a, b: dot([a], [b]),
    lambda a, b: maximum(a, b),
    lambda a, b: minimum(1, a),
    lambda a, b: wave(a, b),
    lambda a, b: np.exp(a),
    lambda a, b: np.maximum(0, a),
    lambda a, b: np.float64(2) * a,
    lambda a, b: (np.ones(2) * a)[1],
    lambda a, b: np.tanh(np.array([a, b]))[1],
    lambda a, b: np.mean([a, b]),
    lambda a, b: np.std([a, b]),
    lambda a, b: reduce(maximum, [a, b]),
    lambda a, b: grad(a * b * a, [a])[0],
    lambda a, b: Neuron(2)([a, b]),
    lambda a, b: Layer(2, 2)([a, b])[1],
    lambda a, b: MLP(2, [2, 1])([a, b]),
    lambda a, b: softmax([a, b])[1],
    lambda a, b: cross_entropy([a, b], 0),
    lambda a, b: binary_cross_entropy(a, 1),
    lambda a, b: squared_error(a, b),
]


@pytest.mark.parametrize("build", BUILDERS, ids=lambda build: inspect.getsource(build).strip())
def test_the_call_site_of_every_node_is_the_users_own_line(build):
    _, nodes = sort_topologically([build(Value(3), Value(2))])
    assert {get_call_site(node).code for node in nodes} == {build.__code__}


@pytest.mark.parametrize(
    "file", ["my-packages/lesson.py", "site-packages/lesson.py", "code.py", "nn.py", "nn/x.py"]
)
def test_a_script_is_the_users_whatever_it_is_called(file, tmp_path):
    code = compile("y = np.mean([Value(1), Value(2)])", str(tmp_path / file), "exec")
    variables = {"__name__": Path(file).stem, "np": np, "Value": Value}
    exec(code, variables)
    assert get_call_site(variables["y"]).code is code


def test_a_thread_that_runs_none_of_the_users_code_gives_no_call_site():
    with ThreadPoolExecutor(1) as pool:
        assert get_call_site(pool.submit(Neuron(1), [1]).result()) is None


def test_the_call_site_tells_two_lines_apart():
    first = Value(3) * 2
    second = first * 2
    assert get_call_site(first).offset < get_call_site(second).offset


def test_a_value_that_is_only_handed_back_keeps_its_call_site():
    y = Value(3) * 2
    call_site = get_call_site(y)
    assert np.fmax(y, 0) is Neuron(1, lambda z: y)([1]) is y
    assert get_call_site(y) == call_site


def test_leaves_and_copies_have_no_call_site():
    assert get_call_site(Value(3)) is get_call_site(copy.deepcopy(Value(3) * 2)) is None
