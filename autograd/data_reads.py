"""Record each use of a Value's number that the graph does not show, such as an `if`.

With other weights, such code may build another graph. The lessons check for that before they
predict the loss after an update. This file notices the reads, and read_records.py stores them.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from sys import _getframe
from types import CodeType, FrameType
from typing import TYPE_CHECKING

from .call_sites import CallSite, find_user_frame, is_library_frame
from .data_flow import Use, classify_reads
from .graph import next_sequence_number
from .read_records import (
    DataRead,
    ReadKind,
    SharedRecord,
    assign_shared_record,
    record_on_ancestors,
)
from .tracing import active_trace

if TYPE_CHECKING:
    from .value import Value

_TRACE_REFUSAL = "branches on a Value, prints one or reads its .data"
_MAX_CACHED_CODE_COUNT = 256

_uses_by_code_id: dict[int, list[Use]] = {}  # a code object's own hash is slow
_cached_code: list[CodeType] = []  # keeps those ids from being reused


def record_read(value: Value) -> None:
    """Record that `.data` or `round` is giving out a Value's number, unless that is harmless."""
    if tracer := active_trace.get():
        tracer.refuse(_TRACE_REFUSAL)
    frame = _getframe(2)
    uses = _uses_by_code_id.get(id(frame.f_code)) or _classify_code(frame)
    if not uses[frame.f_lasti]:  # Use.HARMLESS is 0. This usual case saves the call below.
        return
    if kind := _classify_read(frame):
        if value._leaf_records:
            _record_shared_read(value._leaf_records.values(), kind)
        else:
            record_on_ancestors(value, _create_read(kind))


def record_array_read(list_leaves: Callable[[], Sequence[Value]], stacklevel: int = 1) -> None:
    """Record that a library function is returning numbers that depend on these leaves.

    That function is the caller or, for a `stacklevel` of 2, the caller's caller. `list_leaves` is
    called only if the user's own code receives the numbers, and its use of them is not harmless.
    """
    if kind := _classify_read(_getframe(stacklevel + 1)):
        leaves = list_leaves()
        assign_shared_record(leaves)
        _record_shared_read([leaf._shared_record for leaf in leaves], kind)


def record_backward_pass(leaves: Sequence[Value], nodes: Iterable[Value]) -> None:
    """Store the leaves' shared records on the nodes, so that reading one needs no traversal."""
    assign_shared_record(leaves)
    records = {leaf: leaf._shared_record for leaf in leaves}
    for node in nodes:
        if node._leaf_records is None:
            node._leaf_records = records


def record_overwrite(node: Value) -> None:
    """Record an assignment to a computed Value's `.data`, after which its formula is not true."""
    if not is_library_frame(_getframe(2)):
        record_on_ancestors(node, _create_read(ReadKind.OVERWRITE))


def read_for_comparison(value: Value) -> float:
    """Return the Value's number, and record that it is being compared."""
    if tracer := active_trace.get():
        tracer.refuse(_TRACE_REFUSAL)
    record_on_ancestors(value, _create_read(ReadKind.COMPARISON))
    return value._number


def record_detach(value: Value) -> None:
    """Record that the Value's number is being copied into a new leaf."""
    record_on_ancestors(value, _create_read(ReadKind.DETACH))


def _record_shared_read(records: Iterable[SharedRecord | None], kind: ReadKind) -> None:
    data_read = _create_read(kind)
    for record in filter(None, set(records)):
        record.add(data_read)


def _classify_read(frame: FrameType | None) -> ReadKind | None:
    """Return the kind of read that `frame` is making, or None if it is harmless.

    If the frame returns the number, the user's code that receives it decides.
    """
    is_selection = False
    while frame:
        uses = _uses_by_code_id.get(id(frame.f_code)) or _classify_code(frame)
        match uses[frame.f_lasti]:
            case Use.HARMLESS:
                return None
            case Use.STORED:
                return ReadKind.CHOICE if is_selection else ReadKind.DATA
            case Use.CHOICE:
                return ReadKind.CHOICE
            case Use.SELECTION_RETURNED:
                is_selection = True
        frame = find_user_frame(frame.f_back)
    return ReadKind.CHOICE


def _classify_code(frame: FrameType) -> list[Use]:
    """Cache and return the use of a read at each offset of the frame's code."""
    if len(_cached_code) >= _MAX_CACHED_CODE_COUNT:
        _uses_by_code_id.clear()
        _cached_code.clear()
    code = frame.f_code
    offsets = range(len(code.co_code))
    if is_library_frame(frame):
        # Library code builds no graph from a number, but `Value.__format__` returns it as text.
        uses = [Use.RETURNED if code.co_name == "__format__" else Use.HARMLESS] * len(offsets)
    else:
        known_uses = classify_reads(code, _is_script(frame))
        uses = [known_uses.get(offset, Use.CHOICE) for offset in offsets]
    _cached_code.append(code)
    _uses_by_code_id[id(code)] = uses
    return uses


def _is_script(frame: FrameType) -> bool:
    """Return whether `frame` runs the main file, after which no other code reads its variables."""
    is_outermost = frame.f_back is None and frame.f_code.co_name == "<module>"
    is_file = frame.f_globals.get("__file__") == frame.f_code.co_filename
    return is_outermost and is_file and not sys.flags.inspect


def _create_read(kind: ReadKind) -> DataRead:
    frame = find_user_frame(_getframe(1))
    call_site = CallSite(frame.f_code, frame.f_lasti) if frame else None
    return DataRead(kind, call_site, next_sequence_number())
