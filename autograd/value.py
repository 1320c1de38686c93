"""`Value`: a number that records how it was computed.

Three files tell the whole story of backprop. This one builds the graph, primitives.py gives each
op's result and local gradients, and graph.py applies the chain rule from the output back.

Every op ends in `create_node`, at the bottom of this file. Read that next after the arithmetic.
"""

from collections.abc import Iterable, Sequence
from math import isfinite
from types import CodeType
from typing import TYPE_CHECKING, Never, Self, overload

from . import data_reads, errors, graph, guards, numpy_support, primitives, serialization, tracing
from .call_sites import find_call_site
from .conversion import Number, as_float, to_float_or_none
from .graph import next_sequence_number
from .read_records import ReadRecord, SharedRecord
from .registry import Op

type Operand = Value | Number  # what an op accepts
type Scalar = Value | float  # the same, once a plain number is converted
type Operands = tuple[Value | None, ...]

allocate = object.__new__


class Value:
    """A number in a computation graph.

    An op such as `a * b` returns a new Value, which keeps its operands and its local gradient for
    each of them. `backward` multiplies those local gradients along the graph.

    >>> w = Value(3)
    >>> y = w * w + 1
    >>> y.backward()
    >>> y.data, w.grad
    (10.0, 6.0)
    """

    grad: float  # ∂output/∂self, after `output.backward()`
    label: str | None = None  # the name that lessons and pictures show
    _number: float  # read and assigned through .data
    _op: Op | None  # None for a leaf

    # A computed Value has one item in each of these tuples for each of its operands.
    # They take the place of micrograd's `_prev` and `_backward`.
    _operands: Operands  # None stands for a constant
    _operand_numbers: tuple[float, ...]  # as they were in the forward pass
    _local_grads: tuple[float, ...]  # ∂self/∂operand
    _sequence_number: int  # larger than that of any operand

    # Backprop needs none of these.
    _code: CodeType | None  # with the offset, the call site: see call_sites.py
    _offset: int
    _read_record: ReadRecord | None = None  # with the next two, see read_records.py
    _shared_record: SharedRecord | None = None
    _leaf_records: dict[Value, SharedRecord | None] | None = None
    _is_parameter: bool  # whether this leaf is a weight that `nn` created

    # Python stores the fields that __init__ assigns compactly. Slots do the same for the others.
    __slots__ = (
        "__dict__",
        "_code",
        "_local_grads",
        "_offset",
        "_operand_numbers",
        "_operands",
        "_sequence_number",
    )

    def __init__(self, data: Number, label: str | None = None, *unsupported: Never) -> None:
        """Create a leaf: a Value that is computed from nothing, such as a weight or an input."""
        if isinstance(data, Value):  # an error, unless `fit` is tracing
            self._number = tracing.copy_number(self, data)
        else:
            self._number = as_float(data)
        self.grad = 0.0
        self._op = None
        self._is_parameter = False
        if label is not None or unsupported:
            guards.check_label(label, unsupported)
            self.label = label

    def backward(self) -> None:
        """Add ∂self/∂v to `v.grad`, for every Value v that this one was computed from."""
        leaves, nodes = graph.sort_topologically((self,))
        graph.run_backward_pass(self, leaves, nodes)
        data_reads.record_backward_pass(leaves, nodes)

    @property
    def data(self) -> float:
        """The number. Assigning to it does not change a graph that is already built."""
        data_reads.record_read(self)
        return self._number

    @data.setter
    def data(self, number: Number) -> None:
        tracing.refuse_if_active("assigns to a Value's .data")
        if self._op is not None:
            data_reads.record_overwrite(self)
        self._number = as_float(number)
        self._shared_record = None

    @property
    def op(self) -> str | None:
        """The name of the op that computed this Value, or None for a leaf."""
        return None if self._op is None else self._op.name

    @property
    def inputs(self) -> tuple[Value, ...]:
        """The Values that this one was computed from, once for each use."""
        if self._op is None:
            return ()
        return tuple([operand for operand in self._operands if operand is not None])

    def detach(self) -> Self:
        """Return the same number as a new leaf, through which no gradient flows back."""
        data_reads.record_detach(self)
        leaf = serialization.copy_as_leaf(self)
        tracing.record_copy(leaf, self)
        return leaf

    # Arithmetic. For `3 - x`, Python calls `x.__rsub__(3)`.

    def __add__(self, other: Operand) -> Value:
        return apply_binary(primitives.add, self, other)

    def __radd__(self, other: Operand) -> Value:
        return apply_binary(primitives.add, other, self)

    def __sub__(self, other: Operand) -> Value:
        return apply_binary(primitives.subtract, self, other)

    def __rsub__(self, other: Operand) -> Value:
        return apply_binary(primitives.subtract, other, self)

    def __mul__(self, other: Operand) -> Value:
        return apply_binary(primitives.multiply, self, other)

    def __rmul__(self, other: Operand) -> Value:
        return apply_binary(primitives.multiply, other, self)

    def __truediv__(self, other: Operand) -> Value:
        return apply_binary(primitives.divide, self, other)

    def __rtruediv__(self, other: Operand) -> Value:
        return apply_binary(primitives.divide, other, self)

    def __pow__(self, exponent: Operand) -> Value:
        op = primitives.power if isinstance(exponent, Value) else primitives.pow_constant_exponent
        return apply_binary(op, self, exponent)

    def __rpow__(self, base: Number) -> Value:
        return apply_binary(primitives.pow_constant_base, base, self)

    def __neg__(self) -> Value:
        return apply_unary(primitives.negate, self)

    def __pos__(self) -> Value:
        return apply_unary(primitives.copy, self)

    def __abs__(self) -> Value:
        return apply_unary(primitives.absolute, self)

    # Named functions.

    def exp(self) -> Value:
        """Return eˣ."""
        return apply_unary(primitives.exp, self)

    def log(self) -> Value:
        """Return the natural logarithm, ln x."""
        return apply_unary(primitives.log, self)

    def log1p(self) -> Value:
        """Return ln(1 + x), accurately even if x is tiny."""
        return apply_unary(primitives.log1p, self)

    def sqrt(self) -> Value:
        """Return √x."""
        return apply_unary(primitives.sqrt, self)

    def sin(self) -> Value:
        """Return sin x, for x in radians."""
        return apply_unary(primitives.sin, self)

    def cos(self) -> Value:
        """Return cos x, for x in radians."""
        return apply_unary(primitives.cos, self)

    def sign(self) -> Value:
        """Return −1, 0 or 1."""
        return apply_unary(primitives.sign, self)

    def tanh(self) -> Value:
        """Return tanh x, which lies between −1 and 1."""
        return apply_unary(primitives.tanh, self)

    def sigmoid(self) -> Value:
        """Return σ(x) = 1 / (1 + e⁻ˣ), which lies between 0 and 1."""
        return apply_unary(primitives.sigmoid, self)

    def relu(self) -> Value:
        """Return x if it is above 0, and otherwise 0."""
        return apply_unary(primitives.relu, self)

    def leaky_relu(self) -> Value:
        """Return x if it is above 0, and otherwise 0.01·x."""
        return apply_unary(primitives.leaky_relu, self)

    def step(self) -> Value:
        """Return 1 if x is above 0, and otherwise 0."""
        return apply_unary(primitives.step, self)

    def maximum(self, other: Operand) -> Value:
        """Return the larger of the two. In a tie, each gets half of the gradient."""
        return apply_binary(primitives.maximum, self, other)

    def minimum(self, other: Operand) -> Value:
        """Return the smaller of the two. In a tie, each gets half of the gradient."""
        return apply_binary(primitives.minimum, self, other)

    # The rest of the class makes a Value behave well in Python and NumPy. It does no backprop.

    # `total += x` is `total = total + x`. On a weight that would be a lost update, so it raises.

    def __iadd__(self, other: Operand) -> Value:
        guards.check_augmented_assignment(self, "+", isinstance(other, Value))
        return apply_binary(primitives.add, self, other)

    def __isub__(self, other: Operand) -> Value:
        guards.check_augmented_assignment(self, "-", isinstance(other, Value))
        return apply_binary(primitives.subtract, self, other)

    def __imul__(self, other: Operand) -> Value:
        guards.check_augmented_assignment(self, "*", isinstance(other, Value))
        return apply_binary(primitives.multiply, self, other)

    def __itruediv__(self, other: Operand) -> Value:
        guards.check_augmented_assignment(self, "/", isinstance(other, Value))
        return apply_binary(primitives.divide, self, other)

    # Comparisons use the number. The graph does not show them, so data_reads.py records them.

    def __lt__(self, other: Scalar) -> bool:
        return data_reads.read_for_comparison(self) < other

    def __le__(self, other: Scalar) -> bool:
        return data_reads.read_for_comparison(self) <= other

    def __gt__(self, other: Scalar) -> bool:
        return data_reads.read_for_comparison(self) > other

    def __ge__(self, other: Scalar) -> bool:
        return data_reads.read_for_comparison(self) >= other

    def __bool__(self) -> bool:
        return data_reads.read_for_comparison(self) != 0

    def __eq__(self, other: object) -> bool:
        """Two Values are equal only if they are the same object, so `p in parameters` works."""
        if isinstance(other, Value):
            return tracing.compare_identity(self, other)
        return data_reads.read_for_comparison(self) == other

    def __ne__(self, other: object) -> bool:
        if isinstance(other, Value):
            return not tracing.compare_identity(self, other)
        return data_reads.read_for_comparison(self) != other

    __hash__ = object.__hash__

    @overload
    def __round__(self) -> int: ...
    @overload
    def __round__(self, digits: int) -> float: ...
    def __round__(self, digits: int | None = None) -> float:
        data_reads.record_read(self)
        return round(self._number, digits)

    def __format__(self, format_spec: str) -> str:
        return format(self.data, format_spec) if format_spec else repr(self)

    def __repr__(self) -> str:
        label = "" if self.label is None else f", label={self.label!r}"
        return f"Value(data={self.data!r}, grad={self.grad!r}{label})"

    def __reduce__(self) -> tuple[object, ...]:
        return serialization.reduce_value(self)

    # With these two, a rule can run on Values in place of floats. That is how `grad` works.

    def __apply_op__(self, op: Op, operands: Sequence[Operand]) -> Value:
        return create_node(op, *split_operands(operands))

    def __is_zero__(self) -> bool:
        return self._number == 0

    def conjugate(self) -> Self:
        """Return this Value, which is real. `np.var` and `np.std` call it."""
        return self

    __array_ufunc__ = numpy_support.apply_ufunc

    if not TYPE_CHECKING:  # These only explain a mistake, which a type checker should reject.
        __getattr__ = numpy_support.get_missing_attribute
        __float__ = __int__ = guards.refuse_conversion
        __xor__ = __rxor__ = guards.refuse_xor
        _backward = guards.MICROGRAD_BACKWARD
        _prev = guards.MICROGRAD_PREV


def apply_unary(op: Op, x: Value) -> Value:
    """Return the node for `op(x)`."""
    return create_node(op, (x,), (x._number,))


def apply_binary(op: Op, left: Operand, right: Operand) -> Value:
    """Return the node for `op(left, right)`. One of the two may be a plain number."""
    if isinstance(left, Value):
        if isinstance(right, Value):
            return create_node(op, (left, right), (left._number, right._number))
        if (constant := to_float_or_none(right)) is not None:
            return create_node(op, (left, None), (left._number, constant))
    elif isinstance(right, Value) and (constant := to_float_or_none(left)) is not None:
        return create_node(op, (None, right), (constant, right._number))
    # Python then asks the other operand, so an array can apply the op to each of its elements.
    return NotImplemented  # type: ignore[no-any-return]


def split_operands(items: Iterable[Operand]) -> tuple[Operands, tuple[float, ...]]:
    """Return each item's Value, or None for a plain number, and then each item's number."""
    operands: Operands
    operands = items = tuple(items)  # type: ignore[assignment]
    numbers = [item._number for item in items if type(item) is Value]
    if len(numbers) < len(items):  # the rarer case, which is slower
        operands = tuple([item if isinstance(item, Value) else None for item in items])
        numbers = [item._number if isinstance(item, Value) else as_float(item) for item in items]
    return operands, tuple(numbers)


def create_node(op: Op, operands: Operands, numbers: tuple[float, ...]) -> Value:
    """Run the rule of `op` on the operands' `numbers`, and record it all in a new Value."""
    try:
        result, local_grads = op.flat_rule(*numbers)  # see primitives.py
    except ArithmeticError, ValueError:  # as for √0, whose local gradient we keep as ∞
        result, local_grads = errors.evaluate_ieee754(op, numbers)
    if not isfinite(result):
        raise errors.create_undefined_error("value", op, numbers)

    node = allocate(Value)  # skips __init__, which is for leaves
    node._number = result
    node.grad = 0.0
    node._op = op
    node._operands = operands
    node._operand_numbers = numbers
    node._local_grads = local_grads
    node._sequence_number = next_sequence_number()
    node._code, node._offset = find_call_site()
    return node
