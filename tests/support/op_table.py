"""One row for each op: how to call it, the same maths on floats, and smooth points to try."""

import math
from collections.abc import Callable
from typing import NamedTuple

from autograd import Value, dot, maximum, minimum
from autograd.extend import Op, primitives
from autograd.registry import REGISTERED_OPS
from nn import softmax, squared_error
from tests.support.random_graphs import FUNCTIONS


class Row(NamedTuple):
    op: Op
    on_values: Callable
    on_floats: Callable
    points: list[tuple[float, ...]]


ANY = [(0.7,), (-1.3,), (3.1,)]
POSITIVE = [(0.2,), (1.0,), (4.5,)]
PAIRS = [(0.7, -1.3), (-2.1, 0.4), (1.9, 3.1), (-0.6, -1.7)]
FOURS = [(0.7, -1.3, 2.1, 0.4), (-1.1, 0.0, 0.6, 3.0)]


def compute_sigmoid(x):
    return 1 / (1 + math.exp(-x))


def create_operator_row(op, function, points):
    return Row(op, function, function, points)


def create_method_row(method, on_floats, points):
    return Row(getattr(primitives, method.__name__), method, on_floats, points)


def compute_cross_entropy(a, b, c, t):
    total = math.exp(a) + math.exp(b) + math.exp(c)
    return -sum(y * math.log(math.exp(z) / total) for z, y in [(a, t), (b, 0.1), (c, 0.9 - t)])


TABLE = {
    "a + b": create_operator_row(primitives.add, lambda a, b: a + b, PAIRS),
    "a - b": create_operator_row(primitives.subtract, lambda a, b: a - b, PAIRS),
    "a * b": create_operator_row(primitives.multiply, lambda a, b: a * b, PAIRS),
    "a / b": create_operator_row(primitives.divide, lambda a, b: a / b, PAIRS),
    "a ** b": create_operator_row(
        primitives.power, lambda a, b: a**b, [(0.7, -1.3), (2.0, 5.0), (1.5, 0.0), (3.0, 1.0)]
    ),
    "x * x": create_operator_row(primitives.multiply, lambda x: x * x, ANY),
    "3 + x": create_operator_row(primitives.add, lambda x: 3 + x, ANY),
    "3 - x": create_operator_row(primitives.subtract, lambda x: 3 - x, ANY),
    "x - 3": create_operator_row(primitives.subtract, lambda x: x - 3, ANY),
    "3 * x": create_operator_row(primitives.multiply, lambda x: 3 * x, ANY),
    "3 / x": create_operator_row(primitives.divide, lambda x: 3 / x, ANY),
    "x / 3": create_operator_row(primitives.divide, lambda x: x / 3, ANY),
    "3 ** x": create_operator_row(primitives.pow_constant_base, lambda x: 3**x, ANY),
    "0 ** x": create_operator_row(primitives.pow_constant_base, lambda x: 0**x, POSITIVE),
    "x ** 0": create_operator_row(primitives.pow_constant_exponent, lambda x: x**0, [*ANY, (0.0,)]),
    "x ** 1": create_operator_row(primitives.pow_constant_exponent, lambda x: x**1, [*ANY, (0.0,)]),
    "x ** 3": create_operator_row(primitives.pow_constant_exponent, lambda x: x**3, [*ANY, (0.0,)]),
    "x ** -2": create_operator_row(primitives.pow_constant_exponent, lambda x: x**-2, ANY),
    "x ** 0.3": create_operator_row(primitives.pow_constant_exponent, lambda x: x**0.3, POSITIVE),
    "-x": create_operator_row(primitives.negate, lambda x: -x, ANY),
    "+x": create_operator_row(primitives.copy, lambda x: +x, ANY),
    "abs": create_operator_row(primitives.absolute, abs, ANY),
    "exp": create_method_row(Value.exp, math.exp, ANY),
    "log": create_method_row(Value.log, math.log, POSITIVE),
    "log1p": create_method_row(Value.log1p, math.log1p, [*POSITIVE, (-0.5,)]),
    "sqrt": create_method_row(Value.sqrt, math.sqrt, POSITIVE),
    "sin": create_method_row(Value.sin, math.sin, ANY),
    "cos": create_method_row(Value.cos, math.cos, ANY),
    "tanh": create_method_row(Value.tanh, math.tanh, ANY),
    "sigmoid": create_method_row(Value.sigmoid, compute_sigmoid, [*ANY, (0.0,)]),
    "relu": create_method_row(Value.relu, lambda x: max(x, 0), ANY),
    "leaky_relu": create_method_row(Value.leaky_relu, lambda x: max(x, 0.01 * x), ANY),
    "step": create_method_row(Value.step, lambda x: 1 if x > 0 else 0, ANY),
    "sign": Row(primitives.sign, FUNCTIONS.sign, lambda x: math.copysign(1, x), ANY),
    "maximum": Row(primitives.maximum, maximum, max, PAIRS),
    "minimum": Row(primitives.minimum, minimum, min, PAIRS),
    "maximum(1, x)": Row(primitives.maximum, lambda x: maximum(1, x), lambda x: max(1, x), ANY),
    "minimum(1, x)": Row(primitives.minimum, lambda x: minimum(1, x), lambda x: min(1, x), ANY),
    "dot": Row(
        primitives.dot,
        lambda a, b, c, d: dot([a, b, 2], [c, d, a]),
        lambda a, b, c, d: a * c + b * d + 2 * a,
        FOURS,
    ),
    "weighted sum": Row(
        primitives.dot,
        lambda w, v, b, x: FUNCTIONS.neuron([w, v], b, [x, 3]),
        lambda w, v, b, x: w * x + v * 3 + b,
        FOURS,
    ),
    "cross_entropy": Row(
        REGISTERED_OPS["nn.cross_entropy"],
        lambda a, b, c, t: FUNCTIONS.cross_entropy([a, b, c], [t, 0.1, 0.9 - t]),
        compute_cross_entropy,
        [(2.0, 1.0, 0.0, 0.3), (1.0, 1.0, -2.0, 0.6), (0.0, 0.0, 0.0, 0.1)],
    ),
    "bce": Row(
        REGISTERED_OPS["nn.binary_cross_entropy"],
        FUNCTIONS.bce,
        lambda z, y: -y * math.log(compute_sigmoid(z)) - (1 - y) * math.log(1 - compute_sigmoid(z)),
        [(0.7, 1.0), (-1.3, 0.0), (0.0, 0.3)],
    ),
    "squared_error": Row(
        REGISTERED_OPS["nn.squared_error"],
        lambda a, b, c, d: squared_error([a, b], [c, d]),
        lambda a, b, c, d: ((a - c) ** 2 + (b - d) ** 2) / 2,
        FOURS,
    ),
    "softmax": Row(
        REGISTERED_OPS["nn.softmax"],
        lambda a, b: softmax([a, b, 1])[0],
        lambda a, b: math.exp(a) / (math.exp(a) + math.exp(b) + math.e),
        [*PAIRS, (1.0, 1.0)],
    ),
}

# "largest" is a part of softmax, with no gradient of its own.
EVERY_OP = {op for key, op in REGISTERED_OPS.items() if key != "nn.largest"}
