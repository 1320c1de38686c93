"""Small networks with backprop written in NumPy, for the tests of `gradcheck`."""

import numpy as np

from autograd import gradcheck

ACTIVATIONS = {
    "relu": (lambda Z: np.maximum(Z, 0), lambda H: H > 0),
    "tanh": (np.tanh, lambda H: 1 - H**2),
}


def create_network(seed, dtype=np.float64, scale=1.0, activation="relu", input_scale=None):
    """Return a 3-3-2 net's mean cross-entropy on 8 examples, its arrays and their gradients."""
    activate, differentiate = ACTIVATIONS[activation]
    rng = np.random.default_rng(seed)
    X = ((input_scale or scale) * rng.normal(size=(8, 3))).astype(dtype)
    W, b, V = ((scale * rng.normal(size=shape)).astype(dtype) for shape in [(3, 3), (3,), (3, 2)])
    Y = np.eye(2, dtype=dtype)[rng.integers(2, size=8)]

    def run_forward():
        H = activate(X @ W + b)
        Z = H @ V
        Z = Z - Z.max(axis=1, keepdims=True)
        return H, Z - np.log(np.exp(Z).sum(axis=1, keepdims=True))

    def compute_loss():
        return -(Y * run_forward()[1]).sum() / 8

    H, log_P = run_forward()
    dZ = (np.exp(log_P) - Y) / 8
    dA = dZ @ V.T * differentiate(H)
    return compute_loss, [W, b, V], [X.T @ dA, dA.sum(axis=0), H.T @ dZ]


def run_check(*arguments):
    """Return "passed", "failed", or "refused" if the check asks for float64."""
    try:
        return "passed" if gradcheck(*arguments) else "failed"
    except ValueError as error:
        if "Run the check in float64" not in str(error):
            raise
        return "refused"
