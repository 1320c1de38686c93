"""Watch a net learn: its decision boundary, each hidden neuron's response, and the loss.

One tanh neuron can only split the plane along a straight line. Training moves those lines until
the output, a weighted sum of the neurons, encloses the inner class.

`fit` calls `on_epoch` after each epoch, with the current weights in the model. That draws a frame.
"""

import numpy as np
from common import SEED, create_output_path, print_conclusion, print_point
from matplotlib.animation import PillowWriter
from matplotlib.figure import Figure

from nn import MLP, compute_accuracy, fit, plot_boundary, predict

print_point(
    "Each hidden neuron splits the plane along one straight line. Training moves the lines until "
    "together they enclose the points inside a circle."
)

EPOCH_COUNT = 150
FRAME_EPOCHS = set(np.geomspace(1, EPOCH_COUNT, 20).round())  # most of the change comes early
PRINTED_EPOCHS = {1, 10, 30, EPOCH_COUNT}

X = np.random.default_rng(SEED).uniform(-2, 2, (200, 2))
y = (np.hypot(*X.T) < 1.5).astype(int)
model = MLP(2, [4, 2], "tanh", seed=SEED)

ticks = np.linspace(-2, 2, 50)
grid = np.array([(x1, x2) for x2 in ticks for x1 in ticks])
figure = Figure(figsize=(12, 4.2), layout="constrained")
axes = figure.subplot_mosaic(
    [[0, 1, "boundary", "loss"], [2, 3, "boundary", "loss"]], width_ratios=[1, 1, 2.3, 2]
)
accuracies = []


def draw_frame(epoch, history):
    for ax in axes.values():
        ax.clear()
    responses = predict(model.layers[0], grid)  # a column for each hidden neuron
    for index, response in enumerate(responses.T):
        image = response.reshape(len(ticks), len(ticks))
        axes[index].imshow(image, origin="lower", extent=(-2, 2, -2, 2), cmap="PuOr", clim=(-1, 1))
        axes[index].set(title=f"neuron {index + 1}", xlabel="x₁", ylabel="x₂", xticks=[], yticks=[])
    plot_boundary(model, X, y, axes["boundary"]).legend(loc="upper right")
    axes["boundary"].set_title(f"Epoch {epoch}: {accuracies[-1]:.0%} right")
    history.plot(axes["loss"]).set(xlim=(0, EPOCH_COUNT), ylim=(0, 1))
    figure.supxlabel("A neuron's output runs from −1 (orange) to 1 (purple).", x=0.01, ha="left")


def on_epoch(epoch, history):
    accuracies.append(compute_accuracy(model, X, y))
    if epoch in PRINTED_EPOCHS:
        print(f"  epoch {epoch:3}  loss {history.loss[-1]:.3f}  {accuracies[-1]:.0%} right")
    if epoch in FRAME_EPOCHS:
        draw_frame(epoch, history)
        writer.grab_frame()


writer = PillowWriter(fps=3)
with writer.saving(figure, create_output_path("15_watch_it_learn.gif"), dpi=80):
    fit(model, X, y, lr=0.03, epochs=EPOCH_COUNT, seed=SEED, progress=False, on_epoch=on_epoch)

print_conclusion(
    "adding up a few straight splits gave a closed boundary, and took the net from "
    f"{accuracies[0]:.0%} to {accuracies[-1]:.0%} right. Open the animation to watch it happen."
)
