"""Copy and pickle a Value with its graph, however deep that is.

`copy.deepcopy` and `pickle` recurse into whatever an object holds. So a node first lists its
ancestors in topological order. Each of those then finds its own operands already copied.

Pickles name the two `restore_` functions and `AncestorList`: see migrations.py before moving them.
"""

import threading
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from .graph import get_sequence_number, next_sequence_number
from .read_records import export_reads
from .registry import Op
from .utils.traversal import get_attributes

if TYPE_CHECKING:
    from .value import Operands, Value

type Attributes = dict[str, object]

# The fields of a Value that belong to the engine, as opposed to the user's own attributes.
_ENGINE_FIELDS = frozenset(
    {
        "_code",
        "_is_parameter",
        "_leaf_records",
        "_local_grads",
        "_number",
        "_offset",
        "_op",
        "_operand_numbers",
        "_operands",
        "_read_record",
        "_sequence_number",
        "_shared_record",
        "grad",
    }
)


class AncestorList(list["Value"]):
    """A list that can be referenced weakly. It lives as long as the copy operation that uses it."""


class _CopyProgress(threading.local):
    """The nodes that this thread's copy operation has listed, and those that it has reduced.

    Without these, every node would list all of its ancestors again.
    """

    def __init__(self) -> None:
        self.listed: WeakValueDictionary[Value, AncestorList] = WeakValueDictionary()
        self.reduced: WeakValueDictionary[Value, AncestorList] = WeakValueDictionary()


_progress = _CopyProgress()


def reduce_value(value: Value) -> tuple[object, ...]:
    """Implement `Value.__reduce__`."""
    attributes = {"grad": value.grad, **_get_user_attributes(value)}
    if read_record := export_reads(value):  # the copied graph follows the same branches
        attributes["_read_record"] = read_record
    state = (None, attributes)
    if value._op is None:
        return restore_leaf, (type(value), value._number, value._is_parameter), state
    node_fields = value._op, value._operands, value._operand_numbers, value._local_grads
    return restore_node, (_list_ancestors(value), type(value), value._number, *node_fields), state


def restore_leaf[V: Value](cls: type[V], number: float, is_parameter: bool = False) -> V:
    """Create a leaf without calling `cls.__init__`, which may take any arguments in a subclass."""
    leaf = object.__new__(cls)
    leaf._number = number
    leaf.grad = 0.0
    leaf._op = None
    leaf._is_parameter = is_parameter
    return leaf


def restore_node(
    ancestors: AncestorList,
    cls: type[Value],
    number: float,
    op: Op,
    operands: Operands,
    operand_numbers: tuple[float, ...],
    local_grads: tuple[float, ...],
) -> Value:
    """Create a computed Value. `ancestors` is an argument only so that it is restored first."""
    node = restore_leaf(cls, number)
    node._op = op
    node._operands = operands
    node._operand_numbers = operand_numbers
    node._local_grads = local_grads
    node._sequence_number = next_sequence_number()
    node._code, node._offset = None, 0
    return node


def copy_as_leaf[V: Value](value: V) -> V:
    """Return a new leaf with the class, the number and the user's attributes of `value`."""
    leaf = restore_leaf(type(value), value._number)
    for name, attribute in _get_user_attributes(value).items():
        if name != "label":  # which names the original
            object.__setattr__(leaf, name, attribute)
    return leaf


def _get_user_attributes(value: Value) -> Attributes:
    """Return the label, any attributes that the user assigned, and the slots of a subclass."""
    attributes = get_attributes(value)
    return {name: content for name, content in attributes.items() if name not in _ENGINE_FIELDS}


def _list_ancestors(node: Value) -> AncestorList:
    """Return the computed ancestors of `node` that are not yet listed, in topological order."""
    listed = _progress.listed
    reduced = _progress.reduced
    if node in reduced:  # One operation reduces a node once, so an old Pickler is still alive.
        listed.clear()
        reduced.clear()
    ancestors = reduced[node] = AncestorList()
    queue = list(node.inputs)
    for ancestor in queue:
        if ancestor._op is not None and ancestor not in listed:
            listed[ancestor] = ancestors
            ancestors.append(ancestor)
            queue += ancestor.inputs
    ancestors.sort(key=get_sequence_number)
    return ancestors
