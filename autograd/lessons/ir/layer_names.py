"""Names for the parts of a network, such as w₂₁⁽¹⁾ for a weight and W⁽¹⁾ for its matrix."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from ..analysis import NamePriority, Variable
from ..symbolic import Name, Symbol, join_indices, strip_indices, typeset_variable
from .draft import UNNAMED, DraftGraph
from .name_allocator import NameAllocator, choose_letter
from .nodes import LayerPart, Table, flatten_table
from .selection import LOGIT_NAME

type MatrixNames = Mapping[tuple[int, LayerPart], Name]  # by layer number, from 1, and part

_UNSUITABLE_VARIABLES = ("", "x", "w")  # x is kept for the inputs, and a matrix is W


class LayerTable(NamedTuple):
    """One part of one layer."""

    layer_number: int
    part: LayerPart
    rows: Table[Symbol]


def list_layer_tables(graph: DraftGraph) -> Iterator[LayerTable]:
    """Yield the parts of each layer. Computed inputs belong to the layer that computes them."""
    for number, layer in enumerate(graph.layers, 1):
        is_computed = any(graph.nodes[x].formula for x in flatten_table(layer.inputs))
        for part, rows in layer.get_tables(includes_inputs=not is_computed).items():
            yield LayerTable(number, part, rows)


def find_shared_arrays(
    tables: Iterable[LayerTable], variables: Mapping[Symbol, Variable]
) -> set[str]:
    """Return the variables whose entries lie in several parts of the network, inputs aside."""
    counts = Counter[str]()
    for table in tables:
        if table.part is not LayerPart.INPUT:
            counts.update({strip_indices(variables[x].name) for x in flatten_table(table.rows)})
    return {array for array, count in counts.items() if array and count > 1}


def assign_layer_names(
    graph: DraftGraph,
    variables: Mapping[Symbol, Variable],
    user_letters: Collection[str],
    allocator: NameAllocator,
) -> MatrixNames:
    """Name the entries that have no name yet, and return a name for each whole part."""
    tables = list(list_layer_tables(graph))
    layer_inputs = {x for layer in graph.layers for x in flatten_table(layer.inputs)}
    recurring_letters = _find_recurring_letters(tables, graph)
    letters = [
        recurring_letters.get(table.part) or _get_usual_letter(table, graph, layer_inputs)
        for table in tables
    ]
    letter_counts = Counter(letters)
    shared_arrays = find_shared_arrays(tables, variables)
    matrix_names = {}
    for letter, table in zip(letters, tables):
        if letter_counts[letter] > 1 and table.part is not LayerPart.INPUT:
            name = Name(letter, layer=table.layer_number)
        else:
            name = choose_letter(letter, user_letters)
        allocator.assign_family(dict(_name_entries(table, name, allocator.first_index)))
        prime_count = allocator.names[table.rows[-1][-1]].prime_count
        name = _prefer_user_name(name, table, variables, shared_arrays)
        matrix_names[table.layer_number, table.part] = name._replace(prime_count=prime_count)
    return matrix_names


def _find_recurring_letters(tables: list[LayerTable], graph: DraftGraph) -> dict[LayerPart, str]:
    """Return the user's letter for each part that has it in every layer, as after `a = f(a)`."""
    letters = {}
    for part in (LayerPart.WEIGHTS, LayerPart.BIAS, LayerPart.OUTPUT):
        same_part = [table.rows for table in tables if table.part is part]
        variables = {graph.nodes[x].variable for rows in same_part for x in flatten_table(rows)}
        arrays = {
            strip_indices(name) if priority < NamePriority.PARAMETER else ""
            for name, priority in variables
        }
        if len(same_part) > 1 and len(arrays) == 1 and arrays.isdisjoint(_UNSUITABLE_VARIABLES):
            letter = str(typeset_variable(*arrays))
            if len(letter) == 1:
                letters[part] = letter
    return letters


def _get_usual_letter(
    table: LayerTable, graph: DraftGraph, layer_inputs: Collection[Symbol]
) -> str:
    """The output of a last layer is not h, but z for logits and otherwise ŷ."""
    first_entry = table.rows[0][0]
    if table.part is not LayerPart.OUTPUT or first_entry in layer_inputs:
        return table.part.value
    return LOGIT_NAME if graph.nodes[first_entry].fallback_name == LOGIT_NAME else "ŷ"


def _name_entries(table: LayerTable, name: Name, first_index: int) -> Iterator[tuple[Symbol, Name]]:
    """Yield w₂₁ for a weight, by neuron and input, and h₂,₁ for others, by neuron and example."""
    is_weights = table.part is LayerPart.WEIGHTS
    if is_weights:
        name = name._replace(base="w" if name.base in ("W", "M") else name.base)
    for row_index, row in enumerate(table.rows, first_index):
        for column_index, symbol in enumerate(row, first_index):
            axes = (row_index, len(table.rows)), (column_index, len(row))
            indices = [str(index) for index, length in axes if length > 1]
            subscript = join_indices(*indices) if is_weights else ",".join(reversed(indices))
            yield symbol, name.append_subscript(subscript)


def _prefer_user_name(
    name: Name,
    table: LayerTable,
    variables: Mapping[Symbol, Variable],
    shared_arrays: Collection[str],
) -> Name:
    """Return the user's name for the whole table, if the entries' variables share one."""
    arrays = {strip_indices(variables[symbol].name) for symbol in flatten_table(table.rows)}
    if not arrays.isdisjoint(shared_arrays):
        return name
    user_name, *others = {typeset_variable(array) if array else UNNAMED for array in arrays}
    if user_name != UNNAMED and not others:
        is_layer_subscript = user_name.subscript == str(table.layer_number)  # W1 becomes W⁽¹⁾
        return Name(user_name.base, layer=table.layer_number) if is_layer_subscript else user_name
    share_base = {other.base for other in others} == {user_name.base}  # h for h1 and h2
    if share_base and table.part is not LayerPart.WEIGHTS:
        return name._replace(base=user_name.base)
    return name
