"""Plot loss curves and decision boundaries. matplotlib is imported on first use."""

from __future__ import annotations  # so that a REPL can show a signature that names Axes

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from autograd.extend import FloatArray

from .builtin import is_builtin_model
from .data import NumericArray, get_column_names, read_dataset
from .inference import predict
from .metrics import choose_threshold
from .module import Module, validate_model

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLORS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#000000")
MARKERS = "o^sDvPX*<>"
GRID_SIZE = 300  # the points along each axis at which the model is evaluated
EAGER_GRID_SIZE = 100  # the same for a model that runs one example at a time


class Classification(NamedTuple):
    """The class that a model chooses at each point."""

    classes: list[int]
    class_indices: NumericArray  # into `classes`
    rule: str | None  # the legend's title, for a model with one output


def plot_losses(
    loss: Sequence[float], val_loss: Sequence[float], ax: Axes | None, label: str | None
) -> Axes:
    """Draw one run's curves in the next unused colour, and return the Axes."""
    ax = ax or _create_axes()
    run_count = sum(line.get_gid() == "training" for line in ax.lines)
    for kind, losses, line_style in ("training", loss, "-"), ("validation", val_loss, "--"):
        if losses:
            ax.plot(
                range(1, len(losses) + 1),
                losses,
                linestyle=line_style,
                marker="o" if len(losses) == 1 else None,
                color=COLORS[run_count % len(COLORS)],
                label=f"{label}, {kind}" if label and val_loss else label or kind,
                gid=kind,
            )
    ax.set(title=ax.get_title() or "Loss during training", xlabel="epoch", ylabel="mean loss")
    ax.locator_params(axis="x", integer=True)
    ax.legend()
    return ax


def plot_boundary(
    model: Module, X: ArrayLike, y: ArrayLike, ax: Axes | None = None, *, trace: bool = False
) -> Axes:
    """Shade the plane by the class that a two-input model chooses, and draw the data on top.

    With several outputs, the largest gives the class. A single output gives class 1 above a
    threshold, which the legend states. `trace` is as in `predict`.
    """
    validate_model(model)
    inputs, (targets, _) = read_dataset(X, y, model._columns_in_fit)
    points = inputs.array.astype(float)
    if points.shape[1] != 2:
        raise ValueError(f"A boundary can be drawn for 2 inputs, but X has {points.shape[1]}.")
    labels = targets.argmax(axis=1) if targets.shape[1] > 1 else targets[:, 0]

    size = GRID_SIZE if trace or is_builtin_model(model) else EAGER_GRID_SIZE
    grid_x, grid_y = _create_grid(points, size)
    rows = np.vstack([points, np.column_stack([grid_x.ravel(), grid_y.ravel()])])
    has_list_rows = isinstance(inputs.rows[0], list | tuple)  # a custom model may depend on that
    outputs = predict(model, rows.tolist() if has_list_rows else rows, trace=trace)
    classes, class_indices, rule = _classify(model, outputs.reshape(len(rows), -1), labels)
    if not np.isin(labels, classes).all():
        unknown = np.setdiff1d(labels, classes)[0]
        raise ValueError(
            f"This model picks from the classes {classes}, but y holds others, such as {unknown}."
        )

    ax = ax or _create_axes()
    regions = class_indices[len(points) :].reshape(grid_x.shape)
    levels = np.arange(len(classes) + 1) - 0.5
    ax.contourf(grid_x, grid_y, regions, levels, colors=COLORS, alpha=0.2)
    for label, color, marker in zip(classes, cycle(COLORS), cycle(MARKERS)):
        members = points[labels == label]
        ax.scatter(
            members[:, 0],
            members[:, 1],
            label=f"class {label}",
            color=color,
            marker=marker,
            edgecolors="white",
            linewidths=0.5,
        )
    xlabel, ylabel = get_column_names(X) or ("x₁", "x₂")
    ax.set(title=ax.get_title() or "Decision boundary", xlabel=xlabel, ylabel=ylabel)
    ax.legend(title=rule)
    return ax


def _create_grid(points: FloatArray, size: int) -> tuple[FloatArray, FloatArray]:
    """Return the coordinates of a size × size grid that covers the points, with a margin."""
    low, high = points.min(axis=0), points.max(axis=0)
    margin = np.where(high > low, 0.1 * (high - low), 1)
    ticks = np.linspace(low - margin, high + margin, size)
    return np.meshgrid(ticks[:, 0], ticks[:, 1])


def _classify(model: Module, outputs: FloatArray, labels: NumericArray) -> Classification:
    """Choose a class for each row of `outputs`, whose first rows are for the labelled points."""
    if outputs.shape[1] > 1:
        return Classification(list(range(outputs.shape[1])), outputs.argmax(axis=1), rule=None)
    threshold = choose_threshold(model, outputs[:, 0], labels.astype(float))
    classes = [-1 if labels.min() < 0 else 0, 1]
    return Classification(classes, outputs[:, 0] > threshold, f"class 1: output > {threshold:g}")


def _create_axes() -> Axes:
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]
