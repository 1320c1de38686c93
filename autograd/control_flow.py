"""Find out from bytecode whether a branch decides anything but what is printed."""

import dis
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

# Instructions, by the start of their names.
NO_OPS = ("NOP", "NOT_TAKEN", "RESUME", "EXTENDED_ARG")
EXIT_OPS = ("RETURN_VALUE", "RAISE_VARARGS", "RERAISE")
_CONDITION_OPS = (  # which compute a condition, and change nothing unless they call a function
    *("LOAD_", "PUSH_NULL", "CALL", "COPY", "SWAP", "POP_TOP", *NO_OPS),
    *("BINARY_", "COMPARE_OP", "CONTAINS_OP", "IS_OP", "TO_BOOL"),
)


class Span(NamedTuple):
    """The line and column at which an instruction's source starts, and at which it ends."""

    start: tuple[int, int]
    end: tuple[int, int]

    @classmethod
    def from_instruction(cls, instruction: dis.Instruction) -> Self:
        positions = instruction.positions or dis.Positions()
        line, end_line, column, end_column = (number or 0 for number in positions)
        return cls((line, column), (end_line, end_column))

    def encloses(self, other: Span) -> bool:
        return self.start <= other.start and other.end <= self.end


def is_inside(instruction: dis.Instruction, spans: Iterable[Span]) -> bool:
    """Return whether the instruction's source lies within any of `spans`."""
    own_span = Span.from_instruction(instruction)
    return any(span.encloses(own_span) for span in spans)


# A point on a path. An int is the index of an instruction, from which the path goes on. A tuple
# ends the path, and is equal for two paths that do the same next. An index would not be, since the
# compiler duplicates short blocks.
type _Point = int | tuple[object, ...]


class ControlFlow:
    """The paths through one code object, followed for as long as they only print.

    `output_calls` are its calls such as `print(...)`. A call or a condition that contains any of
    `side_effects` is treated as ordinary code.
    """

    def __init__(
        self,
        instructions: Sequence[dis.Instruction],
        output_calls: Iterable[dis.Instruction],
        side_effects: Sequence[dis.Instruction],
    ) -> None:
        self._instructions = instructions
        self._indices_by_offset = {each.offset: index for index, each in enumerate(instructions)}
        self._effect_offsets = {each.offset for each in side_effects}
        effect_spans = list(map(Span.from_instruction, side_effects))
        spans = map(Span.from_instruction, output_calls)
        self._output_spans = [span for span in spans if not any(map(span.encloses, effect_spans))]
        branches = [each for each in instructions if each.opname.startswith("POP_JUMP")]
        self._merge_points: dict[int, _Point | None] = {}  # by the offset of each branch
        for branch in reversed(branches):  # so that a nested branch's merge point is known
            self._merge_points[branch.offset] = self._find_merge_point(branch)

    def affects_only_output(self, branch: dis.Instruction) -> bool:
        """Return whether the two paths from a conditional jump differ only in what they print."""
        return self._merge_points[branch.offset] is not None

    def _find_merge_point(self, branch: dis.Instruction) -> _Point | None:
        """Return the first point that both paths from `branch` reach, or None."""
        next_index = self._indices_by_offset[branch.offset] + 1
        if self._is_output(branch):  # print("on" if h.data > 0 else "off")
            return next_index
        taken_path = set(self._follow_path(self._indices_by_offset[branch.argval]))
        return next((point for point in self._follow_path(next_index) if point in taken_path), None)

    def _follow_path(self, point: _Point) -> Iterator[_Point]:
        """Yield each point from `point` on, up to the first that does more than print."""
        yield point
        while isinstance(point, int):
            point = self._find_next_point(point)
            yield point

    def _find_next_point(self, index: int) -> _Point:
        """Step over the instruction at `index` if it cannot change the graph, or end the path."""
        instruction = self._instructions[index]
        opname = instruction.opname
        if self._returns_none(index):
            return ("return",)
        if opname == "JUMP_FORWARD":
            return self._indices_by_offset[instruction.argval]
        if opname.startswith("JUMP_BACKWARD"):
            loop_head = self._instructions[self._indices_by_offset[instruction.argval]]
            is_comprehension = loop_head.opname == "FOR_ITER" and self._is_output(loop_head)
            return index + 1 if is_comprehension else ("loop", loop_head.offset)
        if opname.startswith("POP_JUMP"):
            return self._merge_points.get(instruction.offset) or ("branch", index)
        if opname.startswith((*NO_OPS, "POP_TOP")):
            return index + 1
        if self._is_output(instruction) and opname not in EXIT_OPS:
            return index + 1
        return self._find_condition_end(index) or (opname, instruction.positions)

    def _find_condition_end(self, start: int) -> int | None:
        """Return the index of the branch whose condition starts at `start`, as for an `elif`."""
        for index in range(start, len(self._instructions)):
            instruction = self._instructions[index]
            if instruction.opname.startswith("POP_JUMP"):
                return index
            has_effect = instruction.offset in self._effect_offsets
            if has_effect or not instruction.opname.startswith(_CONDITION_OPS):
                break
        return None

    def _returns_none(self, index: int) -> bool:
        match self._instructions[index : index + 2]:
            case [load, last] if last.opname == "RETURN_VALUE":
                return "CONST" in load.opname and load.argrepr == "None"
        return False

    def _is_output(self, instruction: dis.Instruction) -> bool:
        return is_inside(instruction, self._output_spans)
