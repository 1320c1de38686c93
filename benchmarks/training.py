"""Time `fit` and `predict` beside the last release, NumPy, PyTorch, scikit-learn and JAX.

A ratio is the other contender's time divided by stepgrad's, so above 1 stepgrad is faster.
The tables are `fit` (1,000 steps, with building the model), `predict`, and `custom` (`fit` on
models of the user's own).
"""

from timing import measure_cpu_times, print_header, print_row  # isort: skip

import argparse
import warnings
from functools import partial
from itertools import pairwise

import numpy as np
from released import import_released
from training_peers import EPOCHS, FIT_PEERS, LEARNING_RATE, PREDICT_PEERS, Task

import nn

BATCH_SIZE_BY_NETWORK = {(5, 7, 4): 16, (3, 12, 12, 3): 50, (50, 24, 8): 32, (784, 128, 10): 64}
BATCHES_PER_EPOCH = 20
PREDICT_NETWORKS = [(6, 9, 2), (30, 40, 20, 5), (200, 128, 10)]
PREDICT_ROW_COUNT = 2000
CUSTOM_NETWORKS = [(5, 7, 4), (50, 24, 8)]


class EmptySubclass(nn.MLP):
    """Leaves the computation unchanged."""


class CustomModel(nn.Module):
    """The same network as an MLP, as a user would write it."""

    def __init__(self, nin, nouts, seed):
        rng = np.random.default_rng(seed)
        self.layers = [nn.Layer(*shape, "identity", rng) for shape in pairwise([nin, *nouts])]

    def __call__(self, x):
        for layer in self.layers[:-1]:
            x = [z.relu() for z in layer(x)]
        return self.layers[-1](x)


def create_task(sizes, row_count, **settings):
    """Return random inputs, with classes that a linear model can separate."""
    rng = np.random.default_rng(1)
    X = rng.normal(size=(row_count, sizes[0]))
    y = (X @ rng.normal(size=(sizes[0], sizes[-1]))).argmax(axis=1)
    return Task(sizes, X, y, **settings)


def create_fit_task(sizes, optimizer):
    batch_size = BATCH_SIZE_BY_NETWORK[sizes]
    row_count = BATCHES_PER_EPOCH * batch_size
    return create_task(sizes, row_count, batch_size=batch_size, optimizer=optimizer)


def fit_stepgrad(task, library=nn, model_class=None, trace=False):
    model = (model_class or library.MLP)(task.sizes[0], task.sizes[1:], seed=0)
    history = library.fit(
        model,
        task.X,
        task.y,
        optimizer=getattr(library, task.optimizer)(model.parameters(), LEARNING_RATE),
        epochs=EPOCHS,
        batch_size=task.batch_size,
        progress=False,
        trace=trace,
    )
    return history.loss[-1]


def prepare_stepgrad(task, library=nn):
    model = library.MLP(task.sizes[0], task.sizes[1:], seed=0)
    outputs = {}

    def store_outputs():
        outputs["last"] = library.predict(model, task.X)  # a discarded result takes less work

    return store_outputs


def time_fits(contenders, task, rounds):
    """Return each contender's seconds. One that does not learn is an error."""

    def run(name):
        final_loss = contenders[name](task)
        assert final_loss < np.log(task.sizes[-1]), f"{name} ended with a loss of {final_loss}"

    return measure_cpu_times({name: partial(run, name) for name in contenders}, rounds)


def format_sizes(sizes):
    return "-".join(map(str, sizes))


def format_comparison(seconds_by_name):
    """Return the first contender's time, and each other's ratio to it."""
    seconds, *others = seconds_by_name.values()
    return [f"{seconds * 1000:,.2f} ms", *(f"{other / seconds:.2f}" for other in others)]


def print_fit_table(released, peer_names, rounds):
    contenders = {"stepgrad": fit_stepgrad, "released": partial(fit_stepgrad, library=released)}
    contenders |= {name: FIT_PEERS[name] for name in peer_names}
    print_header("fit: network, batch size", "Optimizer", *contenders)
    for sizes, batch_size in BATCH_SIZE_BY_NETWORK.items():
        for optimizer in ("SGD", "Adam"):
            seconds = time_fits(contenders, create_fit_task(sizes, optimizer), rounds)
            print_row(
                f"{format_sizes(sizes)}, {batch_size}", optimizer, *format_comparison(seconds)
            )


def print_predict_table(released, peer_names, rounds):
    contenders = {
        "stepgrad": prepare_stepgrad,
        "released": partial(prepare_stepgrad, library=released),
    }
    contenders |= {name: PREDICT_PEERS[name] for name in peer_names if name in PREDICT_PEERS}
    print_header(f"predict: network, {PREDICT_ROW_COUNT:,} rows", *contenders)
    for sizes in PREDICT_NETWORKS:
        task = create_task(sizes, PREDICT_ROW_COUNT)
        calls = {name: prepare(task) for name, prepare in contenders.items()}
        print_row(
            format_sizes(sizes), *format_comparison(measure_cpu_times(calls, rounds, repeat=5))
        )


def print_custom_table(rounds):
    warnings.simplefilter("ignore", nn.SlowPathWarning)
    on_arrays = {
        "MLP": fit_stepgrad,
        "Empty subclass": partial(fit_stepgrad, model_class=EmptySubclass),
        "Custom, trace=True": partial(fit_stepgrad, model_class=CustomModel, trace=True),
    }
    eager = {"Custom": partial(fit_stepgrad, model_class=CustomModel)}
    print_header("fit with Adam: network", *on_arrays, *eager)
    for sizes in CUSTOM_NETWORKS:
        task = create_fit_task(sizes, "Adam")
        seconds = time_fits(on_arrays, task, rounds) | time_fits(eager, task, rounds=1)
        print_row(format_sizes(sizes), *(f"{each * 1000:,.0f} ms" for each in seconds.values()))


def main():
    tables = ["fit", "predict", "custom"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    parser.add_argument("--peers", nargs="*", choices=list(FIT_PEERS), default=list(FIT_PEERS))
    parser.add_argument("--rounds", type=int, default=5, help="the first includes the imports")
    arguments = parser.parse_args()
    _, released = import_released()
    if "fit" in arguments.tables:
        print_fit_table(released, arguments.peers, arguments.rounds)
    if "predict" in arguments.tables:
        print_predict_table(released, arguments.peers, arguments.rounds)
    if "custom" in arguments.tables:
        print_custom_table(arguments.rounds)


if __name__ == "__main__":
    main()
