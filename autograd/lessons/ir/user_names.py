"""Decide which of the user's variables are fit to name their nodes, and typeset those."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from ..analysis import NO_VARIABLE, NamePriority, SourceGraph, Variable
from ..symbolic import (
    Name,
    Symbol,
    join_indices,
    parse_indices,
    strip_indices,
    typeset_variable,
)
from .draft import DraftGraph
from .layer_names import LayerTable, find_shared_arrays, list_layer_tables
from .nodes import LayerPart, flatten_table

type Variables = Mapping[Symbol, Variable]


class UserName(NamedTuple):
    """A variable as a lesson would write it."""

    name: Name
    priority: NamePriority


def select_usable_variables(graph: DraftGraph) -> dict[Symbol, Variable]:
    """Return each node's variable, without those that would name a layer's entries poorly."""
    variables = {symbol: node.variable for symbol, node in graph.nodes.items()}
    tables = list(list_layer_tables(graph))
    node_counts = Counter(variable.name for variable in variables.values() if variable.name)
    shared_arrays = find_shared_arrays(tables, variables)
    # An index into one flat list, as in w[5], is a good name. weights[1][0][2] is not.
    per_layer_arrays = shared_arrays & {
        strip_indices(name)
        for name, count in node_counts.items()
        if count > 1 or len(parse_indices(name)) > 1
    }
    per_layer_arrays -= _find_reordered_arrays(tables, variables)
    for _, part, rows in tables:
        symbols = list(flatten_table(rows))
        names_every_entry = all(node_counts[variables[symbol].name] == 1 for symbol in symbols)
        for symbol in symbols:
            name, priority = variables[symbol]
            array = strip_indices(name)
            # After `x = layer(x)`, x is a misleading name for anything but an input.
            is_reused = part is not LayerPart.INPUT and (array == "x" or array in per_layer_arrays)
            is_unique = names_every_entry or (name.isidentifier() and node_counts[name] == 1)
            if is_reused or not is_unique or priority >= NamePriority.PARAMETER:
                variables[symbol] = NO_VARIABLE
    return variables


def _find_reordered_arrays(tables: Iterable[LayerTable], variables: Variables) -> set[str]:
    """Return the lists of matrices that are not indexed by neuron and then input, as in `x @ W`.

    A textbook name would show the indices of their entries in another order than the user's.
    """
    arrays = set()
    for table in tables:
        if table.part is not LayerPart.WEIGHTS:
            continue
        for neuron_index, input_index in np.ndindex(len(table.rows), len(table.rows[0])):
            name = variables[table.rows[neuron_index][input_index]].name
            indices = parse_indices(name)
            if len(indices) > 2 and indices[-2:] != (neuron_index, input_index):
                arrays.add(strip_indices(name))
    return arrays


def choose_first_index(graph: DraftGraph, variables: Variables, source: SourceGraph) -> int:
    """Return 0 if the user's own indices start there, and otherwise 1.

    The column vectors of a network do not count. They are renumbered to match its weights.
    """
    names = [variables[symbol].name + node.list_name for symbol, node in graph.nodes.items()]
    if not graph.layers:
        return 0 if any("[" in name for name in names) else 1
    names = [name for name in names if name and not is_column_item(name, source)]
    return 0 if any("[" in name or name.endswith("0") for name in names) else 1


def is_column_item(variable: str, source: SourceGraph) -> bool:
    """Return whether `variable` is such as "y[2][0]", where y is an array of one column."""
    array = source.live_variables.get(strip_indices(variable))
    is_column = type(array) is np.ndarray and array.shape[1:] == (1,)
    return is_column and len(parse_indices(variable)) == 2


def typeset_user_names(
    graph: DraftGraph, variables: Variables, source: SourceGraph, first_index: int
) -> dict[Symbol, UserName]:
    """Typeset each variable. y[2][0] loses its column index, and W1[0][2] becomes W₀₂⁽¹⁾."""
    layer_numbers = {
        symbol: table.layer_number
        for table in list_layer_tables(graph)
        for symbol in flatten_table(table.rows)
    }
    user_names = {}
    for symbol, (variable, priority) in variables.items():
        if not variable:
            continue
        name = typeset_variable(strip_indices(variable))
        indices = parse_indices(variable)
        if is_column_item(variable, source):
            indices = (indices[0] + first_index,)
        suffix = int(name.subscript or 0)
        if graph.layers and indices and suffix and suffix == layer_numbers.get(symbol, suffix):
            name = Name(name.base, layer=suffix)
        user_names[symbol] = UserName(name.append_subscript(join_indices(*indices)), priority)
    return user_names
