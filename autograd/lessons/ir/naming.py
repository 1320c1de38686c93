"""Name each node: by its label, by the user's variable, or by a letter that avoids the user's."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ..analysis import NamePriority, SourceGraph
from ..symbolic import Name, Symbol, escape_unprintable, strip_indices, typeset_variable
from .draft import CompanionGroup, DraftGraph
from .graph import DisplayGraph
from .layer_names import MatrixNames, assign_layer_names
from .name_allocator import NameAllocator, NameCandidates, choose_letter
from .nodes import ProbabilityGroup, ScalarNode
from .user_names import (
    UserName,
    Variables,
    choose_first_index,
    select_usable_variables,
    typeset_user_names,
)

type UserNames = Mapping[Symbol, UserName]

_GENERIC_LETTERS = "vuqrs"


@dataclass(frozen=True, eq=False, kw_only=True)
class NameTable:
    """The names that were chosen for a draft graph."""

    names: Mapping[Symbol, Name]
    variables: Variables  # the user's variable for each node, where it was usable
    matrix_names: MatrixNames
    used_names: frozenset[str]  # as text
    user_letters: frozenset[str]  # the bases of the names that came from the user


def assign_names(graph: DraftGraph, source: SourceGraph) -> NameTable:
    """Apply the naming rules in order. A node keeps the first name that a rule gives it."""
    variables = select_usable_variables(graph)
    first_index = choose_first_index(graph, variables, source)
    user_names = typeset_user_names(graph, variables, source, first_index)
    allocator = NameAllocator(graph, first_index)

    allocator.assign(propose_labels(graph))
    allocator.assign(propose_variables(user_names, NamePriority.OUTER))
    for variable, obj in source.outer_variables.items():
        allocator.reserve_variable(variable, obj)
    allocator.assign(propose_plain_number_variables(user_names))
    allocator.assign(propose_variables(user_names, NamePriority.HELPER))
    allocator.assign(propose_free_variables(user_names, NamePriority.PARAMETER, allocator))

    user_letters = frozenset(name.base for name in allocator.names.values())
    user_letters |= graph.hidden_variables
    matrix_names = assign_layer_names(graph, variables, user_letters, allocator)
    allocator.assign(propose_output_names(graph))
    allocator.assign(propose_fallback_names(graph, user_letters))
    for group in graph.companion_groups:
        allocator.assign_family(propose_companion_names(group, graph, user_letters, allocator))
    allocator.assign(propose_free_variables(user_names, NamePriority.LOOP, allocator))
    allocator.assign(propose_generic_names(graph, allocator))
    return NameTable(
        names=allocator.names,
        variables=variables,
        matrix_names=matrix_names,
        used_names=frozenset(allocator.used_names),
        user_letters=user_letters,
    )


def propose_labels(graph: DraftGraph) -> NameCandidates:
    """Each `.label` that is not blank. One that could be a variable is typeset like one."""
    labels = {
        symbol: str(node.value.label)
        for symbol, node in graph.nodes.items()
        if node.value is not None and node.value.label is not None
    }
    return {
        symbol: typeset_variable(text) if text.isidentifier() else Name(escape_unprintable(text))
        for symbol, text in labels.items()
        if text.strip()
    }


def propose_variables(user_names: UserNames, priority: NamePriority) -> NameCandidates:
    """The user's variables of one priority."""
    return {symbol: each.name for symbol, each in user_names.items() if each.priority is priority}


def propose_plain_number_variables(user_names: UserNames) -> NameCandidates:
    """The variables of floats, of any priority, since a float has no better name."""
    return {symbol: each.name for symbol, each in user_names.items() if symbol.is_fixed}


def propose_free_variables(
    user_names: UserNames, priority: NamePriority, allocator: NameAllocator
) -> NameCandidates:
    """The variables that need no prime. A parameter or a loop variable is not worth one."""
    candidates = propose_variables(user_names, priority)
    return {symbol: name for symbol, name in candidates.items() if allocator.is_free(name)}


def propose_output_names(graph: DraftGraph) -> NameCandidates:
    """L for a single output, and ŷ for several."""
    return dict.fromkeys(graph.outputs, Name("L" if len(graph.outputs) == 1 else "ŷ"))


def propose_fallback_names(graph: DraftGraph, user_letters: Collection[str]) -> NameCandidates:
    """The names from `FALLBACK_NAME_RULES`, such as ℓ for a term of a loss."""
    return {
        symbol: choose_letter(node.fallback_name, user_letters)
        for symbol, node in graph.nodes.items()
        if node.fallback_name
    }


def propose_companion_names(
    group: CompanionGroup,
    graph: DraftGraph,
    user_letters: Collection[str],
    allocator: NameAllocator,
) -> NameCandidates:
    """p₂ and y₂ go with z₂. If the user named some of the group, the rest follow those."""
    leader_names = [
        allocator.names.get(z) if isinstance(z, Symbol) else None for z in group.leaders
    ]
    subscripts = [name.subscript if name else "" for name in leader_names]
    if len(subscripts) > 1 and len(set(subscripts) - {""}) < len(subscripts):
        subscripts = [str(allocator.first_index + offset) for offset in range(len(subscripts))]

    user_names = [graph.nodes[symbol].list_name for symbol in group.symbols]
    for symbol, subscript in zip(group.symbols, subscripts):
        name = allocator.names.get(symbol)
        if name and subscript and name.subscript == subscript:
            user_names.append(name.base)
    if user_name := next(filter(None, user_names), None):
        family = typeset_variable(strip_indices(user_name))
    else:
        family = choose_letter(group.letter, user_letters)
    return dict(zip(group.symbols, map(family.append_subscript, subscripts)))


def propose_generic_names(graph: DraftGraph, allocator: NameAllocator) -> NameCandidates:
    """For all other nodes, the first generic letter that is not in use."""
    used_letters = {name.base for name in (*allocator.names.values(), *allocator.reserved)}
    letter = min(_GENERIC_LETTERS, key=used_letters.__contains__)
    return dict.fromkeys(graph.nodes, Name(letter))


def apply_names(draft: DraftGraph, names: NameTable) -> DisplayGraph:
    """Return the graph of `draft`, with named symbols in all its formulas."""
    symbols = {symbol: symbol.with_name(names.names[symbol]) for symbol in draft.nodes}
    nodes: dict[Symbol, ScalarNode] = {}
    get_node = nodes.__getitem__
    for symbol, node in draft.nodes.items():
        nodes[symbol] = ScalarNode(
            symbol=symbols[symbol],
            formula=node.formula.rename_symbols(symbols) if node.formula else None,
            statements=node.statements,
            role=node.role,
            value=node.value,
            inputs=tuple(map(get_node, node.inputs)),
            variable=names.variables[symbol].name,
        )
    return DisplayGraph(
        scalar_nodes=tuple(nodes.values()),
        outputs=tuple(map(get_node, draft.outputs)),
        layers=tuple(layer.convert(get_node) for layer in draft.layers),
        composite_calls={
            nodes[symbol]: call.rename_symbols(symbols)
            for symbol, call in draft.composite_calls.items()
        },
        probability_groups=tuple(
            ProbabilityGroup(group.logits, tuple(map(get_node, group.probabilities)))
            for group in draft.probability_groups
        ),
        used_names=names.used_names,
    )
