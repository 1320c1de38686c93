"""Search an object's attributes and containers for Values, in the order of their storage."""

from typing import NamedTuple, cast

from autograd import Value
from autograd.extend import get_op, sort_topologically
from autograd.utils.traversal import get_children

_CHILDLESS_TYPES = frozenset([float, int, bool, str])


class _Contents(NamedTuple):
    values: list[Value]  # once for each reference
    containers: list[object]  # the root, and every other object that was searched


def collect_values(root: object) -> list[Value]:
    """Return every Value inside `root`, each once."""
    return list(dict.fromkeys(_search(root).values))


def find_containers(root: object) -> list[object]:
    """Return `root`, and then every object inside it that can hold a Value."""
    return _search(root).containers


def find_parameters(root: object) -> list[Value]:
    """Return the Values inside `root`, except those that were computed from the others."""
    values = dict.fromkeys(_search(root).values)
    dependents = set()
    _, nodes = sort_topologically(filter(get_op, values))
    for node in nodes:
        if any(operand in values or operand in dependents for operand in node.inputs):
            dependents.add(node)
            values.pop(node, None)
    return list(values)


def find_access_paths(root: object) -> dict[Value, str]:
    """Return the code that first reaches each Value from `root`, such as "neurons[0].b"."""
    paths: dict[Value, str] = {}
    visited: dict[int, object] = {}  # holds the objects, so that their ids stay unique
    stack = [("", root)]
    while stack:
        path, item = stack.pop()
        if issubclass(type(item), Value):
            paths.setdefault(cast(Value, item), path.removeprefix("."))
        elif type(item) not in _CHILDLESS_TYPES and id(item) not in visited:
            visited[id(item)] = item
            for group in reversed(get_children(item)):
                child_paths = [path + suffix for suffix in group.format_suffixes()]
                stack += reversed(list(zip(child_paths, group.items)))
    return paths


def _search(root: object) -> _Contents:
    """Search depth first. This builds no paths, since `fit` runs it over every weight."""
    values: list[Value] = []
    containers: dict[int, object] = {}
    stack = [root]
    while stack:
        item = stack.pop()
        if issubclass(type(item), Value):  # `isinstance` would run a proxy's code
            values.append(cast(Value, item))
        elif type(item) not in _CHILDLESS_TYPES and id(item) not in containers:
            containers[id(item)] = item
            children: list[object] = []
            for group in get_children(item):
                children += group.items
            child_types = set(map(type, children))  # so that a long list is handled at once
            if child_types == {Value}:
                values += cast("list[Value]", children)
            elif not child_types <= _CHILDLESS_TYPES:
                stack += reversed(children)
    return _Contents(values, list(containers.values()))
