"""Which step computes, reads or changes each node and edge. Step number 0 means none."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..ir import Edge, GradientTable, Node
from .records import EdgeStep, ForwardStep, LessonStep, MatrixStep, SummaryStep, UpdateStep


@dataclass(frozen=True, eq=False)
class StepIndex:
    """The step numbers of nodes and edges, including the entries of matrices."""

    forward_steps: Mapping[Node, int]
    gradient_steps: Mapping[Node, int]
    edge_steps: Mapping[Edge, int]
    read_steps: Mapping[Node, Sequence[int]]
    updates: Mapping[Node, Mapping[int, float]]

    def get_forward_step(self, node: Node) -> int:
        """Return the step that computes the number of `node`."""
        return self.forward_steps.get(node, 0)

    def get_gradient_step(self, node: Node) -> int:
        """Return the step after which the gradient of `node` is complete."""
        return self.gradient_steps.get(node, 0)

    def get_edge_step(self, edge: Edge) -> int:
        """Return the step that passes a gradient along `edge`."""
        return self.edge_steps.get(edge, 0)

    def get_read_steps(self, node: Node) -> Sequence[int]:
        """Return the steps that read the stored gradient of `node`."""
        return self.read_steps.get(node, ())

    def get_updates(self, node: Node) -> Mapping[int, float]:
        """Return the new number of a scalar `node`, by each step that changes it."""
        return self.updates.get(node, {})


class StepIndexBuilder:
    """Indexes steps one at a time. `index` is a live view of those added so far."""

    def __init__(self, gradients: GradientTable) -> None:
        self._gradients = gradients
        self._forward_steps: dict[Node, int] = {}
        self._gradient_steps: dict[Node, int] = {}
        self._edge_steps: dict[Edge, int] = {}
        self._read_steps = defaultdict[Node, list[int]](list)
        self._updates = defaultdict[Node, dict[int, float]](dict)
        self.index = StepIndex(
            self._forward_steps,
            self._gradient_steps,
            self._edge_steps,
            self._read_steps,
            self._updates,
        )

    def add_seed(self, output: Node, forward_step_count: int) -> None:
        """Record that ∂L/∂L = 1 is known as soon as the forward pass ends."""
        self._gradient_steps[output] = forward_step_count

    def add_step(self, step: LessonStep) -> None:
        if step.read_node:
            self._read_steps[step.read_node].append(step.number)
        match step:
            case ForwardStep():
                self._forward_steps |= dict.fromkeys([step.node, *step.node.entries], step.number)
            case EdgeStep():
                self._edge_steps[step.edge] = step.number
                if step.edge.is_last:
                    self._gradient_steps[step.node] = step.number
            case MatrixStep():
                self._add_matrix_step(step)
            case UpdateStep() | SummaryStep():
                for node, number in step.new_values.items():
                    self._updates[node][step.number] = number

    def _add_matrix_step(self, step: MatrixStep) -> None:
        for matrix in filter(None, [step.node, step.activation_node]):
            for node in (matrix, *matrix.entries):
                self._gradient_steps[node] = step.number
                for edge in self._gradients.get_incoming(node):
                    self._edge_steps[edge] = step.number


def index_steps(steps: Iterable[LessonStep], output: Node, gradients: GradientTable) -> StepIndex:
    """Index the steps of a lesson whose backward pass, if it has one, starts from `output`."""
    builder = StepIndexBuilder(gradients)
    for step in steps:
        builder.add_step(step)
        if isinstance(step, ForwardStep) and gradients.symbols:
            builder.add_seed(output, step.number)
    return builder.index
