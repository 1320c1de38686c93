"""Patterns in the user's program that the rules of selection.py refer to."""

from collections import defaultdict

from autograd.extend import Value, get_op, primitives

from ..analysis import (
    NO_VARIABLE,
    CodeIndex,
    NamePriority,
    Network,
    SourceGraph,
    Statement,
    is_additive,
)

# A loss within both limits, such as ½((y₀ − t₀)² + (y₁ − t₁)²), is short enough for one node.
MAX_SHORT_LOSS_TERMS = 6
MAX_SHORT_TERM_OPS = 3


def is_zero_initializer(leaf: Value, source: SourceGraph) -> bool:
    """Match the 0 of `L = Value(0)` before `L += ...`, or of `np.maximum(Value(0), zs)`.

    A state that starts at 0, as in `v = v - g` before `p = p + v`, does not match.
    """
    graph, code = source.graph, source.code
    if graph.numbers[leaf] != 0 or leaf.label is not None or leaf in source.access_paths:
        return False
    users = graph.users[leaf]
    user = users[0]
    starts_sum = len(users) == 1 and graph.operands[user][0] is leaf and code.is_accumulation(user)
    name = source.variables.get(leaf, NO_VARIABLE).name
    if not name:
        return starts_sum or all(get_op(each) is primitives.maximum for each in users)
    is_only_accumulated = user in code.partial_results or user in graph.outputs
    return starts_sum and is_only_accumulated and name == code.statements[user].target.name


def find_penalties(source: SourceGraph, network: Network) -> frozenset[Value]:
    """Return the terms that are computed from the weights alone, and then added to the loss."""
    graph = source.graph
    neurons = network.neuron_nodes | network.inner_nodes
    from_weights = set(network.parameters)
    for node in graph.nodes:
        if node not in neurons and from_weights.issuperset(graph.inputs[node]):
            from_weights.add(node)
    sums = filter(is_additive, set(graph.nodes) - from_weights - neurons)
    terms = (term for node in sums for term in graph.inputs[node])
    return frozenset(term for term in terms if term.op and term in from_weights)


def find_long_loss_terms(source: SourceGraph) -> frozenset[Value]:
    """Return the terms of each `sum(...)` or `L += ...` in the loss that is not short."""
    long_terms = []
    for terms in _group_loss_terms(source):
        has_many_terms = len(terms) > MAX_SHORT_LOSS_TERMS
        if has_many_terms or any(_count_ops(term, source) > MAX_SHORT_TERM_OPS for term in terms):
            long_terms += terms
    return frozenset(long_terms)


def _group_loss_terms(source: SourceGraph) -> list[list[Value]]:
    """Return the terms of each accumulation that reaches an output through sums and unary ops.

    So the terms of a variance, by which other Values are divided, are not those of a loss.
    """
    graph = source.graph
    roots = {output: output for output in graph.outputs}  # of the sum that a node is a part of
    terms = defaultdict(list)
    for node in reversed(graph.nodes):
        user = graph.get_only_user(node)
        if user is None or user not in roots:
            continue
        if not is_additive(user):
            if len(graph.inputs[user]) == 1:
                roots[node] = node
        elif is_additive(node):
            roots[node] = roots[user]
        else:
            roots[node] = node
            if source.code.is_accumulation(user):
                terms[roots[user]].append(node)
    return list(terms.values())


def _count_ops(term: Value, source: SourceGraph) -> int:
    """Count the ops of `term` back to named or shared Values, until they exceed a short term's."""
    nodes = [term]
    for node in nodes:  # the list grows
        if len(nodes) > MAX_SHORT_TERM_OPS:
            break
        for each in source.graph.inputs[node]:
            is_private = source.graph.get_only_user(each) is not None
            if each.op and is_private and each not in source.variables:
                nodes.append(each)
    return len(nodes)


def find_shared_statements(source: SourceGraph) -> frozenset[Statement]:
    """Return the statements of which some result has several uses."""
    graph, code = source.graph, source.code
    shared = [node for node in graph.nodes if len(set(graph.users[node])) > 1]
    return frozenset(code.statements[node] for node in shared if is_whole_result(node, code))


def is_whole_result(node: Value, code: CodeIndex) -> bool:
    """Return whether `node` is the result of an op that the user wrote, and not a partial sum."""
    return code.is_explicit(node) and node not in code.partial_results


def find_summed_list(node: Value, source: SourceGraph) -> str:
    """Return "counts" if `node` is one of the terms of `sum(counts)`, and otherwise ""."""
    statements = source.code.statements
    for user in source.graph.users[node]:
        statement = statements[user]
        is_sum_call = statement.operator == "sum" and len(statement.operands) == 1
        if is_sum_call and statement is not statements[node]:
            [argument] = statement.operands
            if argument.name.isidentifier() and argument.priority < NamePriority.PARAMETER:
                return argument.name
    return ""
