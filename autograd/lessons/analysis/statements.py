"""Records of the user's code: the statement that made a node, and the names that it used."""

from dataclasses import dataclass
from enum import IntEnum
from types import CodeType
from typing import NamedTuple


class NamePriority(IntEnum):
    """Where a name comes from. When names compete, the lowest number wins."""

    OUTER = 0  # the script, or a function that is still running
    HELPER = 1  # a function that has returned, or an attribute
    PARAMETER = 2  # a parameter of a function that has returned
    LOOP = 3  # the target of a `for` loop


class Variable(NamedTuple):
    """A name in the user's code, such as "w" or "ws[0]"."""

    name: str = ""
    priority: NamePriority = NamePriority.LOOP


NO_VARIABLE = Variable()


class Binding(NamedTuple):
    """Identifies a variable, as distinct from those of the same name in other scopes."""

    name: str
    function: CodeType | None = None  # None for a global variable


class Assignment(NamedTuple):
    """One instruction that stores into a variable."""

    binding: Binding
    source: Operand
    loop: int | None  # the offset at which the innermost loop around it starts

    @property
    def is_alias(self) -> bool:
        """Whether the variable only receives what is held elsewhere, as `a = b` and `for a` do."""
        return self.source.is_loop_item or self.source.is_variable


@dataclass(frozen=True, eq=False)
class Operand:
    """What the bytecode says about one item on Python's value stack."""

    name: str = ""
    priority: NamePriority = NamePriority.LOOP
    has_unknown_index: bool = False  # whether it is an item of `name`, as in `xs[i]`
    operation: Operation | None = None  # that computed it
    constant: object = None
    is_loop_item: bool = False  # whether it comes from the iterator of a `for` loop
    binding: Binding | None = None  # the variable that it is, or that it is an item of

    @property
    def is_variable(self) -> bool:
        """Whether it is a whole variable, and not an item or an attribute."""
        is_whole = self.binding is not None and self.binding.name == self.name
        return is_whole and not self.has_unknown_index


@dataclass(frozen=True, eq=False)
class Operation:
    """An arithmetic operator or a call, with its operands."""

    operator: str  # such as "*", or the name of the function that it calls
    operands: tuple[Operand, ...]


@dataclass(frozen=True, eq=False)
class Statement:
    """One instruction that may compute a Value. All iterations of a loop share one Statement."""

    function: str = ""
    filename: str = ""
    line_number: int = 0
    operator: str = ""  # as in `Operation`
    operands: tuple[Operand, ...] = ()
    target: Variable = NO_VARIABLE  # that its result is assigned to
    is_returned: bool = False
    is_target_copied: bool = False  # in the same loop, as h is by `h_prev = h`
