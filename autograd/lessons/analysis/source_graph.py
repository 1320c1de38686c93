"""The first stage of a lesson: put a graph beside the code and the variables that made it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from inspect import getargs

from autograd.extend import Value

from .access_paths import find_access_paths
from .code_index import CodeIndex, index_code
from .scope import ScopeSnapshot
from .statements import Binding, Variable
from .value_graph import ValueGraph, build_value_graph
from .variable_names import choose_variables


@dataclass(frozen=True, eq=False)
class SourceGraph:
    """A graph, with what the user's program says about each Value in it."""

    graph: ValueGraph
    code: CodeIndex
    scope: ScopeSnapshot
    variables: Mapping[Value, Variable]  # the user's name for each Value that has one
    access_paths: Mapping[Value, str]  # from a live variable, such as "ws[0]" or "model.b"
    live_variables: Mapping[str, object]  # what each variable holds when the lesson is requested
    outer_variables: Mapping[str, object]  # those that outer code assigns. None if not live.

    def is_reassigned(self, binding: Binding) -> bool:
        """Return whether several statements give the variable a value. A call is one of them."""
        function = binding.function
        is_parameter = function is not None and binding.name in getargs(function).args
        return is_parameter + len(self.code.assignments.get(binding, ())) > 1

    def get_constant_variable(self, binding: Binding) -> object:
        """Return what a live variable holds, or None if it may have held something else before."""
        assignments = self.code.assignments.get(binding, ())
        if self.is_reassigned(binding) or any(each.loop is not None for each in assignments):
            return None
        return self.scope.get_variable(binding)


def analyze_source(outputs: Sequence[Value], scope: ScopeSnapshot) -> SourceGraph:
    """Index the graph behind `outputs`, read the code that built it, and name its Values."""
    graph = build_value_graph(outputs)
    code = index_code(graph, scope)
    access_paths = find_access_paths(graph.users, scope, code)
    live_variables = scope.merge_scopes()
    return SourceGraph(
        graph=graph,
        code=code,
        scope=scope,
        variables=choose_variables(graph, code, access_paths, live_variables),
        access_paths=access_paths,
        live_variables=live_variables,
        outer_variables={name: live_variables.get(name) for name in code.outer_variable_names},
    )
