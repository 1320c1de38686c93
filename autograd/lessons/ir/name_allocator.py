"""Hand out distinct names: subscripts for nodes that share a name, and primes for clashes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from math import isclose, nan

import numpy as np

from autograd.extend import Value, get_number, get_sequence_number

from ..symbolic import Name, Symbol, typeset_variable
from .draft import DraftGraph, DraftNode

type NameCandidates = Mapping[Symbol, Name]

_ALTERNATIVE_LETTERS = {
    "z": "s",
    "h": "a",
    "p": "q",
    "y": "t",
    "x": "u",
    "ŷ": "o",
    "a": "g",
    "W": "M",
    "b": "c",
}
_MAX_RESERVED_ITEMS = 100  # of each of the user's lists


def choose_letter(letter: str, user_letters: Collection[str]) -> Name:
    """Return `letter`, or its alternative if the user has named something with it."""
    return Name(_ALTERNATIVE_LETTERS.get(letter, letter) if letter in user_letters else letter)


def claim_name(name: Name, used_names: set[str]) -> Name:
    """Add primes to `name` until it is not in `used_names`, and then add it to that set."""
    while (text := str(name)) in used_names:
        name = name._replace(prime_count=name.prime_count + 1)
    used_names.add(text)
    return name


class NameAllocator:
    """Assigns names to the symbols of a draft graph. A symbol keeps the first that it gets."""

    def __init__(self, graph: DraftGraph, first_index: int) -> None:
        self.first_index = first_index  # of the subscripts that the lesson adds: 0 or 1
        self.names: dict[Symbol, Name] = {}
        self.used_names: set[str] = set()
        self.reserved: dict[Name, float] = {}  # the number in each of the user's variables
        self._graph = graph
        self._prime_counts = Counter[Name]()

    def assign(self, candidates: NameCandidates) -> None:
        """Assign the names, and number the nodes that would share one in order of computation."""
        nodes = [self._graph.nodes[symbol] for symbol in candidates if symbol not in self.names]
        groups = defaultdict(list)
        for node in sorted(nodes, key=_get_computation_order):
            groups[candidates[node.symbol]].append(node)
        # A node that is alone in wanting h₁ gets it before a group is numbered h₁, h₂.
        for name, group in sorted(groups.items(), key=lambda item: len(item[1]) > 1):
            if len(group) == 1 or self._ends_with_result(group):
                self.assign_family({group.pop().symbol: name})
            first_index = 0 if _starts_with_initial_state(group) else self.first_index
            numbered = enumerate(group, first_index)
            self.assign_family({node.symbol: name.append_subscript(i) for i, node in numbered})

    def assign_family(self, candidates: NameCandidates) -> None:
        """Assign distinct names, each with as many primes as any of them needs."""
        pending = {symbol: name for symbol, name in candidates.items() if symbol not in self.names}
        if not pending:
            return
        key = next(iter(pending.values()))
        pending = _set_prime_count(pending, self._prime_counts[key])
        while not all(self.is_free(name, symbol.scalar) for symbol, name in pending.items()):
            self._prime_counts[key] += 1
            pending = _set_prime_count(pending, self._prime_counts[key])
        for symbol, name in pending.items():
            self.names[symbol] = claim_name(name, self.used_names)

    def is_free(self, name: Name, number: float = nan) -> bool:
        """Return whether no node has `name`, nor any variable that holds other than `number`."""
        is_reserved = name in self.reserved and not isclose(self.reserved[name], number)
        return not is_reserved and str(name) not in self.used_names

    def reserve_variable(self, variable: str, obj: object) -> None:
        """Keep the name of the user's number, or of a list and its items, from other numbers."""
        is_item = "[" in variable
        if type(obj) in (list, tuple, np.ndarray):
            if not is_item and np.iterable(obj):
                self.reserved[typeset_variable(variable)] = nan
                for index, item in zip(range(self.first_index, _MAX_RESERVED_ITEMS), obj):
                    self.reserve_variable(f"{variable}[{index}]", item)
        elif type(obj) is Value and variable.startswith("x["):
            pass  # after `x = layer(x)`, x holds outputs, and the name is better kept for inputs
        elif (number := _read_number(obj)) is not None:
            self.reserved[typeset_variable(variable)] = number

    def _ends_with_result(self, group: Sequence[DraftNode]) -> bool:
        """After `L = L / n`, the output is called L. The last state of a loop keeps its number."""
        is_output = self._graph.outputs == (group[-1].symbol,)
        return is_output and group[-1].statements != group[-2].statements


def _set_prime_count(candidates: dict[Symbol, Name], count: int) -> dict[Symbol, Name]:
    if count == 0:
        return candidates
    return {symbol: name._replace(prime_count=count) for symbol, name in candidates.items()}


def _starts_with_initial_state(group: Sequence[DraftNode]) -> bool:
    """Return whether the group is h₀, which is given, and then h₁, h₂ and so on."""
    return len(group) > 1 and group[0].formula is None and group[1].formula is not None


def _get_computation_order(node: DraftNode) -> int:
    return get_sequence_number(node.value) if node.value is not None and node.formula else -1


def _read_number(obj: object) -> float | None:
    """Return the number that `obj` is, if any. `isinstance` alone would run a proxy's code."""
    if not issubclass(type(obj), Value | int | float | np.integer | np.floating):
        return None
    if isinstance(obj, Value):
        return get_number(obj)
    with suppress(OverflowError):
        return float(obj)  # type: ignore[arg-type]  # its type is checked above
    return nan
