"""Validate the arguments of `fit`, and fill in their defaults."""

import reprlib
from collections.abc import Sequence, Sized

import numpy as np
from numpy.typing import ArrayLike

from autograd import Value

from ..builtin import get_loss_name, is_builtin_optimizer
from ..data import Dataset, get_column_names, read_dataset
from ..layers import MLP
from ..losses import LossFunction
from ..module import Module
from ..optimizers import Adam, Optimizer
from ..randomness import create_generator
from ..validation import validate_integer
from .backends import find_optimized_values
from .history import FitSettings, describe_optimizer

type ValidationData = tuple[ArrayLike, ArrayLike]


def read_datasets(
    model: Module, X: ArrayLike, y: ArrayLike, validation: ValidationData | None
) -> list[Dataset]:
    """Return the training data, and then the validation data if there is any."""
    training = read_dataset(X, y, model._columns_in_fit)
    if validation is None:
        return [training]
    if not isinstance(validation, Sized) or isinstance(validation, str) or len(validation) != 2:
        raise TypeError(
            "validation must be a pair, as in validation=(X_val, y_val), "
            f"not {reprlib.repr(validation)}."
        )
    X_val, y_val = validation
    columns = get_column_names(X), get_column_names(y)
    return [training, read_dataset(X_val, y_val, *columns, name_prefix="validation ")]


def resolve_optimizer(
    optimizer: Optimizer | None, lr: float | None, parameters: Sequence[Value]
) -> Optimizer:
    """Return the given optimizer if it can train `parameters`, or else a new Adam."""
    if optimizer is None:
        if not parameters:
            raise ValueError("model has no parameters to train. Keep its Values in attributes.")
        return Adam(parameters) if lr is None else Adam(parameters, lr)
    if lr is not None:
        raise ValueError(
            f"lr={lr!r} sets the learning rate of the default optimizer, so it cannot be used "
            f"with optimizer=. Give it to the optimizer, as in SGD(model.parameters(), lr={lr!r})."
        )
    methods = [getattr(optimizer, name, None) for name in ("zero_grad", "step")]
    if isinstance(optimizer, type) or not all(map(callable, methods)):
        raise TypeError(
            "optimizer must be an object with zero_grad() and step(), "
            f"such as SGD(model.parameters()), not {optimizer!r}."
        )
    optimized = find_optimized_values(optimizer)
    if optimized and set(optimized).isdisjoint(parameters):
        raise ValueError("optimizer holds none of this model's parameters. Make a new one.")
    return optimizer


def create_settings(
    *,
    loss: LossFunction,
    optimizer: Optimizer,
    epochs: int,
    batch_size: int,
    shuffle: bool,
    patience: int | None,
    seed: int | None,
    trace: bool,
) -> FitSettings:
    """Validate these arguments, and return the record of them that the History keeps."""
    if not callable(loss):
        raise TypeError(f"loss must be a function, such as squared_error, not {loss!r}.")
    optimizer_name, optimizer_options = describe_optimizer(optimizer)
    return FitSettings(
        loss_name=get_loss_name(loss),
        get_loss=lambda: loss,
        optimizer=optimizer_name,
        optimizer_options=optimizer_options,
        epochs=validate_integer(epochs, "epochs", minimum=0),
        batch_size=validate_integer(batch_size, "batch_size"),
        shuffle=shuffle,
        patience=None if patience is None else validate_integer(patience, "patience"),
        seed=seed,
        trace=trace,
        trained_parameter_count=len(optimizer.params) if is_builtin_optimizer(optimizer) else None,
    )


def validate_epoch_options(
    settings: FitSettings, validation: ValidationData | None, on_epoch: object
) -> None:
    """Check now what would otherwise fail only at the end of the first epoch."""
    if settings.patience is not None and validation is None:
        raise ValueError(
            f"patience={settings.patience} needs a validation loss. Pass validation=(X_val, y_val)."
        )
    if on_epoch is not None and not callable(on_epoch):
        raise TypeError(
            f"on_epoch must be a function of (epoch, history), but {on_epoch!r} is not callable."
        )


def seed_generators(modules: Sequence[Module], settings: FitSettings) -> np.random.Generator:
    """Return the generator for shuffling. A given seed also reseeds each MLP's dropout."""
    if settings.seed is None:
        # With nothing to shuffle, leave Python's `random` alone, as the plain loop does.
        return create_generator(None) if settings.shuffle else np.random.default_rng()
    rng = create_generator(settings.seed)
    for module in modules:
        if isinstance(module, MLP) and module.dropout:
            [module._rng] = rng.spawn(1)
    return rng
