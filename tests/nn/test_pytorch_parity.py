"""Training, step by step, beside PyTorch in float64, where it is installed."""

from functools import partial

import numpy as np
import pytest

import nn
from tests.support.reference_training import (
    BINARY_LABELS,
    CLASSES,
    REGRESSION_TARGETS,
    X,
    assert_close,
    run_plain_loop,
    wrap_as_custom,
)

torch = pytest.importorskip("torch")
F = torch.nn.functional

RULES = [
    ("SGD", {"lr": 0.1}),
    ("SGD", {"lr": 0.1, "momentum": 0.9}),
    ("SGD", {"lr": 0.1, "weight_decay": 0.1}),
    ("SGD", {"lr": 0.1, "momentum": 0.5, "weight_decay": 0.1}),
    ("Adam", {}),
    ("Adam", {"lr": 0.05, "betas": (0.8, 0.9), "eps": 1e-3, "weight_decay": 0.1}),
]
TASKS = {
    "relu": (3, CLASSES, nn.cross_entropy, F.cross_entropy),
    "leaky_relu": (3, CLASSES, nn.cross_entropy, F.cross_entropy),
    "tanh": (1, REGRESSION_TARGETS, nn.squared_error, lambda z, y: F.mse_loss(z[:, 0], y) / 2),
    "sigmoid": (
        *(1, BINARY_LABELS * 1.0, nn.binary_cross_entropy),
        lambda z, y: F.binary_cross_entropy_with_logits(z[:, 0], y),
    ),
}
PATHS = {
    "arrays": partial(nn.fit, shuffle=False),
    "plain": lambda *data, loss, **options: nn.fit(*data, loss=wrap_as_custom(loss), **options),
    "by hand": run_plain_loop,
}


def get_arrays(model):
    return [array for layer in model.layers for array in (layer.weights, layer.biases)]


@pytest.mark.slow
@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("activation", TASKS)
@pytest.mark.parametrize(("rule", "settings"), RULES)
def test_each_step_matches(rule, settings, activation, path):
    outputs, y, stepgrad_loss, torch_loss = TASKS[activation]
    model = nn.MLP(3, [5, outputs], activation, seed=0)
    w1, b1, w2, b2 = tensors = [torch.tensor(a, requires_grad=True) for a in get_arrays(model)]
    optimizer = getattr(nn, rule)(model.parameters(), **settings)
    torch_optimizer = getattr(torch.optim, rule)(tensors, **settings)
    for rows in np.array_split(np.arange(len(X)), 4) * 5:
        options = {"loss": stepgrad_loss, "optimizer": optimizer, "epochs": 1, "batch_size": 8}
        history = PATHS[path](model, X[rows], y[rows], **options)

        hidden = getattr(F, activation)(F.linear(torch.tensor(X[rows]), w1, b1))
        loss = torch_loss(F.linear(hidden, w2, b2), torch.tensor(y[rows]))
        torch_optimizer.zero_grad()
        loss.backward()
        torch_optimizer.step()

        assert_close(getattr(history, "loss", history), [loss.item()])
        for array, tensor in zip(get_arrays(model), tensors):
            assert_close(array, tensor.detach())
