"""Stage 3: allocate a row in one of two buffers to every number of a grouped graph.

The batched buffer has a column for each example, and the shared buffer has a single column.
A group's results get consecutive rows, so that the next group can usually read them as a slice.
"""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograd import Value
from autograd.extend import Op, Scalar, SumGroup

from .grouping import ElementwiseGroup, Group, GroupedGraph

type IndexArray = NDArray[np.intp]
type Shape = tuple[int, ...]

_UNALLOCATED = -1


class Rows(NamedTuple):
    """The location of an argument or a result."""

    is_batched: bool  # which buffer
    indices: IndexArray
    shape: Shape  # how to arrange the rows
    span: slice | None  # the same rows, if they are consecutive
    needs_gradient: bool


class MatrixProduct(NamedTuple):
    """The instruction `result = weights @ inputs`."""

    weights: Rows
    inputs: Rows
    result: Rows

    @property
    def arguments(self) -> list[Rows]:
        """The rows that this instruction reads."""
        return [self.weights, self.inputs]


class RuleCall(NamedTuple):
    """The instruction `result = op(*arguments)`."""

    op: Op
    arguments: list[Rows]
    result: Rows


type Instruction = MatrixProduct | RuleCall


class Layout(NamedTuple):
    """The result of this stage. The parameters have the first rows of the shared buffer."""

    instructions: list[Instruction]
    input_spans: list[slice]  # the batched rows of each block of placeholders
    outputs: Rows
    shared_contents: list[Scalar]  # for each row, the Value or the constant that initialises it
    batched_contents: list[Scalar]

    def list_reads(self) -> list[Rows]:
        """Return every use of rows, as an argument or as the outputs."""
        return [self.outputs, *chain(*(step.arguments for step in self.instructions))]


def allocate_buffers(
    graph: GroupedGraph, input_blocks: Sequence[Sequence[Value]], parameters: Sequence[Value]
) -> Layout:
    """Return an instruction for each group, with rows in place of nodes."""
    allocator = _Allocator(graph, parameters)
    input_spans = [allocator.batched.allocate(block) for block in input_blocks]
    instructions = [allocator.create_instruction(group) for group in graph.groups]
    outputs = allocator.locate(graph.outputs, (len(graph.outputs),), is_batched=True)
    shared, batched = allocator.shared.contents, allocator.batched.contents
    return Layout(instructions, input_spans, outputs, shared, batched)


class _Buffer:
    """The rows of one buffer, while they are being allocated."""

    def __init__(self, is_batched: bool, leaves: Sequence[Value] = ()) -> None:
        self.contents: list[Scalar] = list(leaves)
        self._is_batched = is_batched
        self._row_by_value: dict[Scalar, int] = dict(zip(leaves, range(len(leaves))))
        self._bias_input_rows: set[int] = set()

    def allocate(self, values: Sequence[Value]) -> slice:
        """Append a row for each Value. A batched block is followed by a row of ones.

        That row is the input of a bias, so that a layer's (x₁, …, xₙ, 1) is one slice.
        """
        start, stop = len(self.contents), len(self.contents) + len(values)
        self._row_by_value.update(zip(values, range(start, stop)))
        self.contents += [0.0] * len(values)
        if self._is_batched:
            self._bias_input_rows.add(stop)
            self.contents.append(1.0)
        return slice(start, stop)

    def find_rows(self, items: Sequence[Scalar]) -> IndexArray:
        """Return each item's row. A constant or a frozen Value is given a new one."""
        lookups = map(self._row_by_value.get, items, repeat(_UNALLOCATED))
        indices = np.fromiter(lookups, np.intp, len(items))
        ends_in_one = len(items) > 1 and not isinstance(items[-1], Value) and items[-1] == 1
        if ends_in_one and indices[-2] + 1 in self._bias_input_rows:
            indices[-1] = indices[-2] + 1
        missing = np.flatnonzero(indices == _UNALLOCATED)
        indices[missing] = len(self.contents) + np.arange(len(missing))
        self.contents += map(items.__getitem__, missing.tolist())
        return indices


class _Allocator:
    """Converts groups to instructions, in the order of execution."""

    def __init__(self, graph: GroupedGraph, parameters: Sequence[Value]) -> None:
        self.shared = _Buffer(is_batched=False, leaves=parameters)
        self.batched = _Buffer(is_batched=True)
        self._graph = graph

    def create_instruction(self, group: Group) -> Instruction:
        """Locate the group's arguments, and allocate rows for its results."""
        if isinstance(group, SumGroup):
            return self._create_matrix_product(group)
        return self._create_rule_call(group)

    def locate(self, items: Sequence[Scalar], shape: Shape, is_batched: bool) -> Rows:
        """Return the rows that hold the items."""
        indices = (self.batched if is_batched else self.shared).find_rows(items)
        is_consecutive = len(indices) > 0 and (np.diff(indices) == 1).all()
        span = slice(int(indices[0]), int(indices[-1]) + 1) if is_consecutive else None
        needs_gradient = not self._graph.needs_gradient.isdisjoint(items)
        return Rows(is_batched, indices, shape, span, needs_gradient)

    def _create_matrix_product(self, layer: SumGroup) -> MatrixProduct:
        shape = len(layer.sums), len(layer.inputs)
        weights = self.locate(list(chain(*layer.weights)), shape, is_batched=False)
        inputs = self.locate(layer.inputs, shape[1:], is_batched=True)
        return MatrixProduct(
            weights, inputs, self._allocate(layer.sums, shape[:1], is_batched=True)
        )

    def _create_rule_call(self, group: ElementwiseGroup) -> RuleCall:
        nodes = list(group.arguments)
        node_shape = (len(nodes),) if len(nodes) > 1 else ()  # NumPy is faster with fewer axes
        arguments = []
        for vectors in zip(*group.arguments.values()):  # the same argument of every node
            items = list(chain(*zip(*vectors)))  # a rule expects a vector along the first axis
            shape = (len(vectors[0]), *node_shape) if group.op.vector_count else node_shape
            is_batched = not self._graph.batched.isdisjoint(items)
            arguments.append(self.locate(items, shape, is_batched))
        return RuleCall(group.op, arguments, self._allocate(nodes, node_shape, group.is_batched))

    def _allocate(self, nodes: Sequence[Value], shape: Shape, is_batched: bool) -> Rows:
        (self.batched if is_batched else self.shared).allocate(nodes)
        return self.locate(nodes, shape, is_batched)
