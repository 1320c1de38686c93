"""How NumPy's functions treat a Value.

NumPy handles a Value as a Python object: `np.exp(v)` calls `v.exp()`, inside an array too.
"""

from collections.abc import Callable
from sys import _getframemodulename
from typing import TYPE_CHECKING, NoReturn

import numpy as np

from . import dispatch
from .guards import NEW_OP_ADVICE

if TYPE_CHECKING:
    from .value import Value

# NumPy would call a method of each of these names.
_UFUNCS_WITHOUT_RULES = {
    *("tan", "arcsin", "arccos", "arctan", "arctan2", "hypot"),
    *("sinh", "cosh", "arcsinh", "arccosh", "arctanh"),
    *("log2", "log10", "exp2", "expm1", "cbrt", "fabs", "fmod", "rint"),
    *("degrees", "radians", "deg2rad", "rad2deg"),
}

# For objects, NumPy implements these with comparisons, which would leave the graph.
_REPLACEMENT_UFUNCS: dict[np.ufunc, np.ufunc] = {
    np.maximum: np.frompyfunc(dispatch.maximum, 2, 1),
    np.minimum: np.frompyfunc(dispatch.minimum, 2, 1),
    np.sign: np.frompyfunc(dispatch.sign, 1, 1),
}


def apply_ufunc(
    value: Value, ufunc: np.ufunc, method: str, *inputs: object, **options: object
) -> object:
    """Implement `Value.__array_ufunc__`, by running the ufunc on arrays of objects."""
    arrays = [
        np.array(item, dtype=object) if hasattr(type(item), "__apply_op__") else item
        for item in inputs
    ]
    return getattr(_REPLACEMENT_UFUNCS.get(ufunc, ufunc), method)(*arrays, **options)


def get_missing_attribute(value: Value, name: str) -> object:
    """Implement `Value.__getattr__`, so that `np.tan(v)`, which looks for `v.tan`, gives advice."""
    if name in _UFUNCS_WITHOUT_RULES:
        return _create_refusal(name)
    # np.ma asks each operand for `_data`, and supports objects only in part.
    if name == "_data" and _getframemodulename(1) == "numpy.ma.core":
        raise TypeError(
            "A Value cannot be combined with a masked array x. "
            "Use x.compressed() for the unmasked numbers, or x.filled(0)."
        )
    return object.__getattribute__(value, name)  # raises the usual AttributeError


def _create_refusal(function_name: str) -> Callable[..., NoReturn]:
    def refuse(*operands: object) -> NoReturn:
        raise TypeError(f"A Value has no rule for {function_name}. {NEW_OP_ADVICE}")

    return refuse
