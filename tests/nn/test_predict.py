"""`predict` on built-in models equals calling them, whatever was edited since the last call."""

import random

import numpy as np
import pytest

from autograd import Value
from nn import MLP, Layer, Neuron, fit, predict
from nn.activations import ACTIVATIONS
from tests.support.reference_training import CLASSES, X, assert_close


def assert_predict_matches_calls(model, inputs=X):
    predicted = predict(model, inputs)
    outputs = np.array([model.eval()(x) for x in inputs])
    assert predicted.shape == outputs.shape
    assert_close(predicted.ravel(), [output.data for output in outputs.flat])


@pytest.mark.parametrize("seed", range(20))
def test_random_models_with_mixed_activations_and_fixed_weights(seed):
    rng = random.Random(seed)
    model = MLP(3, rng.choices([1, 2, 5], k=rng.randint(1, 3)), dropout=0.3, seed=seed)
    for layer in model.layers:
        names = rng.choices(list(ACTIVATIONS), k=2)
        for neuron in layer.neurons:
            neuron.activation = rng.choice(names)
            neuron.b = rng.choice([Value(0.3), -0.2, 2 * neuron.w[0]])
            neuron.w[-1] = rng.choice([neuron.w[-1], 1, np.float32(0.5)])
    for part in (model, model.layers[0], model.layers[0].neurons[0]):
        assert_predict_matches_calls(part, X[: rng.choice([1, 7])])


def test_models_nested_in_an_mlp():
    model = MLP(3, [2, 2], seed=0)
    model.layers[:1] = [
        MLP(3, [4, 1], "tanh", seed=1),
        Neuron(1, "sigmoid", 2),
        Layer(1, 2, seed=3),
    ]
    assert_predict_matches_calls(model)


EDITS = {
    "data": lambda model: setattr(model.layers[0].neurons[0].w[0], "data", 5),
    "weights": lambda model: setattr(model.layers[1], "weights", np.ones((3, 4))),
    "a new Value": lambda model: model.layers[0].neurons[0].w.__setitem__(0, Value(5)),
    "a fixed bias": lambda model: setattr(model.layers[1].neurons[2], "b", 7),
    "an activation": lambda model: setattr(model.layers[0].neurons[1], "activation", "step"),
    "a custom activation": lambda model: setattr(model.layers[0].neurons[1], "activation", abs),
    "reordered neurons": lambda model: model.layers[0].neurons.reverse(),
    "a new layer": lambda model: model.layers.append(Layer(3, 3, seed=1)),
    "training": lambda model: fit(model, X, CLASSES, epochs=1),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_no_edit_leaves_a_stale_result(edit):
    model = MLP(3, [4, 3], "tanh", seed=0)
    before = predict(model, X)
    edit(model)
    assert not np.allclose(predict(model, X), before)
    assert_predict_matches_calls(model)


def test_layers_of_mismatched_sizes_raise_the_error_of_a_call():
    model = MLP(3, [4, 2], seed=0)
    model.layers[0].neurons.pop()
    with pytest.raises(ValueError, match="4 inputs, not 3"):
        predict(model, X)


def test_the_inputs_are_not_modified():
    inputs = X.copy()
    predict(MLP(3, [3, 3], seed=0), inputs)
    assert (inputs == X).all()
