"""A recipe builds and trains a new MLP, and prints the code that does the same."""

from annotationlib import Format
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from inspect import signature

import numpy as np

from autograd.extend import FloatArray

from ..builtin import BUILTIN_LOSSES
from ..layers import MLP
from ..optimizers import SGD, Adam
from ..training import History, fit

type Examples = tuple[FloatArray, FloatArray]  # X and y, each with a row for each example

_OPTIMIZERS: dict[str, Callable[..., SGD | Adam]] = {"SGD": SGD, "Adam": Adam}
_MIN_STD = 1e-12  # so that a constant column is not divided by 0
_STANDARDIZE_X = f"X_scaled = (X - np.mean(X, axis=0)) / np.maximum(np.std(X, axis=0), {_MIN_STD})"
_STANDARDIZE_Y = "y_scaled = (np.asarray(y) - np.mean(y)) / np.std(np.asarray(y))"


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The arguments of `MLP`, of the optimizer and of `fit`. The defaults suit most small nets."""

    input_count: int
    hidden_sizes: tuple[int, ...]
    output_count: int
    activation: str = "relu"
    output_activation: str = "identity"
    dropout: float = 0.0
    seed: int = 0
    standardize_inputs: bool = False
    standardize_targets: bool = False
    loss_name: str
    optimizer_name: str = "Adam"
    lr: float = 0.01
    weight_decay: float = 0.0
    other_optimizer_options: Mapping[str, object] = field(default_factory=dict)
    epochs: int = 1
    batch_size: int = 32
    shuffle: bool = True

    @property
    def layer_sizes(self) -> list[int]:
        return [*self.hidden_sizes, self.output_count]

    @property
    def parameter_count(self) -> int:
        input_counts = [self.input_count, *self.hidden_sizes]
        return sum((nin + 1) * nout for nin, nout in zip(input_counts, self.layer_sizes))

    def transform_examples(self, X: FloatArray, y: FloatArray) -> tuple[Examples, float]:
        """Return the data to train on, and the factor that converts its loss to the units of y."""
        if self.standardize_inputs:
            X = (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), _MIN_STD)
        if self.standardize_targets:
            return (X, (y - y.mean()) / y.std()), float(y.var())
        return (X, y), 1.0

    def train_model(self, examples: Examples, validation: Examples | None) -> tuple[MLP, History]:
        """Build and train the model. With `validation`, it keeps its best epoch's weights."""
        model = MLP(
            self.input_count,
            self.layer_sizes,
            self.activation,
            self.output_activation,
            self.dropout,
            self.seed,
        )
        optimizer = _OPTIMIZERS[self.optimizer_name](
            model.parameters(), **self._get_optimizer_options()
        )
        history = fit(
            model,
            *examples,
            loss=BUILTIN_LOSSES[self.loss_name],
            optimizer=optimizer,
            epochs=self.epochs,
            batch_size=self.batch_size,
            shuffle=self.shuffle,
            validation=validation,
            patience=None if validation is None else self.epochs,
            seed=self.seed,
            progress=False,
        )
        return model, history

    def format_code(self) -> str:
        """Return the statements that follow this recipe, given the variables X and y."""
        is_standardized = self.standardize_inputs or self.standardize_targets
        lines = ["import nn, numpy as np" if is_standardized else "import nn"]
        if self.standardize_inputs:
            lines.append(_STANDARDIZE_X)
        if self.standardize_targets:
            lines.append(_STANDARDIZE_Y)
        lines.append(self._format_model())
        return "\n".join([*lines, *self._format_training()])

    def _format_model(self) -> str:
        options = {
            "activation": self.activation,
            "output_activation": self.output_activation,
            "dropout": self.dropout,
            "seed": self.seed,
        }
        options_text = _format_options(_drop_defaults(MLP, options))
        return f"model = nn.MLP({self.input_count}, {self.layer_sizes}, {options_text})"

    def _format_training(self) -> Iterator[str]:
        arguments = [
            "X_scaled" if self.standardize_inputs else "X",
            "y_scaled" if self.standardize_targets else "y",
        ]
        if self.loss_name != "cross_entropy":
            arguments.append(f"loss=nn.{self.loss_name}")
        optimizer_options = self._get_optimizer_options()
        optimizer_text = _format_options(optimizer_options)
        if self.optimizer_name == "Adam" and optimizer_options.keys() == {"lr"}:
            arguments.append(optimizer_text)
        else:
            yield f"optimizer = nn.{self.optimizer_name}(model.parameters(), {optimizer_text})"
            arguments.append("optimizer=optimizer")
        options = {
            "epochs": self.epochs,
            "batch_size": self.batch_size,
            "shuffle": self.shuffle,
            "seed": self.seed,
        }
        arguments.append(_format_options(_drop_defaults(fit, options)))
        yield f"history = nn.fit(model, {', '.join(arguments)})"

    def _get_optimizer_options(self) -> dict[str, object]:
        """Return the optimizer's keyword arguments: `lr`, and those that are not its defaults."""
        options = {**self.other_optimizer_options, "weight_decay": self.weight_decay}
        return {"lr": self.lr, **_drop_defaults(_OPTIMIZERS[self.optimizer_name], options)}


def _drop_defaults(
    function: Callable[..., object], options: Mapping[str, object]
) -> dict[str, object]:
    """Return the keyword arguments in `options` that differ from the defaults of `function`."""
    parameters = signature(function, annotation_format=Format.STRING).parameters
    return {name: value for name, value in options.items() if value != parameters[name].default}


def _format_options(options: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items())
