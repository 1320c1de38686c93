"""The baseline loss: the lowest loss that a model can reach while it ignores its inputs."""

from math import log, nan

import numpy as np

from .data import NumericArray
from .losses import LossFunction, binary_cross_entropy, cross_entropy, squared_error

CHANCE_MARGIN = 0.05  # chance alone can beat the baseline by this fraction


def compute_baseline_loss(loss: LossFunction, targets: NumericArray) -> float:
    """Return the loss of always predicting the mean target, or each class's frequency.

    `targets` has a row for each example. For a custom loss the result is NaN.
    """
    if loss is squared_error:
        # The shift makes the variance exactly 0 if all targets are equal.
        return float(np.var(targets - targets[0].astype(float), axis=0).sum() / 2)
    frequencies = targets.mean(axis=0, dtype=float)
    if loss is binary_cross_entropy:
        frequencies = [frequencies[0], 1 - frequencies[0]]
    elif loss is not cross_entropy:
        return nan
    elif targets.shape[1] == 1:  # class indices
        frequencies = np.unique_counts(targets).counts / len(targets)
    return float(sum(p * log(1 / p) for p in frequencies if p > 0))


def is_near_baseline(loss: float, baseline_loss: float) -> bool:
    """Return whether `loss` is not clearly below the baseline. A baseline of 0 cannot be beaten."""
    return baseline_loss != 0 and loss >= baseline_loss - CHANCE_MARGIN * abs(baseline_loss)
