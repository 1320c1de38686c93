"""What a called function does with its arguments, as far as its name shows."""

from enum import Enum, auto


class FunctionKind(Enum):
    """What becomes of a function's arguments."""

    OUTPUT = auto()  # they are shown or checked, and nothing of them is returned
    COMPUTATION = auto()  # the result is computed from them
    SELECTION = auto()  # the same, but the result may be an object that they select
    INSERTION = auto()  # they are added to the container whose method this is
    UNKNOWN = auto()  # the function may store them, or have any other side effect


_OUTPUT_FUNCTIONS = {"display", "pprint", "print"}
_COMPUTING_BUILTINS = {
    *("abs", "bool", "float", "int", "round", "sum"),
    *("format", "repr", "str", "type"),
    *("all", "any", "enumerate", "len", "list", "tuple", "zip"),
}
_SELECTING_BUILTINS = {"max", "min", "range", "sorted"}

_OUTPUT_MODULES = {"plt", "np.testing"}
_COMPUTING_MODULES = {"json", "math", "np.linalg"}
_NUMPY_MODULES = {"np", "numpy"}
_NUMPY_MUTATORS = {"copyto", "fill_diagonal", "place", "put", "putmask"}
_COMPUTING_NUMPY_FUNCTIONS = {"abs", "array", "exp", "isclose", "log", "mean", "round", "sqrt"}

_OUTPUT_METHODS = {"debug", "info", "warning", "write", "contourf", "imshow", "plot", "scatter"}
_COMPUTING_METHODS = {"format", "join", "mean", "round", "std", "sum", "tolist", "ljust", "rjust"}
_SELECTING_METHODS = {"argmax", "argmin", "astype", "flatten", "max", "min", "ravel", "reshape"}
_INSERTING_METHODS = {"append", "extend", "insert", "update"}


def classify_function(expression: str) -> FunctionKind:
    """Return the kind of the function that `expression` names, such as "np.mean" or "print"."""
    owner, dot, name = expression.rpartition(".")
    if not dot:
        return _classify_builtin(name)
    if owner in _OUTPUT_MODULES:
        return FunctionKind.OUTPUT
    if owner in _COMPUTING_MODULES:
        return FunctionKind.COMPUTATION
    if owner in _NUMPY_MODULES:
        return _classify_numpy_function(name)
    return _classify_method(name)


def _classify_builtin(name: str) -> FunctionKind:
    if name in _OUTPUT_FUNCTIONS:
        return FunctionKind.OUTPUT
    if name in _COMPUTING_BUILTINS:
        return FunctionKind.COMPUTATION
    return FunctionKind.SELECTION if name in _SELECTING_BUILTINS else FunctionKind.UNKNOWN


def _classify_numpy_function(name: str) -> FunctionKind:
    if name in _COMPUTING_NUMPY_FUNCTIONS:
        return FunctionKind.COMPUTATION
    return FunctionKind.UNKNOWN if name in _NUMPY_MUTATORS else FunctionKind.SELECTION


def _classify_method(name: str) -> FunctionKind:
    if name in _OUTPUT_METHODS:
        return FunctionKind.OUTPUT
    if name in _COMPUTING_METHODS:
        return FunctionKind.COMPUTATION
    if name in _SELECTING_METHODS:
        return FunctionKind.SELECTION
    return FunctionKind.INSERTION if name in _INSERTING_METHODS else FunctionKind.UNKNOWN
