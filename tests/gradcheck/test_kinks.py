"""At a kink, any claim between the two one-sided slopes passes, and no other does."""

from itertools import pairwise

import numpy as np
import pytest

from autograd import Value, define_op, gradcheck, maximum
from nn import MLP, cross_entropy
from tests.support.numpy_networks import run_check

in_either_precision = pytest.mark.parametrize("dtype", [np.float64, np.float32])


class Net:
    """A 2-3-3-2 ReLU net in NumPy. Its biases and first example are 0, so it sits on kinks."""

    def __init__(self, seed, dtype=np.float64):
        rng = np.random.default_rng(seed)
        self.X = rng.normal(size=(6, 2)).astype(dtype)
        self.X[0] = 0
        self.Y = np.eye(2, dtype=dtype)[rng.integers(2, size=6)]
        self.Ws = [rng.normal(size=shape).astype(dtype) for shape in pairwise([2, 3, 3, 2])]
        self.bs = [np.zeros(size, dtype) for size in (3, 3, 2)]

    def forward(self):
        Hs = [self.X]
        for W, b in zip(self.Ws, self.bs):
            Z = Hs[-1] @ W + b
            Hs.append(np.maximum(Z, 0))
        return Hs[:-1], Z - np.log(np.exp(Z).sum(axis=1, keepdims=True))

    def loss(self):
        return -(self.Y * self.forward()[1]).sum() / len(self.X)

    def backward(self):
        Hs, log_P = self.forward()
        dZ, dWs, dbs = (np.exp(log_P) - self.Y) / len(self.X), [], []
        for H, W in zip(Hs[::-1], self.Ws[::-1]):
            dWs.insert(0, H.T @ dZ)
            dbs.insert(0, dZ.sum(axis=0))
            dZ = dZ @ W.T * (H > 0)
        return dWs, dbs

    def compute_bias_gradients(self, layer, offset):
        """The slope for each bias of a layer, by backprop from just beside the kink."""
        slopes = []
        for i in range(3):
            self.bs[layer][i] = offset
            slopes.append(self.backward()[1][layer][i])
            self.bs[layer][i] = 0
        return np.array(slopes)


def compute_one_sided_gradients(seed, layer):
    return Net(seed).compute_bias_gradients(layer, -1e-14), Net(seed).compute_bias_gradients(
        layer, 1e-14
    )


@in_either_precision
def test_a_right_backward_pass_raises_no_false_alarm(dtype):
    for seed in range(15):
        net = Net(seed, dtype)
        dWs, dbs = net.backward()
        outcome = run_check(net.loss, net.Ws + net.bs, dWs + dbs)
        assert outcome == "passed" if dtype is np.float64 else outcome != "failed", seed


@pytest.mark.parametrize("layer", [0, 1])
def test_float32_never_calls_a_claim_between_the_two_slopes_wrong(layer):
    for seed in range(25):
        net, (left, right) = Net(seed, np.float32), compute_one_sided_gradients(seed, layer)
        for fraction in (0, 1, np.random.default_rng(seed).random(3)):
            assert run_check(net.loss, net.bs[layer], left + fraction * (right - left)) != "failed"


@pytest.mark.parametrize("layer", [0, 1])
def test_any_claim_between_the_two_slopes_passes(layer):
    kink_count = 0
    for seed in range(25):
        net, (left, right) = Net(seed), compute_one_sided_gradients(seed, layer)
        for fraction in (0, 1, np.random.default_rng(seed).random(3)):
            report = gradcheck(net.loss, net.bs[layer], left + fraction * (right - left))
            assert report, (seed, fraction)
            kink_count += report.rows[0].verdict == "kink"
    assert kink_count > 50


@pytest.mark.parametrize("layer", [0, 1])
def test_a_wrong_sign_passes_only_if_it_lies_between_the_two_slopes(layer):
    hint_count = 0
    for seed in range(25):
        net, (left, right) = Net(seed), compute_one_sided_gradients(seed, layer)
        claim = -net.backward()[1][layer]
        is_between = np.all(abs(claim - (left + right) / 2) <= abs(right - left) / 2 + 1e-9)
        report = gradcheck(net.loss, net.bs[layer], claim)
        assert bool(report) == is_between, seed
        hint_count += report.rows[0].hint == "The claim has the wrong sign."
    assert hint_count >= 20


@in_either_precision
@pytest.mark.parametrize("claim", [-1000, 0, 4.9, 5, 5.5, 6, 6.1])
def test_one_kink(dtype, claim):
    b = np.zeros((), dtype)
    report = gradcheck(lambda: np.maximum(0, b) + 5 * b, b, claim)
    if 5 <= claim <= 6:
        assert report.rows[0].verdict == "kink"
    else:
        assert not report
        assert "Try a point nearby" in str(report)


@pytest.mark.parametrize("seed", range(5))
def test_our_own_backprop_through_zero_biases(seed):
    model = MLP(2, [3, 3, 2], seed=seed)
    if seed % 2:  # whole numbers, as in an exercise, so that sums cancel to 0 as well
        for layer in model.layers:
            layer.weights = np.sign(layer.weights)
    rows = [[0, 0], [1, 1], [1, -1], [-1, -1]]

    def loss():
        return sum(cross_entropy(model(x), i % 2) for i, x in enumerate(rows))

    report = gradcheck(loss, model.parameters())
    assert report and "kink" in {row.verdict for row in report.rows}


@pytest.mark.parametrize(
    "f",
    [
        lambda x: x.relu() - (-x).relu(),  # slopes 1 and 1
        lambda x: 2 * x.relu() - (-x).relu(),  # 1 and 2
        lambda x: (3 * x.relu() - (-x).relu()).exp(),
        lambda x: maximum(maximum(x, 0), 0) - 2 * (-x).relu(),
    ],
)
def test_our_own_backprop_may_lie_outside_the_two_slopes_as_pytorchs_does(f):
    x = Value(0)
    [row] = gradcheck(lambda: f(x), [x]).rows
    assert row.backprop < 1 and row.verdict == "kink"


def test_a_kink_does_not_hide_a_wrong_rule_or_a_dropped_gradient():
    backwards = define_op("backwards", lambda m, x: x, lambda m, out, x: -1)
    x = Value(0)
    for f in (lambda: x.relu() + 5 * backwards(x), lambda: abs(x) + 5 * x.detach()):
        assert gradcheck(f, [x]).rows[0].verdict == "wrong"
