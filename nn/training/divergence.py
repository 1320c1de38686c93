"""Detect a run that has diverged, and undo an epoch that failed."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import isfinite, sqrt

import numpy as np

from autograd import UndefinedError
from autograd.extend import FloatArray, set_numbers

from ..data import Dataset, Table
from ..losses import LossFunction, cross_entropy
from ..optimizers import SGD, Adam, Optimizer
from .backends import Backend

DIVERGENCE_FACTOR = 1e6  # a loss that has grown by this factor has diverged
LARGE_MAGNITUDE = 100  # data with larger entries is reported as a likely cause


class DivergenceGuard:
    """Watches the epochs of one run."""

    def __init__(self, optimizer: Optimizer, loss: LossFunction) -> None:
        self._stateful_optimizer = optimizer if isinstance(optimizer, SGD | Adam) else None
        self._has_class_targets = loss is cross_entropy
        self._initial_loss: float | None = None  # of the run's first batch

    def check_epoch(
        self, first_batch_loss: float, mean_loss: float, weights: FloatArray, data: Dataset
    ) -> None:
        """Raise OverflowError if an epoch's losses or its final weights show divergence."""
        if self._initial_loss is None:
            self._initial_loss = first_batch_loss
        if not isfinite(mean_loss):
            raise OverflowError(f"Non-finite loss: loss={mean_loss}.")
        if not np.isfinite(weights).all():
            raise OverflowError("A weight overflowed.")
        has_grown = mean_loss > DIVERGENCE_FACTOR * max(1, abs(self._initial_loss))
        # The first batch may have had small targets, so a loss that the data explains is accepted.
        if has_grown and sqrt(mean_loss / DIVERGENCE_FACTOR) > max(map(_get_magnitude, data)):
            raise OverflowError(f"The loss grew from {self._initial_loss:.3g} to {mean_loss:.3g}.")

    @contextmanager
    def undo_on_error(self, epoch: int, backend: Backend, data: Dataset) -> Iterator[None]:
        """If the block raises, restore the weights, and the state of an SGD or Adam optimizer.

        An arithmetic error becomes an UndefinedError that names the epoch and the likely cause.
        """
        optimizer = self._stateful_optimizer
        weights = backend.get_weights()
        state = {} if optimizer is None else optimizer.state.copy()
        try:
            yield
        except Exception as error:
            backend.write_back()  # so that no later call overwrites the restored weights
            set_numbers(backend.parameters, weights.tolist())
            if optimizer is not None:
                optimizer.state = state
            if not isinstance(error, ArithmeticError):
                raise
            raise UndefinedError(
                f"Training stopped in epoch {epoch}, and the weights are as they were before it. "
                f"{error}\nUnless one example caused that, training has diverged. "
                f"{self._suggest_remedy(data)}"
            ) from error

    def _suggest_remedy(self, data: Dataset) -> str:
        """Name X or y if its entries are large, and otherwise the learning rate."""
        magnitudes = {"X": _get_magnitude(data.inputs)}
        if not self._has_class_targets:
            magnitudes["y"] = _get_magnitude(data.targets)
        remedies = [
            f"{name} has entries as large as {magnitude:.3g}: "
            f"train on ({name} - mean) / std, with the mean and std of each column."
            for name, magnitude in magnitudes.items()
            if magnitude > LARGE_MAGNITUDE
        ]
        if not remedies:
            return "Lower the learning rate."
        return f"{' '.join(remedies)} If it still diverges, lower the learning rate."


def _get_magnitude(table: Table) -> float:
    return float(np.abs(table.array, dtype=float).max())
