"""The graph of a lesson before its nodes have names. Nodes refer to each other by symbol."""

from collections.abc import Mapping
from dataclasses import dataclass

from autograd.extend import Value

from ..analysis import NO_VARIABLE, Statement, Variable
from ..symbolic import Expr, Name, Symbol
from .composite_ops import CompositeCall
from .nodes import NodeRole, ProbabilityGroup, ScalarLayer

UNNAMED = Name("?")  # the name of every symbol in a draft


@dataclass(frozen=True, eq=False, kw_only=True)
class DraftNode:
    """The future `ScalarNode` of `symbol`, with what it may be called."""

    symbol: Symbol
    role: NodeRole
    value: Value | None = None
    formula: Expr | None = None
    inputs: tuple[Symbol, ...] = ()
    statements: tuple[Statement, ...] = ()
    variable: Variable = NO_VARIABLE  # the user's variable for this node
    list_name: str = ""  # the user's variable for all the results of a softmax
    fallback_name: str = ""  # for use if there is no variable, such as "ℓ"


@dataclass(frozen=True, eq=False)
class CompanionGroup:
    """Probabilities or targets, each of which takes the subscript of its logit or prediction."""

    letter: str
    symbols: tuple[Symbol, ...]
    leaders: tuple[Expr, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class DraftGraph:
    """See `DisplayGraph`."""

    nodes: Mapping[Symbol, DraftNode]  # each after its inputs
    outputs: tuple[Symbol, ...]
    layers: tuple[ScalarLayer[Symbol], ...]
    composite_calls: Mapping[Symbol, CompositeCall]
    probability_groups: tuple[ProbabilityGroup[Symbol], ...]
    companion_groups: tuple[CompanionGroup, ...]
    hidden_variables: frozenset[str]  # in use by the user's code, although no node shows them


def make_plain_symbol(number: float) -> Symbol:
    """Make an unnamed symbol for a float, which gets no gradient."""
    return Symbol(UNNAMED, number, is_fixed=True)
