"""The ops that formulas have besides the engine's, and the numerical evaluation of any op."""

from collections.abc import Callable, Sequence
from enum import Enum, auto

import numpy as np

from autograd.extend import FloatArray, Op, OpCategory, evaluate_ieee754, primitives

type Number = float | FloatArray  # a scalar or a matrix


def compute_softmax(logits: FloatArray) -> FloatArray:
    """Return the softmax of a vector, or of each column of a matrix."""
    exponentials: FloatArray = np.exp(logits - logits.max(axis=0))
    probabilities: FloatArray = exponentials / exponentials.sum(axis=0)
    return probabilities


def _sum_rule(*terms: Number) -> tuple[Number, tuple[float, ...]]:
    return sum(terms), (1.0,) * len(terms)


def _leaky_relu_derivative_rule(x: Number) -> tuple[Number, tuple[float]]:
    _, [local_grad] = primitives.leaky_relu.evaluate([x])
    return local_grad, (0.0,)


def _make_matrix_op(name: str, function: Callable[..., Number]) -> Op:
    """Make an op on whole matrices. It has no local gradients, since none is differentiated."""
    return Op(name, lambda *operands: (function(*operands), ()))


SUM = Op("add", _sum_rule)  # of any number of terms
# The product of the chain rule, which is always written with ×.
CHAIN_PRODUCT = Op("times", primitives.multiply.rule)
RELU_DERIVATIVE = Op("ReLU′", primitives.step.rule)
LEAKY_RELU_DERIVATIVE = Op("LeakyReLU′", _leaky_relu_derivative_rule)
MATRIX_PRODUCT = _make_matrix_op("matrix product", np.matmul)
TRANSPOSE = _make_matrix_op("transpose", np.transpose)
ROW_SUMS = _make_matrix_op("row sums", lambda matrix: matrix.sum(axis=1, keepdims=True))
SUM_OF_ENTRIES = _make_matrix_op("Σ", lambda matrix: float(matrix.sum()))
SOFTMAX = _make_matrix_op("softmax", compute_softmax)
_TABLE_NAME = "table"


def make_table_op(row_count: int) -> Op:
    """Make the op that arranges its scalar operands as a matrix of `row_count` rows."""
    return _make_matrix_op(_TABLE_NAME, lambda *entries: np.reshape(entries, (row_count, -1)))


class CallKind(Enum):
    """The kinds of op that some rule of the lessons distinguishes."""

    SUM = auto()
    SUBTRACT = auto()
    NEGATE = auto()
    MULTIPLY = auto()
    CHAIN_PRODUCT = auto()
    DIVIDE = auto()
    POWER = auto()
    EXP = auto()
    LOG = auto()
    SIGMOID = auto()
    TANH = auto()
    RELU = auto()
    RELU_DERIVATIVE = auto()
    LEAKY_RELU = auto()
    MAXIMUM = auto()
    MINIMUM = auto()
    MATRIX_PRODUCT = auto()
    TRANSPOSE = auto()
    TABLE = auto()
    SOFTMAX = auto()
    USER_FUNCTION = auto()  # from `define_op`, whatever its name
    OTHER_FUNCTION = auto()

    __hash__ = object.__hash__  # Enum hashes in Python, and printers look up every call's kind


_KINDS = {
    SUM: CallKind.SUM,
    primitives.subtract: CallKind.SUBTRACT,
    primitives.negate: CallKind.NEGATE,
    primitives.multiply: CallKind.MULTIPLY,
    CHAIN_PRODUCT: CallKind.CHAIN_PRODUCT,
    primitives.divide: CallKind.DIVIDE,
    primitives.power: CallKind.POWER,
    primitives.pow_constant_exponent: CallKind.POWER,
    primitives.pow_constant_base: CallKind.POWER,
    primitives.exp: CallKind.EXP,
    primitives.log: CallKind.LOG,
    primitives.sigmoid: CallKind.SIGMOID,
    primitives.tanh: CallKind.TANH,
    primitives.relu: CallKind.RELU,
    RELU_DERIVATIVE: CallKind.RELU_DERIVATIVE,
    primitives.leaky_relu: CallKind.LEAKY_RELU,
    primitives.maximum: CallKind.MAXIMUM,
    primitives.minimum: CallKind.MINIMUM,
    MATRIX_PRODUCT: CallKind.MATRIX_PRODUCT,
    TRANSPOSE: CallKind.TRANSPOSE,
    SOFTMAX: CallKind.SOFTMAX,
}


def classify_op(op: Op) -> CallKind:
    """Return the kind of a call of `op`."""
    if op in _KINDS:
        return _KINDS[op]
    if op.category is OpCategory.USER:
        return CallKind.USER_FUNCTION
    return CallKind.TABLE if op.name == _TABLE_NAME else CallKind.OTHER_FUNCTION


def evaluate_op(op: Op, operands: Sequence[float]) -> tuple[float, Sequence[float]]:
    """Return the result of `op` and its local gradients, with ∞ or NaN for an undefined one."""
    try:
        return op.evaluate(operands)
    except ArithmeticError, ValueError:
        return evaluate_ieee754(op, operands)


def compute_result(op: Op, operands: Sequence[Number]) -> Number:
    """Return the result of `op` on scalars or matrices. A scalar op applies to each entry."""
    if op.vector_count and np.ndarray in map(type, operands):  # a user's rule may need floats
        apply_to_entries = np.vectorize(lambda *entries: evaluate_op(op, entries)[0], [float])
        matrix: FloatArray = apply_to_entries(*operands)
        return matrix
    return evaluate_op(op, operands)[0]  # type: ignore[arg-type]  # built-in rules take arrays too
