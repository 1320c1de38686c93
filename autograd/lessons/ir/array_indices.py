"""Find which items of the user's array a sequence of floats came from, as for `x[i + j]`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from math import prod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from autograd.extend import FloatArray

type Index = tuple[int, ...]


def match_in_order(numbers: Sequence[float], array: FloatArray) -> list[Index]:
    """Return the indices if `numbers` run through `array` once or more, and otherwise []."""
    if array.size > len(numbers):
        return []
    return _match_positions(numbers, array, list(range(array.size)))


def match_sliding_window(numbers: Sequence[float], array: FloatArray) -> list[Index]:
    """Return the indices if one window shape yields `numbers`, as in a convolution, or else []."""
    scans = _list_window_scans(array.shape, len(numbers))
    matches = {tuple(_match_positions(numbers, array, scan)) for scan in scans} - {()}
    return list(*matches) if len(matches) == 1 else []


def match_distinct_items(numbers: Sequence[float], array: FloatArray) -> list[Index]:
    """Return the indices if each of `numbers` occurs in `array` exactly once, and otherwise []."""
    indices = defaultdict(list)
    for index in map(tuple, np.argwhere(np.isin(array, numbers)).tolist()):
        indices[float(array[index])].append(index)
    if all(len(indices[number]) == 1 for number in numbers):
        return [indices[number][0] for number in numbers]
    return []


def _list_window_scans(shape: tuple[int, ...], number_count: int) -> Iterator[list[int]]:
    """Yield the flat positions that each window visits, if their count divides `number_count`."""
    if not 0 < prod(shape) <= number_count:
        return
    positions = np.arange(prod(shape)).reshape(shape)
    for window in product(*(range(1, length + 1) for length in shape)):
        visit_count = prod(width * (length - width + 1) for width, length in zip(window, shape))
        if number_count % visit_count == 0:
            yield sliding_window_view(positions, window).ravel().tolist()


def _match_positions(
    numbers: Sequence[float], array: FloatArray, positions: list[int]
) -> list[Index]:
    """Return the indices if `numbers` are the items at the flat `positions`, once or more."""
    pass_count = len(numbers) // max(len(positions), 1)
    if not pass_count or array.take(positions).tolist() * pass_count != list(numbers):
        return []
    indices = np.transpose(np.unravel_index(positions, array.shape)).tolist()
    return list(map(tuple, indices)) * pass_count
