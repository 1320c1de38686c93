"""The file format of `MLP.save` and `MLP.load`. docs/model-file.md describes it."""

import json
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from autograd.utils.files import FilePath, write_atomically

from .activations import normalize_activation
from .modes import set_eval_after_fit
from .module import list_modules

if TYPE_CHECKING:
    from .layers import MLP, Layer

FORMAT = "stepgrad-mlp"
VERSION = 1


class LayerRecord(TypedDict):
    """One layer, as the file stores it."""

    activation: str
    weights: list[list[float]]
    biases: list[float]


class ModelRecord(TypedDict):
    """The part of the file that the checksum covers."""

    dropout: float
    training: bool
    layers: list[LayerRecord]


def save_mlp(mlp: MLP, path: FilePath) -> None:
    """Write the model to `path`, or raise ValueError if loading would give a different model."""
    _validate_storable(mlp)
    layers = [_encode_layer(layer) for layer in mlp.layers]
    model = ModelRecord(dropout=mlp.dropout, training=mlp.training, layers=layers)
    content = {
        "format": FORMAT,
        "version": VERSION,
        "sha256": _compute_checksum(model),
        "model": model,
    }
    if mlp._columns_in_fit:
        content["columns"] = mlp._columns_in_fit
    if mlp._loss_in_fit:
        content["loss"] = mlp._loss_in_fit
        content["signed_targets"] = mlp._has_signed_targets_in_fit
    write_atomically(path, (json.dumps(content) + "\n").encode())


def load_mlp(mlp_class: type[MLP], path: FilePath) -> MLP:
    """Return the model in the file, or raise ValueError if it is damaged, foreign or newer."""
    try:
        content = json.loads(Path(path).read_bytes())
    except ValueError, RecursionError:
        raise ValueError(f"{path} is damaged, or not from MLP.save: it is not JSON.") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise ValueError(f"{path} is not a stepgrad model. Load a file written by MLP.save.")
    version = content.get("version")
    if isinstance(version, int) and version > VERSION:
        raise ValueError(f"{path} has the newer format version {version}. Upgrade stepgrad.")
    try:
        if version != VERSION or content["sha256"] != _compute_checksum(content["model"]):
            raise ValueError("its version or checksum is wrong")
        mlp = _decode_model(mlp_class, content["model"])
        mlp._columns_in_fit = tuple(map(str, content.get("columns", ())))
        if "loss" in content:
            mlp._loss_in_fit = str(content["loss"])
            mlp._has_signed_targets_in_fit = bool(content["signed_targets"])
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        raise ValueError(f"{path} is damaged ({error}). Use another copy, or save again.") from None
    return mlp


def _validate_storable(mlp: MLP) -> None:
    from .builtin import is_builtin_model  # which imports layers.py, as that imports this module

    if not is_builtin_model(mlp) or not all(hasattr(layer, "neurons") for layer in mlp.layers):
        raise ValueError(
            "A model file holds only Layers with named activations, and no code, such as your own "
            "__call__ or activation function. Use pickle."
        )
    neurons = [neuron for layer in mlp.layers for neuron in layer.neurons]
    stored = [parameter for neuron in neurons for parameter in (*neuron.w, neuron.b)]
    if len(stored) != len(set(stored)) or set(stored) != set(mlp.parameters()):
        raise ValueError("A model file cannot hold fixed, extra or shared parameters. Use pickle.")


def _encode_layer(layer: Layer) -> LayerRecord:
    activations = sorted({str(neuron.activation) for neuron in layer.neurons})
    if len(activations) > 1:
        raise ValueError(
            f"A model file holds one activation for each layer, not {activations}. Use pickle."
        )
    return LayerRecord(
        activation=activations[0], weights=layer.weights.tolist(), biases=layer.biases.tolist()
    )


def _decode_model(mlp_class: type[MLP], model: ModelRecord) -> MLP:
    records = model["layers"]
    nin = len(records[0]["weights"][0])
    nouts = [len(record["weights"]) for record in records]
    mlp = mlp_class(nin, nouts, dropout=model["dropout"])
    for layer, record in zip(mlp.layers, records):
        layer.weights = record["weights"]
        layer.biases = record["biases"]
        for neuron in layer.neurons:
            neuron.activation = normalize_activation(record["activation"])
    if not model["training"]:
        # Unlike `.eval()`, this lets `fit` turn dropout on when the MLP is part of a larger model.
        set_eval_after_fit(list_modules(mlp))
    return mlp


def _compute_checksum(model: ModelRecord) -> str:
    return sha256(json.dumps(model, sort_keys=True).encode()).hexdigest()
