"""Choose the user's variable that names each Value, from all those that have held it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from autograd.extend import Value, is_parameter

from ..symbolic import strip_indices
from .code_index import CodeIndex
from .recurrences import name_loop_states, name_vector_states
from .statements import NamePriority, Variable
from .value_graph import ValueGraph


def choose_variables(
    graph: ValueGraph,
    code: CodeIndex,
    access_paths: Mapping[Value, str],
    live_variables: Mapping[str, object],
) -> dict[Value, Variable]:
    """Return the variable of the best priority for each Value that has one.

    Within one priority, the first that `_list_candidates` yields wins.
    """
    candidates = defaultdict(list)
    for value, variable in _list_candidates(graph, code, access_paths, live_variables):
        if _can_name(value, variable, code):
            candidates[value].append(variable)
    chosen = {value: _choose_best(variables) for value, variables in candidates.items()}
    chosen |= name_loop_states(graph, code, candidates, chosen)
    return chosen | name_vector_states(graph, code, chosen)


def _list_candidates(
    graph: ValueGraph,
    code: CodeIndex,
    access_paths: Mapping[Value, str],
    live_variables: Mapping[str, object],
) -> Iterator[tuple[Value, Variable]]:
    """Yield each Value with each variable that has held it."""
    # A statement's target comes first, unless it is a list whose items have variables of their own.
    for node, statement in code.statements.items():
        if issubclass(type(live_variables.get(statement.target.name)), Value):
            yield node, statement.target
    # A variable holds one of nn's parameters only because a loop left it there.
    paths = {value: path for value, path in access_paths.items() if not is_parameter(value)}
    for value, path in paths.items():
        if path.isidentifier():
            yield value, Variable(path, NamePriority.OUTER)
    for node, statement in code.statements.items():
        yield node, statement.target
    for node, written_operands in code.written_operands.items():
        for operand, written in zip(graph.operands[node], written_operands):
            if isinstance(operand, Value):
                priority = NamePriority.LOOP if written.has_unknown_index else written.priority
                yield operand, Variable(written.name, priority)
    for value, path in paths.items():
        yield value, Variable(path.rpartition(".")[2], NamePriority.HELPER)


def _can_name(value: Value, variable: Variable, code: CodeIndex) -> bool:
    """A partial result has no name, and a computed Value only passes through a loop variable."""
    only_passes_through = variable.priority is NamePriority.LOOP and value.op is not None
    return bool(variable.name) and value not in code.partial_results and not only_passes_through


def _choose_best(variables: Sequence[Variable]) -> Variable:
    """After `p = softmax(z)` or `h = W @ x`, a Value is not p or h, but p[0] or h[1]."""
    best = min(variables, key=lambda variable: variable.priority)
    for variable in variables:
        if variable.name != best.name and strip_indices(variable.name) == best.name:
            return best._replace(name=variable.name)
    return best
