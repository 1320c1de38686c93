"""The cell for each value, gradient and local gradient of a lesson."""

import numpy as np

from ...ir import MatrixNode, Node, ScalarEdge
from ...symbolic import Constant, Equation, Expr, join_sides, make_given_equation
from .cells import Cell, CellKind, CellState, Table, make_static_cell, wrap_text
from .matrices import MatrixFormatter, select_matrix_kind
from .styles import StyleName
from .timeline import Timeline

_MAX_LAYER_COUNT = 3  # with more layers, every matrix in the graph is a heatmap
_MAX_HEADER_LENGTH = 30  # in characters
_MAX_LOCAL_FORMULA_LENGTH = 24  # in characters, with its symbol


class CellFactory:
    """Makes cells whose tracks follow `timeline`."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._lesson = timeline.lesson
        self._index = timeline.lesson.index
        self._gradients = timeline.lesson.gradients
        self._printer = timeline.printer
        self._matrix_formatter = MatrixFormatter(timeline)

    def make_header(self, symbol: Expr, formula: Expr | None, style: StyleName) -> Cell:
        """Return a cell such as "h = w·x"."""
        definition = self._printer.format_definition(symbol, formula)
        return make_static_cell(wrap_text(definition, _MAX_HEADER_LENGTH), style)

    def make_value(self, node: Node, style: StyleName = StyleName.VALUE, name: str = "") -> Cell:
        """Return the cell for a scalar's number, such as "0.5 → 0.35", after `name` if given."""
        forward_step = self._index.get_forward_step(node)
        update_steps = self._index.get_updates(node).keys()

        def get_state(time: int) -> CellState:
            text = wrap_text(join_sides(name, self._format_value(node, time)))
            is_new = time in update_steps or time == forward_step > 0
            return CellState(text, StyleName.RESULT if is_new else style)

        return Cell(self._timeline.make_track(get_state, [forward_step, *update_steps]))

    def make_named_value(self, node: Node, style: StyleName, shows_formula: bool = False) -> Cell:
        """Return a cell such as "w = 0.5" or "h = σ(z) = 0.6", for a scalar with no header."""
        formula = node.formula if shows_formula else None
        return self.make_value(node, style, self._printer.format_definition(node.symbol, formula))

    def make_matrix_value(self, node: MatrixNode) -> Cell:
        """Return the cell for a matrix's numbers."""
        kind = self._select_kind(node)
        forward_step = self._index.get_forward_step(node)
        event_times = {forward_step}.union(*map(self._index.get_updates, node.entries))

        def get_state(time: int) -> CellState:
            numbers = None
            if time >= forward_step:
                value_time = self._timeline.get_value_time(time)
                numbers = np.asarray(self._lesson.get_value_at(node, value_time))
            text = self._matrix_formatter.format_matrix(node.symbol, numbers, kind)
            is_new = time > 0 and time in event_times
            return CellState(text, StyleName.RESULT if is_new else StyleName.VALUE)

        return Cell(self._timeline.make_track(get_state, event_times), kind, node.entries)

    def make_gradient(self, node: Node) -> list[Cell]:
        """Return the cell for the gradient of `node`, or no cell if that is not shown."""
        timeline = self._timeline
        gradient_step = self._index.get_gradient_step(node)
        if gradient_step not in timeline.shown_steps:
            return []
        kind = self._select_kind(node)
        read_times = set(timeline.get_read_times(node))
        write_times = set(map(self._index.get_edge_step, self._gradients.get_incoming(node)))
        first_write_time = min(write_times, default=0)

        def get_state(time: int) -> CellState:
            is_complete = timeline.is_known(gradient_step, time)
            if time > 0 and time in write_times:
                style = StyleName.NEW_GRADIENT
            elif is_complete and time in read_times:
                style = StyleName.UPSTREAM_GRADIENT
            elif is_complete:
                style = StyleName.FINAL_GRADIENT
            elif timeline.is_known(first_write_time, time):
                style = StyleName.PARTIAL_GRADIENT
            else:
                style = StyleName.UNKNOWN_GRADIENT
            return CellState(self._format_gradient(node, kind, time), style)

        track = timeline.make_track(get_state, [gradient_step, *write_times, *read_times])
        return [Cell(track, kind, node.entries)]

    def make_gradient_header(self, matrix: MatrixNode) -> Cell:
        """Return the name of a matrix's gradient. The first one has its formula, as δ = p − y."""
        step = self._lesson.steps[self._index.get_gradient_step(matrix) - 1]
        starts_backward_pass = step.node is matrix and not step.read_node
        shows_formula = starts_backward_pass and not self._timeline.is_blank
        formula = step.equation.formula if shows_formula else None
        return self.make_header(self._gradients.symbols[matrix], formula, StyleName.ACTIVE)

    def make_local_gradient(self, edge: ScalarEdge, shows_formula: bool = False) -> Cell:
        """Return a cell such as "∂h/∂w = x = 2". Its number is known once the source's is."""
        symbol = self._printer.format_message(edge.local_symbol)
        number = self._printer.format_number(edge.local_symbol.display_value)
        formula = ""
        if shows_formula and not isinstance(edge.local_formula, Constant):
            formula = self._printer.format_formula(edge.local_formula, edge.local_symbol)
        if len(symbol + formula) > _MAX_LOCAL_FORMULA_LENGTH:
            formula = ""
        forward_step = self._index.get_forward_step(edge.source)
        edge_step = self._index.get_edge_step(edge)

        def get_state(time: int) -> CellState:
            if self._timeline.is_known(forward_step, time):
                text = join_sides(symbol, formula, number)
            else:
                text = join_sides(symbol, formula or "?")
            quiz_text = f"{symbol} = ?" if time < edge_step else ""
            return CellState(text, StyleName.LOCAL_GRADIENT, quiz_text)

        return Cell(self._timeline.make_track(get_state, [forward_step, edge_step]))

    def make_chain_product(self, edge: ScalarEdge) -> Table:
        """Return the row "upstream × local = contribution", empty until the step of `edge`."""
        edge_step = self._index.get_edge_step(edge)

        def make_cell(text: str, highlight: StyleName, highlight_times: list[int]) -> Cell:
            def get_state(time: int) -> CellState:
                if not self._timeline.is_known(edge_step, time):
                    return CellState("")
                style = highlight if time in highlight_times else StyleName.FINAL_GRADIENT
                return CellState(text, style)

            return Cell(self._timeline.make_track(get_state, [edge_step, *highlight_times]))

        upstream, local, contribution = (
            self._printer.format_number(symbol.display_value)
            for symbol in (edge.upstream_gradient, edge.local_symbol, edge.contribution)
        )
        factor = f"({local})" if local.startswith("−") else local
        read_times = list(self._timeline.get_read_times(edge.source))
        row = [
            make_cell(upstream, StyleName.UPSTREAM_GRADIENT, read_times),
            make_cell(f"× {factor} = {contribution}", StyleName.ACTIVE, [edge_step]),
        ]
        return Table([row], has_fixed_size=True)

    def _select_kind(self, node: Node) -> CellKind:
        if not isinstance(node, MatrixNode):
            return CellKind.TEXT
        is_deep = len(self._lesson.graph.matrix_layers) > _MAX_LAYER_COUNT
        if is_deep and not self._timeline.is_blank:
            return CellKind.HEATMAP
        return select_matrix_kind(node.symbol)

    def _format_value(self, node: Node, time: int) -> str:
        """Return a scalar's number at `time`, such as "?", "0.5 → 0.35" or "0 (off)"."""
        forward_step = self._index.get_forward_step(node)
        update_steps = self._index.get_updates(node)
        if time >= forward_step:
            digits = None if node.formula else make_given_equation(node.symbol).min_digits
            text = self._printer.format_number(node.symbol.display_value, digits)
        else:
            text = "?" if forward_step in self._timeline.shown_steps else ""

        if any(step_number <= time for step_number in update_steps):
            text += " → " + self._printer.format_number(self._lesson.get_value_at(node, time))
        elif self._timeline.is_blank and update_steps and text:
            text += " → ?"
        if time >= forward_step and self._lesson.is_relu_off(node, time):
            text += " (off)"
        return text

    def _format_gradient(self, node: Node, kind: CellKind, time: int) -> str:
        """Return a gradient at `time`, such as "∂L/∂h = 0.24 + …" while paths are missing."""
        gradient = self._gradients.symbols[node]
        is_complete = self._timeline.is_known(self._index.get_gradient_step(node), time)
        if kind.is_matrix:
            numbers = gradient.matrix if is_complete else None
            return self._matrix_formatter.format_matrix(gradient, numbers, kind)
        if is_complete:
            return self._printer.format_message(Equation(gradient))
        contributions = [
            float(edge.contribution.display_value)
            for edge in self._gradients.get_scalar_incoming(node)
            if self._timeline.is_known(self._index.get_edge_step(edge), time)
        ]
        partial_sum = f"{self._printer.format_number(sum(contributions))} + …"
        return join_sides(
            self._printer.format_message(gradient), partial_sum if contributions else "?"
        )
