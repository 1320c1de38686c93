"""Stage 1: run scalar code once on placeholders, to record a graph that serves every example.

A placeholder is a Value that takes the place of a plain number, such as one input of the example.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from linecache import getline
from sys import _getframe
from traceback import walk_stack
from types import FrameType
from typing import NamedTuple, NoReturn, cast

import numpy as np
from numpy.typing import ArrayLike

from autograd import Value
from autograd.extend import (
    FloatArray,
    Scalar,
    active_trace,
    assign_sequence_number,
    get_numbers,
    get_sequence_number,
    is_library_frame,
    next_sequence_number,
    sort_topologically,
)

type Example = Sequence[object]  # the arguments of one call: the inputs, and any target
type ExampleFunction = Callable[..., Sequence[Scalar]]
type TargetFunction = Callable[..., Sequence[float] | None]
type RandomTransform = Callable[[FloatArray], FloatArray]


class TraceError(TypeError):
    """One graph cannot represent the code for every example."""

    def __str__(self) -> str:
        return f"{self.args[0]}\nOr leave out trace=True, to run your code on each example."


class DerivedInput(NamedTuple):
    """Placeholders for `function(*targets)`. A function that only validates has none."""

    function: TargetFunction
    placeholders: list[Value]


class RandomInput(NamedTuple):
    """Placeholders for `transform(draws)`, where the draws are uniform in [0, 1)."""

    transform: RandomTransform
    placeholders: list[Value]


@dataclass(frozen=True)
class Trace:
    """The graph of one call. Each list of nodes is in topological order."""

    arguments: list[list[Value]]  # the placeholders of each argument
    derived_inputs: list[DerivedInput]
    random_inputs: dict[np.random.Generator, list[RandomInput]]
    outputs: list[Scalar]
    leaves: list[Value]
    earlier_nodes: list[Value]  # computed before the call
    nodes: list[Value]  # computed during the call, including the keys of `copies`
    copies: dict[Value, Value]  # each leaf from `detach` or `Value(x)`, and the Value it copied
    detached_nodes: set[Value]  # those that no gradient reaches

    @property
    def input_blocks(self) -> list[list[Value]]:
        """All the placeholders: those that come from the data, and then the random ones."""
        derived = [item.placeholders for item in self.derived_inputs if item.placeholders]
        random = [item.placeholders for items in self.random_inputs.values() for item in items]
        return [*self.arguments, *derived, *random]


def trace_function(function: ExampleFunction, example: Example) -> Trace:
    """Call `function(*example)` with a placeholder for each number, and return its graph."""
    recorder = Recorder()
    arguments = [recorder.replace_argument(argument) for argument in example]
    start = next_sequence_number()
    try:
        with active_trace.set(recorder), np.errstate(all="ignore"):  # Values check their results
            outputs = list(function(*arguments))
    finally:
        if recorder.error:  # even if the traced code caught it
            raise recorder.error
    leaves, attached_nodes = sort_topologically(y for y in outputs if isinstance(y, Value))
    copied_leaves, copied_nodes = sort_topologically(recorder.copies.values())
    nodes = sorted({*attached_nodes, *copied_nodes, *recorder.copies}, key=get_sequence_number)
    earlier_nodes = [node for node in nodes if get_sequence_number(node) < start]
    return Trace(
        arguments=recorder.arguments,
        derived_inputs=recorder.derived_inputs,
        random_inputs=recorder.random_inputs,
        outputs=outputs,
        leaves=leaves + copied_leaves,
        earlier_nodes=earlier_nodes,
        nodes=nodes[len(earlier_nodes) :],
        copies=recorder.copies,
        detached_nodes=set(nodes).difference(attached_nodes),
    )


class Recorder:
    """Collects what the graph does not show. It implements the engine's `Tracer` protocol."""

    def __init__(self) -> None:
        self.arguments: list[list[Value]] = []
        self.derived_inputs: list[DerivedInput] = []
        self.random_inputs: dict[np.random.Generator, list[RandomInput]] = {}
        self.copies: dict[Value, Value] = {}
        self.error: TraceError | None = None  # the first refusal
        self._argument_placeholders: set[Value] = set()

    def replace_argument(self, argument: object) -> object:
        """Return a list, tuple, array or single Value like `argument`, made of placeholders."""
        numbers = np.asarray(cast(ArrayLike, argument))
        placeholders = [Value(number) for number in numbers.ravel().tolist()]
        self.arguments.append(placeholders.copy())
        self._argument_placeholders.update(placeholders)
        if isinstance(argument, list):
            return placeholders
        if isinstance(argument, tuple):
            return tuple(placeholders)
        return np.array(placeholders) if numbers.ndim else placeholders[0]

    def record_copy(self, leaf: Value, source: Value) -> None:
        """Record that the new `leaf` must take its number from `source` for each example."""
        assign_sequence_number(leaf)
        self.copies[leaf] = source

    def check_equality(self, left: Value, right: Value) -> None:
        """Refuse `==` if either side is a plain number when the code runs without a trace.

        Between two real Values, `==` tests identity, which is the same for every example.
        """
        for value in left, right:
            leaves, _ = sort_topologically([value])
            if self._argument_placeholders.issuperset(leaves):
                self.refuse("branches on a comparison of the example's numbers")

    def refuse(self, action: str) -> NoReturn:
        """Raise a TraceError that names the action and the user's line."""
        location = format_user_location(walk_stack(_getframe()))
        self.error = self.error or TraceError(
            f"A trace cannot follow code that {action}{location}\n"
            "For `if`, max or min, write z.relu(), z.step(), maximum(a, b) or minimum(a, b). "
            "For .data, write z.detach()."
        )
        raise self.error


def format_user_location(frames: Iterable[tuple[FrameType, int]]) -> str:
    """Return the end of a sentence that quotes the user's line. `frames` is innermost first."""
    for frame, line_number in frames:
        if not is_library_frame(frame):
            path = frame.f_code.co_filename
            return f", as in {path}, line {line_number}:\n    {getline(path, line_number).strip()}"
    return "."


def derive_from_targets(
    function: TargetFunction, targets: Sequence[Scalar]
) -> Sequence[Scalar] | None:
    """Return `function(*numbers)` of the targets' numbers, with no gradient.

    A compiled program calls it again for every example. That is possible only for the example's
    own targets, so for any other Values in a trace the result is None.
    """
    results = function(*get_numbers(targets)) or []
    recorder = active_trace.get()
    if not isinstance(recorder, Recorder) or not any(isinstance(y, Value) for y in targets):
        return results
    if list(map(id, targets)) != list(map(id, recorder.arguments[-1])):
        return None
    placeholders = [Value(result) for result in results]
    recorder.derived_inputs.append(DerivedInput(function, placeholders))
    return placeholders


def draw_random_inputs(
    rng: np.random.Generator, count: int, transform: RandomTransform
) -> Sequence[Scalar]:
    """Return `transform` of `count` uniform draws. A compiled program draws for every example."""
    recorder = active_trace.get()
    if not isinstance(recorder, Recorder):
        numbers: list[float] = transform(rng.random(count)).tolist()
        return numbers
    placeholders = [Value(1.0) for _ in range(count)]
    recorder.random_inputs.setdefault(rng, []).append(RandomInput(transform, placeholders))
    return placeholders
