"""Time lessons of several shapes through each interface, at 1, 10 and 100 times a small size.

A word on the command line selects the rows that contain it. The last column is the last release's
time divided by stepgrad's, at the largest size.
"""

from timing import measure_wall_times, print_header, print_row  # isort: skip

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from released import import_released

import autograd
import nn

SCALES = (1, 10, 100)
OUTPUT_DIRECTORY = TemporaryDirectory()
LIBRARIES = {"stepgrad": (autograd, nn), "released": import_released()}

# Each builder takes the Value class, the nn package and a scale. It returns a loss and weights.


def build_recurrence(Value, nn, scale):
    w, u, h = Value(0.5), Value(-0.7), Value(0.1)
    for x in np.sin(range(scale + 1)).tolist():
        h = (w * x + u * h).tanh()
    return (h - 1) ** 2, [w, u]


def build_line_fit(Value, nn, scale):
    w, b, L = Value(0.4), Value(-0.2), 0
    for x in range(scale):
        y_hat = w * x + b
        L += (y_hat - x * x) ** 2
    return L / scale, [w, b]


def build_softmax(Value, nn, scale):
    z = [Value(np.sin(i)) for i in range(2 * scale)]
    p = nn.softmax(z)
    return -p[0].log(), z[:2]


def build_wide_net(Value, nn, scale):
    net = nn.MLP(3, [2 * scale, 2], seed=0)
    return nn.cross_entropy(net([1, -2, 0.5]), 0), net.parameters()


def build_deep_net(Value, nn, scale):
    net = nn.MLP(3, [3] * scale + [2], "tanh", seed=0)
    return nn.cross_entropy(net([1, -2, 0.5]), 0), net.parameters()


def build_batch(Value, nn, scale):
    net = nn.MLP(2, [4, 2], seed=0)
    rows = np.random.default_rng(0).normal(size=(scale, 2))
    return sum(nn.cross_entropy(net(x), 0) for x in rows) / scale, net.parameters()


def save_as(name, explanation, **options):
    explanation.save(Path(OUTPUT_DIRECTORY.name, name), **options)


def mark_every_step(explanation):
    return [step.mark(step.answer * 2 + 1) for step in explanation.steps]


BUILDERS = [
    build_recurrence,
    build_line_fit,
    build_softmax,
    build_wide_net,
    build_deep_net,
    build_batch,
]
INTERFACES = {
    "text": str,
    "marks": mark_every_step,
    "picture": partial(save_as, "L.svg"),
    "slide": partial(save_as, "L.svg", step=-4),
    "page": partial(save_as, "L.html"),
    "LaTeX": partial(save_as, "L.tex"),
}


def prepare_run(library_name, build, interface, scale):
    engine, library = LIBRARIES[library_name]
    L, weights = build(engine.Value, library, scale)
    return lambda: interface(engine.explain(L, weights, 1e-4))


def time_row(title, build, interface):
    runs = {scale: prepare_run("stepgrad", build, interface, scale) for scale in SCALES}
    runs["released"] = prepare_run("released", build, interface, SCALES[-1])
    small, middle, large, released = measure_wall_times(runs, rounds=3).values()
    cells = [f"{seconds * 1000:.0f} ms" for seconds in (small, middle, large)]
    print_row(title, *cells, f"{large / middle:.1f}", f"{released / large:.2f}")


if __name__ == "__main__":
    print_header("Shape, interface", *(f"× {scale}" for scale in SCALES), "Growth", "Released")
    for build in BUILDERS:
        for interface_name, interface in INTERFACES.items():
            title = f"{build.__name__.removeprefix('build_')}, {interface_name}"
            if "".join(sys.argv[1:]) in title:
                time_row(title, build, interface)
