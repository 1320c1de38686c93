"""One hidden layer fits a curve better as it widens, if its neurons start out different.

Neurons with equal weights get equal gradients, so they stay equal and do the work of one.
Random weights break the tie, and different random starts can settle in different minima.
"""

import numpy as np
from common import SEED, create_figure, create_output_path, print_conclusion, print_point

from nn import MLP, Adam, fit, predict, squared_error

print_point(
    "One hidden layer fits a curve better as it widens, but only if its neurons start with "
    "different weights."
)

X = np.linspace(-3, 3, 100)[:, None]
y = np.sin(3 * X) + 0.3 * X


def fit_curve(net, ax, name):
    """Fit the curve, draw the result and return its loss. Only the start is random."""
    adam = Adam(net.parameters(), lr=0.05)
    options = {"loss": squared_error, "optimizer": adam, "batch_size": len(X), "shuffle": False}
    fit(net, X, y, epochs=3500, **options)
    adam.lr = 0.003  # smaller steps at the end, to settle
    history = fit(net, X, y, epochs=500, **options)
    print(f"  {name:14} loss {history.loss[-1]:.2g}")
    ax.plot(X, predict(net, X), label=f"{name}: loss {history.loss[-1]:.2g}")
    return history.loss[-1]


figure, (wider, tied, starts) = create_figure(3)
for ax in figure.axes:
    ax.plot(X, y, color="0.85", linestyle="-", linewidth=6, label="target")

print("A wider layer of tanh neurons")
by_width = [fit_curve(MLP(1, [n, 1], "tanh", seed=SEED), wider, f"width {n}") for n in [1, 3, 16]]

print("\nWidth 16, with all the weights of a layer starting equal")
equal = MLP(1, [16, 1], "tanh")
equal.layers[0].weights, equal.layers[1].weights = np.full((16, 1), 0.5), np.full((1, 16), 0.5)
equal_loss = fit_curve(equal, tied, "equal start")
distinct_count = len(np.unique(equal.layers[0].weights.round(6)))
print(f"  After training, its 16 neurons do the work of {distinct_count}.")

print("\nWidth 3, from different random starts")
by_start = [
    fit_curve(MLP(1, [3, 1], "tanh", seed=[SEED, k]), starts, f"start {k}") for k in range(5)
]


print_conclusion(
    f"width lowered the loss from {by_width[0]:.2g} to {by_width[-1]:.2g}. With equal starting "
    f"weights, 16 neurons stayed equal and reached only {equal_loss:.2g}. At width 3, the "
    f"random start alone moved the loss between {min(by_start):.2g} and {max(by_start):.2g}."
)

titles = ["Wider layers", "Width 16, equal starting weights", "Width 3, different random starts"]
for ax, title in zip(figure.axes, titles):
    ax.set(title=title, xlabel="x", ylabel="y", ylim=(-2, 3))
    ax.legend(loc="upper left")
figure.savefig(create_output_path("08_width_and_start.png"))
