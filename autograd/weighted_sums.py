"""Find the weighted sums in a graph, however they were written, and the layers that they form."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from . import primitives
from .accessors import get_operands, get_scalar_operands
from .graph import get_sequence_number
from .value import Scalar, Value

type Scalars = tuple[Scalar, ...]

_SUM_OPS = (primitives.add, primitives.multiply, primitives.dot)


class WeightedSum(NamedTuple):
    """weights[0] × inputs[0] + weights[1] × inputs[1] + …"""

    weights: Scalars
    inputs: Scalars
    inner_nodes: list[Value]  # the products and partial sums inside it, which nothing else uses


class SumGroup(NamedTuple):
    """sums = weights @ inputs. A bias is a weight at the end of its row, whose input is 1.0."""

    inputs: Scalars
    sums: list[Value]
    weights: list[Scalars]


def find_weighted_sums(
    nodes: Sequence[Value], outputs: Iterable[Scalar]
) -> dict[Value, WeightedSum]:
    """Flatten each largest tree of +, × and `dot` among the sorted `nodes` into one sum.

    The result maps each tree's root to its sum, in topological order. A node in `outputs` is never
    absorbed into another's sum.
    """
    candidates = [node for node in nodes if node._op in _SUM_OPS]
    all_uses = chain(outputs, *map(get_operands, nodes))
    use_counts = Counter(filter(set(candidates).__contains__, all_uses))
    single_use_nodes = {node for node in candidates if use_counts[node] == 1}
    sums = {}
    absorbed: set[Value] = set()
    for node in reversed(candidates):
        if node not in absorbed:
            sums[node] = _flatten_tree(node, single_use_nodes)
            absorbed.update(sums[node].inner_nodes)
    return dict(reversed(sums.items()))


def _flatten_tree(root: Value, single_use_nodes: set[Value]) -> WeightedSum:
    weights: list[Scalar] = []
    inputs: list[Scalar] = []
    addends: list[Scalar] = []
    tree_nodes = []
    stack: list[Scalar] = [root]
    while stack:
        term = stack.pop()
        if not isinstance(term, Value):
            if term != 0:  # sum() starts from a plain 0
                addends.append(term)
        elif term is not root and term not in single_use_nodes:
            addends.append(term)
        else:
            tree_nodes.append(term)
            operands = get_scalar_operands(term)
            if term._op is primitives.add:
                stack += reversed(operands)
            else:  # A product is a dot product of length 1.
                middle = len(operands) // 2
                weights += operands[:middle]
                inputs += operands[middle:]
    # Addends go last, since afterwards their 1 cannot be told from an input that happens to be 1.
    ones = [1.0] * len(addends)
    inner_nodes = sorted(tree_nodes[1:], key=get_sequence_number)
    return WeightedSum((*weights, *addends), (*inputs, *ones), inner_nodes)


def group_into_layers(sums: dict[Value, WeightedSum], weights: set[Value]) -> list[SumGroup]:
    """Select the sums of `weights` × inputs, and group those over the very same inputs."""
    layers: dict[Scalars, SumGroup] = {}
    for node, (row, inputs, _) in sums.items():
        if not weights.issuperset(row):
            row, inputs = zip(*(_put_weight_first(a, b, weights) for a, b in zip(row, inputs)))
            is_weight_or_constant = (w in weights or not isinstance(w, Value) for w in row)
            if weights.isdisjoint(row) or not all(is_weight_or_constant):
                continue
        layer = layers.setdefault(inputs, SumGroup(inputs, [], []))
        layer.sums.append(node)
        layer.weights.append(row)
    return list(layers.values())


def _put_weight_first(a: Scalar, b: Scalar, weights: set[Value]) -> tuple[Scalar, Scalar]:
    """Order the two factors of a product. If neither is in `weights`, a constant comes first."""
    if a in weights:
        return a, b
    if b in weights or (isinstance(a, Value) and not isinstance(b, Value)):
        return b, a
    return a, b
