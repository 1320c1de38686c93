"""Find out from bytecode what the user's code does with a number that it reads from a Value.

`print(h.data)` cannot change the graph, but `if h.data > 0` can. The analysis follows the number,
and any text made from it, through one function or script. Wherever it loses track, it assumes that
the number is used.
"""

import dis
import re
from collections import defaultdict
from dataclasses import dataclass, field
from enum import IntEnum
from types import CodeType

from .control_flow import EXIT_OPS, NO_OPS, ControlFlow, Span, is_inside
from .known_functions import FunctionKind, classify_function


class Use(IntEnum):
    """What becomes of a number. If several apply, the largest counts."""

    HARMLESS = 0  # printed, asserted on, or assigned back as in `w.data -= step`
    RETURNED = 1  # or yielded, so that the caller's code decides
    SELECTION_RETURNED = 2  # the same, for an object that the number selected
    STORED = 3  # where other code can read it, or passed to another function
    CHOICE = 4  # it may decide between objects, as in a branch or an index


# Instructions, by the start of their names.
_PURE_OPS = (
    *("BINARY_", "UNARY_", "COMPARE_OP", "CONTAINS_OP", "TO_BOOL"),
    *("BUILD_", "CONVERT_VALUE", "FORMAT_"),
)
_ITERATION_OPS = ("GET_ITER", "FOR_ITER", "UNPACK_SEQUENCE")
_CONTAINER_UPDATES = ("LIST_APPEND", "LIST_EXTEND", "SET_ADD", "MAP_ADD")
_DISCARDS = ("POP_TOP", "POP_ITER", "END_FOR")


@dataclass(eq=False)
class _Item:
    """A value on Python's stack or in a variable."""

    name: str = ""  # the expression that gave it, such as "self.w"
    sources: set[_Item] = field(default_factory=set)  # what it is computed from
    is_selection: bool = False  # its sources may have selected it, as `i` does `losses[i]`

    # What becomes of it, and of all that is computed from it.
    uses: set[Use] = field(default_factory=set)
    is_iterated: bool = False
    data_owners: set[str] = field(default_factory=set)  # "w", if it is assigned to `w.data`

    def compute_source_uses(self) -> set[Use]:
        """Return the uses that this item makes of its sources. For a selection, that adds one."""
        uses = set(self.uses)
        if self.is_selection and (Use.STORED in uses or self.is_iterated):
            uses.add(Use.CHOICE)
        if self.is_selection and Use.RETURNED in uses:
            uses.add(Use.SELECTION_RETURNED)
        return uses

    def merge_uses(self, successor: _Item) -> bool:
        """Add the uses of an item that is computed from this one. Return whether any was new."""
        previous_state = self.uses, self.data_owners, self.is_iterated
        self.uses = self.uses | successor.compute_source_uses()
        self.data_owners = self.data_owners | successor.data_owners
        self.is_iterated |= successor.is_iterated
        return (self.uses, self.data_owners, self.is_iterated) != previous_state


def classify_reads(code: CodeType, is_script: bool = False) -> dict[int, Use]:
    """Return the use of the result of each instruction that may give a Value's number, by offset.

    `is_script` means that `code` is a whole program, so no later input reads its global variables.
    """
    instructions = list(dis.get_instructions(code))
    private_globals = set(code.co_names) - _find_nested_names(code) if is_script else set()
    interpreter = _FlowInterpreter(instructions, private_globals)
    results = [(instruction, interpreter.execute(instruction)) for instruction in instructions]
    interpreter.classify_branches()
    interpreter.propagate_uses()
    uses: dict[int, Use] = {}
    for instruction, result in results:
        if result:
            # A frame's offset may point into the instruction's inline cache.
            offsets = range(instruction.offset, instruction.end_offset)
            uses |= dict.fromkeys(offsets, _summarize_uses(result))
    return uses


def _find_nested_names(code: CodeType) -> set[str]:
    """Return the global and attribute names in the functions and classes that `code` defines."""
    children = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return {name for child in children for name in (*child.co_names, *_find_nested_names(child))}


def _summarize_uses(item: _Item) -> Use:
    """Return the use that matters most, of those that an item has."""
    # In `max(v.data for v in vs)`, the call's result stands for the numbers that select it.
    uses = item.compute_source_uses()
    if item.data_owners - {item.name.removesuffix(".data")}:  # as in `target.data = w.data`
        uses.add(Use.STORED)
    if {Use.STORED, Use.RETURNED} <= uses:  # The caller may branch on it, which STORED would omit.
        return Use.CHOICE
    return max(uses, default=Use.HARMLESS)


class _FlowInterpreter:
    """Runs each instruction once, in order, on `_Item`s, and links each item to its sources."""

    def __init__(self, instructions: list[dis.Instruction], private_globals: set[str]) -> None:
        self._instructions = instructions
        self._private_globals = private_globals  # which no other code reads
        self._derived_items: list[_Item] = []  # every item that has a source
        self._stack: list[_Item] = []
        self._stacks_by_jump_target: dict[int, list[list[_Item]]] = defaultdict(list)
        self._variables: dict[str, _Item] = defaultdict(_Item)
        self._branches: list[tuple[dis.Instruction, _Item]] = []  # each with its condition
        self._output_calls: list[dis.Instruction] = []
        # `COPY 1` starts an assignment inside an expression, and keeps the value of `a or b`.
        self._side_effects = [
            each for each in instructions if (each.opname, each.arg) == ("COPY", 1)
        ]
        self._assertions = [
            Span.from_instruction(instruction)
            for instruction in instructions
            if instruction.argrepr.startswith("AssertionError")
        ]

    def execute(self, instruction: dis.Instruction) -> _Item | None:
        """Run `instruction`. Return its result, if that may be a Value's number."""
        for stack in self._stacks_by_jump_target.pop(instruction.offset, []):
            self._merge_stack(stack)
        may_give_number = self._may_give_number(instruction)
        if not instruction.opname.startswith((*NO_OPS, "JUMP")):
            self._dispatch(instruction)
        result = self._stack[-1] if may_give_number else None
        if instruction.jump_target is not None:
            self._stacks_by_jump_target[instruction.jump_target].append(self._stack.copy())
        if instruction.opname.startswith((*EXIT_OPS, "JUMP")):
            self._stack = []
        return result

    def classify_branches(self) -> None:
        """Mark each condition as a choice, unless it only prints. Call this after `execute`."""
        control_flow = ControlFlow(self._instructions, self._output_calls, self._side_effects)
        for instruction, condition in self._branches:
            if not control_flow.affects_only_output(instruction):
                self._mark_use([condition], Use.CHOICE, instruction)

    def propagate_uses(self) -> None:
        """Give each item the uses of all that is computed from it. Call this last."""
        pending = self._derived_items.copy()
        while pending:
            item = pending.pop()
            pending += [source for source in item.sources if source.merge_uses(item)]

    def _may_give_number(self, instruction: dis.Instruction) -> bool:
        """True for an attribute such as `v.data`, `f"{v:.2f}"`, and a call such as `round(v)`."""
        if instruction.opname == "LOAD_ATTR":
            return dis.stack_effect(instruction.opcode, instruction.arg) == 0  # not a method
        if instruction.opname == "CALL_KW":  # with `key=`, the function acts on the numbers itself
            return "'key'" not in self._stack[-1].name
        return instruction.opname in ("CALL", "CALL_FUNCTION_EX", "FORMAT_WITH_SPEC")

    def _dispatch(self, instruction: dis.Instruction) -> None:
        opname = instruction.opname
        effect = dis.stack_effect(instruction.opcode, instruction.arg, jump=False)
        if opname in ("COPY", "SWAP"):
            self._rearrange(instruction)
        elif opname == "LOAD_ATTR":
            self._load_attribute(instruction, is_method=effect == 1)
        elif opname in ("STORE_ATTR", "STORE_SUBSCR"):
            self._store_in_object(instruction, self._pop(-effect))
        elif opname.startswith(("LOAD_", "STORE_", "PUSH_NULL")):
            self._load_or_store(instruction, effect)
        elif opname in ("CALL", "CALL_KW", "CALL_FUNCTION_EX"):
            self._call(instruction, self._pop(1 - effect))
        elif opname.startswith(_PURE_OPS):
            self._apply_operator(instruction, self._pop(1 - effect))
        elif opname in _ITERATION_OPS:
            self._iterate(item_count=1 + effect)
        elif opname in _CONTAINER_UPDATES:
            self._add_to_container(self._pop(-effect), depth=instruction.argval)
        else:
            self._consume(instruction, effect)

    def _rearrange(self, instruction: dis.Instruction) -> None:
        items = self._pop(instruction.argval)
        if instruction.opname == "COPY":
            items.append(items[0])
        else:
            items[0], items[-1] = items[-1], items[0]
        self._stack += items

    def _load_attribute(self, instruction: dis.Instruction, is_method: bool) -> None:
        [owner] = self._pop(1)
        self._push_result([owner], name=f"{owner.name}.{instruction.argval}")
        if is_method:
            self._stack.append(owner)

    def _store_in_object(self, instruction: dis.Instruction, items: list[_Item]) -> None:
        value, owner, *_ = items
        if instruction.argval == "data":
            value.data_owners.add(owner.name)
        else:
            self._mark_use([value], Use.STORED, instruction)
            self._add_sources([value], self._get_variable(owner.name))

    def _load_or_store(self, instruction: dis.Instruction, effect: int) -> None:
        """Access variables, or push a constant. STORE_FAST_LOAD_FAST and the like do two things."""
        expected_stack_size = len(self._stack) + effect
        actions = re.findall("(LOAD|STORE)_(FAST|NAME|GLOBAL|DEREF)", instruction.opname)
        names = instruction.argval if len(actions) > 1 else [instruction.argval]
        for (action, storage), name in zip(actions, names):
            if action == "LOAD":
                self._push_result([self._variables[name]], name)
            else:
                [value] = self._pop(1)
                self._add_sources([value], self._variables[name])
                if storage != "FAST" and name not in self._private_globals:
                    self._mark_use([value], Use.STORED, instruction)
                expected_stack_size = 0  # A store pushes no placeholder.
        placeholder_count = expected_stack_size - len(self._stack)
        self._stack += [_Item(repr(instruction.argval)) for _ in range(placeholder_count)]

    def _call(self, instruction: dis.Instruction, items: list[_Item]) -> None:
        has_output_argument = instruction.opname == "CALL_KW" and "'out'" in items[-1].name
        kind = FunctionKind.UNKNOWN if has_output_argument else classify_function(items[0].name)
        if kind is FunctionKind.OUTPUT:
            self._output_calls.append(instruction)
            self._stack.append(_Item())
        elif kind in (FunctionKind.COMPUTATION, FunctionKind.SELECTION):
            self._push_result(items).is_selection = kind is FunctionKind.SELECTION
        else:
            self._call_with_side_effects(instruction, items, kind)

    def _call_with_side_effects(
        self, instruction: dis.Instruction, items: list[_Item], kind: FunctionKind
    ) -> None:
        self._side_effects.append(instruction)
        owner_name = items[0].name.rpartition(".")[0]
        arguments = items[2:] if owner_name else items  # after the method and its owner
        self._mark_use(arguments, Use.STORED, instruction)
        if kind is FunctionKind.INSERTION:
            # In `xs.extend(v.data for v in vs)`, the result stands for the generator's numbers.
            result = self._push_result([])
            self._mark_use([result], Use.STORED, instruction)
            self._add_sources([*arguments, result], self._get_variable(owner_name))
        else:
            self._push_result([self._create_selection(items)])

    def _apply_operator(self, instruction: dis.Instruction, operands: list[_Item]) -> None:
        name = f"({','.join(item.name for item in operands)})"
        if instruction.argrepr == "[]" or instruction.opname == "BINARY_SLICE":
            container, *indices = operands
            operands = [container, self._create_selection(indices)]
        self._push_result(operands, name)

    def _iterate(self, item_count: int) -> None:
        [iterable] = self._pop(1)
        iterable.is_iterated = True
        for _ in range(item_count):
            self._push_result([iterable])

    def _add_to_container(self, items: list[_Item], depth: int) -> None:
        self._stack += self._pop(depth)  # pads the stack to `depth` items
        self._add_sources(items, self._stack[-depth])

    def _consume(self, instruction: dis.Instruction, effect: int) -> None:
        """Run any other instruction."""
        has_result = not instruction.opname.startswith(("POP_", "END_FOR"))
        inputs = self._pop(max(has_result - effect, 1))
        if instruction.opname.startswith("POP_JUMP"):
            self._branches.append((instruction, inputs[0]))
        elif instruction.opname in ("RETURN_VALUE", "YIELD_VALUE"):
            self._mark_use(inputs, Use.RETURNED, instruction)
        elif instruction.opname not in _DISCARDS and instruction.argrepr != "INTRINSIC_PRINT":
            self._mark_use(inputs, Use.CHOICE, instruction)
        self._stack += [_Item() for _ in range(len(inputs) + effect)]

    def _merge_stack(self, other: list[_Item]) -> None:
        """Join the path that jumps here, with the stack `other`, to the path that falls through."""
        self._stack = self._stack or other
        for item, merged in zip(reversed(other), reversed(self._stack)):
            self._add_sources([item], merged)

    def _mark_use(self, items: list[_Item], use: Use, instruction: dis.Instruction) -> None:
        """An assertion can only stop the program, so nothing that it does counts."""
        if not is_inside(instruction, self._assertions):
            for item in items:
                item.uses.add(use)

    def _get_variable(self, expression: str) -> _Item:
        """Return the variable that `expression` starts with, such as `log` for "log.losses"."""
        return self._variables[re.split(r"[.,]", expression.lstrip("("))[0]]

    def _push_result(self, inputs: list[_Item], name: str = "") -> _Item:
        result = _Item(name)
        self._add_sources(inputs, result)
        self._stack.append(result)
        return result

    def _create_selection(self, inputs: list[_Item]) -> _Item:
        """Return an item for whatever object `inputs` may select."""
        selection = _Item(is_selection=True)
        self._add_sources(inputs, selection)
        return selection

    def _add_sources(self, sources: list[_Item], item: _Item) -> None:
        item.sources.update(sources)
        self._derived_items.append(item)

    def _pop(self, count: int) -> list[_Item]:
        """Pop `count` items, deepest first. An exception handler starts with unknown items."""
        return [self._stack.pop() if self._stack else _Item() for _ in range(count)][::-1]
