"""Parameter names, tables and reprs."""

import numpy as np

from autograd import Value
from nn import MLP, Layer, Module, Neuron


def test_each_name_is_the_code_that_reaches_its_parameter():
    model = Module()
    model.mlp = MLP(3, [2, 1])
    model.table = {"scale": Value(1), 2: (np.array([[Value(2)], [Value(3)]]),)}
    model.alias = model.mlp.layers[0]
    model.cached = 2 * model.table["scale"]
    names, parameters = zip(*model.named_parameters())
    assert list(parameters) == model.parameters()
    assert [eval(f"model.{name}", {"model": model}) for name in names] == list(parameters)
    assert names[6] == "mlp.layers[0].neurons[1].w[2]"
    assert names[-3:] == ("table['scale']", "table[2][0][0][0]", "table[2][0][1][0]")


def test_names_follow_an_overridden_parameters_method():
    outside = Value(1)

    class BiasOnly(Neuron):
        def parameters(self):
            return [self.b, outside]

    neuron = BiasOnly(2)
    assert neuron.named_parameters() == [("b", neuron.b), ("parameters()[1]", outside)]


def test_the_table_of_parameters():
    neuron = Neuron(2, "identity")
    neuron.w = [Value(1 / 3), Value(-25000)]
    neuron([1.5, -0.0]).backward()
    neuron.b.grad = None
    table = neuron.describe_parameters()
    assert repr(table) == str(table)
    assert table.splitlines() == [
        "name      data  grad",
        "w[0]    0.3333   1.5",
        "w[1]  -2.5e+04     0",
        "b            0     0",
    ]
    assert Module().describe_parameters() == "name  data  grad"


def test_a_long_table_shows_its_ends_and_counts_the_rest():
    assert len(Neuron(59).describe_parameters().splitlines()) == 1 + 60
    lines = Neuron(60).describe_parameters().splitlines()
    assert len(lines) == 1 + 10 + 1 + 10
    assert [lines[index].split()[0] for index in (1, 10, 12, -1)] == ["w[0]", "w[9]", "w[51]", "b"]
    assert lines[11] == "... 41 more"


def test_the_summary_of_a_deep_model_is_elided_and_keeps_its_total():
    lines = MLP(2, [2] * 100).summary().splitlines()
    assert (len(lines), lines[10], lines[-1].split()) == (22, "... 80 more", ["Parameters", "600"])


def test_a_neuron_shows_its_weights_only_if_they_are_few():
    neuron = Neuron(2, np.tanh)
    neuron.w = [Value(2 / 3), -1]
    assert repr(neuron) == "Neuron(2, tanh, w=[0.6667, -1], b=0)"
    assert "w=[" in repr(Neuron(6))
    assert repr(Neuron(7)) == "Neuron(7, relu)"


def test_the_reprs_of_layers_and_networks():
    layer = Layer(2, 3, "step")
    assert repr(layer) == "Layer(2 -> 3, step)"
    layer.neurons[1].activation = "tanh"
    assert repr(layer) == "Layer(2 -> 3, step/tanh)"
    model = MLP(2, [3, 1], dropout=0.5)
    assert repr(model) == "MLP(2 -> 3 relu -> 1 identity, dropout 0.5, 13 parameters)"
