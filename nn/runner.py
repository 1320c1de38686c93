"""`ModelRunner`: run a model, with or without a loss, over the rows of a data set."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from autograd import UndefinedError, Value
from autograd.extend import FloatArray, Scalar, get_numbers, is_number, pause_garbage_collector

from .builtin import is_builtin_loss, is_builtin_model
from .data import Table
from .losses import LossFunction
from .modes import use_mode
from .module import Module
from .progress import Progress
from .validation import read_scalars
from .vectorize import Program, TraceError, compile_and_verify, compile_function

EAGER_CHUNK_SIZE = 1024  # the rows whose results are converted to an array at once


class ModelRunner:
    """Computes each example's outputs or, if it has a loss, each example's loss.

    `modules` is the model followed by its submodules. `tables` holds the inputs, and the targets
    too if there is a loss. To run *eagerly* is to call the model once for each example.
    """

    def __init__(
        self,
        modules: Sequence[Module],
        tables: Sequence[Table],
        progress: Progress,
        loss: LossFunction | None = None,
        training: bool = False,
    ) -> None:
        self.tables = tables
        self.progress = progress
        self.has_scalar_output = False  # known once the model has run
        self._modules = modules
        self._loss = loss
        self._training = training

    def compile(self, parameters: Sequence[Value], force_trace: bool) -> Program | None:
        """Return a program that runs whole batches, or None if examples must run eagerly.

        Custom code is compiled only with `force_trace`, and is then verified on a few rows.
        """
        has_builtin_loss = self._loss is None or is_builtin_loss(self._loss)
        with use_mode(self._modules, self._training), pause_garbage_collector():
            if has_builtin_loss and is_builtin_model(self._modules[0]):
                with suppress(TraceError, UndefinedError):  # an eager run reports any real error
                    return compile_function(self._compute, self._get_example(0), parameters)
            elif force_trace:
                examples = [self._get_example(index) for index in self._select_sample_rows()]
                return compile_and_verify(self._compute, examples, parameters)
        return None

    def run_eagerly(self, row_indices: Iterable[int]) -> list[list[Scalar]]:
        """Return the results for these rows, with their graphs."""
        with use_mode(self._modules, self._training):
            return [self._run_example(index) for index in row_indices]

    def evaluate(self, program: Program | None) -> FloatArray:
        """Return the results as numbers, with a row for each example."""
        row_count = self.tables[0].row_count
        chunk_size = program.chunk_size if program else EAGER_CHUNK_SIZE
        chunks = [
            self._evaluate_chunk(program, range(start, min(start + chunk_size, row_count)))
            for start in range(0, row_count, chunk_size)
        ]
        return np.vstack(chunks)

    def _evaluate_chunk(self, program: Program | None, rows: range) -> FloatArray:
        if program:
            inputs = program.pack_inputs([t.array[rows.start : rows.stop] for t in self.tables])
            with suppress(FloatingPointError):
                results = program.evaluate(inputs)
                self.progress.advance(len(rows))
                return results
            program.store_weights()  # an eager run names the op that failed, if one really did
        with use_mode(self._modules, self._training):
            return np.array([get_numbers(self._run_example(index)) for index in rows])

    def _run_example(self, row_index: int) -> list[Scalar]:
        results = list(self._compute(*self._get_example(row_index)))
        self.progress.advance(1, is_eager=True)
        return results

    def _get_example(self, row_index: int) -> list[object]:
        return [table.get_example(row_index) for table in self.tables]

    def _compute(self, x: object, target: object = None) -> list[Scalar]:
        """Return one example's outputs, or a list that holds its loss."""
        output = self._modules[0](x)
        if self._loss is None:
            self.has_scalar_output = isinstance(output, Value) or is_number(output)
            return read_scalars(output, "The model's output")
        losses = read_scalars(self._loss(output, target), "The loss")
        if len(losses) != 1:
            raise ValueError(f"The loss must be one number per example, not {len(losses)}.")
        return losses

    def _select_sample_rows(self) -> list[int]:
        """Return the first, middle and last rows, and those with the extreme inputs.

        A marker for a missing entry, such as −999, is usually an extreme.
        """
        X = self.tables[0].array
        extremes = int(X.min(axis=1).argmin()), int(X.max(axis=1).argmax())
        return sorted({0, len(X) // 2, len(X) - 1, *extremes})
