"""The nodes of a lesson, and the layers that they form. Nodes compare by identity."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from autograd.extend import Scalar, Value

from ..analysis import Statement, read_source_text
from ..symbolic import Expr, Name, Symbol

type Table[T] = tuple[tuple[T, ...], ...]


class NodeRole(Enum):
    """What a scalar node stands for."""

    LEAF = auto()  # a leaf Value
    RESULT = auto()  # a computed Value
    PLAIN_NUMBER = auto()  # a float that has a name, such as an input or a target
    LITERAL = auto()  # a float that has a name only as an entry of a matrix
    PROBABILITY = auto()  # a probability inside softmax or a loss, for which there is no Value
    NORMALIZER = auto()  # S, the sum of a softmax's exponentials


class LayerPart(Enum):
    """The parts of a layer. Each value is the part's usual letter."""

    INPUT = "x"
    WEIGHTS = "W"
    BIAS = "b"
    WEIGHTED_SUM = "z"
    OUTPUT = "h"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Node:
    """A named scalar or matrix. `symbol` stands for it in formulas, and holds its number."""

    symbol: Symbol
    formula: Expr | None = None  # None if the number is given
    statements: tuple[Statement, ...] = ()  # those of the user's code that compute it

    @property
    def name(self) -> Name:
        name = self.symbol.name
        assert isinstance(name, Name)
        return name

    @property
    def source_code(self) -> str:
        """The text of its statements, or "" if Python has no source for them."""
        return read_source_text(self.statements)

    @property
    def entries(self) -> tuple[ScalarNode, ...]:
        """The entries of a matrix, row by row. A scalar has none."""
        return ()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ScalarNode(Node):
    """One number."""

    role: NodeRole
    value: Value | None = None  # for the roles LEAF and RESULT
    inputs: tuple[ScalarNode, ...] = ()  # the nodes that it is computed from
    variable: str = ""  # the user's expression for it, such as "W[0][1]"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MatrixNode(Node):
    """A table of scalar nodes that the layer view shows as one."""

    rows: Table[ScalarNode]
    is_vector: bool  # whether it is the column of one example, and so is answered as a 1-D array
    is_transposed: bool = False  # whether it is the transpose of the user's array

    @cached_property
    def entries(self) -> tuple[ScalarNode, ...]:
        return tuple(flatten_table(self.rows))


@dataclass(frozen=True, eq=False)
class ScalarLayer[T = ScalarNode]:
    """outputs = g(weighted_sums), where weighted_sums = weights @ inputs + biases."""

    weights: Table[T]  # a row for each neuron
    biases: tuple[T, ...]  # none, or one for each neuron. All may be the same one.
    inputs: Table[T]  # this and the next two have a row for each example
    weighted_sums: Table[T]
    outputs: Table[T]  # the weighted sums themselves, if there is no activation

    def convert[U](self, convert_entry: Callable[[T], U]) -> ScalarLayer[U]:
        """Return the layer with `convert_entry(entry)` in place of each entry."""
        return ScalarLayer(
            map_table(convert_entry, self.weights),
            tuple(map(convert_entry, self.biases)),
            map_table(convert_entry, self.inputs),
            map_table(convert_entry, self.weighted_sums),
            map_table(convert_entry, self.outputs),
        )

    def get_tables(self, includes_inputs: bool) -> dict[LayerPart, Table[T]]:
        """Return the parts that this layer has, each entry once, in the order of computation."""
        has_activation = self.weighted_sums != self.outputs
        tables = {
            LayerPart.INPUT: self.inputs if includes_inputs else (),
            LayerPart.WEIGHTS: self.weights,
            LayerPart.BIAS: (tuple(dict.fromkeys(self.biases)),),
            LayerPart.WEIGHTED_SUM: self.weighted_sums if has_activation else (),
            LayerPart.OUTPUT: self.outputs,
        }
        return {part: table for part, table in tables.items() if any(table)}


@dataclass(frozen=True, eq=False)
class ProbabilityGroup[T = ScalarNode]:
    """The probabilities that one softmax or cross-entropy of `nn` computes from its logits."""

    logits: tuple[Scalar, ...]
    probabilities: tuple[T, ...]


@dataclass(frozen=True, eq=False)
class MatrixLayer:
    """output = g(weighted_sum), where weighted_sum = weights @ input + bias."""

    input: MatrixNode
    weights: MatrixNode
    bias: MatrixNode | None
    weighted_sum: MatrixNode
    output: MatrixNode  # the weighted sum itself, if there is no activation


def map_table[T, U](function: Callable[[T], U], table: Table[T]) -> Table[U]:
    return tuple([tuple(map(function, row)) for row in table])


def flatten_table[T](table: Table[T]) -> Iterator[T]:
    for row in table:
        yield from row
