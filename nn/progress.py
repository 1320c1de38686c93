"""The progress bar and the warning that a long run shows."""

import sys
import warnings
from time import monotonic
from typing import TYPE_CHECKING, Never

from autograd.extend import LIBRARY_PATH_PREFIXES

if TYPE_CHECKING:
    from tqdm import tqdm

DISPLAY_DELAY_SECONDS = 1.0  # nothing is shown earlier, since the rate is not yet known
SLOW_RUN_SECONDS = 5.0  # an eager run that will take longer gets a warning
_BAR_FORMAT = "{percentage:3.0f}%|{bar}| {remaining} left, {desc}"


class SlowPathWarning(UserWarning):
    """The run is correct, but goes one example at a time and will take a while."""


class Progress:
    """Counts examples. The bar appears in a terminal, and elsewhere only after the warning."""

    def __init__(self, total: int, show_bar: bool = False, warn_if_slow: bool = False) -> None:
        self.caption = "epoch 1"
        self._total = total
        self._completed = 0
        self._show_bar = show_bar
        self._warn_if_slow = warn_if_slow
        self._start_time = monotonic()
        self._bar: tqdm[Never] | None = None

    def advance(self, count: int, is_eager: bool = False) -> None:
        """Count more examples as completed. `is_eager` means that they ran one at a time."""
        self._completed += count
        elapsed_seconds = monotonic() - self._start_time
        if elapsed_seconds < DISPLAY_DELAY_SECONDS:
            return
        expected_seconds = elapsed_seconds * self._total / self._completed
        is_slow = is_eager and self._warn_if_slow and expected_seconds > SLOW_RUN_SECONDS
        if is_slow:
            self._warn_if_slow = False
            _warn_of_slow_run(expected_seconds)
        if self._bar is None and self._show_bar and sys.stderr is not None:
            self._open_bar(is_slow)
        if self._bar is not None:
            self._bar.desc = self.caption
            self._bar.update(self._completed - self._bar.n)

    def close(self) -> None:
        """Draw the bar for the last time, if it was shown."""
        if self._bar is not None:
            self._bar.desc = self.caption
            self._bar.close()

    def _open_bar(self, is_slow: bool) -> None:
        if is_slow or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty()):
            from tqdm import tqdm

            self._bar = tqdm(total=self._total, initial=self._completed, bar_format=_BAR_FORMAT)


def _warn_of_slow_run(seconds: float) -> None:
    message = (
        f"This run will take about {seconds:.0f} seconds, since it calls your own code for one "
        "example at a time. If that code does the same for every example, with no `if` on its "
        "numbers, no state and no random numbers, pass trace=True to run it on arrays."
    )
    warnings.warn(message, SlowPathWarning, skip_file_prefixes=LIBRARY_PATH_PREFIXES)
