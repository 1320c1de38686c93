"""Copies and pickles of Values, with the graphs behind them."""

import copy
import io
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from autograd import Value, grad
from autograd.extend import is_parameter, sort_topologically
from nn import MLP, Module, cross_entropy, softmax
from tests.support.random_graphs import build, random_leaves

CLONES = {
    "deepcopy": copy.deepcopy,
    "pickle": lambda original: pickle.loads(pickle.dumps(original)),
    "pickle as text": lambda original: pickle.loads(pickle.dumps(original, protocol=0)),
}
every_clone = pytest.mark.parametrize("clone", CLONES.values(), ids=CLONES)


def build_long_chain():
    x = Value(0.5)
    return x, sum([x] * 3000)


@pytest.mark.parametrize("clone", [copy.copy, *CLONES.values()])
def test_a_leaf(clone):
    w = Value(2, "w")
    w.m = 0.5
    (w * w).backward()
    copied = clone(w)
    assert (repr(copied), copied.m) == (repr(w), 0.5)
    (copied * 3).backward()
    assert (w.grad, copied.grad) == (4, 7)


def test_a_shallow_copy_shares_its_inputs():
    x = Value(2)
    copy.copy(x * 3).backward()
    assert x.grad == 3


@every_clone
@pytest.mark.parametrize("seed", range(5))
def test_a_graph_of_any_ops_is_equal_and_independent(clone, seed):
    xs = random_leaves(seed)
    y = build(seed, xs, 100)
    copied, copies = clone((y, xs))
    assert [node.op for node in sort_topologically([copied])[1]] == [
        node.op for node in sort_topologically([y])[1]
    ]
    copied.backward()
    assert [x.grad for x in xs] == [0, 0, 0]
    y.backward()
    assert [x.grad for x in copies] == pytest.approx([x.grad for x in xs], rel=1e-12)
    assert grad(copied, copies)[0].data == pytest.approx(xs[0].grad)


@every_clone
@pytest.mark.slow
def test_any_depth_with_any_of_its_nodes_in_any_order(clone):
    x, y = build_long_chain()
    _, nodes = sort_topologically([y])
    for selection in ([y], nodes, nodes[::-1], [*nodes[::1500], y]):
        copied_x, copies = clone((x, selection))
        max(copies).backward()
        assert (copied_x.grad, x.grad) == (3000, 0)


@every_clone
def test_a_pickler_that_is_still_alive_does_not_disturb_the_next_copy(clone):
    _, y = build_long_chain()
    pickler = pickle.Pickler(io.BytesIO())
    pickler.dump(y)
    assert clone(y + 1).data == clone(y).data + 1 == 1501


def test_threads_can_copy_the_same_graph():
    _, y = build_long_chain()
    with ThreadPoolExecutor(3) as pool:
        assert [copied.data for copied in pool.map(copy.deepcopy, [y] * 3)] == [1500] * 3


class CachingModel(Module):
    def __init__(self):
        self.net = MLP(2, [3, 2], seed=0)

    def __call__(self, x):
        self.h = self.net(x)
        self.ps = softmax(self.h)
        self.loss = cross_entropy(self.h, 0)


@every_clone
def test_a_model_that_keeps_its_results(clone):
    model = CachingModel()
    model([1, 2])
    copied = clone(model)
    copied.loss.backward()
    assert not any(p.grad for p in model.parameters())
    model.loss.backward()
    assert [p.grad for p in copied.parameters()] == [p.grad for p in model.parameters()]
    with pytest.raises(ValueError, match="Applied twice"):
        cross_entropy(copied.ps, 0)


class Scaled(Value):
    __slots__ = ("scale",)

    def __init__(self, number, scale):
        super().__init__(number / scale)
        self.scale = scale
        self.unit = "m"


@pytest.mark.parametrize("clone", [copy.copy, Value.detach, *CLONES.values()])
def test_a_subclass_keeps_its_number_and_attributes(clone):
    copied = clone(Scaled(2, 30))
    assert (type(copied), copied.data, copied.scale, copied.unit) == (Scaled, 2 / 30, 30, "m")


def test_a_detached_weight_is_no_weight_and_has_no_label():
    weight = MLP(1, [1]).parameters()[0]
    weight.label = "w"
    assert not is_parameter(weight.detach()) and weight.detach().label is None


def test_a_loss_loads_before_nn_is_imported():
    program = "import pickle, sys; print(pickle.loads(sys.stdin.buffer.read()).op)"
    content = pickle.dumps(cross_entropy([Value(1), Value(2)], 0))
    output = subprocess.check_output([sys.executable, "-c", program], input=content)
    assert output.strip() == b"cross_entropy"


def test_a_pickle_from_version_0_1():
    saved = (
        Path(__file__).parents[1] / "compatibility" / "data" / "version-0.1.pickle"
    ).read_bytes()
    w, model, output = pickle.loads(saved)
    assert repr(w) == "Value(data=2.0, grad=4.0, label='w')"
    assert model([1, 2]).data == output
    assert [is_parameter(p) for p in model.parameters()] == [True] * 9
