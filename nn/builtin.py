"""Decide whether a model, a loss or an optimizer runs only the library's own code.

That code does the same for every example, so it can safely run on whole batches.
"""

from typing import TypeGuard

import numpy as np

from autograd import Value
from autograd.extend import is_number

from .activations import ACTIVATIONS, identity
from .layers import MLP, Layer, Neuron
from .losses import LossFunction, binary_cross_entropy, cross_entropy, squared_error
from .optimizers import SGD, Adam

BUILTIN_LOSSES: dict[str, LossFunction] = {
    "cross_entropy": cross_entropy,
    "binary_cross_entropy": binary_cross_entropy,
    "squared_error": squared_error,
}

# Every attribute that a class's forward pass or update step looks up on `self`.
_OPTIMIZER_ATTRIBUTES = ("zero_grad", "step", "update", "params", "state", "lr", "weight_decay")
COMPUTATION_ATTRIBUTES: dict[type, tuple[str, ...]] = {
    Neuron: ("__call__", "w", "b", "activation"),
    Layer: ("__call__", "neurons"),
    MLP: ("__call__", "layers", "dropout", "training", "_rng"),
    SGD: (*_OPTIMIZER_ATTRIBUTES, "momentum"),
    Adam: (*_OPTIMIZER_ATTRIBUTES, "betas", "eps"),
}
_LOOKUP_HOOKS = ("__getattribute__", "__getattr__")

# Each of them as the library defines it, or None where only instances have it.
_ORIGINAL_DEFINITIONS = {
    cls: {name: getattr(cls, name, None) for name in (*names, *_LOOKUP_HOOKS)}
    for cls, names in COMPUTATION_ATTRIBUTES.items()
}


def is_builtin_model(model: object) -> TypeGuard[MLP | Layer | Neuron]:
    """Return whether the model and all its parts have the library's forward pass."""
    if has_original_computation(model, MLP):
        return _is_plain_sequence(model.layers) and all(map(is_builtin_model, model.layers))
    if has_original_computation(model, Layer):
        return _is_plain_sequence(model.neurons) and all(map(_is_builtin_neuron, model.neurons))
    return _is_builtin_neuron(model)


def is_builtin_loss(loss: object) -> bool:
    """Return whether `loss` is one of the library's loss functions."""
    return get_loss_name(loss) in BUILTIN_LOSSES


def get_loss_name(loss: object) -> str:
    """Return the name of a built-in loss, or "custom" for any other."""
    return next((name for name, builtin in BUILTIN_LOSSES.items() if loss is builtin), "custom")


def is_builtin_optimizer(optimizer: object) -> TypeGuard[SGD | Adam]:
    """Return whether the optimizer takes exactly the steps of SGD or Adam."""
    if has_original_computation(optimizer, SGD) or has_original_computation(optimizer, Adam):
        return vars(optimizer).keys().isdisjoint(("zero_grad", "step", "update"))
    return False


def has_original_computation[T](instance: object, cls: type[T]) -> TypeGuard[T]:
    """Return whether it is an instance of `cls`, whose computation nothing overrides or patches.

    A subclass passes if it only adds attributes, or overrides others such as `__init__`.
    """
    actual_class = type(instance)
    if not issubclass(actual_class, cls):
        return False
    for name, definition in _ORIGINAL_DEFINITIONS[cls].items():
        if getattr(actual_class, name, None) is not definition:
            return False
    return True


def _is_builtin_neuron(neuron: object) -> bool:
    return (
        has_original_computation(neuron, Neuron)
        and type(neuron.activation) is str
        and _is_builtin_activation(neuron.activation)
        and _is_plain_sequence(neuron.w)
        and (type(neuron.b) is Value or is_number(neuron.b))  # a subclass could override `+`
    )


def _is_builtin_activation(name: str) -> bool:
    """A row that a student adds to ACTIVATIONS may hold any function."""
    builtin = identity if name == "identity" else vars(Value).get(name)
    return name in ACTIVATIONS and ACTIVATIONS[name] is builtin


def _is_plain_sequence(items: object) -> bool:
    """A subclass of list could yield other items for each example."""
    return type(items) in (list, tuple, np.ndarray)
