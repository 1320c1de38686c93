"""The training loop that a student would write, for `fit` to be compared with."""

import numpy as np

from nn import cross_entropy

_rng = np.random.default_rng(0)
X = _rng.normal(size=(23, 3))  # 23 rows, so that the last batch is short
CLASSES = X.argmax(axis=1)
BINARY_LABELS = (X[:, 0] * X[:, 1] > 0) * 1
REGRESSION_TARGETS = X[:, 0] - X[:, 1] * X[:, 2]


def run_plain_loop(model, X, y, *, optimizer, epochs, batch_size, loss=cross_entropy, seed=None):
    """Return each epoch's mean loss. The rows are shuffled if there is a seed."""
    rng, history = np.random.default_rng(seed), []
    for _ in range(epochs):
        order = np.arange(len(X)) if seed is None else rng.permutation(len(X))
        totals = []
        for start in range(0, len(X), batch_size):
            rows = order[start : start + batch_size]
            losses = [loss(model(X[row]), y[row]) for row in rows]
            optimizer.zero_grad()
            (sum(losses) / len(losses)).backward()
            optimizer.step()
            totals.append(sum(losses).data)
        history.append(sum(totals) / len(X))
    return history


def wrap_as_custom(loss):
    """Return the same loss as a custom function, so that `fit` runs it eagerly."""
    return lambda output, target: loss(output, target)


def get_weights(model):
    return [p.data for p in model.parameters()]


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-10, atol=1e-10)
