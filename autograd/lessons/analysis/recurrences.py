"""Give all the states of a loop the name of its variable, as in h₀, h₁, h₂.

After `h = cell(h, x)` in a loop, only the last state is still in the script's h. The earlier ones
are known only by the names inside `cell`, or by an alias such as `h_prev`.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise

from autograd.extend import Value, get_sequence_number

from ..symbolic import append_indices
from .code_index import CodeIndex
from .statements import NamePriority, Statement, Variable
from .value_graph import ValueGraph


def name_loop_states(
    graph: ValueGraph,
    code: CodeIndex,
    candidates: Mapping[Value, Sequence[Variable]],
    chosen: Mapping[Value, Variable],
) -> dict[Value, Variable]:
    """Return the Values that take the variable of a statement's last result, instead of `chosen`.

    `candidates` has every variable that has held each Value.
    """

    def had_name_in_helper(value: Value, variable: Variable) -> bool:
        names = [candidate.name for candidate in candidates.get(value, ())]
        return variable.name in names and variable.priority < chosen[value].priority

    initial_states = find_initial_states(graph, code)
    renamed: dict[Value, Variable] = {}
    for statement, results in _group_results(graph, code).items():
        variable = chosen.get(results[-1])
        if variable is None:
            continue
        states = [result for result in results if had_name_in_helper(result, variable)]
        initial = initial_states.get(tuple(results[:-1]))
        if initial is not None and (states or _is_assigned_in_loop(variable, statement, code)):
            chain = (initial, *results)
            states += [state for state in chain if not _is_own_name(chosen.get(state), code)]
        elif statement.target != variable and _is_passed_to_own_update(variable, code):
            states += [leaf for leaf in graph.leaves if had_name_in_helper(leaf, variable)]
        renamed |= dict.fromkeys(states, variable)
    return renamed


def name_vector_states(
    graph: ValueGraph, code: CodeIndex, chosen: Mapping[Value, Variable]
) -> dict[Value, Variable]:
    """Name entry i of x after iteration t as x[t][i], for a loop such as `x = x + f(x)`.

    Only the last state is still in the array x, so `chosen` has indices for that one alone.
    """
    executions = defaultdict(list)  # the results of each execution of a statement
    for statement, nodes in groupby(graph.nodes, code.statements.__getitem__):
        executions[statement].append([node for node in nodes if node not in code.partial_results])

    renamed = {}
    for statement, states in executions.items():
        name, priority = target = statement.target
        *earlier, last = states
        items = [Variable(append_indices(name, (index,)), priority) for index in range(len(last))]
        is_array = len(last) > 1 and list(map(chosen.get, last)) == items
        earlier_names = {tuple(map(chosen.get, state)) for state in earlier}
        if not is_array or earlier_names != {(target,) * len(last)}:
            continue
        is_recurrent = all(_depends_on(new, old, graph) for old, new in pairwise(states))
        if not (is_recurrent and code.is_explicit(last[0])):  # a batch, or the outputs of a layer
            continue
        inputs = [value for node in states[0] for value in graph.inputs[node]]
        initial = [value for value in inputs if value.op is None and chosen.get(value) == target]
        for iteration, state in enumerate([initial, *states]):
            if len(set(state)) == len(last):
                for index, value in enumerate(state):
                    renamed[value] = Variable(append_indices(name, (iteration, index)), priority)
    return renamed


def find_initial_states(graph: ValueGraph, code: CodeIndex) -> dict[tuple[Value, ...], Value]:
    """Map (h₁, h₂, …) to h₀, for each operand of a statement that is the leaf h₀ and then those."""
    histories = defaultdict(list)
    for node in graph.nodes:
        for index, value in enumerate(graph.inputs[node]):
            histories[code.statements[node], node.op, index].append(value)
    return {
        tuple(later): first
        for first, *later in histories.values()
        if later and first.op is None and later[0].op is not None
    }


def _depends_on(state: Sequence[Value], earlier: Sequence[Value], graph: ValueGraph) -> bool:
    """Return whether any entry of `state` is computed from an entry of `earlier`."""
    start = get_sequence_number(earlier[0])
    ancestors = set(state)
    pending = list(state)
    while pending:
        for value in graph.inputs[pending.pop()]:
            if value.op and value not in ancestors and get_sequence_number(value) >= start:
                ancestors.add(value)
                pending.append(value)
    return not ancestors.isdisjoint(earlier)


def _group_results(graph: ValueGraph, code: CodeIndex) -> dict[Statement, list[Value]]:
    """Return the results of each statement, in the order of execution."""
    results: dict[Statement, list[Value]] = defaultdict(list)
    for node in graph.nodes:
        if node not in code.partial_results:
            results[code.statements[node]].append(node)
    return results


def _is_assigned_in_loop(variable: Variable, statement: Statement, code: CodeIndex) -> bool:
    """Return whether a loop assigns `variable` with `statement`, or with a call that may run it."""
    operations = [
        assignment.source.operation
        for binding, assignments in code.assignments.items()
        if binding.name == variable.name
        for assignment in assignments
        if assignment.loop is not None
    ]
    if statement.target.name == variable.name:
        return bool(operations)
    return any(each is None or each.operator.isidentifier() for each in operations)


def _is_own_name(variable: Variable | None, code: CodeIndex) -> bool:
    """Return whether `variable` is one of the script's, and not an alias that a loop reassigns.

    An alias receives a Value that it does not compute, as in `h_prev = h` or `h_prev = hs[-1]`.
    """
    if variable is None or variable.priority is not NamePriority.OUTER:
        return False
    assignment = code.outer_assignments.get(variable.name)
    return not (assignment and not assignment.source.operation and assignment.loop is not None)


def _is_passed_to_own_update(variable: Variable, code: CodeIndex) -> bool:
    """Return whether the script last assigned `variable` in the form `h = cell(h, x)`."""
    assignment = code.outer_assignments.get(variable.name)
    operation = assignment.source.operation if assignment else None
    operands = operation.operands if operation else ()
    return any(operand.is_variable and operand.name == variable.name for operand in operands)
