"""The settings that `fit` records."""

import pickle

import pytest

from autograd import Value
from nn import MLP, SGD, History, Module, cross_entropy, fit, squared_error
from tests.support.reference_training import CLASSES, X


def create_model():
    return MLP(3, [4, 3], seed=0)


def test_the_default_settings():
    settings = fit(create_model(), X, CLASSES, epochs=2).settings
    assert (settings.loss, settings.loss_name) == (cross_entropy, "cross_entropy")
    assert settings.optimizer == "Adam"
    expected = {"lr": 1e-3, "weight_decay": 0, "betas": (0.9, 0.999), "eps": 1e-8}
    assert settings.optimizer_options == expected
    assert (settings.epochs, settings.batch_size, settings.shuffle) == (2, 32, True)
    assert (settings.patience, settings.seed, settings.trace) == (None, None, False)


def test_the_settings_are_those_at_the_start_and_repeat_the_run():
    def run(optimizer_options, **options):
        model = create_model()
        optimizer = SGD(model.parameters(), **optimizer_options)

        def halve_rate(epoch, history):
            optimizer.lr /= 2

        return fit(model, X, X, optimizer=optimizer, on_epoch=halve_rate, **options)

    optimizer_options = {"lr": 0.1, "momentum": 0.5, "weight_decay": 0.01}
    history = run(optimizer_options, loss=squared_error, epochs=3, batch_size=5, seed=7)
    settings = pickle.loads(pickle.dumps(history)).settings
    assert (settings.optimizer, settings.optimizer_options) == ("SGD", optimizer_options)
    options = {name: getattr(settings, name) for name in ("loss", "epochs", "batch_size", "seed")}
    assert run(settings.optimizer_options, **options) == history


def test_a_history_of_custom_code_pickles():
    class LocalSGD(SGD):
        def step(self):
            super().step()

    model = create_model()
    loss = lambda logits, target: cross_entropy(logits, target)  # noqa: E731
    history = fit(model, X, CLASSES, loss=loss, optimizer=LocalSGD(model.parameters()), epochs=1)
    restored = pickle.loads(pickle.dumps(history))
    assert (restored, restored.settings) == (history, history.settings)
    assert (history.settings.loss, restored.settings.loss) == (loss, None)
    assert (restored.settings.loss_name, restored.settings.optimizer) == ("custom", None)


def test_a_model_that_stores_its_history_gains_no_parameters():
    class ScaledLoss(Module):
        def __init__(self):
            self.scale = Value(2)

        def __call__(self, logits, target):
            return self.scale * cross_entropy(logits, target)

    model = create_model()
    parameters = model.parameters()
    model.history = fit(model, X, CLASSES, loss=ScaledLoss(), epochs=1)
    assert model.parameters() == parameters


def test_the_settings_do_not_affect_equality():
    history = fit(create_model(), X, CLASSES, epochs=1)
    assert History(history.loss) == history
    assert History(history.loss).settings is None


@pytest.mark.parametrize("baseline_attribute", ["_guess", "_baseline_loss"])
def test_a_pickled_history_keeps_its_baseline(baseline_attribute):
    history = History([1.0])
    del history.settings  # as in release 0.3
    vars(history)[baseline_attribute] = 1.0
    restored = pickle.loads(pickle.dumps(history))
    assert "no better than guessing" in repr(restored)
    assert restored.settings is None
