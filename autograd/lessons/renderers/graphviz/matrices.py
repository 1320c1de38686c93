"""The text of a matrix cell: its numbers or, if there are too many, a heatmap."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from autograd.extend import FloatArray

from ...ir import MatrixNode, NodeRole
from ...symbolic import Expr, Printer, is_large_matrix
from .cells import CellKind
from .timeline import Timeline

MAX_MATRIX_LENGTH = 6  # a matrix with more rows or columns is a heatmap
_ZERO_LEVEL = 4  # of a heatmap, which has this many levels on each side


def select_matrix_kind(matrix: Expr) -> CellKind:
    is_large = max(matrix.matrix.shape) > MAX_MATRIX_LENGTH
    return CellKind.HEATMAP if is_large else CellKind.MATRIX


class MatrixFormatter:
    """Formats the matrices of one lesson. All their gradients share one heatmap scale."""

    def __init__(self, timeline: Timeline) -> None:
        lesson = timeline.lesson
        self._printer = timeline.printer
        self._gradients = {
            lesson.gradients.symbols[node]
            for node in lesson.graph.nodes
            if isinstance(node, MatrixNode) and lesson.index.get_gradient_step(node)
        }
        self._probabilities = {
            node.symbol
            for node in lesson.graph.nodes
            if isinstance(node, MatrixNode) and node.rows[0][0].role is NodeRole.PROBABILITY
        }

    def format_matrix(self, matrix: Expr, numbers: FloatArray | None, kind: CellKind) -> str:
        """Return the text of a cell for `matrix` that holds `numbers`, or "?" for None."""
        if numbers is None:
            return _join_entries(matrix.matrix, lambda _: "?")
        if kind is CellKind.MATRIX:
            return _join_entries(numbers, self._printer.format_number)
        if matrix in self._probabilities:
            return format_heatmap(numbers, 1)  # as the targets beside them are
        scale = self._gradient_scale if matrix in self._gradients else _get_magnitude(matrix)
        return format_heatmap(numbers, scale)

    @cached_property
    def _gradient_scale(self) -> float:
        return max(map(_get_magnitude, self._gradients))


class EquationMatrixFormatter:
    """Formats the matrices of one equation. Its heatmaps share one scale."""

    def __init__(self, matrices: Sequence[FloatArray], printer: Printer) -> None:
        self._printer = printer
        # Vectors are narrow, so an equation of nothing else has room for more of their numbers.
        self._has_only_short_vectors = all(
            min(matrix.shape) == 1 and not is_large_matrix(matrix) for matrix in matrices
        )
        heatmaps = [matrix for matrix in matrices if self.select_kind(matrix) is CellKind.HEATMAP]
        self._scale = max((float(abs(matrix).max()) for matrix in heatmaps), default=0.0)

    def select_kind(self, matrix: FloatArray) -> CellKind:
        fits = self._has_only_short_vectors or max(matrix.shape) <= MAX_MATRIX_LENGTH
        return CellKind.MATRIX if fits else CellKind.HEATMAP

    def format_matrix(self, matrix: FloatArray) -> str:
        if self.select_kind(matrix) is CellKind.MATRIX:
            return _join_entries(matrix, self._printer.format_number)
        return format_heatmap(matrix, self._scale)

    def describe_scale(self) -> list[str]:
        """Return a remark that gives the range of the heatmaps, or none if nothing is coloured."""
        if not self._scale:
            return []
        limit = self._printer.format_number(self._scale)
        return [f"the colours run from −{limit} (blue) to {limit} (red)"]


def format_heatmap(numbers: FloatArray, scale: float) -> str:
    """Return the level of each number. A magnitude of `scale` is darkest, and only 0 is neutral."""
    strengths = np.ceil(_ZERO_LEVEL * np.sqrt(abs(numbers) / (scale or 1))).clip(max=_ZERO_LEVEL)
    return _join_entries(_ZERO_LEVEL + np.sign(numbers) * strengths, "{:.0f}".format)


def _get_magnitude(matrix: Expr) -> float:
    return float(abs(matrix.matrix).max())


def _join_entries(numbers: FloatArray, format_entry: Callable[[float], str]) -> str:
    text = "\n".join(" ".join(map(format_entry, row)) for row in numbers.tolist())
    return text.replace("nan", "?")
