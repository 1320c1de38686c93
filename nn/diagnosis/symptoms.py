"""The faults that the measurements suggest. findings.py decides which of them to report."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from autograd import Value
from autograd.extend import get_operand_numbers, get_operands

from ..data import Dataset, NumericArray
from ..layers import MLP
from ..losses import LossFunction, squared_error
from ..module import Module
from ..training import History
from .measurements import Measurements, compute_root_mean_square
from .report import LayerMeasurements

_OUTPUT_RANGES = {"sigmoid": (0, 1), "tanh": (-1, 1), "relu": (0, inf), "step": (0, 1)}
_MIN_SCALE, _MAX_SCALE = 0.1, 10  # of data that counts as having a size of about 1
_MAX_SCALE_RATIO = 100  # between two columns
_VANISHING_RATIO = 1000  # of the last layer's gradient to the first's
_SMALL_WEIGHT_RATIO = 0.3  # of a layer's weights to those of a new layer


class Symptom(NamedTuple):
    """A finding's name, and the numbers that suggest it."""

    name: str
    evidence: str


def detect_symptoms(
    model: Module,
    dataset: Dataset,
    loss: LossFunction,
    history: History | None,
    measurements: Measurements,
) -> list[Symptom]:
    """Return one symptom for each name that applies, with a cause ahead of its effects."""
    symptoms = [
        *_check_output_activation(measurements, dataset),
        *_check_scales(dataset, loss),
        *_check_stability(history, measurements),
        *_check_hidden_layers(measurements.layers[:-1]),
        *_check_gradient_flow(model, measurements.layers, history),
        *_check_validation_loss(history, measurements.baseline_loss),
    ]
    evidence_by_name: dict[str, str] = {}
    for name, evidence in symptoms:
        evidence_by_name.setdefault(name, evidence)
    return [Symptom(name, evidence) for name, evidence in evidence_by_name.items()]


def describe_unscaled_inputs(inputs: NumericArray) -> str:
    """Return the evidence that the columns of X are far from size 1, or "" if they are not."""
    # Zeros are left out, so that a pixel that is rarely on does not count as tiny.
    scales = [
        np.abs(column[column != 0], dtype=float).mean() for column in inputs.T if column.any()
    ]
    smallest, largest = min(scales, default=1), max(scales, default=1)
    if _MIN_SCALE <= largest <= min(_MAX_SCALE, _MAX_SCALE_RATIO * smallest):
        return ""
    return f"X's columns have sizes from {smallest:.3g} to {largest:.3g}, and not about 1."


def describe_unscaled_targets(targets: NumericArray, loss: LossFunction) -> str:
    """Return the evidence that a regression's y is far from size 1, or "" if it is not."""
    if loss is not squared_error or targets.min() == targets.max():
        return ""
    scale = compute_root_mean_square(targets.astype(float))
    if _MIN_SCALE <= scale <= _MAX_SCALE:
        return ""
    return f"The targets in y have a size of about {scale:.3g}, and not about 1."


def _check_scales(dataset: Dataset, loss: LossFunction) -> Iterator[Symptom]:
    sentences = [
        describe_unscaled_targets(dataset.targets.array, loss),
        describe_unscaled_inputs(dataset.inputs.array),
    ]
    if any(sentences):
        yield Symptom("unscaled", " ".join(filter(None, sentences)))


def _check_output_activation(measurements: Measurements, dataset: Dataset) -> Iterator[Symptom]:
    """Inspect the operands of the loss in the graph, which works for a user's own model too."""
    losses = measurements.sample_losses
    if not losses:
        return
    loss_name = losses[0].op
    if loss_name not in ("cross_entropy", "binary_cross_entropy", "squared_error"):
        return
    if any(loss.op != loss_name for loss in losses):
        return
    activation = _find_output_activation(losses[0])
    if loss_name == "squared_error":
        if activation:
            yield from _check_output_range(activation, dataset, measurements)
    elif activation:
        yield Symptom(
            "output_activation",
            f"{loss_name} takes raw logits, but these outputs come from {activation}, which "
            f"keeps them {_describe_range(activation)}.",
        )
    elif loss_name == "cross_entropy" and all(map(_has_probabilities_as_logits, losses)):
        yield Symptom(
            "output_activation",
            "cross_entropy takes raw logits and applies softmax itself, but these outputs are "
            "already probabilities: they are positive and sum to 1.",
        )


def _find_output_activation(loss: Value) -> str | None:
    """Return the bounded activation that computed every output that `loss` takes, if any."""
    operands = get_operands(loss)
    outputs = operands[: len(operands) // 2]  # the targets follow
    names = {None if output is None else output.op for output in outputs}
    return names.pop() if len(names) == 1 and names <= _OUTPUT_RANGES.keys() else None


def _has_probabilities_as_logits(loss: Value) -> bool:
    numbers = get_operand_numbers(loss)
    logits = numbers[: len(numbers) // 2]
    return min(logits) >= 0 and abs(sum(logits) - 1) < 1e-6


def _check_output_range(
    activation: str, dataset: Dataset, measurements: Measurements
) -> Iterator[Symptom]:
    """Report targets so far out of range that they alone cost a twentieth of the baseline loss."""
    targets = dataset.targets.array.astype(float)
    errors = targets - targets.clip(*_OUTPUT_RANGES[activation])
    lowest_loss = float((errors**2).sum(axis=1).mean() / 2)
    # A user's loss may rescale y first, and then the loss is below this bound.
    if measurements.baseline_loss / 20 < lowest_loss <= measurements.loss * (1 + 1e-9):
        yield Symptom(
            "output_activation",
            f"A {activation} output stays {_describe_range(activation)}, but y goes from "
            f"{targets.min():.3g} to {targets.max():.3g}, so the loss cannot fall below "
            f"{lowest_loss:.3g}.",
        )


def _describe_range(activation: str) -> str:
    low, high = _OUTPUT_RANGES[activation]
    return f"at {low} or above" if high == inf else f"between {low} and {high}"


def _check_stability(history: History | None, measurements: Measurements) -> Iterator[Symptom]:
    if measurements.loss == inf:
        yield Symptom("unstable", "The weights are so large that the loss overflows.")
    if history is None or not history.loss:
        return
    losses = np.nan_to_num(history.loss, nan=inf, posinf=inf)
    if not np.isfinite(losses).all():
        yield Symptom("unstable", f"The loss overflowed in epoch {np.isinf(losses).argmax() + 1}.")
        return
    scale = _get_loss_scale(history, measurements.baseline_loss)
    lowest = np.minimum.accumulate(losses)
    excess = losses - lowest - np.maximum(scale, lowest) / 4
    peak = excess.argmax()
    if excess[peak] > 0:
        rise = f"from {lowest[peak]:.3g} to {losses[peak]:.3g}"
        yield Symptom("unstable", f"By epoch {peak + 1} the loss rose {rise}.")


def _check_validation_loss(history: History | None, baseline_loss: float) -> Iterator[Symptom]:
    if history is None or not history.loss or len(history.val_loss) != len(history.loss):
        return
    if history.settings and history.settings.patience:  # then fit kept the best epoch's weights
        return
    loss, val_loss = history.loss, history.val_loss
    best = int(np.argmin(val_loss))
    threshold = 1.2 * val_loss[best] + _get_loss_scale(history, baseline_loss) / 20
    if min(val_loss[-5:]) > threshold and loss[-1] < loss[best]:
        yield Symptom(
            "overfitting",
            f"After epoch {best + 1}, the training loss fell from {loss[best]:.3g} to "
            f"{loss[-1]:.3g}, but the validation loss rose from {val_loss[best]:.3g} to "
            f"{val_loss[-1]:.3g}.",
        )


def _get_loss_scale(history: History, baseline_loss: float) -> float:
    """Return the unit in which to measure a rise, since a tiny loss may double by chance."""
    return abs(baseline_loss or history.loss[0])


def _check_hidden_layers(hidden_layers: Sequence[LayerMeasurements]) -> Iterator[Symptom]:
    for row in hidden_layers:
        if row.distinct < row.neurons:
            yield Symptom(
                "identical",
                f"In layer {row.layer}, weights are the same, so {row.neurons} neurons do the "
                f"work of {row.distinct}.",
            )
    if hidden_layers and all(row.activation == "identity" for row in hidden_layers):
        layer_count = len(hidden_layers) + 1
        yield Symptom(
            "linear", f"With no hidden activation, the {layer_count} layers collapse into one."
        )


def _check_gradient_flow(
    model: Module, layers: Sequence[LayerMeasurements], history: History | None
) -> Iterator[Symptom]:
    """Report what keeps the gradient from the first layers. Each cause explains the later ones."""
    if not layers or not isinstance(model, MLP):
        return
    if evidence := _describe_small_weights(model, history):
        yield Symptom("vanishing", evidence)
        return
    stuck_layers = [row for row in layers if row.is_stuck]
    for row in stuck_layers:
        subject = f"In layer {row.layer}, {row.stuck} of {row.neurons}"
        if "relu" in row.activation:
            evidence = f"{subject} ReLUs are off for every example, so they get no gradient."
            yield Symptom("dead", evidence)
        else:
            evidence = f"{subject} {row.activation} neurons are flat for nearly every example."
            yield Symptom("saturated", evidence)
    first, last = layers[0].gradient, layers[-1].gradient
    if not stuck_layers and first < last / _VANISHING_RATIO:
        evidence = f"The gradient shrinks from {last:.1e} to {first:.1e} by layer 1."
        yield Symptom("vanishing", evidence)


def _describe_small_weights(model: MLP, history: History | None) -> str:
    """Return the evidence that every layer's weights are far smaller than a new layer's, or ""."""
    settings = history.settings if history else None
    if len(model.layers) == 1 or (settings and settings.optimizer_options.get("weight_decay")):
        return ""  # then small weights need not have started small
    all_weights = [layer.weights for layer in model.layers]
    scales = [compute_root_mean_square(weights) for weights in all_weights]
    expected_scales = [weights.shape[1] ** -0.5 for weights in all_weights]
    if scales[0] == 0:
        return ""  # the neurons are identical, which says more
    if any(np.array(scales) > _SMALL_WEIGHT_RATIO * np.array(expected_scales)):
        return ""
    return (
        f"The starting weights are too small. In layer 1 their size is {scales[0]:.2g}, where "
        f"1/sqrt(nin) is {expected_scales[0]:.2g}, so each layer shrinks the signal and the "
        "gradient."
    )
