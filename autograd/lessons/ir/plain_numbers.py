"""Recover expressions for the floats that the user took from variables, as in `w * x + (1 - y)`.

A graph stores only the float. Its expression is used if it gives that float at every execution.
"""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from autograd.extend import FloatArray, Value

from ..analysis import NamePriority, Operand, Operation, SourceGraph, Variable
from ..symbolic import Constant, Expr, Symbol, append_indices
from .array_indices import Index, match_distinct_items, match_in_order, match_sliding_window
from .draft import make_plain_symbol

_BINARY_OPERATORS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_ITEM_VARIABLE = re.compile(r"^(\w)_?[ij]$")  # xi and x_j are items of x


class OperandSlot(NamedTuple):
    """One operand of one node."""

    node: Value
    position: int


@dataclass(frozen=True, eq=False)
class PlainNumbers:
    """The float operands that the user wrote with variables."""

    exprs: Mapping[OperandSlot, Expr | None]  # None where no expression could be recovered
    variables: Mapping[Symbol, Variable]  # for the symbols in those expressions
    # The variables inside arithmetic that has no expression, such as the y of `y / 10`.
    hidden_variables: frozenset[str]


def recover_plain_numbers(source: SourceGraph) -> PlainNumbers:
    """Find an expression for each float operand that was written with a variable."""
    slots = _group_float_slots(source)
    numbers = {
        operand: [_get_float(source, slot) for slot in group] for operand, group in slots.items()
    }
    resolver = _OperandResolver(source, numbers)
    exprs: dict[OperandSlot, Expr | None] = {}
    hidden_variables = set()
    for operand, group in slots.items():
        starts_sum = source.code.is_accumulation(group[0].node) and not any(numbers[operand])
        variables = _list_variables(operand)
        if starts_sum or not variables:  # `L = 0` before `L += ...` is no symbol
            continue
        # The result confirms a guess of the y in `1 - y`, but not of the a and b in `a - b`.
        resolved = resolver.resolve(operand, len(group), may_guess=len(variables) == 1)
        is_faithful = [expr.value for expr in resolved] == numbers[operand]
        exprs |= dict(zip(group, resolved)) if is_faithful else dict.fromkeys(group)
        if operand.operation and not is_faithful:
            hidden_variables.update(variables)
    return PlainNumbers(exprs, resolver.variables, frozenset(hidden_variables))


def _group_float_slots(source: SourceGraph) -> dict[Operand, list[OperandSlot]]:
    """Return the slots of each written operand that is a float at every execution."""
    slots = defaultdict(list)
    for node, operands in source.code.written_operands.items():
        for position, operand in enumerate(operands):
            slots[operand].append(OperandSlot(node, position))

    def can_be_symbol(slot: OperandSlot) -> bool:
        is_exponent = slot.node.op == "power" and slot.position == 1
        operand = source.graph.operands[slot.node][slot.position]
        return not is_exponent and not isinstance(operand, Value)

    return {operand: group for operand, group in slots.items() if all(map(can_be_symbol, group))}


def _get_float(source: SourceGraph, slot: OperandSlot) -> float:
    number = source.graph.operands[slot.node][slot.position]
    assert not isinstance(number, Value)
    return number


def _list_variables(operand: Operand) -> list[str]:
    """Return the variable that `operand` is, or those that its arithmetic has."""
    operation = operand.operation
    if operation and operation.operator in _BINARY_OPERATORS:
        return [name for each in operation.operands for name in _list_variables(each)]
    return [operand.name] if operand.name else []


def _find_item_indices(
    operand: Operand, list_name: str, numbers: list[float], items: FloatArray
) -> list[Index]:
    """Return where each number is in `items`, the live array called `list_name`, or else []."""
    if not items.ndim:
        return []
    indices = match_in_order(numbers, items)
    if not indices and (operand.has_unknown_index or list_name != operand.name):
        indices = match_sliding_window(numbers, items)
    # Equal numbers alone are no evidence for an argument that merely shares the array's name.
    if not indices and operand.has_unknown_index and operand.priority is NamePriority.OUTER:
        indices = match_distinct_items(numbers, items)
    return indices


class _OperandResolver:
    """Turns written operands into expressions, with one symbol for each variable and number."""

    def __init__(self, source: SourceGraph, numbers: Mapping[Operand, list[float]]) -> None:
        self.variables: dict[Symbol, Variable] = {}
        self._source = source
        self._numbers = numbers  # what an operand held at each execution of its statement
        self._symbols: dict[tuple[str, float, int | None], Symbol] = {}

    def resolve(self, operand: Operand, execution_count: int, may_guess: bool) -> Sequence[Expr]:
        """Return an expression for each execution, or none at all."""
        if operand.name:
            find_numbers = self._guess_numbers if may_guess else self._find_numbers
            return self._make_symbols(operand, find_numbers(operand, execution_count))
        if isinstance(operand.constant, int | float):
            return [Constant(float(operand.constant))] * execution_count
        if operand.operation:
            return self._resolve_operation(operand.operation, execution_count, may_guess)
        return []

    def _resolve_operation(
        self, operation: Operation, execution_count: int, may_guess: bool
    ) -> list[Expr]:
        arguments = [
            self.resolve(operand, execution_count, may_guess) for operand in operation.operands
        ]
        if operation.operator == "-" and len(arguments) == 1:
            return [-expr for expr in arguments[0]]
        function = _BINARY_OPERATORS.get(operation.operator)
        return list(map(function, *arguments)) if function else []

    def _find_numbers(self, operand: Operand, execution_count: int) -> list[float]:
        """Return what this very variable is known to have held at each execution, or nothing."""
        binding = operand.binding
        if binding is None or not operand.is_variable or self._source.is_reassigned(binding):
            return []
        constant = _convert_to_array(self._source.get_constant_variable(binding))
        candidates = [
            numbers
            for other, numbers in self._numbers.items()
            if other.is_variable and other.binding == binding
        ]
        candidates.append(constant.ravel().tolist() * execution_count)
        return next((each for each in candidates if len(each) == execution_count), [])

    def _guess_numbers(self, operand: Operand, execution_count: int) -> list[float]:
        """Return what any variable of this name held at each execution, or holds at present."""
        namesakes = [
            numbers for other, numbers in self._numbers.items() if other.name == operand.name
        ]
        live = _convert_to_array(self._source.live_variables.get(operand.name)).ravel().tolist()
        candidates = [self._numbers.get(operand, []), *namesakes, live * execution_count, live]
        return next((each for each in candidates if len(each) == execution_count), [])

    def _make_symbols(self, operand: Operand, numbers: list[float]) -> list[Symbol]:
        """Name the numbers as items of the user's list, if their indices can be told."""
        list_name = _ITEM_VARIABLE.sub(r"\1", operand.name)
        items = _convert_to_array(self._source.live_variables.get(list_name))
        if indices := _find_item_indices(operand, list_name, numbers, items):
            names = [append_indices(list_name, index) for index in indices]
            return [
                self._intern_symbol(Variable(name, NamePriority.OUTER), number)
                for name, number in zip(names, numbers)
            ]
        if operand.has_unknown_index:
            return []
        varies = len(set(numbers)) > 1
        # The values of xi are x₁, x₂ and so on, unless there is another x.
        drops_index = varies and list_name not in self._source.live_variables
        variable = Variable(list_name if drops_index else operand.name, operand.priority)
        return [
            self._intern_symbol(variable, number, execution if varies else None)
            for execution, number in enumerate(numbers)
        ]

    def _intern_symbol(
        self, variable: Variable, number: float, execution: int | None = None
    ) -> Symbol:
        key = variable.name, number, execution
        if key not in self._symbols:
            symbol = self._symbols[key] = make_plain_symbol(number)
            self.variables[symbol] = variable
        return self._symbols[key]


def _convert_to_array(obj: object) -> FloatArray:
    """Return the number or numbers in a user's object, or else NaN."""
    with suppress(TypeError, ValueError, ReferenceError, OverflowError):
        if issubclass(type(obj), int | float | np.number | list | tuple | np.ndarray):
            return np.asarray(obj, dtype=float)
    return np.array(np.nan)
