"""Values, gradients and second derivatives berun PyTorch in float64, where it is installed."""

from types import SimpleNamespace

import pytest
from pytest import approx

from autograd import Value, grad, maximum, minimum
from tests.support.random_graphs import build, random_leaves

torch = pytest.importorskip("torch")
F = torch.nn.functional


def tensor(x):
    return torch.as_tensor(x, dtype=torch.float64)


def stack(items):
    return torch.stack([*map(tensor, items)])


IN_TORCH = SimpleNamespace(
    maximum=lambda a, b: torch.maximum(tensor(a), tensor(b)),
    minimum=lambda a, b: torch.minimum(tensor(a), tensor(b)),
    dot=lambda ws, xs: stack(ws) @ stack(xs),
    step=lambda x: x.sign().relu(),
    leaky_relu=F.leaky_relu,
    sign=torch.sign,
    copy=torch.clone,
    neuron=lambda ws, b, xs: stack(ws) @ stack(xs) + b,
    cross_entropy=lambda zs, ys: F.cross_entropy(stack(zs), stack(ys)),
    bce=F.binary_cross_entropy_with_logits,
    squared_error=lambda a, b: 0.5 * F.mse_loss(stack(a), stack(b), reduction="sum"),
    softmax=lambda zs: stack(zs).softmax(0),
    wave=lambda a, b: a * b.sin(),
)


def torch_grad(y, xs):
    if not y.requires_grad:
        return [tensor(0.0) for _ in xs]
    return torch.autograd.grad(y, xs, create_graph=True, materialize_grads=True)


def run_in_stepgrad(function, point):
    xs = [*map(Value, point)]
    y = function(*xs)
    y.backward()
    seconds = [g.data for first in grad(y, xs) for g in grad(first, xs)]
    return [y.data, *(x.grad for x in xs), *seconds]


def run_in_torch(function, point):
    xs = [tensor(x).requires_grad_() for x in point]
    y = function(*xs)
    firsts = torch_grad(y, xs)
    seconds = [g for first in firsts for g in torch_grad(first, xs)]
    return [t.item() for t in (y, *firsts, *seconds)]


@pytest.mark.slow
@pytest.mark.parametrize("thousand", range(3))
def test_random_graphs(thousand):
    for seed in range(1000 * thousand, 1000 * (thousand + 1)):
        point, size = [x.data for x in random_leaves(seed, 1 + seed % 3)], 1 + seed % 25
        expected = run_in_torch(lambda *xs, s=seed, n=size: build(s, xs, n, f=IN_TORCH), point)
        actual = run_in_stepgrad(lambda *xs, s=seed, n=size: build(s, xs, n), point)
        assert actual == approx(expected, rel=1e-10, abs=1e-12), f"seed {seed}"


@pytest.mark.parametrize("name", ["tanh", "sigmoid"])
def test_saturation(name):
    for x in (5, 10, 15, 18, 20, 30, 36, 40, 100, 700, 800):
        for point in ([x], [-x]):
            actual, expected = (
                run(lambda x: getattr(x, name)(), point) for run in (run_in_stepgrad, run_in_torch)
            )
            assert actual == approx(expected, rel=1e-13, abs=1e-15)
            if name == "sigmoid" and -700 <= point[0] < 0:
                assert actual == approx(expected, rel=1e-13, abs=0)


@pytest.mark.parametrize(
    ("function", "in_torch", "point"),
    [
        (Value.relu, torch.relu, [0]),
        (Value.leaky_relu, F.leaky_relu, [0]),
        (abs, abs, [0]),
        (maximum, torch.maximum, [1, 1]),
        (minimum, torch.minimum, [1, 1]),
        *((f, f, [0]) for f in (lambda x: x**0, lambda x: x**1, lambda x: x**2)),
    ],
)
def test_kinks_and_corners(function, in_torch, point):
    assert run_in_stepgrad(function, point) == approx(
        run_in_torch(in_torch, point), rel=1e-14, abs=0
    )
