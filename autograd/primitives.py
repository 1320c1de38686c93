"""The rule of each op: all the calculus that the engine knows.

A rule takes the operands' numbers. It returns the result, and then a tuple with the local gradient
∂result/∂operand for each operand. For y = a·b, that tuple is (∂y/∂a, ∂y/∂b) = (b, a).
`@register_op` wraps the rule in an `Op`, which gives it a name.

Read `T` as float, and `dispatch.exp` as `math.exp`. They let the same rule also run on arrays,
Values and formulas.
"""

from . import dispatch
from .numeric_types import Numeric, RuleResult, Vector, VectorRuleResult
from .registry import OpCategory, register_op

ARITHMETIC = OpCategory.ARITHMETIC
ACTIVATION = OpCategory.ACTIVATION
LEAKY_RELU_SLOPE = 0.01


@register_op("add", ARITHMETIC)
def add[T: Numeric](a: T, b: T) -> RuleResult[T]:
    return a + b, (1.0, 1.0)


@register_op("subtract", ARITHMETIC)
def subtract[T: Numeric](a: T, b: T) -> RuleResult[T]:
    return a - b, (1.0, -1.0)


@register_op("multiply", ARITHMETIC)
def multiply[T: Numeric](a: T, b: T) -> RuleResult[T]:
    return a * b, (b, a)


@register_op("divide", ARITHMETIC)
def divide[T: Numeric](a: T, b: T) -> RuleResult[T]:
    y = a / b
    return y, (1 / b, -y / b)


@register_op("negate", ARITHMETIC)
def negate[T: Numeric](x: T) -> RuleResult[T]:
    return -x, (-1.0,)


@register_op("copy", ARITHMETIC)
def copy[T: Numeric](x: T) -> RuleResult[T]:
    return x, (1.0,)


@register_op("dot", ARITHMETIC, vector_count=2)
def dot[T: Numeric](ws: Vector[T], xs: Vector[T]) -> VectorRuleResult[T]:
    """w₁x₁ + w₂x₂ + …, where the local gradient for each wᵢ is xᵢ, and for each xᵢ is wᵢ."""
    return dispatch.dot(ws, xs), (xs, ws)


# A power has three rules, because a constant needs no gradient and may not have one: the gradient
# of (−3)² for its exponent would need ln(−3).


@register_op("power", ARITHMETIC)
def power[T: Numeric](a: T, b: T) -> RuleResult[T]:
    """aᵇ, with the local gradients b·aᵇ⁻¹ and aᵇ·ln a."""
    y = dispatch.power(a, b)
    return y, (b * dispatch.decremented_power(a, b), y * dispatch.log_of_base(a))


@register_op("power", ARITHMETIC, key="pow_constant_exponent")
def pow_constant_exponent[T: Numeric](x: T, n: T) -> RuleResult[T]:
    """xⁿ, with the local gradient n·xⁿ⁻¹."""
    return dispatch.power(x, n), (n * dispatch.decremented_power(x, n), 0.0)


@register_op("power", ARITHMETIC, key="pow_constant_base")
def pow_constant_base[T: Numeric](c: T, x: T) -> RuleResult[T]:
    """cˣ, with the local gradient cˣ·ln c."""
    y = dispatch.power(c, x)
    return y, (0.0, y * dispatch.log_of_base(c))


@register_op("exp", ARITHMETIC)
def exp[T: Numeric](x: T) -> RuleResult[T]:
    y = dispatch.exp(x)
    return y, (y,)


@register_op("log", ARITHMETIC)
def log[T: Numeric](x: T) -> RuleResult[T]:
    return dispatch.log(x), (1 / x,)


@register_op("log1p", ARITHMETIC)
def log1p[T: Numeric](x: T) -> RuleResult[T]:
    return dispatch.log1p(x), (1 / (1 + x),)


@register_op("sqrt", ARITHMETIC)
def sqrt[T: Numeric](x: T) -> RuleResult[T]:
    y = dispatch.sqrt(x)
    return y, (0.5 / y,)


@register_op("sin", ARITHMETIC)
def sin[T: Numeric](x: T) -> RuleResult[T]:
    return dispatch.sin(x), (dispatch.cos(x),)


@register_op("cos", ARITHMETIC)
def cos[T: Numeric](x: T) -> RuleResult[T]:
    return dispatch.cos(x), (-dispatch.sin(x),)


@register_op("tanh", ACTIVATION)
def tanh[T: Numeric](x: T) -> RuleResult[T]:
    y = dispatch.tanh(x)
    return y, (1 - y * y,)


@register_op("sigmoid", ACTIVATION)
def sigmoid[T: Numeric](x: T) -> RuleResult[T]:
    y = dispatch.sigmoid(x)
    return y, (y * (1 - y),)


# The remaining ops have a kink or a jump, where no derivative exists. There we follow PyTorch.


@register_op("relu", ACTIVATION)
def relu[T: Numeric](x: T) -> RuleResult[T]:
    """max(x, 0). The local gradient is 1 above 0, and otherwise 0."""
    return dispatch.relu(x), (dispatch.step(x),)


@register_op("leaky_relu", ACTIVATION)
def leaky_relu[T: Numeric](x: T) -> RuleResult[T]:
    """x above 0, and otherwise 0.01·x. The local gradient is that factor."""
    factor = LEAKY_RELU_SLOPE + (1 - LEAKY_RELU_SLOPE) * dispatch.step(x)
    return factor * x, (factor,)


@register_op("step", ACTIVATION)
def step[T: Numeric](x: T) -> RuleResult[T]:
    return dispatch.step(x), (0.0,)


@register_op("sign", ARITHMETIC)
def sign[T: Numeric](x: T) -> RuleResult[T]:
    return dispatch.sign(x), (0.0,)


@register_op("abs", ARITHMETIC)
def absolute[T: Numeric](x: T) -> RuleResult[T]:
    return dispatch.absolute(x), (dispatch.sign(x),)


@register_op("maximum", ARITHMETIC)
def maximum[T: Numeric](a: T, b: T) -> RuleResult[T]:
    weight_of_a = (1 + dispatch.sign(a - b)) / 2  # 1 if a is larger, 0 if b is, and ½ in a tie
    return dispatch.maximum(a, b), (weight_of_a, 1 - weight_of_a)


@register_op("minimum", ARITHMETIC)
def minimum[T: Numeric](a: T, b: T) -> RuleResult[T]:
    weight_of_a = (1 + dispatch.sign(b - a)) / 2
    return dispatch.minimum(a, b), (weight_of_a, 1 - weight_of_a)
