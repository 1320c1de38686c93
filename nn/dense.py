"""The forward pass of the built-in layers as matrix products, for `predict`.

Their structure is known, so nothing is traced. The weights are read at each call and never cached.
"""

from typing import NamedTuple

import numpy as np

from autograd.extend import FloatArray, Op, Value, get_numbers, primitives

from .data import NumericArray
from .layers import MLP, Layer, Neuron

CHUNK_CELL_COUNT = 16_000  # the outputs of a layer that are computed at once, to stay in cache
MIN_CHUNK_SIZE = 128


class DenseEvaluationError(Exception):
    """The layers' sizes do not match the inputs, or a weighted sum overflowed."""


class DenseLayer(NamedTuple):
    """A layer's numbers at one moment."""

    weights: FloatArray  # a row for each neuron
    biases: FloatArray  # one column
    activations: list[tuple[Op, slice | list[int]]]  # each op, with the neurons that use it


def evaluate_dense(model: MLP | Layer | Neuron, X: NumericArray) -> FloatArray:
    """Return a built-in model's outputs for each row of X, in the shape that `predict` gives."""
    layers: list[DenseLayer] = []
    width = X.shape[1]
    for neurons in list_layers(model):
        layers.append(_read_layer(neurons, input_count=width))
        width = len(neurons)
    chunk_size = max(MIN_CHUNK_SIZE, CHUNK_CELL_COUNT // max(len(x.weights) for x in layers))
    outputs = np.empty((len(X), width))
    with np.errstate(all="ignore"):
        for start in range(0, len(X), chunk_size):
            rows = slice(start, start + chunk_size)
            H = np.ascontiguousarray(X[rows], dtype=float).T  # a column for each example
            for layer in layers:
                H = _apply_layer(layer, H)
            outputs[rows] = H.T
    return outputs[:, 0] if width == 1 and not isinstance(model, Layer) else outputs


def list_layers(model: MLP | Layer | Neuron) -> list[list[Neuron]]:
    """Return the neurons of each layer, from the input to the output."""
    if isinstance(model, MLP):
        return [neurons for layer in model.layers for neurons in list_layers(layer)]
    return [model.neurons] if isinstance(model, Layer) else [[model]]


def list_dense_parameters(model: MLP | Layer | Neuron) -> list[Value]:
    """Return the Values that `evaluate_dense` reads. It is faster than `model.parameters()`."""
    neurons = [neuron for layer in list_layers(model) for neuron in layer]
    # A plain number among them is a fixed weight.
    return [p for neuron in neurons for p in (*neuron.w, neuron.b) if isinstance(p, Value)]


def _read_layer(neurons: list[Neuron], input_count: int) -> DenseLayer:
    if {len(neuron.w) for neuron in neurons} != {input_count}:
        raise DenseEvaluationError
    weights = np.empty((len(neurons), input_count))
    indices_by_name: dict[str, list[int]] = {}
    for index, neuron in enumerate(neurons):
        weights[index] = get_numbers(neuron.w)
        indices_by_name.setdefault(str(neuron.activation), []).append(index)
    biases = np.array(get_numbers([neuron.b for neuron in neurons]))
    activations = [
        (getattr(primitives, name), slice(None) if len(indices) == len(neurons) else indices)
        for name, indices in indices_by_name.items()
        if name != "identity"
    ]
    return DenseLayer(weights, biases[:, None], activations)


def _apply_layer(layer: DenseLayer, H: FloatArray) -> FloatArray:
    """Return activation(W H + b), with the same rules that Values use."""
    Z: FloatArray = layer.weights @ H
    Z += layer.biases
    if not np.isfinite(Z).all():  # checked here, since tanh would hide an overflow
        raise DenseEvaluationError
    for op, neurons in layer.activations:
        Z[neurons], _ = op.evaluate([Z[neurons]])
    return Z
