"""The loss curves and the decision boundary."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

from nn import MLP, History, Layer, Module, Neuron, plot_boundary

POINTS = np.array([[-2, 0], [-1, 1], [1, 1], [2, 0]])


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def get_legend_labels(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def get_region_index(ax, point):
    [shade] = [k for k, p in enumerate(ax.collections[0].get_paths()) if p.contains_point(point)]
    return shade


def test_loss_curves_share_an_axes():
    ax = History([3, 2, 1], [4, 3, 5]).plot(label="a")
    assert History([1]).plot(ax, label="b") is ax
    assert ax.lines[1].get_xydata().tolist() == [[1, 4], [2, 3], [3, 5]]
    assert get_legend_labels(ax) == ["a, training", "a, validation", "b"]
    first, its_validation, second = (line.get_color() for line in ax.lines)
    assert first == its_validation != second
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("epoch", "mean loss")


@pytest.mark.parametrize("activation", ["identity", "sigmoid", "step", "tanh"])
@pytest.mark.parametrize("no", [0, -1])
def test_the_boundary_of_one_output(activation, no):
    neuron = Neuron(2, activation)
    neuron.w[0].data, neuron.w[1].data = 1, 0
    ax = plot_boundary(neuron, POINTS, [no, no, 1, 1])
    assert [get_region_index(ax, (x, 0.5)) for x in (-0.1, 0.1)] == [0, 1]
    assert get_legend_labels(ax) == [f"class {no}", "class 1"]
    assert ax.collections[2].get_offsets().tolist() == [[1, 1], [2, 0]]


def test_an_output_that_estimates_0_and_1_is_cut_at_a_half():
    neuron = Neuron(2, "identity")
    neuron.w[0].data, neuron.w[1].data, neuron.b.data = 0.3, 0, 0.5  # the least-squares line
    ax = plot_boundary(neuron, POINTS, [0, 0, 1, 1])
    assert [get_region_index(ax, (x, 0.5)) for x in (-0.1, 0.1)] == [0, 1]
    assert ax.get_legend().get_title().get_text() == "class 1: output > 0.5"


def test_a_frame_names_the_axes():
    ax = plot_boundary(MLP(2, [2]), pd.DataFrame(POINTS, columns=["age", "pay"]), [0, 0, 1, 1])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("age", "pay")


@pytest.mark.parametrize("trace", [False, True])
def test_a_model_of_your_own_gets_rows_like_those_of_X(trace):
    class Joined(Module):
        def __call__(self, x):
            return (x + [3])[0] * 3  # noqa: RUF005

    ax = plot_boundary(Joined(), POINTS.tolist(), [0, 0, 1, 1], trace=trace)
    assert [get_region_index(ax, (x, 0.5)) for x in (-0.1, 0.1)] == [0, 1]


@pytest.mark.parametrize("y", [[0, 1, 1, 2], np.eye(3)[[0, 1, 1, 2]]])
def test_the_boundary_of_several_outputs(y):
    layer, given = Layer(2, 3, "identity"), pyplot.subplots()[1]
    layer.weights, layer.biases = [[-1, 0], [0, 0], [1, 0]], [0, 1.5, 0]
    assert plot_boundary(layer, POINTS, y, given) is given
    assert [get_region_index(given, (x, 0.5)) for x in (-2, 0, 2)] == [0, 1, 2]


def test_boundaries_that_cannot_be_drawn():
    with pytest.raises(ValueError, match="2 inputs"):
        plot_boundary(MLP(3, [2]), np.ones((2, 3)), [0, 1])
    with pytest.raises(ValueError, match="y holds others"):
        plot_boundary(MLP(2, [2]), POINTS, [0, 1, 2, 2])


def test_matplotlib_is_needed_only_for_a_plot():
    code = "import sys; sys.modules['matplotlib'] = None; import nn; nn.History([1]).plot()"
    errors = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "plot_losses" in errors and "matplotlib" in errors.splitlines()[-1]
