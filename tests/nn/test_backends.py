"""Which code runs on arrays, and which is called once for each example."""

from functools import partial

import pytest

from autograd import Value
from nn import MLP, SGD, Adam, Layer, Neuron, fit, predict, squared_error
from nn.builtin import COMPUTATION_ATTRIBUTES
from nn.runner import ModelRunner
from tests.support.reference_training import (
    CLASSES,
    REGRESSION_TARGETS,
    X,
    assert_close,
    get_weights,
    run_plain_loop,
)

OPTIONS = {"epochs": 2, "batch_size": 8}


class EmptyMLP(MLP):
    pass


class PresetMLP(MLP):
    """Overrides and adds only what the forward pass does not use."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.name = "preset"
        self.layers[0] = EmptyLayer(3, 4, "leaky_relu", seed=1)
        self.layers[0].neurons[0] = EmptyNeuron(3, seed=2)

    def __repr__(self):
        return self.name

    def parameters(self):
        return super().parameters()[2:]


class EmptyLayer(Layer):
    pass


class EmptyNeuron(Neuron):
    pass


class PresetAdam(Adam):
    def __init__(self, params):
        super().__init__(params, lr=0.05)


@pytest.mark.parametrize("optimizer_class", [partial(SGD, lr=0.1), PresetAdam])
@pytest.mark.parametrize("model_class", [MLP, EmptyMLP, PresetMLP])
def test_an_unchanged_computation_runs_on_arrays(model_class, optimizer_class, monkeypatch):
    model, reference = (model_class(3, [4, 3], dropout=0.2, seed=0) for _ in range(2))
    optimizer = optimizer_class(reference.parameters())
    run_plain_loop(reference, X, CLASSES, optimizer=optimizer, **OPTIONS)

    monkeypatch.delattr(ModelRunner, "_run_example")  # so that an eager run fails
    optimizer = optimizer_class(model.parameters())
    fit(model, X, CLASSES, optimizer=optimizer, shuffle=False, **OPTIONS)
    assert_close(get_weights(model), get_weights(reference))
    assert_close(predict(model, X), [[z.data for z in reference.eval()(x)] for x in X])


def create_counting_subclass(base, name, calls):
    """Return a subclass that changes `name` only by recording each use of it in `calls`."""

    def call_method(self, *arguments):
        calls.append(name)
        return getattr(base, name)(self, *arguments)

    def get_attribute(self):
        calls.append(name)
        return vars(self).get(name, True)  # `training` is True until it is assigned

    def set_attribute(self, value):
        vars(self)[name] = value

    is_method = name.startswith("__")
    override = call_method if is_method else property(get_attribute, set_attribute)
    return type("Counting", (base,), {name: override})


@pytest.mark.parametrize(
    ("base", "name"),
    [
        (base, name)
        for base in (MLP, Layer, Neuron)
        for name in (*COMPUTATION_ATTRIBUTES[base], "__getattribute__")
    ],
)
@pytest.mark.parametrize("is_inherited", [False, True])
def test_a_changed_computation_is_called_for_each_example(base, name, is_inherited):
    calls = []
    subclass = create_counting_subclass(base, name, calls)
    if is_inherited:
        subclass = type("Child", (subclass,), {})
    model = MLP(3, [2, 1], dropout=0.5, seed=0)
    part = {MLP: model, Layer: model.layers[0], Neuron: model.layers[0].neurons[1]}[base]
    part.__class__ = subclass

    def count_calls(copy_count):
        calls.clear()
        inputs, targets = [*X] * copy_count, [*REGRESSION_TARGETS] * copy_count
        fit(model, inputs, targets, loss=squared_error, epochs=1, batch_size=100)
        return len(calls)

    count_calls(1)  # the first call leaves the model in another mode
    assert count_calls(2) - count_calls(1) >= len(X)


@pytest.mark.parametrize("cls", COMPUTATION_ATTRIBUTES)
def test_every_attribute_that_a_computation_reads_is_listed(cls):
    class Spy(cls):
        def __getattribute__(self, name):
            names.add(name)
            return super().__getattribute__(name)

    names = set()
    arguments = {
        Neuron: [3],
        Layer: [3, 2],
        MLP: [3, [2, 2], "relu", "identity", 0.5],
        SGD: [[Value(1)], 0.1, 0.5, 0.5],
        Adam: [[Value(1)], 0.1, (0.9, 0.9), 1e-8, 0.5],
    }
    instance = Spy(*arguments[cls])
    names.clear()
    if cls in (SGD, Adam):
        instance.zero_grad()
        instance.step()
    else:
        type(instance).__call__(instance, X[0])
        names.add("__call__")
    assert names - {"__dict__"} == set(COMPUTATION_ATTRIBUTES[cls])


def test_a_list_of_layers_that_varies_is_used_for_each_example():
    class Alternating(list):
        """Skips the hidden layer for every second example."""

        skip = False

        def __getitem__(self, index):
            if isinstance(index, slice):
                self.skip = not self.skip
                return [] if self.skip else super().__getitem__(index)
            return super().__getitem__(index)

    model, reference = (MLP(3, [3, 1], seed=0) for _ in range(2))
    model.layers, reference.layers = Alternating(model.layers), Alternating(reference.layers)
    assert predict(model, X).tolist() == [reference(x).data for x in X]


def test_a_bias_that_overrides_addition_is_used_for_each_example():
    class Doubling(Value):
        def __radd__(self, other):
            return 2 * other

    neuron = Neuron(3, "identity", seed=0)
    expected = 2 * predict(neuron, X)
    neuron.b = Doubling(0)
    assert_close(predict(neuron, X), expected)
