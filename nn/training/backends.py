"""Backends: the ways to take a training step. All of them give the weights of the plain loop.

| Backend           | Forward and backward pass | Optimizer step | The weights are in |
|-------------------|---------------------------|----------------|--------------------|
| EagerBackend      | Values                    | Values         | the Values         |
| HybridBackend     | arrays                    | Values         | the Values         |
| VectorizedBackend | arrays                    | arrays         | an array           |
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from autograd import Value
from autograd.extend import FloatArray, as_value, get_numbers

from ..builtin import is_builtin_optimizer
from ..data import Dataset
from ..losses import LossFunction
from ..module import Module
from ..optimizers import SGD, Adam, Optimizer
from ..progress import Progress
from ..runner import ModelRunner
from ..traversal import collect_values
from ..vectorize import IndexArray, Program, raise_float_errors


class Backend(Protocol):
    """Trains one model on one data set."""

    parameters: Sequence[Value]  # the Values that a step may change

    def train_batch(self, row_indices: IndexArray) -> float:
        """Take one optimizer step on these rows, and return the sum of their losses."""

    def evaluate(self) -> float:
        """Return the mean loss on the validation data."""

    def get_weights(self) -> FloatArray:
        """Return a copy of the parameters' current numbers."""

    def write_back(self, include_gradients: bool = False) -> None:
        """Bring the Values' `.data` up to date, and optionally their `.grad`."""


class Runners(NamedTuple):
    """A runner for each data set. Without validation data, both are the training runner."""

    training: ModelRunner
    validation: ModelRunner


class Programs(NamedTuple):
    """The compiled form of each runner."""

    training: Program
    validation: Program


def select_backend(
    modules: Sequence[Module],
    datasets: Sequence[Dataset],
    loss: LossFunction,
    optimizer: Optimizer,
    force_trace: bool,
    progress: Progress,
) -> Backend:
    """Return a backend that uses arrays if the code is built in or `force_trace` allows it.

    `datasets` holds the training data, and then any validation data.
    """
    distinct_runners = [
        ModelRunner(modules, dataset, progress, loss, training=index == 0)
        for index, dataset in enumerate(datasets)
    ]
    runners = Runners(distinct_runners[0], distinct_runners[-1])
    parameters = find_optimized_values(optimizer)
    # A program computes gradients only for `parameters`, so they must be known.
    can_compile = is_builtin_optimizer(optimizer) or (force_trace and bool(parameters))
    if not is_builtin_optimizer(optimizer):  # it may also reach Values through a closure
        parameters = list(dict.fromkeys([*parameters, *modules[0].parameters()]))

    compiled = [r.compile(parameters, force_trace) for r in distinct_runners if can_compile]
    if not (compiled and compiled[0] and compiled[-1]):
        return EagerBackend(runners, optimizer, parameters)
    programs = Programs(compiled[0], compiled[-1])
    if is_builtin_optimizer(optimizer):
        return VectorizedBackend(runners, optimizer, parameters, programs)
    return HybridBackend(runners, optimizer, parameters, programs)


def find_optimized_values(optimizer: Optimizer) -> list[Value]:
    """Return the Values that the optimizer holds, other than in a closure or a global variable."""
    return list(optimizer.params) if is_builtin_optimizer(optimizer) else collect_values(optimizer)


class EagerBackend:
    """The plain loop: it calls the model once for each example."""

    def __init__(self, runners: Runners, optimizer: Optimizer, parameters: Sequence[Value]) -> None:
        self.parameters = parameters
        self._runners = runners
        self._optimizer = optimizer

    def train_batch(self, row_indices: IndexArray) -> float:
        total = sum(loss for [loss] in self._runners.training.run_eagerly(row_indices))
        if not isinstance(total, Value) and total != 0:
            raise TypeError("The loss has no gradient. Compute it from Values, not from .data.")
        self._optimizer.zero_grad()
        as_value(total / len(row_indices)).backward()
        self._optimizer.step()
        return as_value(total).data

    def evaluate(self) -> float:
        return float(self._runners.validation.evaluate(program=None).mean())

    def get_weights(self) -> FloatArray:
        return np.array(get_numbers(self.parameters))

    def write_back(self, include_gradients: bool = False) -> None:
        """Do nothing, since the Values are always up to date."""


class HybridBackend(EagerBackend):
    """Computes gradients on arrays, and passes them to a custom optimizer through `.grad`."""

    def __init__(
        self,
        runners: Runners,
        optimizer: Optimizer,
        parameters: Sequence[Value],
        programs: Programs,
    ) -> None:
        super().__init__(runners, optimizer, parameters)
        self._programs = programs
        self._inputs = programs.training.pack_inputs([t.array for t in runners.training.tables])

    def train_batch(self, row_indices: IndexArray) -> float:
        program = self._programs.training
        program.load_values()
        try:
            with raise_float_errors():
                losses = program.differentiate(self._inputs.take(row_indices, axis=0))
        except FloatingPointError:  # an eager step names the op that failed, if one really did
            return super().train_batch(row_indices)
        self._optimizer.zero_grad()
        for parameter, gradient in zip(self.parameters, program.gradient.tolist()):
            parameter.grad = (parameter.grad or 0.0) + gradient
        self._optimizer.step()
        self._runners.training.progress.advance(len(row_indices))
        return float(sum(losses.tolist()[0]))

    def evaluate(self) -> float:
        self._programs.validation.load_values()
        return float(self._runners.validation.evaluate(self._programs.validation).mean())


class VectorizedBackend:
    """Runs whole steps on arrays. The Values are out of date until `write_back` is called."""

    def __init__(
        self,
        runners: Runners,
        optimizer: SGD | Adam,
        parameters: Sequence[Value],
        programs: Programs,
    ) -> None:
        self.parameters = parameters
        self._runners = runners
        self._optimizer = optimizer
        self._program = programs.training
        self._validation_program = programs.validation
        self._inputs = self._program.pack_inputs([t.array for t in runners.training.tables])
        self._are_values_stale = False

    def train_batch(self, row_indices: IndexArray) -> float:
        total = self._train_batch_on_arrays(row_indices)
        if total is None:
            return self._train_batch_eagerly(row_indices)
        self._runners.training.progress.advance(len(row_indices))
        return total

    def evaluate(self) -> float:
        self._validation_program.weights[:] = self._program.weights
        return float(self._runners.validation.evaluate(self._validation_program).mean())

    def get_weights(self) -> FloatArray:
        return self._program.weights.copy()

    def write_back(self, include_gradients: bool = False) -> None:
        if not self._are_values_stale:
            return
        self._program.store_weights()
        self._are_values_stale = False
        if include_gradients:
            for parameter, gradient in zip(self.parameters, self._program.gradient.tolist()):
                parameter.grad = gradient

    @raise_float_errors()
    def _train_batch_on_arrays(self, row_indices: IndexArray) -> float | None:
        """Take the step, or return None if a loss or a gradient is undefined."""
        program = self._program
        try:
            losses = program.differentiate(self._inputs.take(row_indices, axis=0))
        except FloatingPointError:
            return None
        self._are_values_stale = True
        self._optimizer.update(program.weights, program.gradient)
        return float(sum(losses.tolist()[0]))

    def _train_batch_eagerly(self, row_indices: IndexArray) -> float:
        """Redo a batch that failed on arrays. That names the op at fault, if there is one."""
        self.write_back()
        eager_backend = EagerBackend(self._runners, self._optimizer, self.parameters)
        total = eager_backend.train_batch(row_indices)
        self._program.load_values()
        return total
