"""Activation functions: the nonlinear step that follows each neuron's weighted sum.

Without one, any stack of layers computes a linear function. Each function's formula and its
derivative are in autograd/primitives.py.
"""

from collections.abc import Callable

from autograd import Value

type ActivationFunction = Callable[[Value], Value]
type Activation = str | ActivationFunction  # a name from ACTIVATIONS, or your own function


def identity(z: Value) -> Value:
    """Return z unchanged. An output layer uses this to give logits or a quantity."""
    return z


ACTIVATIONS: dict[str, ActivationFunction] = {
    "relu": Value.relu,  # z above 0, and otherwise 0
    "leaky_relu": Value.leaky_relu,  # z above 0, and otherwise 0.01 z
    "tanh": Value.tanh,  # an S-shaped curve from −1 to 1
    "sigmoid": Value.sigmoid,  # an S-shaped curve from 0 to 1
    "step": Value.step,  # 1 above 0, and otherwise 0. Its gradient is 0, so it cannot train.
    "identity": identity,
}


def get_gain(activation: Activation) -> int:
    """Return the factor on the variance of the initial weights that suits the activation.

    ReLU zeroes about half of its inputs, so its weights need twice the variance.
    """
    return 2 if activation in ("relu", "leaky_relu") else 1


def get_activation_function(activation: Activation) -> ActivationFunction:
    """Return the function that has this name, or `activation` itself if it is a function."""
    if callable(activation):
        return activation
    if isinstance(activation, str) and activation in ACTIVATIONS:
        return ACTIVATIONS[activation]
    raise ValueError(
        f"Unknown activation {activation!r}. Use one of {', '.join(ACTIVATIONS)}, or a function "
        "of a Value. (Softmax is not one: cross_entropy applies it to the raw outputs.)"
    )


def normalize_activation(activation: Activation) -> Activation:
    """Return the name of a built-in activation, such as "relu" for `Value.relu`.

    Any other function is returned as it is.
    """
    function = get_activation_function(activation)
    for name, builtin in ACTIVATIONS.items():
        if function is builtin:
            return name
    return function


def get_activation_name(activation: Activation) -> str:
    """Return the name to print for the activation."""
    return activation if isinstance(activation, str) else getattr(activation, "__name__", "custom")
