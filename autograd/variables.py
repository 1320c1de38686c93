"""Find the user's variables that hold Values, in the code that called the library."""

import sys
from collections.abc import Collection, Iterable, Iterator, Sized
from inspect import getargs
from traceback import walk_stack
from types import CodeType, FrameType

import numpy as np

from .call_sites import is_library_frame
from .utils.traversal import Access, Children, get_children
from .value import Value

type Scope = dict[str, object]
type AccessPaths = dict[Value, str]  # such as "w1", "ws[0]" or "model.b"
type NamedObjects = list[tuple[str, object]]

MAX_ITEM_COUNT = 1000  # a longer container is taken to be data
MAX_VISITED_COUNT = 20_000
_CONTAINER_TYPES = (list, tuple, dict, np.ndarray)


def find_user_frames(filenames: Iterable[str] = ()) -> list[FrameType]:
    """Return the frames that run the caller's file or one of `filenames`, outermost first."""
    frames = [frame for frame, _ in walk_stack(sys._getframe()) if not is_library_frame(frame)]
    included = {*filenames, *(frame.f_code.co_filename for frame in frames[:1])}
    return [frame for frame in reversed(frames) if frame.f_code.co_filename in included]


def read_scopes(frames: list[FrameType], builders: Collection[CodeType] = ()) -> list[Scope]:
    """Return the public global and then local variables of the frames.

    `builders` is the code that built the graph. In any other function, an argument that may hold
    Values only passes through, so it is left out.
    """
    scopes = [frame.f_globals for frame in frames]
    for frame in frames:
        variables = dict(frame.f_locals)
        if frame.f_code not in builders:
            for name in _list_argument_names(frame.f_code):
                if issubclass(type(variables.get(name)), (Value, *_CONTAINER_TYPES)):
                    del variables[name]
        scopes.append(variables)
    return [
        # `Out` is IPython's history of results.
        {name: content for name, content in scope.items() if _is_public(name) and name != "Out"}
        for scope in scopes
    ]


def find_variable_names(values: Iterable[Value], scopes: list[Scope] | None = None) -> AccessPaths:
    """Return the access path to each of `values` from the first and outermost variable."""
    targets = set(values)
    visited: dict[int, object] = {}
    paths: AccessPaths = {}
    for scope in read_scopes(find_user_frames()) if scopes is None else scopes:
        paths = _search_scope(scope, targets, visited) | paths
    return paths


def _search_scope(scope: Scope, targets: set[Value], visited: dict[int, object]) -> AccessPaths:
    """Search depth first. `visited` keeps each object alive, so that its id stays unique."""
    paths = _select_targets(list(scope.items()), targets)
    stack = list(reversed(scope.items()))
    while stack and len(visited) < MAX_VISITED_COUNT:
        path, parent = stack.pop()
        if id(parent) in visited:
            continue
        visited[id(parent)] = parent
        children = [(path + suffix, child) for suffix, child in _list_named_children(parent)]
        stack += [pair for pair in reversed(children) if not issubclass(type(pair[1]), Value)]
        found = _select_targets(children, targets)
        if _has_leftover_loop_variable(found, paths):
            paths |= found
        else:
            paths |= {value: path for value, path in found.items() if value not in paths}
    return paths


def _select_targets(candidates: NamedObjects, targets: set[Value]) -> AccessPaths:
    """Return the first path to each target among the candidates, starting with the last target."""
    return {
        candidate: path  # type: ignore[misc]
        for path, candidate in reversed(candidates)
        if issubclass(type(candidate), Value) and candidate in targets
    }


def _has_leftover_loop_variable(last_to_first: AccessPaths, paths: AccessPaths) -> bool:
    """Return whether only a container's last Value has a variable, as after `for w in ws`."""
    has_variable = [paths.get(value, "").isidentifier() for value in last_to_first]
    return len(has_variable) > 1 and has_variable[0] and not any(has_variable[1:])


def _list_named_children(parent: object) -> NamedObjects:
    """Return the children that can give a Value a name, each with its suffix."""
    cls = type(parent)
    if issubclass(cls, Value) or str(cls.__module__).startswith("nn."):  # its weights are unnamed
        return []
    if issubclass(cls, _CONTAINER_TYPES) and _count_items(parent) > MAX_ITEM_COUNT:  # type: ignore[arg-type]
        return []
    return [pair for children in get_children(parent) for pair in _name_children(children)]


def _name_children(children: Children) -> Iterator[tuple[str, object]]:
    if children.access is Access.MEMBER or len(children.items) > MAX_ITEM_COUNT:
        return
    for key, child in zip(children.keys, children.items):
        if type(child) is int or type(child) is float:
            continue
        if type(key) is int:
            yield f"[{key}]", child
        elif _is_public(key):
            yield f".{key}", child


def _count_items(container: Sized) -> int:
    is_scalar_array = isinstance(container, np.ndarray) and container.ndim == 0
    return 1 if is_scalar_array else len(container)


def _list_argument_names(code: CodeType) -> list[str]:
    names, varargs, varkw = getargs(code)
    return [name for name in (*names, varargs, varkw) if name]


def _is_public(name: object) -> bool:
    return type(name) is str and name.isidentifier() and not name.startswith("_")
