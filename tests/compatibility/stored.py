"""The objects that users may have stored, and the code that wrote the fixtures in data/.

Each release wrote its own fixtures. From this directory, with that release on PYTHONPATH:
    python -c "import stored; stored.write_fixtures('0.3')"
"""

import json
import pickle
from pathlib import Path

import numpy as np

import nn
from autograd import Value, define_op, dot, explain, grad, gradcheck, maximum, minimum

DATA_DIRECTORY = Path(__file__).parent / "data"
X, CLASSES = np.sin(np.arange(24.0)).reshape(12, 2), [0, 1, 2] * 4
OPTIMIZERS = {
    "SGD": lambda params: nn.SGD(params, 0.1),
    "momentum": lambda params: nn.SGD(params, 0.1, momentum=0.9, weight_decay=0.01),
    "Adam": lambda params: nn.Adam(params, 0.05, betas=(0.8, 0.99), weight_decay=0.01),
}

cube = define_op("cube", lambda m, x: x**3, lambda m, out, x: [3 * x**2])


def continue_training(model, optimizer):
    """The weights after a step by hand and an epoch of `fit`, both with dropout."""
    optimizer.zero_grad()
    nn.cross_entropy(model.train()(X[0].tolist()), 1).backward()
    optimizer.step()
    nn.fit(model, X, CLASSES, optimizer=optimizer, epochs=1, batch_size=5, shuffle=False)
    return [p.data for p in model.parameters()]


def create_training_runs():
    for name, create_optimizer in OPTIMIZERS.items():
        model = nn.MLP(2, [3, 3], "tanh", dropout=0.25, seed=0)
        optimizer = create_optimizer(model.parameters())
        continue_training(model, optimizer)
        yield name, (model, optimizer)


def build_graph():
    """An output with every op behind it, and its leaves."""
    a, b = Value(0.7, "a"), Value(1.3)
    model = nn.MLP(2, [3, 3], dropout=0.25, seed=1)
    zs = model([a, b])
    methods = ["exp", "log", "log1p", "sqrt", "sin", "cos", "tanh", "sigmoid", "relu", "step"]
    terms = [getattr(a, name)() for name in (*methods, "sign")]
    terms += [a + b, a - b, a * b, a / b, 1 + a, 1 - a, 2 * a, 2 / a, a**2, a**b, 2**a, -a, +a]
    terms += [abs(a), maximum(a, b), minimum(2, b), dot([a, 2], [b, a]), cube(a)]
    terms += [nn.cross_entropy(zs, 1), nn.squared_error(zs, [1, 0, b]), nn.softmax(zs)[0].log()]
    terms += [nn.binary_cross_entropy(zs[0], 1)]
    return max(sum(terms), a), [a, b, *model.parameters()]


def compute_derivatives(output, leaves):
    output.backward()
    [derivative] = grad(output, leaves[:1])
    return [
        output.data,
        *(leaf.grad for leaf in leaves),
        *(g.data for g in grad(derivative, leaves)),
    ]


def create_results(version):
    """Each kind of result object that the release could pickle."""
    w = Value(3, "w")
    model = nn.MLP(2, [3, 3], seed=0)
    results = {
        "report": gradcheck(lambda: w * w.detach(), [w]),
        "probabilities": nn.softmax([1, 2]),
        "summary": model.summary(),
        "history": nn.fit(model, X, CLASSES, epochs=2, seed=0, progress=False),
    }
    if version != "0.1":
        step = explain((w * 2 - 1) ** 2).steps[-1]
        results["mark"] = step.mark(-step.answer)
        results["slips"] = list(step.slips)
    if version not in ("0.1", "0.2"):
        model.layers[0].biases = [-9, -9, -9]
        results["diagnosis"] = nn.diagnose(model, X, CLASSES)
    return results


def write_results(version):
    """Pickle each result separately, so that a failure to load names the object."""
    pickles = {name: pickle.dumps(result) for name, result in create_results(version).items()}
    (DATA_DIRECTORY / f"results-{version}.pickle").write_bytes(pickle.dumps(pickles))


def write_fixtures(version):
    objects = dict(create_training_runs())
    if version != "0.1":  # which could not pickle a graph
        objects["graph"], objects["probabilities"] = build_graph(), nn.softmax([2, 1, 0])
        objects["history"] = nn.History([2.0, 1.0], [3.0, 2.5])
    (DATA_DIRECTORY / f"stored-{version}.pickle").write_bytes(pickle.dumps(objects))
    model, _ = objects["Adam"]
    model.save(DATA_DIRECTORY / f"stored-{version}.model.json")
    expected = {"outputs": nn.predict(model, X).tolist()}
    expected |= {name: continue_training(*objects[name]) for name in OPTIMIZERS}
    if "graph" in objects:
        expected["graph"] = compute_derivatives(*objects["graph"])
    (DATA_DIRECTORY / f"stored-{version}.expected.json").write_text(json.dumps(expected) + "\n")
    write_results(version)
