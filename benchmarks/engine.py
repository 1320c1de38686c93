"""Time the scalar engine beside micrograd, a microgpt-style Value, PyTorch and the last release.

A ratio is the other contender's time divided by stepgrad's, so above 1 stepgrad is faster.
"""

from timing import measure_cpu_times, print_header, print_row  # isort: skip

import argparse
import gc
import random
import tracemalloc
from functools import partial

import microgpt_style
import micrograd.engine
import micrograd.nn
from released import import_released

import autograd
import nn

released_autograd, released_nn = import_released()
VALUE_CLASSES = {
    "stepgrad": autograd.Value,
    "micrograd": micrograd.engine.Value,
    "microgpt-style": microgpt_style.Value,
    "released": released_autograd.Value,
}

# Each builder takes a Value class, and returns a leaf and an output.


def build_chain(Value):
    x, y, w1, w2 = Value(1.0), Value(1.0), Value(0.5), Value(3.0)
    return w1, 0.5 * (w2 * (w1 * x) - y) ** 2


def build_neuron(Value):
    w1, w2, b = Value(0.4), Value(-0.7), Value(0.9)
    return w1, ((w1 * 2.0 + w2 * 0.5 + b).relu() - 1.0) ** 2


def build_mixed_ops(Value, rounds):
    a, b = Value(0.3), Value(1.7)
    y = a
    for _ in range(rounds):
        y = ((y * b - a) ** 2 / b + 0.1).relu()
    return a, y


def build_sums_and_products(Value, rounds):
    """micrograd's best case: it needs extra nodes for −, / and constants, and here are none."""
    a, b = Value(0.3), Value(0.7)
    y = a
    for _ in range(rounds):
        y = y * b + a
    return a, y


def build_attention(Value, width=16, token_count=12, layer_count=2):
    """Plain + and × in wide sums, as in a small transformer. It has about 48,000 nodes."""
    rng = random.Random(0)

    def create_matrix(row_count):
        return [[Value(rng.gauss(0, 0.2)) for _ in range(width)] for _ in range(row_count)]

    def dot(ws, xs):
        return sum(w * x for w, x in zip(ws, xs))

    xs = create_matrix(token_count)
    leaf = xs[0][0]
    for _ in range(layer_count):
        weights = [create_matrix(width) for _ in range(3)]
        queries, keys, values = ([[dot(w, x) for w in W] for x in xs] for W in weights)
        xs = []
        for visible_count, query in enumerate(queries, start=1):
            exponentials = [dot(query, key).exp() for key in keys[:visible_count]]
            total = sum(exponentials)
            attention = [exponential / total for exponential in exponentials]
            xs.append([dot(attention, column).relu() for column in zip(*values)])
    return leaf, sum(dot(x, x) for x in xs)


def build_pendulum(create_leaf, step_count):
    """A pendulum's starting angle, and its energy after some time steps of 8 ops each."""
    start = angle = create_leaf(1.0)
    speed = create_leaf(0.1)
    for _ in range(step_count):
        speed = speed - (angle.sin() * 9.8 + speed / 5) * 0.01
        angle = angle + speed * 0.01
    return start, speed**2 / 2 - angle.cos()


# The builder, and how many calls make one timed round.
EXPRESSIONS = {
    "the chain, 5 ops": (build_chain, 300),
    "a neuron and its loss, 7 ops": (build_neuron, 300),
    "mixed, 30 ops": (partial(build_mixed_ops, rounds=5), 100),
    "only + and ×, 30 ops": (partial(build_sums_and_products, rounds=15), 100),
    "mixed, 300 ops": (partial(build_mixed_ops, rounds=50), 20),
    "only + and ×, 600 ops": (partial(build_sums_and_products, rounds=300), 20),
}


def compute_gradient(build, Value):
    leaf, output = build(Value)
    output.backward()
    return float(leaf.grad)


def run_training_step(model, Value, X, y):
    """One step of the plain training loop with hinge loss, the same code for every library."""
    scores = [model(list(map(Value, x))) for x in X]
    loss = sum((1 + -target * score).relu() for target, score in zip(y, scores)) * (1 / len(X))
    model.zero_grad()
    loss.backward()
    for p in model.parameters():
        p.data -= 0.01 * p.grad
    return loss.data


def print_comparison(title, contenders, columns, **options):
    """Check that the contenders agree. Then print stepgrad's time, and each column's ratio."""
    results = {name: function() for name, function in contenders.items()}
    expected = results["stepgrad"]
    assert all(abs(result - expected) <= 1e-9 * abs(expected) for result in results.values()), title
    times = measure_cpu_times(contenders, **options)
    ratios = [f"{times[name] / times['stepgrad']:.2f}" if name in times else "" for name in columns]
    print_row(title, f"{times['stepgrad'] * 1000:.3g}", *ratios)


def time_backward():
    columns = list(VALUE_CLASSES)[1:]
    print_header("Build and backward", "stepgrad, ms", *columns)
    for title, (build, repeat) in EXPRESSIONS.items():
        contenders = {
            name: partial(compute_gradient, build, Value) for name, Value in VALUE_CLASSES.items()
        }
        print_comparison(title, contenders, columns, rounds=25, repeat=repeat)
    contenders = {
        name: partial(compute_gradient, build_attention, Value)
        for name, Value in VALUE_CLASSES.items()
        if name != "micrograd"  # which has no exp
    }
    print_comparison("attention, 48,000 ops", contenders, columns, rounds=9)

    rng = random.Random(0)
    X = [[rng.uniform(-1, 1), rng.uniform(-1, 1)] for _ in range(100)]
    y = [1.0 if a * b > 0 else -1.0 for a, b in X]
    initial_parameters = nn.MLP(2, [16, 16, 1], seed=0).parameters()
    steps = {}
    for name, library in {
        "stepgrad": nn,
        "micrograd": micrograd.nn,
        "released": released_nn,
    }.items():
        model = library.MLP(2, [16, 16, 1])
        for parameter, initial in zip(model.parameters(), initial_parameters, strict=True):
            parameter.data = initial.data
        steps[name] = partial(run_training_step, model, VALUE_CLASSES[name], X, y)
    print_comparison("a step of 2-16-16-1, 100 examples", steps, columns, rounds=9)


def time_against_pytorch():
    import torch  # late, since its many objects would slow the collector in the other tables

    torch.set_num_threads(1)
    torch.set_default_dtype(torch.float64)
    create_tensor = partial(torch.tensor, requires_grad=True)

    def prepare_grad(create_leaf, grad, step_count):
        start, energy = build_pendulum(create_leaf, step_count)
        return lambda: float(grad(energy, [start])[0].data)

    libraries = {
        "stepgrad": (autograd.Value, autograd.grad),
        "PyTorch": (create_tensor, partial(torch.autograd.grad, create_graph=True)),
        "released": (released_autograd.Value, released_autograd.grad),
    }
    columns = list(libraries)[1:]
    print_header("A pendulum", "stepgrad, ms", *columns)
    for step_count in (5, 100, 2000):
        build = partial(build_pendulum, step_count=step_count)
        backward = {
            name: partial(compute_gradient, build, create_leaf)
            for name, (create_leaf, _) in libraries.items()
        }
        print_comparison(f"build and backward, {8 * step_count:,} ops", backward, columns)
        grads = {name: prepare_grad(*library, step_count) for name, library in libraries.items()}
        print_comparison(f"`grad`, {8 * step_count:,} ops", grads, columns)


def time_gradcheck():
    import torch

    def prepare_check(engine, library, sizes):
        model = library.MLP(sizes[0], sizes[1:], "tanh", seed=0)
        x = [(index + 1) / sizes[0] for index in range(sizes[0])]
        parameters = model.parameters()
        return lambda: bool(
            engine.gradcheck(lambda: library.cross_entropy(model(x), 0), parameters)
        )

    def prepare_torch_check(sizes):
        nin, width, nout = sizes
        x = torch.arange(1, nin + 1, dtype=torch.float64) / nin
        shapes = [(width, nin), (width,), (nout, width), (nout,)]
        tensors = [(0.1 * torch.randn(shape).double()).requires_grad_() for shape in shapes]

        def compute_loss(W1, b1, W2, b2):
            return -(W2 @ (W1 @ x + b1).tanh() + b2).log_softmax(0)[0]

        return partial(torch.autograd.gradcheck, compute_loss, tensors)

    print_header("`gradcheck` of a net", "stepgrad, ms", "PyTorch", "released")
    for sizes in [(2, 3, 2), (12, 9, 4), (64, 32, 10)]:
        contenders = {
            "stepgrad": prepare_check(autograd, nn, sizes),
            "PyTorch": prepare_torch_check(sizes),
            "released": prepare_check(released_autograd, released_nn, sizes),
        }
        print_comparison("-".join(map(str, sizes)), contenders, ["PyTorch", "released"], rounds=2)


def measure_memory(node_count=10_000):
    print_header(f"{node_count:,} nodes", "Bytes per node", "Objects left in cycles")
    for name, Value in VALUE_CLASSES.items():
        gc.collect()
        tracemalloc.start()
        graph = build_sums_and_products(Value, node_count // 2)
        size, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        del graph
        print_row(name, round(size / node_count), gc.collect())


TABLES = {
    "backward": time_backward,
    "memory": measure_memory,
    "pytorch": time_against_pytorch,
    "gradcheck": time_gradcheck,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", choices=list(TABLES), help="the default is all")
    for table in parser.parse_args().tables or TABLES:
        TABLES[table]()
