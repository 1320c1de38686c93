"""Each job at 1, 10 and 100 times a small size, to show any that grows faster than its work.

A word on the command line selects the jobs that contain that word.
"""

from timing import measure_wall_times, print_header, print_row  # isort: skip

import subprocess
import sys
import tracemalloc
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import autograd
import nn
from autograd import Value, dot, grad, gradcheck, minimum
from nn import MLP, SGD, Adam, Module, fit, predict, squared_error

SCALES = (1, 10, 100)
ROOT, OUTPUT_DIRECTORY = Path(__file__).parent.parent, TemporaryDirectory()
rng = np.random.default_rng(0)


def create_leaves(count):
    return [*map(Value, rng.uniform(0.5, 1.5, count).tolist())]


def build_graph(xs):
    y = xs[0]
    for x in xs:
        y = (y * x - xs[0]).tanh() / x
    return y


def create_wide_net(k, **options):
    return MLP(7, [9 * k, 3], "tanh", seed=0, **options)


def create_deep_net(k):
    return MLP(7, [3] * (2 * k + 1), "tanh", seed=0)


def generate_examples(rows=40, nin=7, nout=3):
    return rng.normal(size=(rows, nin)), rng.normal(size=(rows, nout))


def prepare_fit(model, data, loss=squared_error, **options):
    return partial(fit, model, *data, loss=loss, progress=False, **{"epochs": 3, **options})


prepare_traced_fit = partial(prepare_fit, trace=True)


def prepare_plain_step(model):
    def step(data=generate_examples(5)):  # noqa: B008
        model.zero_grad()
        sum(map(squared_error, map(model, data[0]), data[1])).backward()
        for p in model.parameters():
            p.data -= 1e-4 * p.grad

    return step


def prepare_load(model):
    path = Path(OUTPUT_DIRECTORY.name, f"{len(model.parameters())}.json")
    model.save(path)
    return partial(MLP.load, path)


def compute_huber_loss(outputs, targets):
    errors = [abs(z - y) for z, y in zip(outputs, targets)]
    return sum(minimum(e, 1) * (e - minimum(e, 1) / 2) for e in errors)


def compute_branching_loss(outputs, targets):
    return max(abs(z - y) for z, y in zip(outputs, targets))


def create_penalized_loss(model):
    return lambda z, y: squared_error(z, y) + 1e-3 * sum(p * p for p in model.parameters())


class Convolution(Module):
    def __init__(self):
        self.kernels = [create_leaves(5) for _ in range(3)]

    def __call__(self, x):
        starts = range(len(x) - 4)
        return [sum(dot(w, x[i : i + 5]).tanh() for i in starts) for w in self.kernels]


# Each job takes the scale k, does its set-up, and returns the function to be timed.
JOBS = {
    "build a graph of 400·k ops": lambda k: partial(build_graph, create_leaves(100 * k)),
    "backward, 400·k ops": lambda k: build_graph(create_leaves(100 * k)).backward,
    "grad, 400·k ops": lambda k: partial(grad, build_graph(xs := create_leaves(100 * k)), xs),
    "gradcheck, 3 inputs, 40·k ops": lambda k: partial(
        gradcheck, partial(build_graph, (xs := create_leaves(3)) * (10 * k // 3)), xs
    ),
    "softmax of 10·k Values": lambda k: partial(nn.softmax, create_leaves(10 * k)),
    "cross_entropy of 10·k Values": lambda k: partial(nn.cross_entropy, create_leaves(10 * k), 0),
    "build 7-9·k-3": lambda k: partial(create_wide_net, k),
    "build 2·k layers of 3": lambda k: partial(create_deep_net, k),
    "plain step, 7-9·k-3": lambda k: prepare_plain_step(create_wide_net(k)),
    "plain step, 2·k layers": lambda k: prepare_plain_step(create_deep_net(k)),
    "SGD.step, 7-9·k-3": lambda k: SGD(create_wide_net(k).parameters(), 0.1, momentum=0.9).step,
    "Adam.step, 7-9·k-3": lambda k: Adam(create_wide_net(k).parameters()).step,
    "fit, 7-9·k-3": lambda k: prepare_fit(create_wide_net(k), generate_examples()),
    "fit, 2·k layers": lambda k: prepare_fit(create_deep_net(k), generate_examples()),
    "fit, 7-9·k-3, dropout": lambda k: prepare_fit(
        create_wide_net(k, dropout=0.2), generate_examples()
    ),
    "traced fit, 7-9·k-3, L2 in the loss": lambda k: prepare_traced_fit(
        m := create_wide_net(k), generate_examples(), create_penalized_loss(m)
    ),
    "traced fit, convolution, 10·k inputs": lambda k: prepare_traced_fit(
        Convolution(), generate_examples(nin=10 * k)
    ),
    "traced fit, softmax of 3·k classes": lambda k: prepare_traced_fit(
        MLP(7, [3 * k]), generate_examples(nout=3 * k), lambda z, y: squared_error(nn.softmax(z), y)
    ),
    "fit, 40·k rows, batch size 1": lambda k: prepare_fit(
        create_wide_net(1), generate_examples(40 * k), batch_size=1
    ),
    "traced fit, 1,000·k rows, own loss": lambda k: prepare_traced_fit(
        create_wide_net(1), generate_examples(1000 * k), compute_huber_loss
    ),
    "fit, 100·k epochs, validation": lambda k: prepare_fit(
        create_wide_net(1), generate_examples(), epochs=100 * k, validation=generate_examples()
    ),
    "fit, 10·k rows, plain loop": lambda k: prepare_fit(
        create_wide_net(1), generate_examples(10 * k), compute_branching_loss
    ),
    "predict, 1 row, 7-9·k-3": lambda k: partial(
        predict, create_wide_net(k), generate_examples(1)[0]
    ),
    "predict, 100 rows, 7-9·k-3": lambda k: partial(
        predict, create_wide_net(k), generate_examples(100)[0]
    ),
    "predict, 10,000·k rows": lambda k: partial(
        predict, create_wide_net(1), generate_examples(10_000 * k)[0]
    ),
    "save, 7-9·k-3": lambda k: partial(
        create_wide_net(k).save, Path(OUTPUT_DIRECTORY.name, "saved.json")
    ),
    "load, 7-9·k-3": lambda k: prepare_load(create_wide_net(k)),
}


def time_growth(word):
    print_header("Job", *(f"k = {k}" for k in SCALES), "Last ÷ middle")
    for name, job in JOBS.items():
        if word in name:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore" if "plain" in name else "error", nn.SlowPathWarning)
                times = [*measure_wall_times({k: job(k) for k in SCALES}, rounds=3).values()]
            print_row(name, *(f"{t * 1000:.2f} ms" for t in times), f"{times[2] / times[1]:.1f}")


def time_imports():
    def run_python(code):  # -E lets Python cache its bytecode, whatever the environment says
        subprocess.run([sys.executable, "-E", "-c", code], check=True, cwd=ROOT)

    names = ("numpy", autograd.__name__, nn.__name__)
    runs = {name: partial(run_python, f"import {name}") for name in names}
    times = measure_wall_times(runs | {"Python": partial(run_python, "")}, rounds=40)
    print_header("Import", "Time", "÷ NumPy")
    for name in names:
        own, numpy = (times[each] - times["Python"] for each in (name, "numpy"))
        print_row(name, f"{own * 1000:.0f} ms", f"{own / numpy:.2f}")


def time_digits():
    # Imported late: its many objects would slow every full garbage collection in the other jobs.
    from sklearn.datasets import load_digits
    from sklearn.model_selection import train_test_split

    pixels, labels = load_digits(return_X_y=True)
    X, X_test, y, y_test = train_test_split(pixels / 16, labels, test_size=0.25, random_state=0)
    print_header("Digits, 64-32-10, 60 epochs", "Time", "Training loss", "Held-out accuracy")
    for seed in range(3):

        def run(seed=seed):
            model = MLP(64, [32, 10], seed=seed)
            history = fit(model, X, y, lr=0.01, epochs=60, seed=seed, progress=False)
            return history.loss[-1], nn.compute_accuracy(model, X_test, y_test)

        loss, accuracy = run()
        seconds = measure_wall_times({"run": run}, rounds=2)["run"]
        print_row(f"seed {seed}", f"{seconds:.2f} s", f"{loss:.4f}", f"{accuracy:.1%}")


def measure_predict_memory():
    model, X = MLP(784, [128, 10], seed=0), rng.random((60_000, 784), dtype=np.float32)
    seconds = measure_wall_times({"predict": partial(predict, model, X)}, rounds=1)["predict"]
    tracemalloc.start()
    outputs = predict(model, X)
    extra = tracemalloc.get_traced_memory()[1] - outputs.nbytes
    tracemalloc.stop()
    print_header("predict, 784-128-10", "Time", "Peak memory beyond input and output")
    print_row("60,000 rows", f"{seconds:.1f} s", f"{extra / 1e6:.0f} MB")


if __name__ == "__main__":
    time_growth("".join(sys.argv[1:]))
    if not sys.argv[1:]:
        for section in (time_imports, time_digits, measure_predict_memory):
            section()
