"""Group weighted sums into layers: find which leaves are weights, and which sums share them."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from autograd.extend import (
    Scalar,
    SumGroup,
    Value,
    WeightedSum,
    get_op,
    get_sequence_number,
    group_into_layers,
    is_parameter,
    primitives,
)

from .recurrences import find_initial_states
from .source_graph import SourceGraph
from .statements import NO_VARIABLE
from .value_graph import ValueGraph

type Row = tuple[Value, ...]
type Example = tuple[tuple[Scalar, ...], Row]  # its inputs, and each neuron's weighted sum

_CONVENTIONAL_NAME = re.compile("[xw]s?(?![a-z])|weight")  # x, xs, w1, weights


@dataclass(frozen=True, eq=False)
class Layer:
    """activations = g(preactivations), where preactivations = weights @ inputs + biases."""

    weights: tuple[Row, ...]  # a row for each neuron
    biases: Row  # empty, or one for each neuron. All may be the same Value.
    inputs: tuple[tuple[Scalar, ...], ...]  # this and the next two have a row for each example
    preactivations: tuple[Row, ...]
    activations: tuple[Row, ...]  # equal to the preactivations, if there is no activation function


def find_linear_layers(source: SourceGraph, sums: dict[Value, WeightedSum]) -> list[Layer]:
    """Return the layers that `sums` form, oldest first, with no activation functions.

    A weight belongs to one layer only, which is the largest that has it.
    """
    weights = find_weights(source, sums)
    examples = _group_examples(group_into_layers(sums, weights), weights)
    layers = []
    used_weights: set[Value] = set()
    for rows in sorted(examples, key=lambda rows: -len(rows) * len(rows[0])):
        layer = _build_layer(rows, examples[rows], source.graph)
        entries = [weight for row in layer.weights for weight in row]
        if entries and len(set(entries) - used_weights) == len(entries):
            used_weights.update(entries)
            layers.append(layer)
    return sorted(layers, key=lambda layer: get_sequence_number(layer.preactivations[0][0]))


def find_weights(source: SourceGraph, sums: Mapping[Value, WeightedSum]) -> set[Value]:
    """Return the leaves that are not data. Where two leaves are multiplied, one of them is data."""
    leaves = set(source.graph.leaves)
    pairs = [
        (left, right)
        for weighted_sum in sums.values()
        for left, right in zip(weighted_sum.weights, weighted_sum.inputs)
        if isinstance(left, Value) and isinstance(right, Value)
        if left is not right and left in leaves and right in leaves
    ]
    use_counts = Counter(leaf for pair in pairs for leaf in pair)

    def score_as_data(leaf: Value) -> tuple[bool, bool, bool, int]:
        """Compare by who created it, then by its name, then by how many neurons read it."""
        name = str(leaf.label or source.variables.get(leaf, NO_VARIABLE).name).lower()
        letter = name[0] if _CONVENTIONAL_NAME.match(name) else ""
        return not is_parameter(leaf), letter == "x", letter != "w", use_counts[leaf]

    data = {max(right, left, key=score_as_data) for left, right in pairs}
    return leaves - data - _find_recurrent_leaves(source, sums)


def _find_recurrent_leaves(source: SourceGraph, sums: Mapping[Value, WeightedSum]) -> set[Value]:
    """Return each h₀ that a later iteration replaces with a result, as in `w * x + h`.

    The bias that a running sum starts from is replaced only with partial sums, and is excluded.
    """
    partial_sums = {node for weighted_sum in sums.values() for node in weighted_sum.inner_nodes}
    return {
        leaf
        for states, leaf in find_initial_states(source.graph, source.code).items()
        if partial_sums.isdisjoint(states) and all(map(get_op, states)) and not is_parameter(leaf)
    }


def _group_examples(
    groups: Sequence[SumGroup], weights: set[Value]
) -> dict[tuple[Row, ...], list[Example]]:
    """Map each matrix of weights to the examples that it is applied to."""
    examples: dict[tuple[Row, ...], list[Example]] = defaultdict(list)
    for group in groups:
        if not weights.isdisjoint(group.inputs) or not all(map(weights.issuperset, group.weights)):
            continue
        sums_by_row = defaultdict(list)  # several, if two examples have the very same inputs
        for row, weighted_sum in zip(group.weights, group.sums):
            sums_by_row[cast("Row", row)].append(weighted_sum)
        examples[tuple(sums_by_row)] += [(group.inputs, row) for row in zip(*sums_by_row.values())]
    return examples


def _build_layer(rows: Sequence[Row], examples: Sequence[Example], graph: ValueGraph) -> Layer:
    examples = sorted(examples, key=lambda example: get_sequence_number(example[1][0]))
    has_bias = _ends_with_bias(rows, examples, graph)
    input_count = len(rows[0]) - has_bias
    preactivations = tuple(sums for _, sums in examples)
    return Layer(
        weights=tuple(row[:input_count] for row in rows),
        biases=tuple(row[-1] for row in rows) if has_bias else (),
        inputs=tuple(inputs[:input_count] for inputs, _ in examples),
        preactivations=preactivations,
        activations=preactivations,
    )


def _ends_with_bias(rows: Sequence[Row], examples: Sequence[Example], graph: ValueGraph) -> bool:
    """Return whether the last weight of each row is a bias, and not a weight for an input of 1."""
    is_added = any(get_op(user) is primitives.add for user in graph.users[rows[0][-1]])
    is_shared = len({row[-1] for row in rows}) < len(rows)  # as with `b * 1` in every neuron
    has_unit_input = all(type(inputs[-1]) is float and inputs[-1] == 1 for inputs, _ in examples)
    return (is_added or is_shared) and has_unit_input
