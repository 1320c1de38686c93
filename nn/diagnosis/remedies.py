"""The user's own recipe, and the changes to it that are worth trying."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Flag, auto
from typing import cast

import numpy as np

from ..activations import get_activation_name
from ..builtin import BUILTIN_LOSSES, get_loss_name, is_builtin_loss, is_builtin_model
from ..data import Dataset
from ..dense import list_layers
from ..layers import MLP, Neuron
from ..losses import LossFunction
from ..module import Module
from ..training import History
from .recipes import Recipe
from .symptoms import describe_unscaled_inputs, describe_unscaled_targets

MAX_PARAMETER_COUNT = 120_000
_NEW_LAYER_SIZE = 32


class Change(Flag):
    """What a remedy changes. findings.py matches a symptom with a remedy by these."""

    INITIALIZATION = auto()
    TRAINING_LOOP = auto()
    LOWER_RATE = auto()
    FASTER_TRAINING = auto()
    SCALE = auto()
    ACTIVATION = auto()
    OUTPUT_ACTIVATION = auto()
    CAPACITY = auto()
    LESS_REGULARIZATION = auto()
    MORE_REGULARIZATION = auto()


@dataclass(frozen=True)
class Remedy:
    """A recipe to try. `description` completes the sentence "Try ..."."""

    description: str
    change: Change
    recipe: Recipe
    trains_longer: bool = False  # for the whole budget of steps, and not for `recipe.epochs`
    stops_early: bool = True  # at the epoch with the lowest held-out loss, so as not to overfit
    is_combined: bool = False  # whether it changes several settings at once
    caveat: str = ""  # for the control: how every copy differs from the user's training


class ExperimentsUnavailableError(Exception):
    """The experiments cannot be run. The message completes "skipped, because ..."."""


def create_control(
    model: Module, dataset: Dataset, loss: LossFunction | None, history: History | None
) -> Remedy:
    """Return the remedy that changes the least: the same net and settings, from new weights.

    If `history` does not record the settings, it takes the defaults of `Recipe`.
    `loss` is None if it is unknown.
    """
    if loss is None:
        raise ExperimentsUnavailableError(
            "fit used a loss of your own. The numbers above are for cross_entropy: pass loss= to "
            "measure yours"
        )
    recipe = _read_recipe(model, loss)
    targets = dataset.targets.array
    if (targets == targets[0]).all():
        raise ExperimentsUnavailableError("every row of y is the same, so X cannot matter")
    settings = history.settings if history else None
    if history is None or settings is None or settings.optimizer is None:
        description = f"a fresh copy, trained by fit with Adam at lr={recipe.lr}"
        change = Change.TRAINING_LOOP | Change.INITIALIZATION
        return Remedy(description, change, recipe, trains_longer=True)

    epoch_count = len(history.loss)
    if settings.patience and history.val_loss:
        epoch_count = int(np.argmin(history.val_loss)) + 1
    options = dict(settings.optimizer_options)
    recipe = replace(
        recipe,
        optimizer_name=settings.optimizer,
        lr=cast(float, options.pop("lr")),
        weight_decay=cast(float, options.pop("weight_decay")),
        other_optimizer_options=options,
        epochs=max(1, epoch_count),
        batch_size=settings.batch_size,
        shuffle=settings.shuffle,
    )
    control = Remedy(
        "new starting weights (seed=0)", Change.INITIALIZATION, recipe, stops_early=False
    )
    trained_count = settings.trained_parameter_count
    if trained_count is None or trained_count >= recipe.parameter_count:
        return control
    caveat = (
        f"Your optimizer holds {trained_count} of {recipe.parameter_count} weights and biases, "
        "and the copies train them all."
    )
    return replace(control, description="an optimizer that holds every parameter", caveat=caveat)


def list_remedies(control: Remedy, dataset: Dataset) -> list[Remedy]:
    """Return the remedies for a loss that is too high, with the smallest changes first."""
    recipe = control.recipe
    loss = BUILTIN_LOSSES[recipe.loss_name]
    standardized = replace(
        recipe,
        standardize_inputs=bool(describe_unscaled_inputs(dataset.inputs.array)),
        standardize_targets=bool(describe_unscaled_targets(dataset.targets.array, loss)),
    )
    has_known_settings = Change.TRAINING_LOOP not in control.change
    remedies = [
        *_vary_model_settings(recipe),
        *(_vary_training(recipe) if has_known_settings else []),
        _standardize_data(standardized),
        *_vary_hidden_layers(recipe),
    ]
    if not has_known_settings:  # train each copy for as long as the control
        remedies = [replace(each, trains_longer=True) for each in remedies]
    return [*remedies, _combine_remedies(standardized)]


def list_regularizers(control: Remedy) -> list[Remedy]:
    """Return the remedies for overfitting."""
    recipe, change = control.recipe, Change.MORE_REGULARIZATION
    if control.stops_early:
        return []
    remedies = [Remedy("fewer epochs", change, recipe)]
    if recipe.weight_decay < 0.03:
        remedies.append(Remedy("weight_decay=0.03", change, replace(recipe, weight_decay=0.03)))
    return remedies


def _read_recipe(model: Module, loss: LossFunction) -> Recipe:
    """Return the recipe for `model`'s architecture. A Neuron or a Layer is an MLP of one layer."""
    if not is_builtin_loss(loss):
        raise ExperimentsUnavailableError("the loss is your own")
    if not is_builtin_model(model):
        raise ExperimentsUnavailableError("the model, or an activation in it, is your own")
    layers = list_layers(model)
    *hidden_layers, output_layer = layers
    recipe = Recipe(
        input_count=len(layers[0][0].w),
        hidden_sizes=tuple(map(len, hidden_layers)),
        output_count=len(output_layer),
        activation=_get_shared_activation([neuron for layer in hidden_layers for neuron in layer]),
        output_activation=_get_shared_activation(output_layer),
        dropout=model.dropout if isinstance(model, MLP) else 0.0,
        loss_name=get_loss_name(loss),
    )
    if recipe.parameter_count > MAX_PARAMETER_COUNT:
        raise ExperimentsUnavailableError(
            f"the model has {recipe.parameter_count:,} parameters, and the limit is "
            f"{MAX_PARAMETER_COUNT:,}"
        )
    return recipe


def _get_shared_activation(neurons: list[Neuron]) -> str:
    names = {get_activation_name(neuron.activation) for neuron in neurons} or {Recipe.activation}
    if len(names) > 1:
        raise ExperimentsUnavailableError(f"the model mixes {' and '.join(sorted(names))} neurons")
    return names.pop()


def _vary_model_settings(recipe: Recipe) -> Iterator[Remedy]:
    if recipe.output_activation != "identity":
        changed = replace(recipe, output_activation="identity")
        yield Remedy("an identity output", Change.OUTPUT_ACTIVATION, changed)
    if recipe.weight_decay:
        changed = replace(recipe, weight_decay=0.0)
        yield Remedy("no weight decay", Change.LESS_REGULARIZATION, changed)
    if recipe.dropout:
        yield Remedy("no dropout", Change.LESS_REGULARIZATION, replace(recipe, dropout=0.0))


def _standardize_data(recipe: Recipe) -> Remedy:
    """`recipe` standardizes whatever is unscaled. If nothing is, centering X may still help."""
    if not recipe.standardize_targets:
        return Remedy("standardized X", Change.SCALE, replace(recipe, standardize_inputs=True))
    names = "X and y" if recipe.standardize_inputs else "y"
    return Remedy(f"standardized {names} (loss in the units of y)", Change.SCALE, recipe)


def _vary_training(recipe: Recipe) -> Iterator[Remedy]:
    factors = (0.1, 10, 100) if recipe.optimizer_name == "SGD" else (0.1, 10)
    for factor in factors:
        lr = float(f"{recipe.lr * factor:.3g}")
        change = Change.LOWER_RATE if factor < 1 else Change.FASTER_TRAINING
        yield Remedy(f"{factor} times the learning rate (lr={lr})", change, replace(recipe, lr=lr))
    if recipe.optimizer_name != "Adam" or not 0.001 <= recipe.lr <= 0.1:
        adam = replace(recipe, optimizer_name="Adam", lr=Recipe.lr, other_optimizer_options={})
        change = Change.LOWER_RATE if recipe.lr > adam.lr else Change.FASTER_TRAINING
        yield Remedy(f"Adam at lr={adam.lr}", change, adam)
    yield Remedy("more epochs", Change.FASTER_TRAINING, recipe, trains_longer=True)


def _vary_hidden_layers(recipe: Recipe) -> Iterator[Remedy]:
    if not recipe.hidden_sizes:
        changed = replace(recipe, hidden_sizes=(_NEW_LAYER_SIZE,))
        yield Remedy(f"a hidden layer of {_NEW_LAYER_SIZE} neurons", Change.CAPACITY, changed)
        return
    if recipe.activation != "relu":
        yield Remedy("relu hidden layers", Change.ACTIVATION, replace(recipe, activation="relu"))
    if min(recipe.hidden_sizes) < _NEW_LAYER_SIZE:
        sizes = tuple(max(size, _NEW_LAYER_SIZE) for size in recipe.hidden_sizes)
        changed = replace(recipe, hidden_sizes=sizes)
        yield Remedy(f"wider hidden layers, of sizes {list(sizes)}", Change.CAPACITY, changed)
    yield Remedy("another seed (seed=1)", Change.INITIALIZATION, replace(recipe, seed=1))


def _combine_remedies(standardized: Recipe) -> Remedy:
    """Return a net with every setting sound, for a model that has several faults."""
    recipe = Recipe(
        input_count=standardized.input_count,
        hidden_sizes=(_NEW_LAYER_SIZE, _NEW_LAYER_SIZE),
        output_count=standardized.output_count,
        standardize_inputs=standardized.standardize_inputs,
        standardize_targets=standardized.standardize_targets,
        loss_name=standardized.loss_name,
        epochs=standardized.epochs,
    )
    description = f"relu layers of sizes {list(recipe.hidden_sizes)} and Adam at lr={recipe.lr}"
    if recipe.standardize_inputs or recipe.standardize_targets:
        description += ", on standardized data"
    change = ~(Change.TRAINING_LOOP | Change.MORE_REGULARIZATION)
    return Remedy(description, change, recipe, trains_longer=True, is_combined=True)
