"""`Module`: the base class of every model. It finds the parameters that training adjusts."""

from typing import Any, Self

from autograd import Value

from . import formatting, modes, traversal


class Module:
    """A function with parameters. Subclass it, keep Values in attributes, and write `__call__`.

    An attribute can also hold other Modules, or lists, dicts and arrays of either.

    >>> class Line(Module):
    ...     def __init__(self):
    ...         self.slope = Value(2)
    ...         self.intercept = Value(1)
    ...
    ...     def __call__(self, x):
    ...         return self.slope * x[0] + self.intercept
    >>> line = Line()
    >>> line([3]).backward()
    >>> line.describe_parameters()
    name       data  grad
    slope         2     3
    intercept     1     1
    """

    # `fit` records these, for `predict`, `compute_accuracy` and `diagnose`.
    _columns_in_fit: tuple[str, ...] = ()  # the column names, if X was a data frame
    _loss_in_fit: str | None = None  # the name of the loss function
    _has_signed_targets_in_fit = False  # whether y held a negative number, such as the label −1

    def __call__(self, x: Any) -> Any:  # noqa: ANN401 (each subclass chooses both types)
        """Return the output for one example x. This is the forward pass."""
        raise TypeError(f"{type(self).__name__} needs a __call__(self, x) that returns its output.")

    def parameters(self) -> list[Value]:
        """Return the Values in this module's attributes, however deeply nested, each once.

        For a Neuron, that is `[*self.w, self.b]`.
        A Value that was computed from the others, such as a cached `self.hidden`, is left out.
        """
        return traversal.find_parameters(self)

    def named_parameters(self) -> list[tuple[str, Value]]:
        """Return each parameter with its access path, such as "layers[0].neurons[1].w[2]"."""
        paths = traversal.find_access_paths(self)
        return [
            (paths.get(parameter, f"parameters()[{index}]"), parameter)
            for index, parameter in enumerate(self.parameters())
        ]

    def describe_parameters(self) -> str:
        """Return a table of each parameter's name, data and grad."""
        return formatting.format_parameters(self.named_parameters())

    def zero_grad(self) -> None:
        """Reset every parameter's gradient, since `backward` adds to whatever is there."""
        for parameter in self.parameters():
            parameter.grad = 0.0

    def train(self) -> Self:
        """Turn dropout on, in this module and in every module inside it."""
        modes.set_mode(list_modules(self), training=True)
        return self

    def eval(self) -> Self:
        """Turn dropout off, in this module and in every module inside it."""
        modes.set_mode(list_modules(self), training=False)
        return self

    @property
    def training(self) -> bool:
        """Whether dropout is on."""
        return modes.get_training_flag(self)

    @training.setter
    def training(self, training: bool) -> None:
        modes.set_training_flag(self, training)


def list_modules(model: Module) -> list[Module]:
    """Return the model, and then every module inside it."""
    validate_model(model)
    return [item for item in traversal.find_containers(model) if isinstance(item, Module)]


def validate_model(model: object) -> None:
    """Raise TypeError unless `model` is a Module."""
    if not isinstance(model, Module):
        raise TypeError(f"model must be a Module, not a {type(model).__name__}.")
