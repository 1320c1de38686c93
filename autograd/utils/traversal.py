"""List what an object holds, in order to search a user's objects for Values.

Only an object's type is asked what it is, since a proxy may answer for another object, or raise.
"""

import sys
from collections import deque
from collections.abc import Collection, Iterable, Sequence
from enum import Enum, auto
from types import SimpleNamespace
from typing import NamedTuple, cast

import numpy as np

_OPAQUE_PACKAGES = {*sys.stdlib_module_names, "autograd", "numpy"}


class Access(Enum):
    """How a child is reached from its parent."""

    INDEX = auto()  # parent[0]
    KEY = auto()  # parent["name"]
    ATTRIBUTE = auto()  # parent.name
    MEMBER = auto()  # by iteration only, as in a set


class Children(NamedTuple):
    """The children that are reached in one way. `keys` and `items` are parallel."""

    access: Access
    keys: Sequence[object]
    items: Sequence[object]

    def format_suffixes(self) -> list[str]:
        """Return the code that reaches each child from its parent, such as `[0]` or `.bias`."""
        if self.access is Access.ATTRIBUTE:
            return [f".{key}" for key in self.keys]
        return [f"[{key!r}]" for key in self.keys]


def get_children(parent: object) -> list[Children]:
    """Return the items of a container, and then the attributes of an object of the user's.

    An array of objects counts as nested lists. Any other array has no children.
    """
    cls = type(parent)
    groups = []
    if issubclass(cls, dict):
        mapping = cast("dict[object, object]", parent)
        groups.append(Children(Access.KEY, list(mapping), list(mapping.values())))
    elif issubclass(cls, list | tuple | deque):
        groups.append(_enumerate_items(Access.INDEX, cast("Collection[object]", parent)))
    elif issubclass(cls, set | frozenset):
        groups.append(_enumerate_items(Access.MEMBER, cast("Collection[object]", parent)))
    elif issubclass(cls, np.ndarray) and cast(np.ndarray, parent).dtype == object:
        groups.append(_enumerate_items(Access.INDEX, np.atleast_1d(np.asarray(parent))))
    if should_traverse_attributes(cls):
        attributes = get_attributes(parent)
        groups.append(Children(Access.ATTRIBUTE, list(attributes), list(attributes.values())))
    return groups


def should_traverse_attributes(cls: type) -> bool:
    """Return whether to search the attributes of an instance of `cls`.

    A library's objects hold no Values, but may lead to the whole program, as a logger does.
    """
    is_opaque = str(cls.__module__).partition(".")[0] in _OPAQUE_PACKAGES or issubclass(cls, type)
    return cls is SimpleNamespace or not is_opaque


def _enumerate_items(access: Access, container: Iterable[object]) -> Children:
    items = list(container)
    return Children(access, range(len(items)), items)


def get_attributes(instance: object) -> dict[str, object]:
    """Return the instance's `__dict__` and slots, without running any of its own code."""
    state = object.__getstate__(instance)
    attributes, slots = state if isinstance(state, tuple) else (state, None)
    return {**(attributes or {}), **(slots or {})}
