"""`define_op`: an op of the user's own, which works wherever a built-in op does."""

from collections.abc import Callable, Sequence
from math import nan
from sys import _getframemodulename
from types import SimpleNamespace
from typing import Protocol, cast, overload

import numpy as np

from . import dispatch
from .conversion import Number, as_float
from .numeric_types import Symbolic
from .registry import Op, OpCategory
from .value import Operand, Scalar, Value
from .vector_ops import apply_vector

type UserRule = Callable[..., object]

# The argument `m` of a user's rules.
_MATH_FUNCTIONS = SimpleNamespace(
    exp=dispatch.exp,
    log=dispatch.log,
    log1p=dispatch.log1p,
    sqrt=dispatch.sqrt,
    sin=dispatch.sin,
    cos=dispatch.cos,
    tanh=dispatch.tanh,
    pow=dispatch.power,
    sigmoid=dispatch.sigmoid,
    step=dispatch.step,
    sign=dispatch.sign,
    maximum=dispatch.maximum,
    minimum=dispatch.minimum,
    relu=dispatch.relu,
)


class OpFunction(Protocol):
    """What `define_op` returns. It gives a plain number if no input is a Value."""

    @overload
    def __call__(self, first: Value, /, *others: Operand) -> Value: ...
    @overload
    def __call__(self, *inputs: Number) -> float: ...
    @overload
    def __call__(self, *inputs: Operand) -> Scalar: ...


def define_op(name: str, value: UserRule, slopes: UserRule) -> OpFunction:
    """Declare an op from `value(m, *inputs)` and `slopes(m, out, *inputs)`.

    `slopes` returns the local gradient for each input. Take maths functions from `m`, so that the
    rules also run on Values, arrays and formulas.

    >>> cube = define_op("cube", lambda m, x: x**3, lambda m, out, x: [3 * x**2])
    >>> x = Value(2)
    >>> cube(x).backward()
    >>> x.grad
    12.0
    """

    def function(*inputs: Operand) -> object:
        return op.apply(inputs)

    op = UserOp(name, value, slopes, function)
    vars(function)["op"] = op
    function.__name__ = function.__qualname__ = name
    function.__module__ = _getframemodulename(1) or __name__  # where pickle looks for it
    return cast(OpFunction, function)


class UserOp(Op):
    """An op made from a user's two rules. Its inputs form one vector, of any length."""

    def __init__(self, name: str, value: UserRule, slopes: UserRule, function: UserRule) -> None:
        super().__init__(name, self._evaluate, OpCategory.USER, vector_count=1)
        self._value_rule = value
        self._slopes_rule = slopes
        self._function = function

    def apply(self, inputs: Sequence[object]) -> object:
        """Return this op of the inputs: a node, a formula or a plain number."""
        for item in inputs:
            if hasattr(type(item), "__apply_op__"):
                return cast(Symbolic, item).__apply_op__(self, cast("Sequence[Symbolic]", inputs))
        return apply_vector(self, cast("Sequence[Operand]", inputs))

    def _evaluate(self, inputs: Sequence[object]) -> tuple[object, tuple[object]]:
        """The op's rule, for each type of input."""
        if isinstance(inputs, np.ndarray):  # a whole batch, from `fit`
            result = self._call_rule(self._value_rule, *inputs)
            local_grads = self._compute_local_grads(result, inputs)
            _, *rows = np.broadcast_arrays(result, *local_grads)  # some may be constants
            return result, (np.array(rows),)
        if all(type(item) is float for item in inputs):
            return self._evaluate_floats(inputs)
        result = self.apply(inputs)  # On Values or formulas, the op stays in one piece.
        return result, (self._compute_local_grads(result, inputs),)

    def _evaluate_floats(self, inputs: Sequence[object]) -> tuple[float, tuple[object]]:
        result = _as_real(self._call_rule(self._value_rule, *inputs))
        try:
            return result, (tuple(map(_as_real, self._compute_local_grads(result, inputs))),)
        except ArithmeticError, ValueError:  # which matters only if a backward pass comes here
            return result, ((nan,) * len(inputs),)

    def _compute_local_grads(self, result: object, inputs: Sequence[object]) -> tuple[object, ...]:
        returned = self._call_rule(self._slopes_rule, result, *inputs)
        local_grads = tuple(returned) if isinstance(returned, list | tuple) else (returned,)
        if len(local_grads) != len(inputs):
            raise TypeError(
                f"{self.name} needs a list of {len(inputs)} slopes, but gave {len(local_grads)}."
            )
        return local_grads

    def _call_rule(self, rule: UserRule, *arguments: object) -> object:
        try:
            return rule(_MATH_FUNCTIONS, *arguments)
        except (TypeError, AttributeError) as error:
            raise TypeError(
                f"A rule of {self.name} failed: {error}. Write value(m, *inputs) and "
                "slopes(m, out, *inputs), and use m in place of math. "
                f"It has {', '.join(vars(_MATH_FUNCTIONS))}."
            ) from error

    def __reduce__(self) -> tuple[object, ...]:
        return getattr, (self._function, "op")  # pickle finds the function by its name


def _as_real(number: object) -> float:
    return nan if isinstance(number, complex) else as_float(number)
