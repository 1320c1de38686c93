"""Read from bytecode what each instruction called its operands and its result.

This needs no source file, so it works alike in a script, the REPL and a notebook.
"""

import dis
import inspect
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType

from ..symbolic import append_indices, strip_indices
from .statements import (
    NO_VARIABLE,
    Assignment,
    Binding,
    NamePriority,
    Operand,
    Operation,
    Statement,
    Variable,
)

# A superinstruction such as STORE_FAST_LOAD_FAST matches twice.
_VARIABLE_ACCESS = re.compile("(LOAD|STORE)_(?:FAST|NAME|GLOBAL|DEREF)")
_NO_OPS = {"NOP", "RESUME", "EXTENDED_ARG", "NOT_TAKEN"}
_VIEW_ATTRIBUTES = {"T", "flat", "values"}  # in `X.T`, nothing is called T
_NUMBER_ATTRIBUTES = {"data", "grad"}


@dataclass(frozen=True)
class CodeAnalysis:
    """The statements and the assigned variables of one function, class body or module."""

    statements: Mapping[int, Statement]  # by instruction offset
    priorities: Mapping[str, NamePriority]  # by variable
    assignments: Sequence[Assignment]  # in the order of the code

    def get_statement(self, offset: int) -> Statement:
        """Return the statement at `offset`, which may point into an instruction's inline cache."""
        while offset not in self.statements:
            offset -= 1
        return self.statements[offset]


def analyze_code(code: CodeType, is_outer: bool) -> CodeAnalysis:
    """Interpret `code`. `is_outer` says whether it is a module, or a function that is running."""
    return _analyze_cached(code, code.co_filename, is_outer)


@lru_cache(256)
def _analyze_cached(code: CodeType, filename: str, is_outer: bool) -> CodeAnalysis:
    """`filename` is in the cache key because code objects from different files can be equal."""
    instructions = list(dis.get_instructions(code))
    loops = _find_innermost_loops(instructions)
    interpreter = BytecodeInterpreter(code, is_outer, loops)
    for instruction in instructions:
        interpreter.execute(instruction)
    copied = {
        (assignment.source.name, assignment.loop)
        for assignment in interpreter.assignments
        if assignment.source.is_variable and assignment.loop is not None
    }
    statements = {}
    for instruction in instructions:
        operation = interpreter.operations.get(instruction.offset) or Operation("", ())
        target = interpreter.targets.get(operation, NO_VARIABLE)
        statements[instruction.offset] = Statement(
            function=code.co_name,
            filename=filename,
            line_number=instruction.line_number or 0,
            operator=operation.operator,
            operands=operation.operands,
            target=target,
            is_returned=operation in interpreter.returned,
            is_target_copied=(target.name, loops.get(instruction.offset)) in copied,
        )
    return CodeAnalysis(statements, interpreter.priorities, interpreter.assignments)


def _find_innermost_loops(instructions: Sequence[dis.Instruction]) -> dict[int, int]:
    """Map each offset inside a loop to the offset at which its innermost loop starts."""
    ends = {
        instruction.argval: instruction.offset
        for instruction in instructions
        if instruction.opname == "JUMP_BACKWARD"
    }
    return {offset: start for start in sorted(ends) for offset in range(start, ends[start], 2)}


class BytecodeInterpreter:
    """An abstract interpreter that tracks names, not values, across Python's value stack.

    It visits each instruction once, in order. What it does not model stays unnamed.
    """

    def __init__(self, code: CodeType, is_outer: bool, loops: Mapping[int, int]) -> None:
        parameters = [] if is_outer else inspect.getargs(code).args
        self.priorities = dict.fromkeys(parameters, NamePriority.PARAMETER)
        self.operations: dict[int, Operation] = {}  # by instruction offset
        self.targets: dict[Operation, Variable] = {}
        self.returned: set[Operation] = set()
        self.assignments: list[Assignment] = []
        self._code = code
        self._loops = loops
        self._local_priority = NamePriority.OUTER if is_outer else NamePriority.HELPER
        self._stack: list[Operand] = []

    def execute(self, instruction: dis.Instruction) -> None:
        """Apply the effect of `instruction` to the stack."""
        if instruction.is_jump_target:  # the stack depends on the path that led here
            self._stack = []
        opname = instruction.opname
        if opname in _NO_OPS:
            return
        if _VARIABLE_ACCESS.match(opname) and "CLEAR" not in opname:
            self._access_variables(instruction)
        else:
            _HANDLERS.get(opname, BytecodeInterpreter._apply_stack_effect)(self, instruction)

    def _access_variables(self, instruction: dis.Instruction) -> None:
        accesses = _VARIABLE_ACCESS.findall(instruction.opname)
        names = instruction.argval if len(accesses) > 1 else [instruction.argval]
        priority = NamePriority.OUTER if "GLOBAL" in instruction.opname else self._local_priority
        if instruction.opname == "LOAD_GLOBAL" and _get_stack_effect(instruction) == 2:
            self._stack.append(Operand())  # the extra slot of a call
        is_global = instruction.opname.endswith(("GLOBAL", "NAME"))
        for access, name in zip(accesses, names):
            binding = Binding(name, None if is_global else self._code)
            if access == "LOAD":
                self._load_variable(binding, priority)
            else:
                self._store_variable(binding, priority, self._loops.get(instruction.offset))

    def _load_variable(self, binding: Binding, priority: NamePriority) -> None:
        priority = self.priorities.get(binding.name, priority)
        self._stack.append(Operand(_filter_name(binding.name), priority, binding=binding))

    def _store_variable(self, binding: Binding, priority: NamePriority, loop: int | None) -> None:
        [operand] = self._pop(1)
        name = binding.name
        self.assignments.append(Assignment(binding, operand, loop))
        self.priorities[name] = NamePriority.LOOP if operand.is_loop_item else priority
        if operand.operation:
            self.targets[operand.operation] = Variable(_filter_name(name), priority)

    def _load_constant(self, instruction: dis.Instruction) -> None:
        self._stack.append(Operand(constant=instruction.argval))

    def _load_attribute(self, instruction: dis.Instruction) -> None:
        [owner] = self._pop(1)
        if _get_stack_effect(instruction) == 1:  # a method, whose first operand is its owner
            self._stack.append(owner)
        self._stack.append(_name_attribute(owner, instruction.argval))

    def _apply_operator(self, instruction: dis.Instruction) -> None:
        operands = self._pop(1 - _get_stack_effect(instruction))
        if instruction.argrepr == "[]":
            container, key = operands
            self._stack.append(_name_item(container, key.constant))
        else:
            operator = instruction.argrepr.rstrip("=") or "-"  # UNARY_NEGATIVE has no argument
            self._push_operation(instruction, operator, operands)

    def _take_slice(self, instruction: dis.Instruction) -> None:
        container, _start, _stop = self._pop(3)
        self._stack.append(_name_item(container, key=None))

    def _call(self, instruction: dis.Instruction) -> None:
        first_slot, second_slot, *arguments = self._pop(instruction.argval + 2)
        function = second_slot.name or first_slot.name
        self._push_operation(instruction, function, arguments or [first_slot])

    def _return(self, instruction: dis.Instruction) -> None:
        [result] = self._pop(1)
        if result.operation:
            self.returned.add(result.operation)

    def _swap(self, instruction: dis.Instruction) -> None:
        items = self._pop(instruction.argval)
        items[0], items[-1] = items[-1], items[0]
        self._stack += items

    def _push_loop_item(self, instruction: dis.Instruction) -> None:
        self._stack.append(Operand(is_loop_item=True))

    def _apply_stack_effect(self, instruction: dis.Instruction) -> None:
        """Replace the inputs of any other instruction with unnamed outputs."""
        effect = _get_stack_effect(instruction)
        inputs = self._pop(max(1 - effect, 1))
        output = Operand(is_loop_item=any(operand.is_loop_item for operand in inputs))
        self._stack += [output] * (len(inputs) + effect)

    def _push_operation(
        self, instruction: dis.Instruction, operator: str, operands: list[Operand]
    ) -> None:
        operation = self.operations[instruction.offset] = Operation(operator, tuple(operands))
        self._stack.append(Operand(operation=operation))

    def _pop(self, count: int) -> list[Operand]:
        """Pop `count` items, deepest first. An item from before a jump target is unnamed."""
        return [self._stack.pop() if self._stack else Operand() for _ in range(count)][::-1]


_HANDLERS = {
    "LOAD_CONST": BytecodeInterpreter._load_constant,
    "LOAD_COMMON_CONSTANT": BytecodeInterpreter._load_constant,  # such as −1, in Python 3.15
    "LOAD_SMALL_INT": BytecodeInterpreter._load_constant,
    "LOAD_ATTR": BytecodeInterpreter._load_attribute,
    "BINARY_OP": BytecodeInterpreter._apply_operator,
    "BINARY_SLICE": BytecodeInterpreter._take_slice,
    "UNARY_NEGATIVE": BytecodeInterpreter._apply_operator,
    "CALL": BytecodeInterpreter._call,
    "RETURN_VALUE": BytecodeInterpreter._return,
    "SWAP": BytecodeInterpreter._swap,
    "FOR_ITER": BytecodeInterpreter._push_loop_item,
    "PUSH_NULL": BytecodeInterpreter._load_constant,
}


def _get_stack_effect(instruction: dis.Instruction) -> int:
    return dis.stack_effect(instruction.opcode, instruction.arg, jump=False)


def _filter_name(name: str) -> str:
    """Return `name`, or "" for `_` and for a name that Python or a test runner generated."""
    return name if re.match(r"_*[^\W_]", name) else ""


def _name_attribute(owner: Operand, attribute: str) -> Operand:
    if owner.name != "self" and attribute in _VIEW_ATTRIBUTES:
        return _name_item(owner, key=None)
    if owner.name != "self" and attribute in _NUMBER_ATTRIBUTES:
        return Operand()
    return Operand(_filter_name(attribute), NamePriority.HELPER)


def _name_item(container: Operand, key: object) -> Operand:
    """Name `container[key]`. `key` is None unless it is a constant."""
    if isinstance(key, str):
        return Operand(_filter_name(key), NamePriority.HELPER)
    indices = key if isinstance(key, tuple) else (key,)
    are_known = all(type(index) is int and index >= 0 for index in indices)
    if container.name and not container.has_unknown_index and are_known:
        name = append_indices(container.name, indices)
        return Operand(name, container.priority, binding=container.binding)
    name = strip_indices(container.name)
    return Operand(name, container.priority, has_unknown_index=True, binding=container.binding)
