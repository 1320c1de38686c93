"""Measure a model as it is: its loss, its outputs and each of its layers."""

from contextlib import suppress
from dataclasses import dataclass
from math import inf
from typing import TypeGuard, cast

import numpy as np
from numpy.typing import ArrayLike

from autograd import UndefinedError, Value
from autograd.extend import (
    FloatArray,
    as_value,
    compute_gradients,
    get_numbers,
)

from ..activations import get_activation_name
from ..baseline import compute_baseline_loss
from ..builtin import is_builtin_loss, is_builtin_model
from ..data import Dataset
from ..inference import predict
from ..layers import MLP, Layer
from ..losses import LossFunction, squared_error
from ..metrics import score_outputs
from ..module import Module, list_modules
from ..progress import Progress
from ..runner import ModelRunner
from ..validation import read_scalars
from ..vectorize import raise_float_errors
from .report import LayerMeasurements

_GRADIENT_ROW_COUNT = 32
_GRAPH_ROW_COUNT = 3
_SATURATED_MAGNITUDE = 0.98  # of a tanh output, where its derivative is below 0.04
_SATURATED_ROW_FRACTION = 0.9


@dataclass(frozen=True)
class Measurements:
    """What can be known about a model without training it."""

    loss: float  # inf if it overflows
    baseline_loss: float
    accuracy: float | None
    layers: list[LayerMeasurements]  # empty unless the model is a built-in MLP
    sample_losses: list[Value]  # the graph of the loss, for a few rows


def measure_model(model: Module, dataset: Dataset, loss: LossFunction) -> Measurements:
    """Measure `model` on `dataset` with dropout off. No `.data` or `.grad` changes."""
    targets = dataset.targets.array.astype(float)
    mean_loss = compute_mean(compute_row_losses(model, dataset, loss))
    if mean_loss == inf:
        return Measurements(inf, compute_baseline_loss(loss, targets), None, [], [])

    outputs = predict(model, cast(ArrayLike, dataset.inputs.rows))
    if is_builtin_loss(loss):
        baseline_loss = compute_baseline_loss(loss, targets)
    else:
        baseline_loss = _compute_constant_output_loss(outputs.mean(axis=0), dataset, loss)
    sample_losses = _build_sample_losses(model, dataset, loss)
    layers = []
    if _is_plain_mlp(model):
        layers = _measure_layers(model, dataset, loss)
    accuracy = _measure_accuracy(model, outputs.reshape(len(targets), -1), targets, loss)
    return Measurements(mean_loss, baseline_loss, accuracy, layers, sample_losses)


def compute_row_losses(model: Module, dataset: Dataset, loss: LossFunction) -> FloatArray:
    """Return each row's loss. All are inf if the weights have diverged so far as to overflow."""
    runner = _create_runner(model, dataset, loss)
    try:
        return runner.evaluate(runner.compile([], force_trace=False))[:, 0]
    except UndefinedError:
        if is_builtin_model(model) and is_builtin_loss(loss):  # which have no other undefined case
            return np.full(dataset.inputs.row_count, inf)
        raise


def compute_mean(losses: FloatArray) -> float:
    """Return the mean, dividing first so that the sum of huge losses does not overflow."""
    return float((losses / len(losses)).sum())


def compute_root_mean_square(numbers: FloatArray) -> float:
    """Return the typical magnitude of `numbers`, without overflow. It is 0 if there are none."""
    return float(np.hypot.reduce(numbers.ravel(), initial=0) / max(1, numbers.size) ** 0.5)


def _is_plain_mlp(model: Module) -> TypeGuard[MLP]:
    if not is_builtin_model(model) or not isinstance(model, MLP):
        return False
    return all(isinstance(layer, Layer) for layer in model.layers)


def _compute_constant_output_loss(output: FloatArray, data: Dataset, loss: LossFunction) -> float:
    """Return the mean loss of giving `output` for every row: the baseline of a user's loss."""
    values = np.vectorize(Value, otypes=[object])(output).tolist()
    targets = map(data.targets.get_example, range(data.targets.row_count))
    losses = [read_scalars(loss(values, target), "The loss")[0] for target in targets]
    return float(np.mean(get_numbers(losses)))


def _create_runner(model: Module, dataset: Dataset, loss: LossFunction) -> ModelRunner:
    return ModelRunner(list_modules(model), dataset, Progress(dataset.inputs.row_count), loss)


def _sample_rows(dataset: Dataset, count: int) -> list[int]:
    rows = np.random.default_rng(0).permutation(dataset.inputs.row_count)
    return [int(row) for row in rows[:count]]


def _build_sample_losses(model: Module, dataset: Dataset, loss: LossFunction) -> list[Value]:
    rows = _sample_rows(dataset, _GRAPH_ROW_COUNT)
    results = _create_runner(model, dataset, loss).run_eagerly(rows)
    return [as_value(row_loss) for [row_loss] in results]


def _compute_sample_gradients(
    model: Module, dataset: Dataset, loss: LossFunction
) -> dict[Value, float]:
    """Return each parameter's gradient of the mean loss of one batch, or inf if that overflows."""
    parameters = model.parameters()
    rows = _sample_rows(dataset, _GRADIENT_ROW_COUNT)
    runner = _create_runner(model, dataset, loss)
    try:
        if program := runner.compile(parameters, force_trace=False):
            with raise_float_errors():
                program.differentiate(program.pack_inputs([table.array[rows] for table in dataset]))
            return dict(zip(parameters, program.gradient.tolist()))
        total = sum(row_loss for [row_loss] in runner.run_eagerly(rows))
        return dict(zip(parameters, compute_gradients(as_value(total / len(rows)), parameters)))
    except FloatingPointError, UndefinedError:
        return dict.fromkeys(parameters, inf)


def _measure_accuracy(
    model: Module, outputs: FloatArray, targets: FloatArray, loss: LossFunction
) -> float | None:
    """Return the accuracy, or None unless the targets are classes."""
    if loss is squared_error and not np.isin(targets, (-1, 0, 1)).all():
        return None  # proportions sum to 1 as probabilities do, but this loss regresses on them
    with suppress(ValueError):
        return score_outputs(model, outputs, targets)
    return None


def _measure_layers(model: MLP, dataset: Dataset, loss: LossFunction) -> list[LayerMeasurements]:
    gradients = _compute_sample_gradients(model, dataset, loss)
    rows = []
    activations = dataset.inputs.array
    for layer_number, layer in enumerate(model.layers, 1):
        activations = predict(layer, activations)  # a column for each neuron
        names = [get_activation_name(neuron.activation) for neuron in layer.neurons]
        layer_gradients = np.array([gradients[parameter] for parameter in layer.parameters()])
        row = LayerMeasurements(
            layer=layer_number,
            activation="/".join(sorted(set(names))),
            neurons=len(names),
            distinct=_count_distinct_neurons(layer),
            stuck=sum(map(_is_dead_or_saturated, names, activations.T)),
            gradient=compute_root_mean_square(layer_gradients),
        )
        rows.append(row)
    return rows


def _count_distinct_neurons(layer: Layer) -> int:
    """Compare in single precision, since rounding may part equal weights in their last digits."""
    mantissas, exponents = np.frexp(np.column_stack([layer.weights, layer.biases]))
    return len(np.unique(np.ldexp(mantissas.astype(np.float32).astype(float), exponents), axis=0))


def _is_dead_or_saturated(activation: str, outputs: FloatArray) -> bool:
    """Whether a neuron with these outputs, one for each row, passes back almost no gradient."""
    if activation == "relu":
        return not outputs.any()
    if activation not in ("tanh", "sigmoid"):
        return False
    centered = 2 * outputs - 1 if activation == "sigmoid" else outputs  # from −1 to 1
    return bool(np.mean(np.abs(centered) > _SATURATED_MAGNITUDE) >= _SATURATED_ROW_FRACTION)
