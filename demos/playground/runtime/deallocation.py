"""Free deep graphs in a loop, since a browser's stack is too small to free them by recursion.

Freeing a Value frees its operands, which free theirs. CPython bounds that recursion by watching
the C stack, but in WebAssembly it cannot see the browser's stack. That overflows, and ends
Python, on a graph about 1,000 operations deep.
"""

from autograd import Value

_BATCH_SIZE = 1_000


class DeallocationQueue:
    """Holds Values that have lost their last reference, and frees them one at a time.

    Python calls `__del__` once for each object. That call keeps the Value alive in the queue.
    When the queue drops it, it is freed, and its operands join the queue in turn.

    A graph that only a reference cycle keeps alive is still freed by recursion, because the
    garbage collector makes all of its `__del__` calls at once.
    """

    def __init__(self) -> None:
        self._values: list[Value] = []
        self._is_draining = False

    def install(self) -> None:
        """Send every Value that dies from here on through this queue."""

        def enqueue_value(value: Value) -> None:
            if len(self._values) >= _BATCH_SIZE and not self._is_draining:
                self.drain()
            self._values.append(value)

        Value.__del__ = enqueue_value  # type: ignore[attr-defined]

    def drain(self) -> None:
        """Free the queued Values, and all that only they refer to."""
        self._is_draining = True
        try:
            while self._values:
                self._values.pop()
        finally:
            self._is_draining = False
