"""The forward pass: one step for each node that has a formula."""

from collections.abc import Iterator

from ..ir import DisplayGraph, MatrixNode, Node, NodeRole, ScalarNode
from ..symbolic import Equation, Message
from . import notes
from .branching import describe_comparison
from .records import ForwardStep, Label, LabelRole


def generate_forward_steps(graph: DisplayGraph) -> tuple[ForwardStep, ...]:
    """Emit the steps in the order of `graph.nodes`."""
    steps: list[ForwardStep] = []
    comparison_notes = describe_comparison(graph)
    for node in graph.nodes:
        if node.formula is None:
            continue
        remarks = list(_describe_node(node, graph))
        if node in comparison_notes:
            remarks.append(comparison_notes[node])
        is_normalizer = isinstance(node, ScalarNode) and node.role is NodeRole.NORMALIZER
        step = ForwardStep(
            number=len(steps) + 1,
            title=t"compute {node.symbol}",
            node=node,
            equation=Equation(node.symbol, node.formula, shows_arguments=is_normalizer),
            question_formula=node.formula,
            labels={node.symbol: Label(LabelRole.RESULT)},
            notes=tuple(remarks),
        )
        steps.append(step)
    return tuple(steps)


def _describe_node(node: Node, graph: DisplayGraph) -> Iterator[Message]:
    if not isinstance(node, MatrixNode):
        yield from notes.describe_branches(node.formula.walk() if node.formula else ())
    elif node is graph.matrix_layers[0].weighted_sum:
        transposed = [matrix for matrix in graph.matrices if matrix.is_transposed]
        yield from map(notes.describe_transpose, transposed)
    elif inactive := notes.describe_inactive_relus(node):
        yield inactive
