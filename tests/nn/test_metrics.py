"""`compute_accuracy` reads each kind of label, and refuses the rest."""

import numpy as np
import pandas as pd
import pytest

from nn import MLP, Layer, Neuron, binary_cross_entropy, compute_accuracy, fit, squared_error

X = [[3, 1], [0, 2], [1, 5], [4, 0]]


def make_identity_layer():
    layer = Layer(2, 2, "identity")
    layer.weights = np.eye(2)
    return layer


def make_neuron(activation="identity"):
    neuron = Neuron(1, activation)
    neuron.w[0].data = 1
    return neuron


@pytest.mark.parametrize(
    "y",
    [
        [0, 1, 1, 1],
        [False, True, True, True],
        pd.Series([0.0, 1.0, 1.0, 1.0]),
        [[0], [1], [1], [1]],
        np.eye(2)[[0, 1, 1, 1]],
        [[0.9, 0.1], [0.2, 0.8], [0.4, 0.6], [0.3, 0.7]],
    ],
)
def test_the_largest_of_several_outputs_is_the_class(y):
    accuracy = compute_accuracy(make_identity_layer(), X, y)
    assert (type(accuracy), accuracy) == (float, 0.75)


@pytest.mark.parametrize("activation", ["identity", "sigmoid", "step"])
@pytest.mark.parametrize("negative_label", [0, -1])
def test_one_output_with_either_pair_of_labels(activation, negative_label):
    y = [negative_label, negative_label, 1, 1, negative_label]
    assert compute_accuracy(make_neuron(activation), [-5, -0.2, 0.2, 5, 1], y) == 0.8


@pytest.mark.parametrize(
    ("loss", "y", "expected"),
    [
        (binary_cross_entropy, [1, 1, 1], 1),
        (squared_error, [1, 1, 1], 1 / 3),
    ],
)
def test_the_loss_that_fit_used_decides_the_threshold(loss, y, expected):
    neuron = make_neuron()
    fit(neuron, [0.1], [1], loss=loss, lr=0, epochs=1)
    assert compute_accuracy(neuron, [0.2, 0.4, 0.9], y) == expected


def test_the_threshold_does_not_depend_on_which_rows_are_scored(tmp_path):
    signed = make_neuron("tanh")
    fit(signed, [-1, 1], [-1, 1], loss=squared_error, lr=0, epochs=1)
    assert compute_accuracy(signed, [0.1], [1]) == 1

    model = MLP(1, [1])
    model.layers[0].weights = [[1]]
    fit(model, [-1, 1], [0, 1], loss=binary_cross_entropy, lr=0, epochs=1)
    model.save(tmp_path / "model.json")
    assert compute_accuracy(MLP.load(tmp_path / "model.json"), [0.1], [1], trace=True) == 1
    model.layers[0].neurons[0].activation = "sigmoid"
    assert compute_accuracy(model, [-0.1, 0.1], [0, 1]) == 1


def test_an_output_that_estimates_the_label_is_cut_at_one_half():
    assert compute_accuracy(make_neuron(), [-0.1, 0.2, 0.8, 1.1], [0, 0, 1, 1]) == 1


def test_dropout_is_off():
    model = MLP(2, [8, 2], dropout=0.9, seed=0)
    y = [np.argmax([logit.data for logit in model.eval()(x)]) for x in X]
    assert compute_accuracy(model.train(), X, y) == 1


@pytest.mark.parametrize(
    ("output_count", "y", "message"),
    [
        (2, [0, 1, 2, 1], r"y\[2\] must be a class index from 0 to 1, got 2"),
        (2, [0, 1, 1, -1], r"y\[3\] must be a class index"),
        (2, [[1, 1]] * 4, r"y\[0\] must be a one-hot row"),
        (2, np.eye(4), "2 outputs, but y has 4 columns"),
        (2, [0, 1], "4 rows"),
        (1, [0, 1, 0.5, 1], r"y\[2\] is 0.5"),
        (1, [-1, 0, 1, 1], r"y\[1\] is 0"),
        (1, np.eye(2)[[0, 1, 1, 1]], "1 output, but y has 2 columns"),
    ],
)
def test_targets_that_are_not_classes_are_refused(output_count, y, message):
    with pytest.raises(ValueError, match=message):
        compute_accuracy(MLP(2, [output_count]), X, y)
