"""What a lesson says where the user's code may have branched on a Value's number."""

from collections.abc import Iterable
from linecache import getline

import numpy as np

from autograd.extend import (
    DataRead,
    ReadKind,
    Value,
    find_influential_read,
    get_data_read,
    has_complete_records,
)
from autograd.utils.traversal import get_children

from ..analysis import SourceGraph, find_statement
from ..ir import DisplayGraph, Node
from ..symbolic import Message

_RELU_ADVICE = "To keep a ReLU in the graph, write np.maximum(Value(0), z) or z.relu()"
_OPS_BY_COMPARING_FUNCTION = {
    "max": "maximum(a, b)",
    "min": "minimum(a, b)",
    "maximum": "maximum(a, b) for each entry",  # this and the next two are NumPy's
    "minimum": "minimum(a, b) for each entry",
    "clip": "minimum(maximum(z, low), high) for each entry",
}


def describe_comparison(graph: DisplayGraph) -> dict[Node, Message]:
    """Point out the last comparison, since it leaves no node. The key is the node to note it at."""
    for value, node in reversed(list(graph.nodes_by_value.items())):
        if comparison := _get_comparison(value, node.symbol.scalar):
            subject = t"{node.symbol}, or a Value made from it{_format_location(comparison)}"
            advice = _suggest_op(comparison)
            ending = f". {advice}" if advice else ""
            note = t"your code compared {subject}; this follows the branch taken{ending}"
            return {_find_computed_node(graph.get_matrix(node) or node, graph): note}
    return {}


def suggest_lost_relu(source: SourceGraph) -> str:
    """Return how a comparison may have broken up the layers, or "" if there was none."""
    for value, number in source.graph.numbers.items():
        if comparison := _get_comparison(value, number):
            advice = _suggest_op(comparison) or _RELU_ADVICE
            return (
                f"Your code compared Values{_format_location(comparison)}, "
                f'which leaves no node in the graph. {advice}. Otherwise use view="full".'
            )
    return ""


def find_branch_warning(source: SourceGraph, weights: Iterable[Value]) -> str:
    """Return why other `weights` may give another graph, or "" if they cannot."""
    [output] = source.graph.outputs
    numbers = {weight: source.graph.numbers[weight] for weight in weights}
    may_be_selected = _is_in_collection(output, source)
    if data_read := find_influential_read(numbers, output, may_be_selected):
        return (
            f"Your code {data_read.action} a Value that depends on these weights"
            f"{_format_location(data_read)}, so it may build another graph."
        )
    if not has_complete_records(numbers, output):
        return "These weights have changed since this loss was computed."
    return ""


def _is_in_collection(output: Value, source: SourceGraph) -> bool:
    """Return whether a variable holds `output` among other Values, as a list of losses does.

    One statement of a notebook can store their numbers, and the next select a loss by them.
    """
    for content in source.live_variables.values():
        if issubclass(type(content), (list, tuple, dict, np.ndarray)):
            items = [item for children in get_children(content) for item in children.items]
            holds_only_values = all(issubclass(type(item), Value) for item in items)
            if len(items) > 1 and holds_only_values and any(item is output for item in items):
                return True
    return False


def _find_computed_node(node: Node, graph: DisplayGraph) -> Node:
    """Return `node` or, if it is given and so has no forward step, the first node that uses it."""
    if node.formula:
        return node
    return next((user for user in graph.nodes if node in graph.get_inputs(user)), node)


def _suggest_op(comparison: DataRead) -> str:
    """Return how to compute the same function with an op, or "" if the function is unknown."""
    statement = find_statement(comparison.call_site)
    constants = [operand.constant for operand in statement.operands]
    is_maximum_with_zero = statement.operator == "maximum" and 0 in constants
    is_clip_at_zero = statement.operator == "clip" and constants == [0]
    if is_maximum_with_zero or is_clip_at_zero:
        return _RELU_ADVICE
    op = _OPS_BY_COMPARING_FUNCTION.get(statement.operator)
    return f"To keep both branches in the graph, write {op}" if op else ""


def _get_comparison(value: Value, number: float) -> DataRead | None:
    data_read = get_data_read(value, number)
    return data_read if data_read and data_read.kind is ReadKind.COMPARISON else None


def _format_location(data_read: DataRead) -> str:
    """Return a phrase such as ", in line 3 (if h > 0:)", with as much as is known."""
    if data_read.call_site is None:
        return ""
    statement = find_statement(data_read.call_site)
    code = getline(statement.filename, statement.line_number).strip()
    return f", in line {statement.line_number}" + (f" ({code})" if code else "")
