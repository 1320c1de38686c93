"""What is known at each time of a lesson.

A blank sheet has only time 0, so no answer can show in it, not even as the width of a cell.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from itertools import groupby

from ...ir import Node
from ...steps import Lesson
from ...symbolic import Printer
from .cells import Track


class SceneMode(Enum):
    """What a drawing shows in place of each answer."""

    WORKED = auto()  # the result of the lesson's step
    BLANK = auto()  # a "?" to fill in
    CURRENT_GRADS = auto()  # for a gradient, the `.grad` of the user's Value


@dataclass(frozen=True, eq=False)
class Timeline:
    """The times of `lesson`, from 0 to `end_time`. Time t is the moment after t steps."""

    lesson: Lesson
    mode: SceneMode = SceneMode.WORKED

    @property
    def is_blank(self) -> bool:
        return self.mode is SceneMode.BLANK

    @cached_property
    def printer(self) -> Printer:
        """The lesson's printer, set to abbreviate long sums."""
        return replace(self.lesson.printer, abbreviates_sums=True)

    @property
    def end_time(self) -> int:
        """The time of the finished picture, which is one past the last step."""
        return len(self.lesson.steps) + 1

    @cached_property
    def rerun_time(self) -> int:
        """The time at which the forward pass runs again with new weights, or else the end."""
        output = self.lesson.graph.outputs[0]
        return min(self.lesson.index.get_updates(output), default=self.end_time)

    @cached_property
    def shown_steps(self) -> frozenset[int]:
        """The numbers of the steps whose results have a cell."""
        steps = self.lesson.get_worksheet_steps() if self.is_blank else self.lesson.steps
        return frozenset(step.number for step in steps)

    def is_known(self, step_number: int, time: int) -> bool:
        """Return whether the gradient that a step computes is shown at `time`.

        It is out of date once the forward pass has run again, but the finished picture shows it.
        """
        is_out_of_date = self.rerun_time <= time < self.end_time
        return 0 < step_number <= time and not is_out_of_date

    def get_value_time(self, time: int) -> int:
        """Return the time whose weights go with the gradients shown at `time`."""
        return 0 if time == self.end_time else time

    def is_reused(self, node: Node) -> bool:
        """Return whether `node` is an intermediate result whose gradient several steps read."""
        is_intermediate = bool(node.formula and self.lesson.gradients.get_incoming(node))
        return is_intermediate and len(self.lesson.index.get_read_steps(node)) > 1

    def get_read_times(self, node: Node) -> Sequence[int]:
        """Return when the gradient of `node` is marked as in use. At the end, all reuse is."""
        read_steps = self.lesson.index.get_read_steps(node)
        return [*read_steps, self.end_time] if self.is_reused(node) else read_steps

    def make_track[State](
        self, get_state: Callable[[int], State], event_times: Iterable[int]
    ) -> Track[State]:
        """Sample `get_state`, which may change only at `event_times` or one step after them."""
        if self.is_blank:
            return Track({0: get_state(0)})
        times = {0, self.rerun_time, self.end_time}
        for time in event_times:
            times.update((time, time + 1))
        runs = groupby(sorted(times), get_state)
        return Track({next(run_times): state for state, run_times in runs})
