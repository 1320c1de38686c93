"""Regenerate every committed picture: `python docs/pictures.py`."""

import hashlib
import json
import tempfile
from pathlib import Path

from autograd import Value, explain
from nn import MLP, cross_entropy, squared_error

OUTPUT_DIRECTORY = Path(__file__).parent / "pictures"


def save_chain(path):
    x, y, w1, w2 = Value(1), Value(1), Value(0.5), Value(3)
    h = w1 * x
    y_hat = w2 * h
    L = 0.5 * (y_hat - y) ** 2
    explain(L).save(path)


def save_step(path):
    x, w1, w2 = Value(2), Value(0.3), Value(4)
    h = w1 * x
    y_hat = w2 * h
    r = h**2
    L = 0.5 * (y_hat - 1) ** 2 + 0.1 * r
    explain(L).save(path, step=8)


def save_network(path):
    net = MLP(2, [2, 1])
    net.layers[0].weights, net.layers[1].weights = [[1, 1], [-1, 0]], [[2, 5]]
    L = squared_error(net([1, 2]), 4)
    explain(L).save(path)


def save_layers(path):
    net = MLP(2, [3, 2])
    net.layers[0].weights = [[1, 0.5], [-1, 0], [0.5, 0.25]]
    net.layers[0].biases = [0, 0.5, -0.5]
    net.layers[1].weights = [[1, 2, -2], [-0.5, 1, 2]]
    L = cross_entropy(net([1, 2]), 1)
    explain(L, view="layers").save(path)


PICTURES = {
    "chain.png": save_chain,
    "step.png": save_step,
    "network.png": save_network,
    "layers.png": save_layers,
}


def compute_digests():
    """Hash each picture's DOT source, which unlike its pixels does not depend on the fonts."""
    digests = {}
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "picture.dot"
        for filename, save_picture in PICTURES.items():
            save_picture(path)
            digests[filename] = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
    return digests


if __name__ == "__main__":
    for filename, save_picture in PICTURES.items():
        save_picture(OUTPUT_DIRECTORY / filename)
    (OUTPUT_DIRECTORY / "digests.json").write_text(json.dumps(compute_digests(), indent=2) + "\n")
