"""Refuse an assignment that no code would read, such as `layer.weight = ...` for `layer.weights`.

Python would create a new attribute, and the model would silently keep its old weights.
"""

import re
from collections.abc import Callable

NEURON_ADVICE = "A Neuron keeps its weights in .w and its bias in .b."
LAYER_ADVICE = "A Layer has .weights and .biases."
_MLP_ADVICE = "Each of model.layers has its own .weights and .biases."
_ACTIVATION_ADVICE = "Each neuron has its own activation. Assign to neuron.activation."

# What other libraries and courses call weights and biases, such as W, w1, weight or kernel.
_PARAMETER_NAME = re.compile(r"(w|b|weight|bias|kernel|coef|intercept)(e?s)?_?\d*", re.IGNORECASE)


def check_assignments[T](validate: Callable[[str], None]) -> Callable[[type[T]], type[T]]:
    """Return a class decorator that calls `validate(name)` before each assignment.

    An instance of a subclass is not checked, since its own code may read any attribute.
    """

    def decorate(cls: type[T]) -> type[T]:
        def set_attribute(instance: T, name: str, value: object) -> None:
            if type(instance) is cls:
                validate(name)
            super(cls, instance).__setattr__(name, value)  # type: ignore[misc]

        cls.__setattr__ = set_attribute  # type: ignore[assignment, method-assign]
        return cls

    return decorate


def validate_neuron_attribute(name: str) -> None:
    """Refuse any name for weights or a bias that a Neuron does not read."""
    if name not in ("w", "b") and _PARAMETER_NAME.fullmatch(name):
        raise _create_error("A Neuron", name, NEURON_ADVICE)


def validate_layer_attribute(name: str) -> None:
    """Refuse an activation, and any name for weights or biases that a Layer does not read."""
    if name == "activation":
        raise _create_error("A Layer", name, _ACTIVATION_ADVICE)
    if name not in ("weights", "biases") and _PARAMETER_NAME.fullmatch(name):
        raise _create_error("A Layer", name, LAYER_ADVICE)


def validate_mlp_attribute(name: str) -> None:
    """Refuse the names that belong to layers and neurons."""
    if name in ("activation", "output_activation"):
        raise _create_error("An MLP", name, _ACTIVATION_ADVICE)
    if _PARAMETER_NAME.fullmatch(name):
        raise _create_error("An MLP", name, _MLP_ADVICE)


def _create_error(owner: str, name: str, advice: str) -> TypeError:
    return TypeError(f"{owner} never reads .{name}, so assigning it would have no effect. {advice}")
