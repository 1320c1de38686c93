"""The graph behind some outputs, indexed in both directions, with its forward values."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from autograd.extend import (
    Scalar,
    Value,
    get_op,
    get_operand_numbers,
    get_operands,
    get_scalar_operands,
    sort_topologically,
)

from ..symbolic import evaluate_op
from .node_kinds import get_operand_node

MAX_EDGE_COUNT = 10_000


@dataclass(frozen=True, eq=False)
class ValueGraph:
    """The engine's graph, in which each probability of a softmax reads the logits directly."""

    outputs: Sequence[Value]
    leaves: Sequence[Value]  # in order of first use
    nodes: Sequence[Value]  # the computed Values, each after its inputs
    all_nodes: Sequence[Value]  # the same, with the nodes inside each softmax
    operands: Mapping[Value, Sequence[Scalar]]  # of each node: Values and plain numbers
    inputs: Mapping[Value, Sequence[Value]]  # the operands that are Values. A leaf has none.
    users: Mapping[Value, Sequence[Value]]  # of each leaf and node: one per use, the latest first
    numbers: Mapping[Value, float]  # as in the forward pass, whatever `.data` holds at present

    def get_only_user(self, value: Value) -> Value | None:
        """Return the node that uses `value`, if that is its only use and it is not an output."""
        users = self.users[value]
        return users[0] if len(users) == 1 and value not in self.outputs else None


class Evaluation(NamedTuple):
    """The result of running nodes again."""

    numbers: dict[Value, float]  # of the nodes and of the overridden Values
    local_grads: dict[Value, Sequence[float]]


def build_value_graph(outputs: Sequence[Value]) -> ValueGraph:
    """Index the graph behind `outputs`.

    Raise ValueError if it is too large, or if a Value held different numbers at two of its uses.
    """
    leaves, all_nodes = sort_topologically(outputs)
    users: dict[Value, list[Value]] = {output: [] for output in outputs}
    operands: dict[Value, Sequence[Scalar]] = {}
    inputs: dict[Value, Sequence[Value]] = dict.fromkeys(leaves, ())
    edge_count = 0
    for node in reversed(all_nodes):
        if node not in users:  # it is inside a softmax
            continue
        operand_node = get_operand_node(node)
        operands[node] = get_scalar_operands(operand_node)
        inputs[node] = operand_node.inputs
        for value in inputs[node]:
            users.setdefault(value, []).append(node)
        edge_count += len(inputs[node])
        if edge_count > MAX_EDGE_COUNT:
            raise ValueError(
                f"This graph has more than {MAX_EDGE_COUNT:,} edges. "
                "Explain one example of a smaller net, or cut the graph with .detach()."
            )
    numbers = _recover_forward_numbers(all_nodes, outputs)
    return ValueGraph(
        outputs=outputs,
        leaves=[value for value in numbers if get_op(value) is None],
        nodes=list(reversed(operands)),
        all_nodes=all_nodes,
        operands=operands,
        inputs=inputs,
        users=users,
        numbers=numbers,
    )


def reevaluate_graph(nodes: Iterable[Value], overrides: Mapping[Value, float]) -> Evaluation:
    """Run the sorted `nodes` again, with other numbers for some Values. No Value changes."""
    numbers = dict(overrides)
    local_grads = {}
    for node in nodes:
        operands = [
            number if operand is None else numbers.get(operand, number)
            for operand, number in zip(get_operands(node), get_operand_numbers(node))
        ]
        result, local_grads[node] = _evaluate_node(node, operands)
        numbers.setdefault(node, result)
    return Evaluation(numbers, local_grads)


def _recover_forward_numbers(
    nodes: Sequence[Value], outputs: Sequence[Value]
) -> dict[Value, float]:
    """Read each Value's number from the nodes that used it, since `.data` can be assigned."""
    numbers: dict[Value, float] = {}
    for node in nodes:
        for operand, number in zip(get_operands(node), get_operand_numbers(node)):
            if operand is not None and numbers.setdefault(operand, number) != number:
                raise ValueError(
                    f"One Value holds both {numbers[operand]:g} and {number:g}, "
                    "as its .data changed. Explain one forward pass."
                )
    for output in outputs:
        if get_op(output) is None:
            numbers.setdefault(output, output.data)
        else:
            numbers.setdefault(output, _evaluate_node(output, get_operand_numbers(output))[0])
    return numbers


def _evaluate_node(node: Value, operands: Sequence[float]) -> tuple[float, Sequence[float]]:
    op = get_op(node)
    assert op is not None
    return evaluate_op(op, operands)
