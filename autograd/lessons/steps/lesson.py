"""The result of the pipeline, which is all that grading and the renderers read."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..ir import DisplayGraph, GradientTable, MatrixNode, Node, ScalarNode, is_relu_off, map_table
from ..options import View
from ..symbolic import Message, Number, Printer, Symbol
from .index import StepIndex
from .records import LessonStep, StepKind, UpdateStep


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Lesson:
    """One forward pass, one backward pass and any updates. Time t is the moment after t steps."""

    view: View
    printer: Printer  # for plain text, with the digits that the user asked for
    graph: DisplayGraph
    gradients: GradientTable
    steps: tuple[LessonStep, ...]
    index: StepIndex
    wrt_nodes: tuple[ScalarNode, ...]  # empty if every gradient is asked for
    updated_nodes: tuple[ScalarNode, ...]

    @cached_property
    def learning_rate(self) -> Symbol | None:
        """η, if there is an update."""
        updates = (step for step in self.steps if isinstance(step, UpdateStep))
        return next((step.learning_rate for step in updates), None)

    def get_heading(self, step: LessonStep) -> Message:
        return t"Step {step.number} of {len(self.steps)}, {step.kind.value}: {step.title}"

    def get_givens(self) -> list[Symbol]:
        """Return the symbols whose numbers the problem states."""
        symbols = [node.symbol for node in self.graph.nodes if not node.formula]
        return [*symbols, self.learning_rate] if self.learning_rate else symbols

    def get_worksheet_steps(self) -> list[LessonStep]:
        """Return the steps that a blank sheet asks: with `wrt`, those gradients and the update."""
        if not self.wrt_nodes:
            return list(self.steps)
        numbers = set(map(self.index.get_gradient_step, self.wrt_nodes))
        return [
            step for step in self.steps if step.number in numbers or step.kind is StepKind.UPDATE
        ]

    def get_value_at(self, node: Node, time: int) -> Number:
        """Return the number of `node`, with the updates up to `time` applied."""
        if isinstance(node, MatrixNode):
            return np.array(map_table(partial(self.get_value_at, time=time), node.rows))
        updates = self.index.get_updates(node)
        numbers = [number for step_number, number in updates.items() if step_number <= time]
        return numbers[-1] if numbers else node.symbol.display_value

    def is_relu_off(self, node: Node, time: int) -> bool:
        """Return whether `node` is 0 at `time` because its ReLU is off."""
        return is_relu_off(node, partial(self.get_value_at, time=time))
