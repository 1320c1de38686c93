"""Stage 4: run a layout's instructions on arrays, forward and backward, with the engine's rules."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple, cast

import numpy as np

from autograd.extend import FloatArray, RuleResult, get_numbers

from .buffers import IndexArray, Layout, MatrixProduct, Rows, RuleCall, Shape

type Task = Callable[[], object]
type ArrayRule = Callable[..., RuleResult[FloatArray]]


class Buffers(NamedTuple):
    """The two arrays that hold a program's numbers, or their gradients."""

    shared: FloatArray
    batched: FloatArray

    def select(self, rows: Rows) -> FloatArray:
        """Return the array that holds these rows."""
        return self.batched if rows.is_batched else self.shared

    def get_view(self, rows: Rows) -> FloatArray:
        """Return consecutive rows without copying them. The last axis is the batch."""
        return self.select(rows)[cast(slice, rows.span)].reshape(*rows.shape, -1)


class Executor:
    """The tasks for batches of one size. All slicing is done once, here, and not at each step.

    `shared` and `shared_grads` belong to the program, and have one entry for each shared row.
    The data fills the first `input_count` rows of the batched buffer.
    """

    def __init__(
        self,
        layout: Layout,
        shared: FloatArray,
        shared_grads: FloatArray,
        batch_size: int,
        input_count: int,
    ) -> None:
        batched = np.array(get_numbers(layout.batched_contents))[:, None].repeat(batch_size, axis=1)
        self.values = Buffers(shared[:, None], batched)
        self.inputs = batched[:input_count].T  # a row for each example
        self.forward_tasks: list[Task] = []
        self._grads = Buffers(shared_grads[:, None], np.zeros(batched.shape))
        self._shared_contributions = _count_contributions(layout, is_batched=False)
        self._batched_contributions = _count_contributions(layout, is_batched=True)
        self._has_accumulation = False

        backward_tasks = [
            self._add_matrix_product(instruction)
            if isinstance(instruction, MatrixProduct)
            else self._add_rule_call(instruction)
            for instruction in layout.instructions
        ]
        self.outputs = self._read(layout.outputs)

        # The backward pass starts from the mean, over the batch, of the sum of the outputs.
        seed = partial(np.add.at, self._grads.batched, layout.outputs.indices, 1 / batch_size)
        seed()
        reset_tasks: list[Task] = []
        if self._has_accumulation:  # otherwise each pass overwrites every gradient
            reset_tasks = [*(partial(grads.fill, 0.0) for grads in self._grads), seed]
        self.all_tasks = [*self.forward_tasks, *reset_tasks, *chain(*reversed(backward_tasks))]

    def _add_matrix_product(self, product: MatrixProduct) -> list[Task]:
        """Append the task Z = W X. Return those for ∂L/∂W = ∂L/∂Z Xᵀ and ∂L/∂X = Wᵀ ∂L/∂Z."""
        W = self._read(product.weights)[..., 0]  # the shared buffer has one column
        X = self._read(product.inputs)
        self.forward_tasks.append(partial(W.dot, X, self.values.get_view(product.result)))
        upstream = self._grads.get_view(product.result)
        tasks: list[Task] = []
        if product.weights.needs_gradient:
            destination, scatter = self._prepare_gradient(product.weights, (*W.shape, 1))
            tasks += [partial(upstream.dot, X.T, destination[..., 0]), *scatter]
        if product.inputs.needs_gradient:
            destination, scatter = self._prepare_gradient(product.inputs, X.shape)
            tasks += [partial(W.T.dot, upstream, destination), *scatter]
        return tasks

    def _add_rule_call(self, call: RuleCall) -> list[Task]:
        """Append a task that runs the rule. Return those for upstream gradient × local gradient."""
        rule = cast("ArrayRule", call.op.rule)
        arguments = [self._read(rows) for rows in call.arguments]
        result = self.values.get_view(call.result)
        upstream = self._grads.get_view(call.result)
        destinations: list[tuple[int, FloatArray]] = []
        scatter_tasks: list[Task] = []
        for index, rows in enumerate(call.arguments):
            if rows.needs_gradient and call.result.needs_gradient:
                destination, scatter = self._prepare_gradient(rows, (*rows.shape, result.shape[-1]))
                destinations.append((index, destination))
                scatter_tasks += scatter
        local_grads: Sequence[FloatArray | float] = ()

        def run_forward() -> None:
            nonlocal local_grads
            result[...], local_grads = rule(*arguments)

        def run_backward() -> None:
            for index, destination in destinations:
                np.multiply(upstream, local_grads[index], destination)

        self.forward_tasks.append(run_forward)
        return [run_backward, *scatter_tasks] if destinations else []

    def _read(self, rows: Rows) -> FloatArray:
        """Return an array that will hold these rows when the next forward task runs."""
        if rows.span:
            return self.values.get_view(rows)
        buffer = self.values.select(rows)
        indices = rows.indices.reshape(rows.shape)
        gathered = buffer[indices]
        # The indices are valid, and "clip" spares `take` a temporary copy.
        self.forward_tasks.append(partial(buffer.take, indices, 0, gathered, "clip"))
        return gathered

    def _prepare_gradient(self, rows: Rows, shape: Shape) -> tuple[FloatArray, list[Task]]:
        """Return where to write a contribution to these rows' gradients, and tasks that add it.

        The only contribution to consecutive rows is written straight to their buffer.
        """
        grads = self._grads.select(rows)
        counts = self._batched_contributions if rows.is_batched else self._shared_contributions
        if rows.span and shape[-1] == grads.shape[-1] and counts[rows.indices].max() == 1:
            return self._grads.get_view(rows), []
        self._has_accumulation = True
        contribution = np.empty(shape)
        by_row = contribution.reshape(len(rows.indices), -1)
        has_repeated_rows = np.bincount(rows.indices).max() > 1

        def accumulate() -> None:
            addend = by_row if rows.is_batched else by_row.sum(axis=1, keepdims=True)
            if has_repeated_rows:
                np.add.at(grads, rows.indices, addend)
            else:
                grads[rows.span or rows.indices] += addend

        return contribution, [accumulate]


def _count_contributions(layout: Layout, is_batched: bool) -> IndexArray:
    """Return how many contributions each row of one buffer receives in a backward pass."""
    contents = layout.batched_contents if is_batched else layout.shared_contents
    counts = np.zeros(len(contents), np.intp)
    for rows in layout.list_reads():
        if rows.is_batched == is_batched and rows.needs_gradient:
            np.add.at(counts, rows.indices, 1)
    return counts
