"""Show each `.grad` as it is, and mark those that differ from one backward pass."""

from math import isclose

import numpy as np

from autograd.extend import UndefinedError, as_float

from ...ir import MatrixNode, Node, ScalarNode, map_table
from ...steps import Lesson
from ...symbolic import NEGLIGIBLE_MAGNITUDE
from .cells import Cell, make_static_cell
from .detail import is_value_node
from .node_cells import CellFactory
from .styles import StyleName


def get_current_grad(node: ScalarNode) -> float:
    """Return the `.grad` of the Value behind `node`."""
    assert node.value is not None
    grad = node.value.grad
    try:
        return as_float(grad)
    except (TypeError, UndefinedError) as error:
        raise ValueError(f"{node.name}.grad must be a finite number, got {grad!r}.") from error


def has_grad(lesson: Lesson, node: Node) -> bool:
    """Return whether `lesson` computes the gradient of `node`, and it stands for Values."""
    if isinstance(node, MatrixNode):
        return all(has_grad(lesson, entry) for entry in node.entries)
    return is_value_node(node) and bool(lesson.index.get_gradient_step(node))


def is_grad_mismatched(lesson: Lesson, node: Node) -> bool:
    """Return whether a `.grad` of `node` differs from its gradient, to the digits shown."""
    if not isinstance(node, ScalarNode):
        return any(is_grad_mismatched(lesson, entry) for entry in node.entries)
    current = get_current_grad(node)
    expected = lesson.gradients.symbols[node]
    format_number = lesson.printer.format_number
    if format_number(current) == format_number(expected.display_value):
        return False
    is_rounding_error = expected.display_value == 0 and abs(current) < NEGLIGIBLE_MAGNITUDE
    return not (is_rounding_error or isclose(current, expected.scalar))


class CurrentGradCellFactory(CellFactory):
    """Makes cells in which each gradient is the `.grad` of the user's Value."""

    def make_gradient(self, node: Node) -> list[Cell]:
        if not has_grad(self._lesson, node):
            return []
        style = self._select_style(node, StyleName.FINAL_GRADIENT)
        if isinstance(node, ScalarNode):
            number = self._printer.format_number(get_current_grad(node))
            text = f"{node.name}.grad = {number}{self._format_mismatch(node)}"
            return [make_static_cell(text, style)]
        assert isinstance(node, MatrixNode)
        grads = np.array(map_table(get_current_grad, node.rows))
        kind = self._select_kind(node)
        text = self._matrix_formatter.format_matrix(self._gradients.symbols[node], grads, kind)
        return [make_static_cell(text, style, kind)]

    def make_gradient_header(self, matrix: MatrixNode) -> Cell:
        text = f"{matrix.name}.grad{self._format_mismatch(matrix)}"
        return make_static_cell(text, self._select_style(matrix, StyleName.ACTIVE))

    def _select_style(self, node: Node, usual_style: StyleName) -> StyleName:
        return StyleName.MISMATCHED_GRAD if is_grad_mismatched(self._lesson, node) else usual_style

    def _format_mismatch(self, node: Node) -> str:
        """Return " ≠ ∂L/∂w" if the `.grad` of `node` is mismatched, and otherwise nothing."""
        if not is_grad_mismatched(self._lesson, node):
            return ""
        return f" ≠ {self._printer.format_message(self._gradients.symbols[node])}"
