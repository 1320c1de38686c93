"""Module, Neuron, Layer and MLP."""

import copy
import json
import pickle
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from autograd import Value
from autograd.extend import get_scalar_operands as operands_of
from autograd.extend import is_parameter
from autograd.extend import set_numbers as write_data
from autograd.extend import sort_topologically as sort_graph
from nn import MLP, SGD, Layer, Module, Neuron, fit, predict
from nn.activations import ACTIVATIONS
from tests.support.reference_training import get_weights


def test_the_courses_forward_pass():
    model = MLP(2, [2, 1])
    hidden, last = model.layers
    hidden.weights, last.weights = [[1, 1], [-1, 0]], [[2, 5]]
    h = hidden([1, 2])
    assert [each.inputs[0].data for each in h] == [3, -1]
    assert [each.data for each in h] == [3, 0]
    assert model([1, 2]).data == 6


def test_the_courses_sigmoid_neuron():
    neuron = Neuron(2, "sigmoid")
    neuron.w[0].data, neuron.w[1].data, neuron.b.data = 2, -1, 1
    assert neuron([1, 3]).data == 0.5
    neuron.w, neuron.b = [2, Value(-1)], 1  # plain numbers are fixed weights
    assert neuron([1, 3]).data == 0.5
    assert len(neuron.parameters()) == 1
    neuron.w = [2, -1]
    assert neuron([1, 3]).data == 0.5


@pytest.mark.parametrize(
    ("model", "name"),
    [(Neuron(2), "weights"), (Neuron(2), "bias"), (Layer(2, 1), "w"), (Layer(2, 1), "bias")],
)
def test_weights_under_the_wrong_name_are_refused(model, name):
    with pytest.raises(TypeError, match=r"\.w and|\.weights and"):
        setattr(model, name, [2, -1])


@pytest.mark.parametrize(
    ("model", "name", "advice"),
    [
        *((Layer(2, 2), name, r"\.weights and \.biases") for name in ("weight", "W", "kernel")),
        *((Neuron(2), name, r"in \.w and") for name in ("weight", "W", "w1")),
        *((MLP(2, [2]), name, r"model\.layers") for name in ("weights", "W", "bias")),
    ],
)
@pytest.mark.parametrize("numbers", [[[1, 1], [-1, 0]], np.ones(2), [Value(1)], 0.5])
def test_numbers_under_another_librarys_name_are_refused(model, name, advice, numbers):
    with pytest.raises(TypeError, match=rf"never reads \.{name}.*{advice}"):
        setattr(model, name, numbers)
    assert not hasattr(model, name)


@pytest.mark.parametrize("model", [Neuron(2), Layer(2, 2), MLP(2, [2])])
def test_numbers_can_be_stored_under_other_names(model):
    model.index, model.last_output = 1, model([1, 2])
    assert model.index == 1


def test_other_attributes_can_be_added():
    class Masked(Layer):
        pass

    model, layer = MLP(2, [2]), Masked(2, 2)
    model.mean, model.layers[0].name, model.layers[0].is_frozen = np.ones(2), "output", True
    layer.mask = [1, 0]
    assert (model.layers[0].name, layer.mask) == ("output", [1, 0])


@pytest.mark.parametrize(("kind", "size"), [(Layer, 1), (MLP, [1])])
def test_an_activation_that_nothing_would_read_is_refused(kind, size):
    with pytest.raises(TypeError, match=r"neuron\.activation"):
        kind(2, size).activation = "tanh"

    class Own(kind):
        pass

    model = Own(2, size)
    assert not hasattr(model, "activation")
    model.activation = "tanh"
    assert copy.deepcopy(model).activation == "tanh"


def test_one_layers_parameters_can_be_left_out():
    net = MLP(2, [4, 2])
    assert len([p for p in net.parameters() if p not in net.layers[0].parameters()]) == 10


def test_pythons_seed_repeats_a_model():
    def create_weights(seed):
        random.seed(seed)
        return get_weights(MLP(2, [2, 1])), get_weights(MLP(2, [2, 1]))

    first, second = create_weights(0)
    assert create_weights(0) == (first, second) != create_weights(1)
    assert first != second


def test_gradients_come_in_the_shape_of_the_weights():
    layer = Layer(3, 2, "identity")
    a, b = layer([1, 2, 3])
    (a + 10 * b).backward()
    assert layer.weight_grads.tolist() == [[1, 2, 3], [10, 20, 30]]
    assert layer.bias_grads.tolist() == [1, 10]
    with pytest.raises(ValueError, match="read-only"):
        layer.weight_grads[0, 0] = 0
    layer.neurons[0].b.grad, layer.neurons[1].b = None, 7
    assert (layer.bias_grads.tolist(), layer.biases.tolist()) == ([0, 0], [0, 7])
    with pytest.raises(TypeError, match="plain numbers"):
        layer.biases = [1, 2]


def interrupted_write(layer):
    def numbers():
        yield 5.0
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_data(layer.parameters(), numbers())


def sgd_step(layer):
    layer([1, 2])[0].backward()
    SGD(layer.parameters(), lr=0.5).step()


EDITS = {
    "data": lambda layer: setattr(layer.neurons[0].w[0], "data", 5),
    "weights": lambda layer: setattr(layer, "weights", [[5, 6]]),
    "biases": lambda layer: setattr(layer, "biases", [5]),
    "an optimizer": sgd_step,
    "half a write": interrupted_write,
    "one new Value": lambda layer: layer.neurons[0].w.__setitem__(0, Value(5)),
    "an equal Value": lambda layer: setattr(layer.neurons[0], "b", Value(0)),
    "an equal number": lambda layer: setattr(layer.neurons[0], "b", 0),
    "another order": lambda layer: layer.neurons[0].w.reverse(),
}
CLONES = [copy.copy, copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))]


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
@pytest.mark.parametrize("clone", [lambda model: model, *CLONES])
def test_a_neuron_always_uses_the_weights_that_it_has_now(edit, clone):
    layer = Layer(2, 1, "identity", seed=0)
    layer([1, 2])
    layer = clone(layer)
    edit(layer)
    for each in (clone(layer), layer):
        [neuron] = each.neurons
        weights = [p for p in (*neuron.w, neuron.b) if isinstance(p, Value)]
        assert set(each.parameters()) == set(weights)
        [z] = each([1, 2])
        assert z.data == each.weights[0] @ [1, 2] + each.biases[0]
        assert set(sort_graph([z])[0]) == set(weights)


def test_a_thread_sees_its_own_edit_while_others_run_the_neuron():
    neuron = Neuron(4, "identity")

    def work(i):
        x = [float(i == k) for k in range(4)]
        for number in range(1000):
            neuron.w[i].data = number
            assert neuron(x).data == number

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize(
    ("sizes", "count", "working"),
    [((4, 5, 3), 43, "25 + 18 = 43"), ((10, 8, 6, 3), 163, "88 + 54 + 21 = 163")],
)
def test_the_courses_parameter_counts(sizes, count, working):
    model = MLP(sizes[0], sizes[1:])
    assert len(model.parameters()) == count
    assert model.summary().endswith(working)


def test_what_pictures_rely_on():
    layer, x = Layer(2, 3, "tanh"), Value(1)
    for neuron, out in zip(layer.neurons, layer([x, 2])):
        [z] = out.inputs
        product, bias = z.inputs
        assert (product.op, z.op, out.op) == ("dot", "add", "tanh")
        assert (*operands_of(product), bias) == (*neuron.w, x, 2, neuron.b)
    assert all(map(is_parameter, layer.parameters()))


def test_a_loop_written_for_micrograd():
    xs, ys = [[2, 3, -1], [3, -1, 0.5], [0.5, 1, 1], [1, 1, -1]], [1, -1, -1, 1]
    model = MLP(3, [4, 4, 1], "tanh", seed=0)
    for _ in range(150):
        scores = [model(list(map(Value, row))) for row in xs]
        loss = sum((score - y) ** 2 for score, y in zip(scores, ys))
        loss = loss + 1e-4 * sum(p * p for p in model.parameters())
        for p in model.parameters():
            p.grad = 0
        loss.backward()
        for p in model.parameters():
            p.data -= 0.03 * p.grad
    assert [score.data for score in scores] == pytest.approx(ys, abs=0.05)


def test_an_update_that_would_do_nothing_is_refused():
    p = MLP(2, [2]).parameters()[0]
    with pytest.raises(TypeError, match=r"p\.data -="):
        p -= 0.1 * p.grad


def test_parameters_are_found_however_they_are_held_and_each_once():
    model, values, inner = Module(), [Value(k) for k in range(4)], Neuron(1)
    model.a, model.b = values[0], {"deep": [(values[1], values[0])]}
    model.c, model.inner, model.again = np.array([values[2:]]), inner, [inner]
    inner.parent = model
    assert [*map(id, model.parameters())] == [*map(id, [*values, *inner.w, inner.b])]


def test_a_cached_result_is_no_parameter_but_a_computed_start_is():
    model = Module()
    model.w, model.scaled = Value(2), Value(3) * 0.1
    model.last = [(model.w * 5).tanh(), model.scaled + 1]
    assert [*map(id, model.parameters())] == [id(model.w), id(model.scaled)]


def test_a_layer_calls_a_neuron_of_your_own():
    class Doubled(Neuron):
        def __call__(self, x):
            return 2 * super().__call__(x)

    layer = Layer(1, 2, "identity")
    layer.neurons[1] = Doubled(1, "identity")
    layer.weights = [[3], [3]]
    assert [h.data for h in layer(iter([1]))] == [3, 6]


@pytest.mark.parametrize(
    "convert",
    [tuple, iter, np.array, np.float32, np.uint8, pd.Series, lambda x: map(Value, x)],
)
def test_an_example_in_each_container_type(convert):
    model = MLP(2, (1, 2), "tanh", seed=0)  # narrow layers too
    assert [z.data for z in model(convert([1, 200]))] == [z.data for z in model([1.0, 200.0])]


@pytest.mark.parametrize("model", [Neuron(2, seed=0), Layer(2, 2), MLP(2, [2, 2])], ids=repr)
@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([1, 2, 3], "2 inputs, not 3"),
        ([], "2 inputs, not 0"),
        ([[1, 2], [3, 4]], "whole batch"),
        (np.ones((2, 2)), "whole batch"),
        (pd.DataFrame(np.ones((2, 2))), "whole batch"),
        ([1.0, [2]], "one real number"),
        ([1.0, np.nan], "not a finite"),
        ("12", "must be numbers"),
        ({0: 1, 1: 2}, "must be numbers"),
        (None, "must be numbers"),
    ],
)
def test_bad_examples(model, x, message):
    with pytest.raises((TypeError, ValueError), match=message):
        model(x)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Neuron(0), "nin must"),
        (lambda: Layer(2, 1.5), "nout must"),
        (lambda: MLP(2, 3), "such as"),
        (lambda: MLP(2, []), "such as"),
        (lambda: MLP(2, [3], "rleu"), "Unknown activation"),
        (lambda: MLP(2, [3], output_activation="softmax"), "cross_entropy applies it"),
        (lambda: MLP(2, [3, 2], dropout=1), "below 1"),
        (lambda: Module()([1]), "needs a __call__"),
    ],
)
def test_bad_models(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


def test_weights_are_read_and_assigned_whole():
    layer = Layer(3, 2)
    layer.weights, layer.biases = np.arange(6).reshape(2, 3), (7, 8)
    assert get_weights(layer) == [0, 1, 2, 7, 3, 4, 5, 8]
    with pytest.raises(ValueError, match="read-only"):
        layer.weights[0, 0] = 1
    for bad in (np.ones((3, 2)), [[1, 1, 1], [1, 1, np.nan]]):
        with pytest.raises(ValueError, match="weights"):
            layer.weights = bad
    assert get_weights(layer) == [0, 1, 2, 7, 3, 4, 5, 8]


@pytest.mark.parametrize(
    ("activation", "gain"),
    [("relu", 2), (Value.relu, 2), ("leaky_relu", 2), (Value.leaky_relu, 2), ("tanh", 1)],
)
def test_starting_weights_are_seeded_and_suit_the_activation(activation, gain):
    first, same, other = (Layer(100, 30, activation, seed).weights for seed in (1, 1, 2))
    assert (first == same).all() and (first != other).all()
    assert len(np.unique(first)) == first.size
    assert first.var() == pytest.approx(gain / 100, rel=0.1)


def test_dropout_is_inverted_new_for_each_example_and_off_in_eval():
    model = MLP(1, [400, 1], dropout=0.25, seed=0)
    model.layers[0].weights, model.layers[1].weights = np.ones((400, 1)), np.ones((1, 400))
    outputs = [model([1]).data for _ in range(10)]
    assert len(set(outputs)) > 5
    assert np.mean(outputs) == pytest.approx(400, rel=0.03)
    assert model.eval()([1]).data == 400
    assert model.train()([1]).data != 400


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_a_copy_is_equal_and_independent(clone):
    model = MLP(2, [8, 1], dropout=0.5, seed=0)
    model([1, 2]).backward()
    duplicate = clone(model)
    assert duplicate([1, 2]).data == model([1, 2]).data
    duplicate.zero_grad()
    duplicate.layers[1].biases = [9]
    assert (model.layers[1].biases[0], model.parameters()[-1].grad) == (0, 1)
    assert duplicate.parameters()[-1].grad == 0


@pytest.mark.parametrize(
    ("kind", "sizes", "count"),
    [
        (Neuron, [5_000_000], "5,000,001"),
        (Layer, [np.int32(100_000), np.int32(100_000)], "10,000,100,000"),
        (MLP, [2000, [2000, 2000]], "8,004,000"),
    ],
)
def test_a_network_too_large_for_memory_is_refused(kind, sizes, count):
    with pytest.raises(ValueError, match=f"{count} parameters, and the limit is 5,000,000"):
        kind(*sizes)


def test_an_activation_that_is_added_to_the_table(monkeypatch):
    monkeypatch.setitem(ACTIVATIONS, "square", lambda z: z * z)
    model = MLP(2, [3, 1], "square", seed=0)
    assert predict(model, [[1, 2]]).tolist() == [model([1, 2]).data]


def test_a_history_converts_to_json():
    history = fit(MLP(1, [2], seed=0), [0, 1], [0, 1], epochs=1)
    assert json.loads(json.dumps(asdict(history))) == {"loss": history.loss, "val_loss": []}
