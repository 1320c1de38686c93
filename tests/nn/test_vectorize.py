"""The array path gives what the plain engine gives."""

import random
from functools import partial

import numpy as np
import pytest

from autograd import Value, define_op, dot, grad, maximum
from autograd.extend import compute_gradients as gradients
from nn import (
    MLP,
    SGD,
    Adam,
    Layer,
    Module,
    Neuron,
    binary_cross_entropy,
    cross_entropy,
    fit,
    predict,
    softmax,
    squared_error,
)
from nn.activations import ACTIVATIONS
from nn.runner import ModelRunner
from nn.vectorize import compile_and_verify, raise_float_errors
from tests.support.random_graphs import MOVES, build, random_leaves
from tests.support.reference_training import (
    BINARY_LABELS,
    CLASSES,
    REGRESSION_TARGETS,
    X,
    assert_close,
    get_weights,
    run_plain_loop,
)
from tests.support.seeds import each_seed


def assert_program_matches_eager(function, params):
    program = compile_and_verify(function, [[x] for x in X[:2].tolist()], params)
    for rows in (X[:1], X[1:6], X[6:7], X[7:12]):  # each size twice, since buffers are reused
        program.weights += 0.01
        for param in params:
            param.data += 0.01
        plain = [function(x) for x in rows.tolist()]
        with raise_float_errors():
            outputs = program.differentiate(program.pack_inputs([rows]))
        assert_close(outputs.T, [[getattr(y, "data", y) for y in row] for row in plain])
        assert_close(program.gradient, gradients(sum(map(sum, plain)) / len(rows), params))


@pytest.mark.parametrize("name", MOVES)
def test_every_op_on_every_mix_of_weights_and_data(name):
    for seed in range(4):
        params = random_leaves(seed)
        pool = lambda x: [*params, *map(Value, x)]  # noqa: B023, E731
        graph = partial(build, seed, size=4, moves={name: MOVES[name]})
        assert_program_matches_eager(lambda x: [graph(pool(x))], params)  # noqa: B023


@each_seed(30, 100)
def test_random_graphs(seed):
    leaves = random_leaves(seed, 5)

    def function(x):  # Twin graphs make groups of like nodes. The last two leaves are frozen.
        pool = [*leaves, *map(Value, x)]
        return [build(seed, pool, 20), build(seed, pool[::-1], 20), leaves[0], x[1], 1.0]

    assert_program_matches_eager(function, leaves[:3])


@each_seed(30, 100)
def test_random_sums_of_products(seed):
    """These are what the grouping stage rewrites as dot products and matrix products."""
    leaves = random_leaves(seed, 8)

    def function(x):
        rng, pool = random.Random(seed), [*leaves, *x, 1.0, 0.5]
        for _ in range(4):
            xs = rng.choices(pool, k=rng.randint(1, 4))
            for _ in range(rng.randint(1, 3)):
                ws = rng.choices(rng.choice([leaves, pool]), k=len(xs))
                total = rng.choice([dot(ws, xs), sum(w * x for w, x in zip(ws, xs))])
                total = total + rng.choice(pool) + rng.choice(leaves)
                pool.append(rng.choice([total.tanh(), total]))
        return pool[-3:]

    assert_program_matches_eager(function, leaves[:6])


class Custom(Module):
    def __init__(self, function):
        self.function, self.a, self.b = function, Layer(3, 3, "tanh", 1), Layer(3, 3, "identity", 2)
        self.k, self.W = Value(0.7), np.array([random_leaves(k) for k in range(3)])

    def __call__(self, x):
        return self.function(self, x)


def create_custom_factory(function):
    return partial(Custom, function)


class LeakyReLU(Module):
    def __init__(self):
        self.leak = Value(0.1)

    def __call__(self, z):
        return maximum(z, self.leak * z)


def create_mlp_factory(nouts, *activations, **options):
    return partial(MLP, 3, nouts, *activations, seed=0, **options)


def hinge(score, y):
    return (1 - (2 * y - 1) * score).relu()


def run_recurrence(m, x):
    h = [0, 0, 0]
    for item in x:
        h = m.a([each + item for each in h])
    return m.b(h)


def add_gradient_penalty(m, x):
    x = [*map(Value, x)]
    return [z + grad(z, x[:1])[0] ** 2 for z in m.a(x)]


def create_with_dropout_twice():
    rng = np.random.Generator(np.random.MT19937(0))
    model = Custom(lambda m, x: m.second(m.first(m.first(x))))
    model.first, model.second = (MLP(3, [4, 3], dropout=p, seed=rng) for p in (0.2, 0.4))
    return model


def create_with_computed_weight():
    model = Custom(lambda m, x: [m.k * h for h in m.a(x)])
    model.k = Value(5) * 0.1
    return model


softplus = define_op("softplus", lambda m, x: m.log1p(m.exp(x)), lambda m, _, x: [m.sigmoid(x)])
ONE_HOT = np.eye(3)[CLASSES]
RUNS = {
    **{name: (create_mlp_factory([5, 4, 3], name),) for name in ACTIVATIONS},
    "own activation": (create_mlp_factory([4, 3], lambda z: z * z.sigmoid()),),
    "own op": (create_mlp_factory([4, 3], softplus),),
    "learned activation": (lambda: MLP(3, [4, 3], LeakyReLU(), seed=0),),
    "narrow": (create_mlp_factory([1, 1, 3], "tanh"),),
    "dropout": (create_mlp_factory([6, 5, 3], dropout=0.3),),
    "dropout twice": (create_with_dropout_twice,),
    "skip": (create_custom_factory(lambda m, x: m.b([h + item for h, item in zip(m.a(x), x)])),),
    "shared weights": (create_custom_factory(lambda m, x: m.a(m.a(m.a(x)))),),
    "recurrent": (create_custom_factory(run_recurrence),),
    "convolution": (
        create_custom_factory(lambda m, x: [dot(m.W[0, :2], [x[i - 1], x[i]]) for i in range(3)]),
    ),
    "object arrays": (create_custom_factory(lambda m, x: np.tanh(m.W @ np.array(x)) * m.k),),
    "attention": (
        create_custom_factory(lambda m, x: [p * z for p, z in zip(softmax(m.a(x)), m.b(x))]),
    ),
    "detach": (create_custom_factory(lambda m, x: [h * h.detach() for h in m.a(x)]),),
    "features": (
        create_custom_factory(lambda m, x: m.a([np.sin(x[0]), x[1] ** 2, abs(x[2]) ** 0.5])),
    ),
    "a root of 0 in the data": (
        create_custom_factory(lambda m, x: m.a(np.sqrt([maximum(i, 0) for i in x]))),
    ),
    "a row as an array": (create_custom_factory(lambda m, x: m.a(2 * x / 255 + x[::-1])),),
    "a weight that was computed": (create_with_computed_weight,),
    "a chain of detaches": (
        create_custom_factory(lambda m, x: [h * (h.detach() * m.k).detach() for h in m.a(x)]),
    ),
    "targets from the weights": (
        create_mlp_factory([3]),
        CLASSES,
        lambda z, y: cross_entropy(z, [p := z[0].sigmoid(), 1 - p, 0]),
    ),
    "data as a base": (
        create_custom_factory(lambda m, x: m.a([maximum(item, 0) ** m.k for item in x])),
    ),
    "data as a power": (lambda: Neuron(3, "identity", 0), CLASSES, lambda z, y: z ** (2 * y)),
    "grad inside": (create_custom_factory(add_gradient_penalty),),
    "one-hot": (create_mlp_factory([4, 3]), ONE_HOT),
    "soft targets": (create_mlp_factory([4, 3]), 0.7 * ONE_HOT + 0.1),
    "own log loss": (create_mlp_factory([4, 3]), ONE_HOT, lambda z, y: -dot(softmax(z), y).log()),
    "hinge": (create_mlp_factory([4, 1]), BINARY_LABELS, hinge),
    "logistic": (lambda: Layer(3, 1, "identity", 0), BINARY_LABELS, binary_cross_entropy),
    "derived target": (
        create_mlp_factory([4, 1]),
        2 * BINARY_LABELS - 1,
        lambda z, y: binary_cross_entropy(z, (y + 1) / 2),
    ),
    "regression": (create_mlp_factory([4, 1], "tanh"), REGRESSION_TARGETS, squared_error),
    "several outputs": (create_mlp_factory([4, 3], "tanh"), X, squared_error),
}
OPTIMIZERS = [
    (partial(SGD, lr=0.02), 1),
    (partial(SGD, lr=0.02, momentum=0.9, weight_decay=0.01), 8),
    (partial(Adam, lr=0.01, eps=1e-4, weight_decay=0.01), 100),
]


@pytest.mark.parametrize(("optimizer", "batch_size"), OPTIMIZERS)
@pytest.mark.parametrize("name", RUNS)
def test_whole_runs(name, optimizer, batch_size, monkeypatch):
    make, y, loss = (*RUNS[name], *(None, CLASSES, cross_entropy)[len(RUNS[name]) :])
    model, reference = make(), make()
    options = {"loss": loss, "epochs": 3, "batch_size": batch_size}
    with monkeypatch.context() as patch:
        patch.delattr(ModelRunner, "_run_example")  # so that only arrays can pass
        traced = {"optimizer": optimizer(model.parameters()), "shuffle": False, "trace": True}
        history = fit(model, X, y, **traced, **options)
        predicted = predict(model, X, trace=True).reshape(len(X), -1)
    assert_close(
        history.loss,
        run_plain_loop(reference, X, y, optimizer=optimizer(reference.parameters()), **options),
    )
    assert_close(get_weights(model), get_weights(reference))
    assert get_weights(model) != get_weights(make())
    outputs = [np.ravel(reference.eval()(x)) for x in X]
    assert_close(predicted, [[z.data for z in row] for row in outputs])


def test_a_loss_with_a_penalty_a_teacher_and_a_weight_of_its_own():
    def run(method, **options):
        model, teacher, scale = MLP(3, [4, 3], seed=0), Layer(3, 3, seed=1), Value(1)

        def loss(z, x):
            penalty = sum(p * p for p in model.parameters())
            return scale * cross_entropy(z, softmax(teacher(x))) - scale.log() + 0.01 * penalty

        optimizer = SGD([*model.parameters(), scale], 0.1)
        method(model, X, X, loss=loss, optimizer=optimizer, epochs=2, batch_size=8, **options)
        return [*get_weights(model), scale.data]

    assert_close(run(fit, shuffle=False, trace=True), run(run_plain_loop))
