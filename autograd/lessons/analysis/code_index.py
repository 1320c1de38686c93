"""Match each node of a graph with the statement that computed it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import CodeType

from autograd.extend import CallSite, Value, get_call_site, get_op, primitives

from .bytecode import CodeAnalysis, analyze_code
from .node_kinds import CompositeOp, get_composite_op, is_additive
from .scope import ScopeSnapshot
from .statements import Assignment, Binding, NamePriority, Operand, Statement
from .value_graph import ValueGraph

_OPERATORS = {
    "add": "+",
    "subtract": "-",
    "negate": "-",
    "multiply": "*",
    "divide": "/",
    "power": "**",
}


@dataclass(frozen=True, eq=False)
class CodeIndex:
    """What the user's code says about each node."""

    statements: Mapping[Value, Statement]
    # How the statement wrote each operand of the node. Empty unless they correspond one to one.
    written_operands: Mapping[Value, Sequence[Operand]]
    # The variable that receives the whole expression that the node is a part of, or "".
    expression_targets: Mapping[Value, str]
    partial_results: frozenset[Value]  # stages of one result, such as partial sums
    outer_variable_names: Sequence[str]  # assigned by the script, or by a running function
    assignments: Mapping[Binding, Sequence[Assignment]]  # in all the code that was analyzed
    outer_assignments: Mapping[str, Assignment]  # the last one to each variable of the outer code

    def is_explicit(self, node: Value) -> bool:
        """Return whether the user wrote the op of `node`. See `is_explicit_op`."""
        return is_explicit_op(node, self.statements[node])

    def is_accumulation(self, node: Value) -> bool:
        """Return whether `node` is a step of `sum(...)`, of `L += ...` or of `L = L + ...`."""
        if not is_additive(node) or self.statements[node].is_target_copied:
            return False
        target = self.expression_targets[node]
        adds_to_target = any(operand.name == target for operand in self.written_operands[node])
        return (bool(target) and adds_to_target) or not self.is_explicit(node)


def index_code(graph: ValueGraph, scope: ScopeSnapshot) -> CodeIndex:
    """Analyze the code that computed `graph`, and the code that is running."""
    call_sites = {node: get_call_site(node) for node in graph.nodes}
    analyses = _analyze_all_code(list(filter(None, call_sites.values())), scope)
    statements = {
        node: analyses[id(site.code)].get_statement(site.offset) if site else Statement()
        for node, site in call_sites.items()
    }
    targets = _find_expression_targets(graph, statements)
    assignments = defaultdict(list)
    for analysis in analyses.values():
        for assignment in analysis.assignments:
            assignments[assignment.binding].append(assignment)
    return CodeIndex(
        statements=statements,
        written_operands={
            node: _match_operands(node, statement, graph) for node, statement in statements.items()
        },
        expression_targets=targets,
        partial_results=frozenset(
            node for node in graph.nodes if _is_partial_result(node, graph, statements, targets)
        ),
        outer_variable_names=[
            name
            for analysis in analyses.values()
            for name, priority in analysis.priorities.items()
            if priority is NamePriority.OUTER
        ],
        assignments=dict(assignments),
        outer_assignments={
            binding.name: group[-1]
            for binding, group in assignments.items()
            if _is_outer_variable(binding, scope)
        },
    )


def find_statement(call_site: CallSite | None) -> Statement:
    """Return the statement at any `call_site`, to locate it in the source."""
    if call_site is None:
        return Statement()
    return analyze_code(call_site.code, is_outer=True).get_statement(call_site.offset)


def is_explicit_op(node: Value, statement: Statement) -> bool:
    """Return False for the many nodes that one `sum(...)`, `@` or `model(x)` computes."""
    op_name = node.op or ""
    return statement.operator in (op_name, _OPERATORS.get(op_name))


def _analyze_all_code(
    call_sites: Sequence[CallSite], scope: ScopeSnapshot
) -> dict[int, CodeAnalysis]:
    """Return the analyses by the `id` of the code object, whose own hash is slow."""

    def is_outer(code: CodeType) -> bool:
        return code.co_name == "<module>" or code in scope.running_code

    codes = {id(site.code): site.code for site in call_sites}
    codes |= {id(code): code for code in scope.running_code}
    return {key: analyze_code(code, is_outer(code)) for key, code in codes.items()}


def _is_outer_variable(binding: Binding, scope: ScopeSnapshot) -> bool:
    """A module's only local variables are those of its comprehensions, which do not count."""
    function = binding.function
    return function is None or (function.co_name != "<module>" and function in scope.running_code)


def _match_operands(node: Value, statement: Statement, graph: ValueGraph) -> Sequence[Operand]:
    if len(statement.operands) != len(graph.operands[node]) or not is_explicit_op(node, statement):
        return ()
    is_softmax = get_composite_op(node) is CompositeOp.SOFTMAX
    takes_lists = is_softmax or get_op(node) is primitives.dot
    return () if takes_lists else statement.operands


def _find_expression_targets(
    graph: ValueGraph, statements: Mapping[Value, Statement]
) -> dict[Value, str]:
    targets: dict[Value, str] = {}
    for node in reversed(graph.nodes):
        users = graph.users[node]
        targets[node] = statements[node].target.name or (targets[users[0]] if users else "")
    return targets


def _is_partial_result(
    node: Value,
    graph: ValueGraph,
    statements: Mapping[Value, Statement],
    targets: Mapping[Value, str],
) -> bool:
    """Return whether `node` stays inside one library call, or is a stage of `L += ...`."""
    statement = statements[node]
    if not is_explicit_op(node, statement) and node not in graph.outputs:
        return all(statements[user] is statement for user in graph.users[node])
    user = graph.get_only_user(node)
    if user is None or not is_additive(user) or statement.is_target_copied:
        return False
    return bool(statement.target.name) and statement.target.name == targets[user]
