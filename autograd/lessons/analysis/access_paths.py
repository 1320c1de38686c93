"""Find the live variable that leads to each Value, avoiding those that only happen to hold it."""

from collections.abc import Iterable

from autograd.extend import Value, find_variable_names

from .code_index import CodeIndex
from .scope import ScopeSnapshot


def find_access_paths(
    values: Iterable[Value], scope: ScopeSnapshot, code: CodeIndex
) -> dict[Value, str]:
    """Return a path such as "w", "ws[0]" or "model.b" for each of `values` that has one.

    Any other path is preferred to an alias, such as the p that `for p in parameters` leaves behind.
    An earlier cell of a notebook may have made an alias too, so an attribute is preferred to a
    variable whose assignment is unknown.
    """
    paths = find_variable_names(values, list(scope.scopes))
    variables = {path for path in paths.values() if path.isidentifier()}
    aliases = {name for name, assignment in code.outer_assignments.items() if assignment.is_alias}
    unknown = variables - code.outer_assignments.keys()
    paths |= _find_other_paths(paths, scope, excluded=aliases)
    for value, path in _find_other_paths(paths, scope, excluded=unknown).items():
        if "." in path and path.rpartition(".")[2].isidentifier():
            paths[value] = path
    return paths


def _find_other_paths(
    paths: dict[Value, str], scope: ScopeSnapshot, excluded: set[str]
) -> dict[Value, str]:
    """Search again for the Values whose path is one of the `excluded` variables, without those."""
    values = [value for value, path in paths.items() if path in excluded]
    if not values:
        return {}
    scopes = [
        {
            name: obj
            for name, obj in variables.items()
            if not (name in excluded and issubclass(type(obj), Value))
        }
        for variables in scope.scopes
    ]
    return find_variable_names(values, scopes)
