"""What is stored about data reads, and whether one of them may have influenced a loss.

A read is recorded on every Value that the number depended on. There are two ways to do that. Most
reads go in each Value's own `ReadRecord`. The reads that a training loop makes at every step go in
a `SharedRecord`, which is faster.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from .call_sites import CallSite
from .graph import get_sequence_number, sort_topologically

if TYPE_CHECKING:
    from .value import Value


class ReadKind(IntEnum):
    """How a number was read. The order matters: from CHOICE on, a kind may choose a Value."""

    DATA = 1  # the number was read and stored
    DETACH = 2
    OVERWRITE = 3  # a computed Value's number was replaced
    CHOICE = 4  # the number was read and used in a branch or an index
    COMPARISON = 5


_ACTIONS = {
    ReadKind.DETACH: "detached",
    ReadKind.OVERWRITE: "assigned to the .data of",
    ReadKind.COMPARISON: "compared",
}


class DataRead(NamedTuple):
    """A use of a Value's number, or of a number that was computed from it."""

    kind: ReadKind
    call_site: CallSite | None
    sequence_number: int  # on the same scale as a node's

    @property
    def action(self) -> str:
        """The words that complete "Your code ... a Value"."""
        return _ACTIONS.get(self.kind, "used the number of")

    @property
    def is_choice(self) -> bool:
        """Whether it may choose among finished Values, as `max(0, margin)` does."""
        return self.kind >= ReadKind.CHOICE

    def supersedes(self, earlier_read: DataRead) -> bool:
        """Return whether this read should replace `earlier_read`, as a choice of a larger kind."""
        return self.is_choice and self.kind > earlier_read.kind

    def __reduce__(self) -> tuple[object, ...]:
        return restore_data_read, (int(self.kind),)


def restore_data_read(kind: int) -> DataRead:
    """Copy a read, as earlier than any node. Code cannot be pickled, so it has no call site."""
    return DataRead(ReadKind(kind), None, -1)


# A Value's reads, by the number that it held, oldest first. It keeps those of two numbers at most,
# since keeping every read would leak memory in a training loop.
type ReadRecord = dict[float, DataRead]


def get_data_read(value: Value, number: float) -> DataRead | None:
    """Return the recorded read that depended on `value` while it held `number`."""
    return value._read_record.get(number) if value._read_record else None


def record_on_ancestors(value: Value, data_read: DataRead) -> None:
    """Record a read of `value` on it and its ancestors, since control flow may depend on them."""
    queue: list[tuple[Value | None, float]] = [(value, value._number)]
    for ancestor, number in queue:
        # If a node's record stays as it is, so do those of its ancestors.
        if ancestor is not None and _update_record(ancestor, data_read, number) and ancestor._op:
            queue += zip(ancestor._operands, ancestor._operand_numbers)


def _update_record(value: Value, data_read: DataRead, number: float) -> bool:
    """Record a read to which `value` contributed `number`. Return whether the record changed."""
    record = value._read_record or {}
    if earlier_read := record.get(number):
        if not data_read.supersedes(earlier_read):
            return False
    elif len(record) > 1:
        kept_number = value._number if value._number in record else next(reversed(record))
        record = {kept_number: record[kept_number]}
    value._read_record = record | {number: data_read}
    return True


class SharedRecord:
    """The reads of numbers that depend on many leaves: a loss after `backward`, or predictions.

    Assigning to a leaf's `.data` clears its `_shared_record`. So the reads of one training step
    do not count in the next, even for a weight whose gradient was 0.
    """

    reads: tuple[DataRead, ...] = ()  # the first read, and then the first choice

    def add(self, data_read: DataRead) -> None:
        if not self.reads or data_read.supersedes(self.reads[-1]):
            self.reads += (data_read,)


def assign_shared_record(leaves: Iterable[Value]) -> None:
    """Give one new record to all the `leaves` that have none."""
    new_record = SharedRecord()
    for leaf in leaves:
        if leaf._shared_record is None:
            leaf._shared_record = new_record


@contextmanager
def preserve_shared_records(values: Iterable[Value]) -> Iterator[None]:
    """Keep each Value's `_shared_record`, across a block that restores each `.data`."""
    records = {value: value._shared_record for value in values}
    try:
        yield
    finally:
        for value, record in records.items():
            value._shared_record = record


def export_reads(value: Value) -> ReadRecord:
    """Return the ReadRecord for a copy of `value`.

    A SharedRecord is not copied, so a node takes over a shared read of one of its operands.
    """
    records = [_get_shared_record(operand, value) for operand in value.inputs]
    reads = value._read_record or {}
    for record in records:
        if record and record.reads:
            return {value._number: record.reads[0]} | reads
    return reads


def has_complete_records(weights: Mapping[Value, float], output: Value) -> bool:
    """Return whether the weights still have every shared read that preceded `output`.

    Assigning to a weight clears its SharedRecord, unless `backward` has stored that on `output`.
    """
    is_backpropagated = output._leaf_records is not None
    return is_backpropagated or all(w._number == number for w, number in weights.items())


def find_influential_read(
    weights: Mapping[Value, float], output: Value, may_be_selected: bool = False
) -> DataRead | None:
    """Return a read that depends on `weights` and may have changed or chosen the graph of `output`.

    `weights` maps each weight to the number that it holds in that graph. With `may_be_selected`,
    any read counts as a choice.
    """
    dependents = dict(weights)
    for node in sort_topologically([output])[1]:
        if any(operand in dependents for operand in node._operands):
            dependents[node] = node._number
    for value, number in dependents.items():
        for data_read in _list_reads(value, number, output):
            if may_be_selected or data_read.is_choice or _is_earlier(data_read, output):
                return data_read
        if evicting_read := _find_evicting_read(value, number, output):
            return evicting_read
    return None


def _list_reads(value: Value, number: float, output: Value) -> list[DataRead]:
    """Return the reads that depended on `value` while it held its number in `output`'s graph."""
    record = _get_shared_record(value, output)
    reads = list(record.reads) if record else []
    if record is not value._shared_record:
        # `.data` has been assigned since, so the later reads are those of a training loop.
        reads = [data_read for data_read in reads if _is_earlier(data_read, output)]
    own_read = get_data_read(value, number)
    return [own_read, *reads] if own_read else reads


def _find_evicting_read(value: Value, number: float, output: Value) -> DataRead | None:
    """Return a read that may have made `_update_record` evict one that matters for `output`."""
    if not value._read_record or len(value._read_record) < 2:
        return None
    oldest_read = next(iter(value._read_record.values()))
    is_outdated = number != value._number and number not in value._read_record
    return oldest_read if is_outdated or not _is_earlier(oldest_read, output) else None


def _get_shared_record(leaf: Value, node: Value) -> SharedRecord | None:
    """Return the record that `leaf` had when `node` was backpropagated, or else has now."""
    return (node._leaf_records or {}).get(leaf, leaf._shared_record)


def _is_earlier(data_read: DataRead, output: Value) -> bool:
    """Return whether the read came before `output` was built. For a leaf, assume that it did."""
    return output._op is None or data_read.sequence_number < get_sequence_number(output)
