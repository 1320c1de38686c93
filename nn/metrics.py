"""`compute_accuracy`: the fraction of examples that a classifier gets right."""

import numpy as np
from numpy.typing import ArrayLike

from autograd.extend import FloatArray, dispatch

from .builtin import is_builtin_model
from .data import read_dataset
from .dense import list_layers
from .inference import predict
from .module import Module


def compute_accuracy(model: Module, X: ArrayLike, y: ArrayLike, *, trace: bool = False) -> float:
    """Return the fraction of the rows of `X` for which the model picks the class in `y`.

    With several outputs, the largest one is the class, and `y` holds class indices or one-hot
    rows. With one output, `y` holds 0 and 1, or −1 and 1. `trace` is as in `predict`.

    >>> from nn import Layer
    >>> layer = Layer(2, 2, "identity")
    >>> layer.weights = [[1, 0], [0, 1]]
    >>> compute_accuracy(layer, [[3, 1], [0, 2], [1, 5], [4, 0]], [0, 1, 1, 1])
    0.75
    """
    outputs = predict(model, X, trace=trace)
    targets = read_dataset(X, y).targets.array.astype(float)
    return score_outputs(model, outputs.reshape(len(targets), -1), targets)


def score_outputs(model: Module, outputs: FloatArray, targets: FloatArray) -> float:
    """Return the accuracy of `outputs`. Both arrays have a row for each example.

    Raises ValueError unless `targets` holds classes that the model can pick.
    """
    class_count = outputs.shape[1]
    if class_count > 1:
        return float(np.mean(outputs.argmax(axis=1) == _read_class_indices(targets, class_count)))
    labels = _read_binary_labels(targets)
    scores = outputs[:, 0]
    return float(np.mean((scores > choose_threshold(model, scores, labels)) == (labels == 1)))


def choose_threshold(model: Module, scores: FloatArray, labels: FloatArray) -> float:
    """Return the number above which a model's single output means class 1.

    It is ½ for an output that estimates a label of 0 or 1, and 0 for a logit or a signed score.
    `scores` starts with the outputs for the examples that have `labels`. They are used only if
    neither the output's activation nor the last `fit` tells which it is.
    """
    if is_builtin_model(model) and list_layers(model)[-1][0].activation in ("sigmoid", "step"):
        return 0.5
    if model._loss_in_fit == "binary_cross_entropy" or model._has_signed_targets_in_fit:
        return 0.0
    if model._loss_in_fit == "squared_error":
        return 0.5
    if not is_builtin_model(model) and scores.min() >= 0 and scores.max() <= 1:
        return 0.5  # a user's own model may end in a sigmoid
    if set(labels) != {0, 1}:  # one class alone cannot show where the other begins
        return 0.0
    scores = scores[: len(labels)]
    error_as_labels = np.linalg.norm(scores - labels)
    error_as_logits = np.linalg.norm(dispatch.sigmoid(scores) - labels)
    return 0.5 if error_as_labels < error_as_logits else 0.0


def _read_binary_labels(targets: FloatArray) -> FloatArray:
    if targets.shape[1] != 1:
        raise ValueError(f"The model has 1 output, but y has {targets.shape[1]} columns.")
    labels = targets[:, 0]
    negative_label = -1 if (labels == -1).any() else 0
    invalid_indices = np.flatnonzero((labels != 1) & (labels != negative_label))
    if invalid_indices.size:
        index = invalid_indices[0]
        raise ValueError(
            f"y[{index}] is {labels[index]:g}, but a model with 1 output needs the labels 0 and 1, "
            "or -1 and 1. For a regression, compare predict(model, X) with y."
        )
    return labels


def _read_class_indices(targets: FloatArray, class_count: int) -> FloatArray:
    """Return each row's class. A row of probabilities stands for its likeliest class."""
    column_count = targets.shape[1]
    if column_count == 1:
        indices = targets[:, 0]
        is_valid = np.isin(indices, range(class_count))
        expected = f"a class index from 0 to {class_count - 1}"
    elif column_count == class_count:
        indices = targets.argmax(axis=1).astype(float)
        is_valid = (targets.min(axis=1) >= 0) & np.isclose(targets.sum(axis=1), 1)
        expected = "a one-hot row, or probabilities that sum to 1"
    else:
        raise ValueError(f"The model has {class_count} outputs, but y has {column_count} columns.")
    if not is_valid.all():
        index = is_valid.argmin()
        raise ValueError(f"y[{index}] must be {expected}, got {targets[index].squeeze().tolist()}.")
    return indices
