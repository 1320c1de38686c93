"""Read the data for `fit` and `predict` from lists, arrays or data frames, and validate it."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autograd.extend import is_number

type NumericArray = NDArray[np.floating | np.integer | np.bool]


class Table(NamedTuple):
    """The inputs or the targets of a data set."""

    array: NumericArray  # two-dimensional, with a row for each example
    rows: Sequence[object] | NumericArray  # the same examples, of the type that the user passed

    @property
    def row_count(self) -> int:
        """The number of examples."""
        return len(self.array)

    def get_example(self, row_index: int) -> object:
        """Return a copy of a row, so that a model's `x /= 255` cannot change the user's data."""
        return _copy_with_wide_integers(self.rows[row_index])


class Dataset(NamedTuple):
    """Inputs, and a target for each."""

    inputs: Table
    targets: Table


def read_dataset(
    X: ArrayLike,
    y: ArrayLike,
    input_columns: Sequence[str] = (),
    target_columns: Sequence[str] = (),
    name_prefix: str = "",
) -> Dataset:
    """Return X and y as tables of equal length. If y has one column, each target is a number.

    `input_columns` and `target_columns` are the column names that were used in training.
    """
    inputs = read_table(X, input_columns, f"{name_prefix}X")
    targets = read_table(y, target_columns, f"{name_prefix}y")
    if inputs.row_count != targets.row_count:
        raise ValueError(
            f"{name_prefix}X has {inputs.row_count} rows but y has {targets.row_count}. "
            "Give one target for each row."
        )
    if isinstance(y, list | tuple) and np.ndim(y[0]) == 0:
        targets = Table(targets.array, y)
    elif targets.array.shape[1] == 1:
        targets = Table(targets.array, targets.array[:, 0])
    return Dataset(inputs, targets)


def read_table(X: ArrayLike, expected_columns: Sequence[str] = (), name: str = "X") -> Table:
    """Return X with a row for each example. A flat list is one column."""
    array = read_array(X, name)
    if array.ndim > 2:
        raise ValueError(f"{name} has shape {array.shape}. Flatten it: .reshape({len(array)}, -1)")
    for column, expected in zip(get_column_names(X), expected_columns):
        if column != expected and column in expected_columns:
            raise ValueError(
                f"The column {column!r} of {name} has moved. "
                f"Use the order of training: {list(expected_columns)}."
            )
    if isinstance(X, list | tuple) and array.ndim == 2:
        return Table(array, X)
    array = array.reshape(len(array), -1)
    return Table(array, array)  # a frame's X[i] is a column, so the examples come from the array


def get_column_names(X: ArrayLike) -> tuple[str, ...]:
    """Return a data frame's column names. Other tables have none."""
    return tuple(map(str, getattr(X, "columns", ())))


def read_array(data: ArrayLike, name: str) -> NumericArray:
    """Return a non-empty array of finite numbers. A numeric array is not copied or converted."""
    data = _fill_masked_entries(data)
    try:
        array = np.asarray(data)
    except ValueError:
        raise ValueError(f"The rows of {name} differ in length. Make them equally long.") from None
    if array.ndim == 0:
        raise TypeError(f"{name} must be a list, array or frame, not a {type(data).__name__}.")
    if array.size == 0:
        raise ValueError(f"{name} is empty. It needs at least one row of numbers.")
    if array.dtype.kind not in "biuf":
        array = _convert_objects(np.asarray(data, dtype=object), name)
    if not (np.isfinite(array.min()) and np.isfinite(array.max())):
        index = tuple(np.argwhere(~np.isfinite(array))[0].tolist())
        entry = _format_entry(name, index)
        raise ValueError(f"{entry} is {array[index]}. Drop that row or fill it in.")
    return array


def _fill_masked_entries(data: ArrayLike) -> ArrayLike:
    """Replace masked entries with NaN, since `np.asarray` would expose the numbers under them."""
    if _is_masked_array(type(data)):
        return np.ma.filled(np.ma.asarray(data).astype(float), np.nan)
    if isinstance(data, Sequence) and any(map(_is_masked_array, set(map(type, data)))):
        return cast("ArrayLike", [_fill_masked_entries(row) for row in data])
    return data


def _is_masked_array(cls: type) -> bool:
    return hasattr(cls, "recordmask")  # `issubclass` would import numpy.ma, which is slow


def _convert_objects(entries: NDArray[np.object_], name: str) -> NumericArray:
    """Return the entries as floats, or name the first one that is not a number."""
    for index, entry in np.ndenumerate(entries):
        if not is_number(entry):
            raise TypeError(
                f"{_format_entry(name, index)} is {entry!r}, not a plain real number. Fill in "
                "missing entries, and number any named classes: np.unique(y, return_inverse=True)."
            )
    return entries.astype(float)


def _format_entry(name: str, index: tuple[int, ...]) -> str:
    return name + "".join(f"[{subscript}]" for subscript in index)


def _copy_with_wide_integers(item: object) -> object:
    """Return a copy in which NumPy's integers have 64 bits. In uint8, 0 − 128 would be 128."""
    if isinstance(item, list | tuple):
        create = getattr(item, "_make", type(item))  # a named tuple is built by `_make`
        return create(map(_copy_with_wide_integers, item))
    if hasattr(item, "astype"):
        dtype = np.asarray(item).dtype
        if dtype.kind in "iu":
            return item.astype(np.promote_types(dtype, np.int64))
        if dtype.kind == "O":  # its entries may be narrow integers
            return item.astype(float)
    return copy(item)
