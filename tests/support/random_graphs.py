"""Seeded random graphs with shared nodes, over every op.

A seed fixes the graph's shape. Nothing branches on a number and every op stays in its domain,
so `build` is one function of its leaves, which can be perturbed, traced or run in another library.
"""

import random
from types import SimpleNamespace

from autograd import Value, define_op, dot, maximum, minimum
from autograd.extend import apply_vector
from autograd.registry import get_registered_op
from nn import losses

wave = define_op(
    "wave", lambda m, a, b: a * m.sin(b), lambda m, out, a, b: [m.sin(b), a * m.cos(b)]
)

# The ops that are not methods. To build the same graph in another library, pass its own as `f`.
FUNCTIONS = SimpleNamespace(
    maximum=maximum,
    minimum=minimum,
    dot=dot,
    step=lambda x: x.step(),
    leaky_relu=lambda x: x.leaky_relu(),
    sign=lambda x: x.sign(),
    copy=lambda x: +x,
    neuron=lambda ws, b, xs: dot([*ws, b], [*xs, 1.0]),
    # These two skip the checks, which would refuse a logit that happens to be a probability.
    cross_entropy=lambda zs, ys: apply_vector(get_registered_op("nn.cross_entropy"), zs, ys),
    bce=lambda z, y: apply_vector(get_registered_op("nn.binary_cross_entropy"), [z], [y]),
    squared_error=losses.squared_error,
    softmax=losses.softmax,
    wave=wave,
)

# Each move makes a Value from three earlier ones, a, b and c, and a plain number k in [0.5, 2].
SMOOTH = {
    "add": lambda f, a, b, c, k: a + b,
    "add a number": lambda f, a, b, c, k: k + a,
    "subtract": lambda f, a, b, c, k: a - b,
    "subtract a number": lambda f, a, b, c, k: a - k,
    "subtract from a number": lambda f, a, b, c, k: k - a,
    "multiply": lambda f, a, b, c, k: a * b.tanh(),
    "multiply by a number": lambda f, a, b, c, k: k * a,
    "divide": lambda f, a, b, c, k: a / (b * b + k),
    "divide by a number": lambda f, a, b, c, k: a / k,
    "divide a number": lambda f, a, b, c, k: k / (2 + a.sin()),
    "negate": lambda f, a, b, c, k: -a,
    "copy": lambda f, a, b, c, k: f.copy(a),
    "exp": lambda f, a, b, c, k: a.sin().exp(),
    "log": lambda f, a, b, c, k: (a * a + k).log(),
    "sqrt": lambda f, a, b, c, k: (a**2 + k).sqrt(),
    "log1p": lambda f, a, b, c, k: (a * a).log1p(),
    "sin": lambda f, a, b, c, k: a.sin(),
    "cos": lambda f, a, b, c, k: a.cos(),
    "tanh": lambda f, a, b, c, k: a.tanh(),
    "sigmoid": lambda f, a, b, c, k: a.sigmoid(),
    "power": lambda f, a, b, c, k: (a.sigmoid() + k) ** b.cos(),
    "whole power": lambda f, a, b, c, k: a.sin() ** 3,
    "fractional power": lambda f, a, b, c, k: (2 + a.cos()) ** -k,
    "power of a number": lambda f, a, b, c, k: k ** a.tanh(),
    "dot": lambda f, a, b, c, k: f.dot([a, k, c], [b.sin(), c, a.cos()]),
    "neuron": lambda f, a, b, c, k: f.neuron([a, b], c, [b.tanh(), k]),
    "cross_entropy": lambda f, a, b, c, k: f.cross_entropy([a, b, c], [0.0, 1.0, 0.0]),
    "soft targets": lambda f, a, b, c, k: f.cross_entropy([a, b], [p := c.sigmoid(), 1 - p]),
    "bce": lambda f, a, b, c, k: f.bce(a, b.sigmoid()),
    "squared_error": lambda f, a, b, c, k: f.squared_error([a.sin(), b.tanh()], [k, c.cos()]),
    "softmax": lambda f, a, b, c, k: f.softmax([a, b, k])[1],
    "a user's op": lambda f, a, b, c, k: f.wave(a, b),
}
# The offsets keep each kink away from numbers such as a − a, where the last bit would pick a side.
KINKED = {
    "relu": lambda f, a, b, c, k: (a + k / 7).relu(),
    "leaky_relu": lambda f, a, b, c, k: f.leaky_relu(a + k / 7),
    "abs": lambda f, a, b, c, k: abs(a - k / 7),
    "step": lambda f, a, b, c, k: f.step(a - k / 7) * b,
    "sign": lambda f, a, b, c, k: f.sign(a + k / 7) * b,
    "maximum": lambda f, a, b, c, k: f.maximum(a, b + k / 7),
    "minimum": lambda f, a, b, c, k: f.minimum(a - k / 7, b),
    "clip": lambda f, a, b, c, k: f.minimum(k, f.maximum(a, -k)),
}
MOVES = SMOOTH | KINKED


def random_leaves(seed, count=3):
    rng = random.Random(f"leaves {seed}")
    return [Value(rng.uniform(-2, 2)) for _ in range(count)]


def build(seed, leaves, size=10, moves=MOVES, f=FUNCTIONS):
    """The result of `size` random moves. Every leaf and every move feeds it."""
    rng = random.Random(seed)
    pool, unused = list(leaves), set(range(len(leaves)))
    for move in rng.choices(list(moves.values()), k=size):
        picks = rng.choices(range(len(pool)), k=3)
        unused = unused - {picks[0]} | {len(pool)}  # every move uses its a
        pool.append(move(f, *(pool[i] for i in picks), rng.uniform(0.5, 2)))
    first, *rest = (pool[i] for i in sorted(unused))
    return sum(rest, first)
