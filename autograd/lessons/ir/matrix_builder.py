"""Make matrix nodes from tables of scalar nodes, and matrix formulas from tables of formulas."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import batched

import numpy as np

from ..symbolic import Call, Expr, Name, Symbol, make_call, parse_indices
from .graph import DisplayGraph
from .name_allocator import claim_name
from .nodes import MatrixNode, Node, NodeRole, ScalarNode, Table, flatten_table, map_table

_LITERAL_LETTER = "c"


class MatrixBuilder:
    """Collects matrices to add to `graph`, which does not change. `build_graph` returns a copy."""

    def __init__(self, graph: DisplayGraph) -> None:
        self.containing_matrices: dict[Node, MatrixNode] = dict(graph.containing_matrices)
        self.matrices = {_get_key(matrix.entries): matrix for matrix in graph.matrices}
        self.used_names = set(graph.used_names)
        self._graph = graph

    def build_graph(self) -> DisplayGraph:
        return replace(
            self._graph,
            matrices=tuple(self.matrices.values()),
            containing_matrices=self.containing_matrices,
            used_names=frozenset(self.used_names),
        )

    def claim_matrix_name(self, name: Name, rows: Table[ScalarNode]) -> Name:
        """Return `name` made distinct, or the name of a sole entry that is not an array's item."""
        first, *others = flatten_table(rows)
        is_array_item = "[" in first.variable and first.formula is None
        return claim_name(name, self.used_names) if others or is_array_item else first.name

    def add_matrix(
        self,
        name: Name,
        rows: Table[ScalarNode],
        formula: Expr | None = None,
        can_be_vector: bool = True,
    ) -> MatrixNode:
        """Add the matrix that stands for `rows`. `name` must have been claimed."""
        entries = list(flatten_table(rows))
        numbers = np.array(map_table(lambda entry: entry.symbol.display_value, rows))
        user_indices = [parse_indices(entry.variable)[-2:] for entry in entries]
        transposed_indices = [(column, row) for row, column in np.ndindex(numbers.shape)]
        matrix = MatrixNode(
            symbol=Symbol(name, numbers, is_fixed=entries[0].symbol.is_fixed),
            formula=formula,
            statements=tuple(statement for entry in entries for statement in entry.statements),
            rows=rows,
            is_vector=can_be_vector and len(rows[0]) == 1,
            is_transposed=len(entries) > 1 and user_indices == transposed_indices,  # as in X @ W
        )
        self.matrices[_get_key(entries)] = matrix
        self.containing_matrices |= dict.fromkeys(entries, matrix)
        return matrix

    def stack_formulas(self, table: Table[Expr]) -> Expr | None:
        """Return p − y for p₁ − y₁, p₂ − y₂ and p₃ − y₃, or None if they differ in form."""
        exprs = list(flatten_table(table))
        first = exprs[0]
        key = tuple(expr.key for expr in exprs)
        if key in self.matrices:
            return self.matrices[key].symbol
        if len({(expr.op, len(expr.args)) if isinstance(expr, Call) else () for expr in exprs}) > 1:
            return None
        if not isinstance(first, Call):
            return first if len(set(key)) == 1 else self._stack_plain_numbers(table)
        stacked = [
            self.stack_formulas(tuple(batched(args, len(table[0]))))
            for args in zip(*(expr.args for expr in exprs))
        ]
        return make_call(first.op, *filter(None, stacked)) if all(stacked) else None

    def _stack_plain_numbers(self, table: Table[Expr]) -> Symbol | None:
        """Make a new matrix of floats, such as targets or dropout's factors, if they are that."""
        exprs = list(flatten_table(table))
        nodes = list(map(self._graph.find_node, exprs))
        letter, *other_letters = {node.name.base if node else _LITERAL_LETTER for node in nodes}
        is_plain = all(expr.is_fixed for expr in exprs)
        if other_letters or not is_plain or any(node in self.containing_matrices for node in nodes):
            return None
        name = claim_name(Name(letter), self.used_names)
        entries = [
            node if isinstance(node, ScalarNode) else self._make_literal(expr, name, position)
            for position, (expr, node) in enumerate(zip(exprs, nodes), 1)
        ]
        return self.add_matrix(name, tuple(batched(entries, len(table[0])))).symbol

    def _make_literal(self, constant: Expr, matrix_name: Name, position: int) -> ScalarNode:
        name = claim_name(matrix_name.append_subscript(position), self.used_names)
        return ScalarNode(symbol=Symbol(name, constant.value, is_fixed=True), role=NodeRole.LITERAL)


def _get_key(entries: Iterable[ScalarNode]) -> tuple[Hashable, ...]:
    """Return the `Expr.key` of each entry as formulas have it, where a literal is a Constant."""
    return tuple(
        entry.symbol.scalar if entry.role is NodeRole.LITERAL else entry.symbol.key
        for entry in entries
    )
