"""A neuron is a weighted sum and an activation. A layer lists neurons, and an MLP lists layers."""

from collections.abc import Sequence
from math import sqrt
from typing import Any

from numpy.typing import ArrayLike

from autograd import Value, dot
from autograd.extend import FloatArray, UnsupportedAttribute, as_value, create_parameters
from autograd.utils.files import FilePath

from . import formatting, guards, serialization, validation, weight_arrays
from .activations import Activation, get_activation_function, get_gain, normalize_activation
from .module import Module
from .randomness import Seed, apply_dropout, create_generator
from .validation import Scalars


@guards.check_assignments(guards.validate_neuron_attribute)
class Neuron(Module):
    """Computes activation(w₁x₁ + … + wₙxₙ + b) for `nin` inputs x.

    >>> neuron = Neuron(2, "relu")
    >>> neuron.w = [Value(2), Value(-1)]
    >>> neuron
    Neuron(2, relu, w=[2, -1], b=0)
    >>> neuron([3, 1]).data
    5.0
    """

    def __init__(self, nin: int, activation: Activation = "relu", seed: Seed = None) -> None:
        validation.validate_sizes(nin, [1])
        self.activation = normalize_activation(activation)
        # Random weights make the neurons of a layer differ. At this standard deviation,
        # the signal neither grows nor fades as it passes from layer to layer.
        std = sqrt(get_gain(self.activation) / nin)
        # `create_parameters` makes a Value of each number, and marks it as a weight.
        self.w = create_parameters(create_generator(seed).normal(0, std, nin).tolist())
        [self.b] = create_parameters([0.0])

    def __call__(self, x: Scalars) -> Value:
        x = validation.read_inputs(x, expected_count=len(self.w))
        z = dot(self.w, x) + self.b
        activate = get_activation_function(self.activation)
        return activate(as_value(z))  # z is a plain number if the weights and inputs all are

    def __repr__(self) -> str:
        return formatting.format_neuron(self)

    # Other libraries have these names. Using one here raises an error that gives ours.
    weights = bias = UnsupportedAttribute(guards.NEURON_ADVICE)


@guards.check_assignments(guards.validate_layer_attribute)
class Layer(Module):
    """`nout` neurons that all receive the same `nin` inputs.

    >>> layer = Layer(2, 2)
    >>> layer.weights = [[1, 1], [-1, 0]]
    >>> [h.data for h in layer([1, 2])]
    [3.0, 0.0]
    """

    def __init__(
        self, nin: int, nout: int, activation: Activation = "relu", seed: Seed = None
    ) -> None:
        validation.validate_sizes(nin, [nout])
        rng = create_generator(seed)
        self.neurons = [Neuron(nin, activation, rng) for _ in range(nout)]

    def __call__(self, x: Scalars) -> list[Value]:
        x = validation.read_inputs(x)
        return [neuron(x) for neuron in self.neurons]

    # The neurons' numbers as arrays. Each is a read-only copy, so assign a whole array to edit.

    @property
    def weights(self) -> FloatArray:
        """The weight matrix, with a row for each neuron and a column for each input."""
        return weight_arrays.get_data([neuron.w for neuron in self.neurons])

    @weights.setter
    def weights(self, numbers: ArrayLike) -> None:
        weight_arrays.set_data([neuron.w for neuron in self.neurons], numbers, "weights")

    @property
    def biases(self) -> FloatArray:
        """Each neuron's bias."""
        return weight_arrays.get_data([neuron.b for neuron in self.neurons])

    @biases.setter
    def biases(self, numbers: ArrayLike) -> None:
        weight_arrays.set_data([neuron.b for neuron in self.neurons], numbers, "biases")

    @property
    def weight_grads(self) -> FloatArray:
        """The gradient of each entry of `weights`."""
        return weight_arrays.get_grads([neuron.w for neuron in self.neurons])

    @property
    def bias_grads(self) -> FloatArray:
        """The gradient of each entry of `biases`."""
        return weight_arrays.get_grads([neuron.b for neuron in self.neurons])

    def __repr__(self) -> str:
        return formatting.format_layer(self)

    w = b = bias = UnsupportedAttribute(guards.LAYER_ADVICE)


@guards.check_assignments(guards.validate_mlp_attribute)
class MLP(Module):
    """A multilayer perceptron: each layer's outputs are the next layer's inputs.

    `MLP(4, [5, 3])` has 4 inputs, a hidden layer of 5 neurons, and 3 outputs.

    >>> model = MLP(4, [5, 3])
    >>> model
    MLP(4 -> 5 relu -> 3 identity, 43 parameters)
    >>> model.summary()
    Layer(4 -> 5, relu)      4×5 + 5 = 25
    Layer(5 -> 3, identity)  5×3 + 3 = 18
    Parameters               25 + 18 = 43
    """

    def __init__(
        self,
        nin: int,
        nouts: Sequence[int],
        activation: Activation = "relu",
        output_activation: Activation = "identity",
        dropout: float = 0.0,
        seed: Seed = None,
    ) -> None:
        validation.validate_sizes(nin, nouts)
        activation = normalize_activation(activation)
        self.dropout = validation.validate_number(dropout, "dropout", below=1)
        self._rng = create_generator(seed)
        self.layers: list[Layer] = []
        for nout in nouts[:-1]:
            self.layers.append(Layer(nin, nout, activation, self._rng))
            nin = nout
        self.layers.append(Layer(nin, nouts[-1], output_activation, self._rng))

    def __call__(self, x: Scalars) -> Any:  # noqa: ANN401 (the type depends on nouts)
        """Return a list of Values, or one Value if the last layer has one neuron."""
        for layer in self.layers[:-1]:
            x = layer(x)
            if self.dropout and self.training:
                x = apply_dropout(x, self.dropout, self._rng)
        outputs = self.layers[-1](x)
        return outputs[0] if len(outputs) == 1 else outputs

    def summary(self) -> str:
        """Return a table that counts each layer's parameters."""
        return formatting.format_summary(self)

    def save(self, path: FilePath) -> None:
        """Write the model to a JSON file. If that fails, an existing file is left unchanged."""
        serialization.save_mlp(self, path)

    @staticmethod
    def load(path: FilePath) -> MLP:
        """Return the MLP in a file that `save` wrote."""
        return serialization.load_mlp(MLP, path)

    def __repr__(self) -> str:
        return formatting.format_mlp(self)
