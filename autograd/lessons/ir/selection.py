"""Select the Values that get a node. Each of the others is inlined into its user's formula.

`DISPLAY_RULES` decides which, and `FALLBACK_NAME_RULES` what to call one that has no variable.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from autograd.extend import Value, get_logits, get_op, primitives

from ..analysis import (
    ACTIVATION_NAMES,
    CompositeOp,
    Network,
    SourceGraph,
    Statement,
    Structure,
    get_composite_op,
    is_activation,
    is_additive,
)
from ..options import View
from .patterns import (
    find_long_loss_terms,
    find_penalties,
    find_shared_statements,
    find_summed_list,
    is_whole_result,
    is_zero_initializer,
)

# No statement written by hand is this deep or this long, but a reduce(...) or a sum(...) may be.
MAX_FORMULA_DEPTH = 16
MAX_FORMULA_LENGTH = 40
LOGIT_NAME = "z"
_MODEL_METHODS = ("__call__", "forward")


class FormulaSize(NamedTuple):
    """The size of a formula. A chain of + and − counts as one level."""

    depth: int
    length: int  # the number of symbols


@dataclass(frozen=True, eq=False)
class SelectionContext:
    """What the rules know about the whole graph."""

    source: SourceGraph
    network: Network
    required: frozenset[Value]  # the outputs, the neurons, and the Values in `wrt` and `update`
    penalties: frozenset[Value]
    long_loss_terms: frozenset[Value]
    shared_statements: frozenset[Statement]  # those with a result that has several uses
    inlined: Mapping[Value, FormulaSize]  # of the nodes that are decided so far


type Predicate = Callable[[Value, SelectionContext], bool]


def select_display_nodes(
    source: SourceGraph, structure: Structure, view: View, targets: Collection[Value] = ()
) -> dict[Value, str]:
    """Return the Values to show, each after its inputs, with a fallback name or "" for each."""
    graph = source.graph
    network = structure.network
    all_logits = chain(structure.logit_gradients, *map(get_logits, graph.nodes))
    logits = graph.users.keys() & all_logits
    explicit = graph.nodes if view is View.OPS else filter(is_additive, logits)
    required = chain(graph.outputs, targets, explicit, network.neuron_nodes, network.parameters)
    inlined: dict[Value, FormulaSize] = {}
    context = SelectionContext(
        source=source,
        network=network,
        required=frozenset(required),
        penalties=find_penalties(source, network),
        long_loss_terms=find_long_loss_terms(source),
        shared_statements=find_shared_statements(source),
        inlined=inlined,
    )

    selected = {
        leaf: ""
        for leaf in graph.leaves
        if is_required(leaf, context) or not is_zero_initializer(leaf, source)
    }
    for node in graph.nodes:
        if should_display(node, context):
            selected[node] = choose_fallback_name(node, context)
        else:
            inlined[node] = measure_formula(node, context)
    return selected | {logit: LOGIT_NAME for logit in logits if logit in selected}


def should_display(node: Value, context: SelectionContext) -> bool:
    """Apply the first of `DISPLAY_RULES` that matches. With none, `node` is inlined."""
    return next((verdict for matches, verdict in DISPLAY_RULES if matches(node, context)), False)


def choose_fallback_name(node: Value, context: SelectionContext) -> str:
    """Apply the first of `FALLBACK_NAME_RULES` that matches. With none, return ""."""
    for matches, template in FALLBACK_NAME_RULES:
        if matches(node, context):
            function = context.source.code.statements[node].function
            return template.format(function=function, list=find_summed_list(node, context.source))
    return ""


def measure_formula(node: Value, context: SelectionContext) -> FormulaSize:
    """Return the size of the formula of `node`, with its inlined inputs written out."""
    inputs = context.source.graph.inputs[node]
    sizes = [context.inlined.get(each, FormulaSize(0, 1)) for each in inputs]
    subtracts_formula = get_op(node) is primitives.subtract and inputs[-1] in context.inlined
    adds_level = subtracts_formula or not is_additive(node)
    depth = max(size.depth for size in sizes) + adds_level
    return FormulaSize(depth, sum(size.length for size in sizes))


def is_required(node: Value, context: SelectionContext) -> bool:
    return node in context.required


def is_too_large(node: Value, context: SelectionContext) -> bool:
    """A long formula would recur in each of its user's local gradients, unless it is only added."""
    size = measure_formula(node, context)
    user = context.source.graph.get_only_user(node)
    is_only_added = user is not None and (is_additive(user) or user in context.penalties)
    is_too_long = size.length > MAX_FORMULA_LENGTH and not is_only_added
    return is_too_long or size.depth > MAX_FORMULA_DEPTH


def is_inside_neuron(node: Value, context: SelectionContext) -> bool:
    return node in context.network.inner_nodes


def has_user_name(node: Value, context: SelectionContext) -> bool:
    return node in context.source.variables or node.label is not None


def is_shared(node: Value, context: SelectionContext) -> bool:
    """Match a node with several uses, whose gradient is a sum over paths."""
    return context.source.graph.get_only_user(node) is None


def has_shared_sibling(node: Value, context: SelectionContext) -> bool:
    """Match the other results of a statement that made a shared node, to treat all alike."""
    code = context.source.code
    return code.statements[node] in context.shared_statements and is_whole_result(node, code)


def is_summed_list_item(node: Value, context: SelectionContext) -> bool:
    return bool(find_summed_list(node, context.source))


def is_composite_operand(node: Value, context: SelectionContext) -> bool:
    """Match an operand of softmax or of a loss."""
    return any(map(get_composite_op, context.source.graph.users[node]))


def is_penalty(node: Value, context: SelectionContext) -> bool:
    return node in context.penalties


def is_composite_result(node: Value, _: SelectionContext) -> bool:
    return get_composite_op(node) is not None


def is_prediction(node: Value, context: SelectionContext) -> bool:
    """Match an operand of `squared_error`, or what a model's `__call__` or `forward` returns."""
    users = context.source.graph.users[node]
    if CompositeOp.SQUARED_ERROR in map(get_composite_op, users):
        return True
    function = context.source.code.statements[node].function
    return function in _MODEL_METHODS and is_returned(node, context)


def is_function_result(node: Value, context: SelectionContext) -> bool:
    """Match what a named function returns, unless that function is an activation."""
    function = context.source.code.statements[node].function
    is_named = function.isidentifier() and function not in ACTIVATION_NAMES
    return is_named and is_returned(node, context)


def is_returned(node: Value, context: SelectionContext) -> bool:
    code = context.source.code
    return code.statements[node].is_returned and node not in code.partial_results


def is_activation_result(node: Value, _: SelectionContext) -> bool:
    return is_activation(node)


def is_loss_term(node: Value, context: SelectionContext) -> bool:
    """Match a term of a long loss that is more complex than ½w²."""
    if node not in context.long_loss_terms:
        return False
    graph = context.source.graph
    inlined_inputs = filter(context.inlined.__contains__, graph.inputs[node])
    indirect_inputs = [value for each in inlined_inputs for value in graph.inputs[each]]
    return len(indirect_inputs) > 1 or any(value.op for value in indirect_inputs)


def is_sum_argument(node: Value, context: SelectionContext) -> bool:
    """Match a sum that only a function's parameter names, as in `sigmoid(w * x + b)`."""
    return is_additive(node) and node in context.source.variables and node not in context.required


# Each predicate, and whether a computed Value that it matches gets a node.
DISPLAY_RULES: tuple[tuple[Predicate, bool], ...] = (
    (is_required, True),
    (is_too_large, True),
    (is_inside_neuron, False),
    (has_user_name, True),
    (is_shared, True),
    (is_composite_operand, True),
    (is_composite_result, True),
    (is_penalty, True),
    (is_returned, True),
    (is_activation_result, True),
    (is_loss_term, True),
    (has_shared_sibling, True),
)

FALLBACK_NAME_RULES: tuple[tuple[Predicate, str], ...] = (
    (is_penalty, "penalty"),
    (is_composite_result, "ℓ"),
    (is_prediction, "ŷ"),
    (is_function_result, "{function}"),
    (is_summed_list_item, "{list}"),
    (is_returned, "a"),
    (is_activation_result, "a"),
    (is_loss_term, "ℓ"),
    (is_sum_argument, LOGIT_NAME),
)
