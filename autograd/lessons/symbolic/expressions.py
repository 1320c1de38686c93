"""Formulas as immutable trees of `Constant`, `Symbol` and `Call`, each with its numerical value.

An op's rule runs on expressions as it does on floats, and so writes its own local gradients.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from autograd.extend import FloatArray, Op, primitives

from . import ops
from .names import AnyName
from .ops import CallKind, Number, classify_op, compute_result

type ExprLike = Expr | float


class Expr:
    """The base class of `Constant`, `Symbol` and `Call`.

    Expressions compare and hash by identity. Compare `.key` to tell whether two are written alike.
    """

    __slots__ = ("display_value", "is_matrix", "key", "value")

    value: Number
    display_value: Number  # the value, or 0 if that is only rounding error
    is_matrix: bool
    key: Hashable

    # Each subclass overrides those that apply to it.
    name: AnyName | None = None
    kind: CallKind | None = None
    args: tuple[Expr, ...] = ()
    is_fixed: bool = False  # whether it is a plain number, which gets no gradient

    @property
    def scalar(self) -> float:
        """The value of an expression that is not a matrix."""
        assert not isinstance(self.value, np.ndarray)
        return self.value

    @property
    def matrix(self) -> FloatArray:
        """The value of an expression that is a matrix."""
        assert isinstance(self.value, np.ndarray)
        return self.value

    def is_constant(self, number: float) -> bool:
        """Return whether this is the scalar `Constant` that equals `number`."""
        return self.key == number

    def walk(self) -> Iterator[Expr]:
        """Yield this expression and all its subexpressions, in the order of writing."""
        pending = [self]
        while pending:
            expr = pending.pop()
            yield expr
            pending += expr.args[::-1]

    def find_symbols(self) -> list[Symbol]:
        """Return each symbol once, in the order of writing."""
        return list(dict.fromkeys([expr for expr in self.walk() if isinstance(expr, Symbol)]))

    def find_calls(self, *kinds: CallKind) -> list[Call]:
        """Return the calls of the given kinds, in the order of writing."""
        return [expr for expr in self.walk() if isinstance(expr, Call) and expr.kind in kinds]

    def substitute(self, get_replacement: Callable[[Expr], Expr | None]) -> Expr:
        """Replace each subexpression for which `get_replacement` is not None, and re-evaluate."""
        if replacement := get_replacement(self):
            return replacement
        if isinstance(self, Call):
            return Call(self.op, tuple([arg.substitute(get_replacement) for arg in self.args]))
        return self

    def rename_symbols(self, symbols: Mapping[Symbol, Symbol]) -> Expr:
        """Replace each key of `symbols` with a symbol of the same value, without re-evaluating."""
        if isinstance(self, Call):
            args = tuple([arg.rename_symbols(symbols) for arg in self.args])
            return Call(self.op, args, self.value)
        return symbols.get(self, self) if isinstance(self, Symbol) else self

    def transpose(self) -> Call:
        return Call(ops.TRANSPOSE, (self,))

    # The rest implements the engine's `Symbolic` protocol.

    def __apply_op__(self, op: Op, operands: Sequence[ExprLike]) -> Expr:
        if op in (primitives.maximum, primitives.minimum) and not isinstance(operands[0], Expr):
            operands = operands[::-1]  # max(0, z) is written max(z, 0)
        return make_call(op, *operands)

    def __is_zero__(self) -> bool:
        return False  # so that a rule writes its usual formula, not its special case for 0

    def __add__(self, other: ExprLike) -> Expr:
        return make_sum([self, as_expr(other)])

    def __radd__(self, other: ExprLike) -> Expr:
        return make_sum([as_expr(other), self])

    def __sub__(self, other: ExprLike) -> Expr:
        return Call(primitives.subtract, (self, as_expr(other)))

    def __rsub__(self, other: ExprLike) -> Expr:
        return Call(primitives.subtract, (as_expr(other), self))

    def __mul__(self, other: ExprLike) -> Expr:
        return Call(primitives.multiply, (self, as_expr(other)))

    def __rmul__(self, other: ExprLike) -> Expr:
        return Call(primitives.multiply, (as_expr(other), self))

    def __truediv__(self, other: ExprLike) -> Expr:
        return Call(primitives.divide, (self, as_expr(other)))

    def __rtruediv__(self, other: ExprLike) -> Expr:
        return Call(primitives.divide, (as_expr(other), self))

    def __pow__(self, other: ExprLike) -> Expr:
        return Call(primitives.pow_constant_exponent, (self, as_expr(other)))

    def __rpow__(self, other: ExprLike) -> Expr:
        return Call(primitives.pow_constant_exponent, (as_expr(other), self))

    def __matmul__(self, other: Expr) -> Expr:
        return Call(ops.MATRIX_PRODUCT, (self, other))

    def __neg__(self) -> Expr:
        return Call(primitives.negate, (self,))

    def __abs__(self) -> Expr:
        return Call(primitives.absolute, (self,))


class Constant(Expr):
    """A scalar or a matrix that is always written as a number."""

    __slots__ = ()
    is_fixed = True

    def __init__(self, value: Number, display_value: Number | None = None) -> None:
        self.value = value
        self.display_value = value if display_value is None else display_value
        self.is_matrix = isinstance(value, np.ndarray)
        self.key = object() if isinstance(value, np.ndarray) else value


class Symbol(Expr):
    """A name for a scalar or a matrix. Two symbols are distinct even if their names are equal."""

    __slots__ = ("is_fixed", "name")
    name: AnyName

    def __init__(
        self,
        name: AnyName,
        value: Number,
        display_value: Number | None = None,
        is_fixed: bool = False,
    ) -> None:
        self.name = name
        self.value = value
        self.display_value = value if display_value is None else display_value
        self.is_matrix = isinstance(value, np.ndarray)
        self.is_fixed = is_fixed
        self.key = object()

    def with_name(self, name: AnyName) -> Symbol:
        """Return a new symbol for the same value."""
        return Symbol(name, self.value, self.display_value, self.is_fixed)


class Call(Expr):
    """An op applied to expressions. Its value is computed from theirs, unless it is given."""

    __slots__ = ("args", "kind", "op")
    __match_args__ = ("kind", "args")
    kind: CallKind

    def __init__(self, op: Op, args: tuple[Expr, ...], value: Number | None = None) -> None:
        if value is None:
            value = compute_result(op, [arg.value for arg in args])
        self.op = op
        self.kind = classify_op(op)
        self.args = args
        self.value = self.display_value = value
        self.is_matrix = isinstance(value, np.ndarray)
        self.key = (op, *[arg.key for arg in args])


ONE = Constant(1.0)


def as_expr(operand: ExprLike) -> Expr:
    """Return an expression unchanged, and a number as a `Constant`."""
    return operand if isinstance(operand, Expr) else Constant(float(operand))


def make_call(op: Op, *operands: ExprLike) -> Call:
    """Apply `op` to expressions or numbers, with no simplification."""
    return Call(op, tuple(map(as_expr, operands)))


def make_sum(terms: Iterable[Expr]) -> Expr:
    """Add `terms` as one flat sum, in which no term is the constant 0."""
    flattened: list[Expr] = []
    for term in terms:
        flattened += term.args if term.kind is CallKind.SUM else [term]
    nonzero = [term for term in flattened if not term.is_constant(0)]
    if len(nonzero) > 1:
        return Call(ops.SUM, tuple(nonzero))
    return nonzero[0] if nonzero else Constant(0.0)


def make_table(rows: Sequence[Sequence[Expr]]) -> Call:
    """Make a matrix that has a scalar formula for each entry."""
    return Call(ops.make_table_op(len(rows)), tuple(chain.from_iterable(rows)))
