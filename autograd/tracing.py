"""The hooks through which `nn` observes Values while it traces a model.

A trace runs the model once and then replays that graph for every example. So traced code must not
use a Value's number in any way that the graph does not record.
"""

from contextvars import ContextVar
from typing import TYPE_CHECKING, NoReturn, Protocol

from .conversion import as_float

if TYPE_CHECKING:
    from .value import Value


class Tracer(Protocol):
    """The receiver of the hooks."""

    def refuse(self, action: str) -> NoReturn:
        """Raise, because the traced code does what `action` describes."""

    def record_copy(self, leaf: Value, source: Value) -> None:
        """Record that the new `leaf` took its number from `source`."""

    def check_equality(self, left: Value, right: Value) -> None:
        """Raise if `left == right` would compare numbers when the code is run without a trace."""


active_trace: ContextVar[Tracer | None] = ContextVar("active_trace", default=None)


def refuse_if_active(action: str) -> None:
    """Raise if this thread is tracing."""
    if tracer := active_trace.get():
        tracer.refuse(action)


def record_copy(leaf: Value, source: Value) -> None:
    """Tell the tracer, if there is one, that `leaf` took its number from `source`."""
    if tracer := active_trace.get():
        tracer.record_copy(leaf, source)


def copy_number(leaf: Value, source: Value) -> float:
    """Return the number for `Value(source)`, which is valid only in a trace.

    There, `source` stands in for a plain number of the example.
    """
    record_copy(leaf, source)
    return source._number if active_trace.get() else as_float(source)


def compare_identity(left: Value, right: Value) -> bool:
    """Implement `left == right` for two Values."""
    if left is not right and (tracer := active_trace.get()):
        tracer.check_equality(left, right)
    return left is right
