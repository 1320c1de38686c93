"""Stop training when the validation loss stops improving, and keep the best weights."""

from collections.abc import Sequence
from math import inf

import numpy as np

from autograd import Value
from autograd.extend import FloatArray, set_numbers

from .backends import Backend


class EarlyStopping:
    """Stops after `patience` epochs in a row without a new lowest loss. None never stops."""

    def __init__(self, patience: int | None) -> None:
        self._patience = patience
        self._epochs_since_best = 0
        self._best_loss = inf
        self._parameters: Sequence[Value] = ()
        self._best_weights: FloatArray = np.empty(0)

    @property
    def should_stop(self) -> bool:
        """Whether `patience` epochs have passed since the best one."""
        return self._epochs_since_best == self._patience

    def record_epoch(self, validation_loss: float, backend: Backend) -> None:
        """Count one epoch, and save the backend's weights if they are the best so far."""
        if self._patience is None:
            return
        self._epochs_since_best += 1
        if validation_loss < self._best_loss:
            self._epochs_since_best = 0
            self._best_loss = validation_loss
            self._parameters = backend.parameters
            self._best_weights = backend.get_weights()

    def restore_best_weights(self) -> None:
        """Write the saved weights, if there are any, to the model's Values."""
        set_numbers(self._parameters, self._best_weights.tolist())
