"""The caller's variables. This is the only part of the lessons that reads the call stack."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import CodeType

from autograd.extend import (
    Scope,
    Value,
    find_user_frames,
    get_call_site,
    read_scopes,
    sort_topologically,
)

from .statements import Binding


@dataclass(frozen=True, eq=False)
class ScopeSnapshot:
    """The variables of the user's running frames. The default snapshot has none."""

    scopes: Sequence[Scope] = ()  # the globals and then the locals, outermost first
    running_code: Sequence[CodeType] = ()  # of each frame, outermost first

    def get_variable(self, binding: Binding) -> object:
        """Return what a variable holds, or None if its function has returned."""
        frame_count = len(self.running_code)
        if binding.function is None:
            candidates = self.scopes[:frame_count]
        else:
            frames = zip(self.running_code, self.scopes[frame_count:])
            candidates = [scope for code, scope in frames if _shares_variable(code, binding)]
        holders = [scope for scope in candidates if binding.name in scope]
        return holders[-1][binding.name] if holders else None

    def merge_scopes(self) -> Mapping[str, object]:
        """Return every variable by name. An inner one hides an outer one."""
        return {name: obj for scope in self.scopes for name, obj in scope.items()}


def capture_scope(outputs: Sequence[Value]) -> ScopeSnapshot:
    """Read the caller's frame, and the frames of the files that computed `outputs`."""
    _, nodes = sort_topologically(outputs)
    graph_code = {call_site.code for call_site in map(get_call_site, nodes) if call_site}
    frames = find_user_frames({code.co_filename for code in graph_code})
    return ScopeSnapshot(read_scopes(frames, graph_code), [frame.f_code for frame in frames])


def _shares_variable(code: CodeType, binding: Binding) -> bool:
    """Return whether `binding` is a variable of `code`, or a nested function's view of one."""
    if code == binding.function:
        return True
    nested = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return any(
        binding.name in inner.co_freevars and _shares_variable(inner, binding) for inner in nested
    )
