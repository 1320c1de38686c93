"""`Program`: a compiled function of one example, which runs on batches of data."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from autograd import Value
from autograd.extend import FloatArray, get_numbers, set_numbers

from ..data import NumericArray
from .buffers import allocate_buffers
from .executor import Executor, Task
from .grouping import group_nodes
from .tracer import Example, ExampleFunction, Trace, trace_function

MAX_CHUNK_CELL_COUNT = 250_000  # bounds the memory that one chunk of examples uses
MIN_CHUNK_SIZE = 16

# In this context NumPy raises FloatingPointError where Python's floats would raise.
raise_float_errors = partial(np.errstate, all="raise", under="ignore")


def compile_function(
    function: ExampleFunction, example: Example, parameters: Sequence[Value]
) -> Program:
    """Return a program that computes what `function(*example)` does, for any examples."""
    return Program(trace_function(function, example), parameters)


class Program:
    """Computes a trace's outputs, and their gradient with respect to `parameters`.

    Attributes:
        weights: The program's own copy of the parameters' numbers.
        gradient: The result of the last `differentiate`, in the same order.
        chunk_size: How many examples fit in the memory limit at once.
    """

    def __init__(self, trace: Trace, parameters: Sequence[Value]) -> None:
        self.trace = trace
        self._parameters = parameters
        graph = group_nodes(trace, parameters)
        self._layout = layout = allocate_buffers(graph, trace.input_blocks, parameters)
        self._executors: dict[int, Executor] = {}  # by batch size

        self._shared = np.array(get_numbers(layout.shared_contents))
        self._shared_grads = np.zeros_like(self._shared)
        self.weights = self._shared[: len(parameters)]
        self.gradient = self._shared_grads[: len(parameters)]

        data_block_count = len(layout.input_spans) - sum(map(len, trace.random_inputs.values()))
        self._data_spans = layout.input_spans[:data_block_count]
        self._random_spans = layout.input_spans[data_block_count:]
        self._data_width = self._data_spans[-1].stop

        read_count = sum(len(rows.indices) for rows in layout.list_reads() if rows.is_batched)
        cells_per_example = len(layout.batched_contents) + read_count
        self.chunk_size = max(MIN_CHUNK_SIZE, MAX_CHUNK_CELL_COUNT // cells_per_example)

    def load_values(self) -> None:
        """Read the current numbers of the parameters and of the frozen Values."""
        self._shared[:] = get_numbers(self._layout.shared_contents)

    def store_weights(self) -> None:
        """Write `weights` to the parameters."""
        set_numbers(self._parameters, self.weights.tolist())

    def pack_inputs(self, arguments: Sequence[NumericArray]) -> FloatArray:
        """Return a row for each example, with its arguments and the inputs derived from them."""
        packed = np.ones((len(arguments[0]), self._data_width))  # the gaps are the bias inputs
        spans = iter(self._data_spans)
        for argument in arguments:
            packed[:, next(spans)] = argument
        for function, placeholders in self.trace.derived_inputs:
            target_columns = arguments[-1].T.astype(float).tolist()
            results = list(map(cache(function), *target_columns))  # many targets are equal
            if placeholders:
                packed[:, next(spans)] = results
        return packed

    def evaluate(self, inputs: FloatArray) -> FloatArray:
        """Return the outputs for each row of packed inputs, or raise FloatingPointError."""
        executor = self._load_batch(inputs)
        with raise_float_errors():
            self._run_tasks(executor.forward_tasks, executor)
        if not np.isfinite(executor.outputs).all():  # a matrix product can overflow silently
            raise FloatingPointError("An output is not finite.")
        return executor.outputs.T.copy()

    def differentiate(self, inputs: FloatArray) -> FloatArray:
        """Set `gradient` to that of the mean output, and return a column of outputs per example.

        Call it inside `raise_float_errors()`. The next call overwrites the returned array.
        """
        executor = self._load_batch(inputs)
        self._run_tasks(executor.all_tasks, executor, self.gradient)
        return executor.outputs

    def _load_batch(self, inputs: FloatArray) -> Executor:
        """Return the executor for this batch size, with its inputs filled in."""
        batch_size = len(inputs)
        executor = self._executors.get(batch_size)
        if executor is None:
            executor = Executor(
                self._layout, self._shared, self._shared_grads, batch_size, self._data_width
            )
            self._executors[batch_size] = executor
        executor.inputs[...] = inputs
        if self._random_spans:
            self._draw_random_inputs(executor.values.batched)
        return executor

    def _draw_random_inputs(self, batched: FloatArray) -> None:
        spans = iter(self._random_spans)
        for rng, random_inputs in self.trace.random_inputs.items():
            # One example makes all its draws before the next, as in an eager run.
            draw_count = sum(len(placeholders) for _, placeholders in random_inputs)
            draws = rng.random((batched.shape[1], draw_count)).T
            for transform, placeholders in random_inputs:
                batched[next(spans)] = transform(draws[: len(placeholders)])
                draws = draws[len(placeholders) :]

    @staticmethod
    def _run_tasks(tasks: Sequence[Task], executor: Executor, *gradients: FloatArray) -> None:
        """Run the tasks. An error counts only if it reaches a node's number or the gradients."""
        try:
            for task in tasks:
                task()
        except FloatingPointError:  # perhaps in an unused local gradient, as for √x of a 0 in X
            with np.errstate(all="ignore"):
                for task in tasks:
                    task()
            if not all(np.isfinite(array).all() for array in (*executor.values, *gradients)):
                raise
