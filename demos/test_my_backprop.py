"""Test backprop that you wrote yourself in NumPy. Run it with: pytest demos/test_my_backprop.py

The check perturbs each element of your arrays, measures the change in your loss, and compares that
with the gradients that you claim. To see a failure, delete `/ len(X)` from `compute_gradients`:
pytest then prints a table of the gradients, and says that they are 8 times too large.
"""

import numpy as np

from autograd import assert_gradients_close

rng = np.random.default_rng(0)
X, Y = rng.normal(size=(8, 3)), rng.normal(size=(8, 2))  # 8 examples


def compute_loss(W, b):
    H = np.tanh(X @ W + b)
    return 0.5 * ((H - Y) ** 2).sum() / len(X)


def compute_gradients(W, b):
    H = np.tanh(X @ W + b)
    dZ = (H - Y) * (1 - H**2) / len(X)
    return X.T @ dZ, dZ.sum(axis=0)


def test_my_gradients():
    W, b = rng.normal(size=(3, 2)), rng.normal(size=2)
    dW, db = compute_gradients(W, b)
    assert_gradients_close(compute_loss, [W, b], claimed=[dW, db])
