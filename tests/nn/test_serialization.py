"""`MLP.save` and `MLP.load`."""

import json
import os
import pickle
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest

from autograd import Value
from nn import MLP, binary_cross_entropy, compute_accuracy, diagnose, fit, squared_error
from tests.support.reference_training import get_weights

VERSION_1 = Path(__file__).parents[1] / "compatibility" / "data" / "mlp-version-1.json"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


@pytest.mark.parametrize("activation", ["tanh", "leaky_relu"])
def test_a_round_trip_is_exact_to_the_bit(path, activation):
    model = MLP(3, [4, 2], activation, "sigmoid", dropout=0.25, seed=0).eval()
    model.layers[0].biases = [-0.0, 5e-324, 1.7976931348623157e308, 0.1 + 0.2]
    model.save(str(path))
    loaded = MLP.load(path)
    assert np.array(get_weights(loaded)).tobytes() == np.array(get_weights(model)).tobytes()
    assert (repr(loaded), loaded.training) == (repr(model), False)
    assert [*path.parent.iterdir()] == [path]


@pytest.mark.parametrize(
    ("loss", "fit_targets", "expected"),
    [(squared_error, [0, 1], 0.5), (squared_error, [-1, 1], 1), (binary_cross_entropy, [0, 1], 1)],
)
def test_a_loaded_model_is_scored_as_the_saved_one(path, loss, fit_targets, expected):
    model = MLP(1, [1])
    model.layers[0].weights = [[1]]
    fit(model, [0, 1], fit_targets, loss=loss, lr=0, epochs=1)
    model.save(path)
    loaded = MLP.load(path)
    X, y = [0.2, 0.9], [1, 1]
    assert compute_accuracy(loaded, X, y) == compute_accuracy(model, X, y) == expected
    assert diagnose(loaded, X, y).loss == diagnose(model, X, y, loss=loss).loss


def test_a_version_1_file_still_loads_and_is_what_save_writes(path):
    model = MLP.load(VERSION_1)
    assert repr(model) == "MLP(2 -> 2 relu -> 1 identity, 9 parameters)"
    assert model([1, 2]).data == 6.1
    model.save(path)
    assert path.read_text() == VERSION_1.read_text()


def test_a_failed_save_leaves_the_old_file_whole(path, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    path.write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        MLP(2, [2]).save(path)
    assert path.read_text() == "old"
    assert [*path.parent.iterdir()] == [path]


def test_missing_directories_and_files(path):
    with pytest.raises(FileNotFoundError, match="no directory"):
        MLP(2, [2]).save(path / "model.json")
    with pytest.raises(FileNotFoundError):
        MLP.load(path)


def test_a_subclass_that_only_sets_its_sizes_loads_as_a_plain_mlp(path):
    class Small(MLP):
        def __init__(self):
            super().__init__(2, [3, 1], seed=0)

    Small().save(path)
    assert get_weights(Small.load(path)) == get_weights(Small())


class Skip(MLP):
    def __call__(self, x):
        return super().__call__(x) + x[0]


def create_edited_model(edit):
    model = MLP(2, [2, 1])
    edit(model, *model.layers[0].neurons)
    return model


@pytest.mark.parametrize(
    "model",
    [
        MLP(2, [2, 1], lambda z: z * z),
        Skip(2, [2, 1]),
        create_edited_model(lambda model, a, b: setattr(a, "activation", "tanh")),
        create_edited_model(lambda model, a, b: setattr(a, "b", b.b)),
        create_edited_model(lambda model, a, b: setattr(model, "scale", Value(1))),
    ],
)
def test_a_model_that_the_file_cannot_hold_is_refused(model, path):
    with pytest.raises(ValueError, match="pickle"):
        model.save(path)
    assert not path.exists()


def edit_with_valid_checksum(old, new):
    content = json.loads(VERSION_1.read_text().replace(old, new))
    content["sha256"] = sha256(json.dumps(content["model"], sort_keys=True).encode()).hexdigest()
    return json.dumps(content).encode()


VALID_FILE = VERSION_1.read_bytes()
BAD_FILES = {
    "empty": (b"", "not JSON"),
    "cut short": (VALID_FILE[:-20], "not JSON"),
    "pickle": (pickle.dumps([1.0]), "not JSON"),
    "nested": (b"[" * 100_000, "not JSON"),
    "a list": (b"[1]", "not a stepgrad model"),
    "foreign": (b'{"format": "other"}', "not a stepgrad model"),
    "newer": (VALID_FILE.replace(b'"version": 1', b'"version": 2'), "Upgrade"),
    "no version": (VALID_FILE.replace(b'"version": 1,', b""), "damaged"),
    "a changed digit": (VALID_FILE.replace(b"5.0", b"6.0"), "checksum"),
    "nan": (edit_with_valid_checksum("5.0", "NaN"), "damaged"),
    "huge": (edit_with_valid_checksum("5.0", "9" * 400), "damaged"),
    "shape": (edit_with_valid_checksum("5.0", "5.0, 1.0"), "damaged"),
    "activation": (edit_with_valid_checksum("relu", "eval"), "damaged"),
    "no biases": (edit_with_valid_checksum("biases", "b"), "damaged"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_files(name, path):
    content, message = BAD_FILES[name]
    path.write_bytes(content)
    with pytest.raises(ValueError, match=message):
        MLP.load(path)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_saving_over_a_file_keeps_its_mode(path):
    path.touch(mode=0o600)
    MLP(2, [1]).save(path)
    assert path.stat().st_mode & 0o777 == 0o600
