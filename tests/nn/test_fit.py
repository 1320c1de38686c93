"""What `fit` does around its loop: seeds, state, early stopping, interruptions and its bar."""

import io
import itertools
import re
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from autograd import UndefinedError, Value
from nn import (
    MLP,
    SGD,
    Adam,
    History,
    Module,
    SlowPathWarning,
    cross_entropy,
    fit,
    predict,
    squared_error,
)
from tests.support.reference_training import (
    CLASSES,
    REGRESSION_TARGETS,
    X,
    assert_close,
    get_weights,
    run_plain_loop,
    wrap_as_custom,
)

on_both_backends = pytest.mark.parametrize(
    "loss",
    [cross_entropy, wrap_as_custom(cross_entropy)],
    ids=["arrays", "plain"],
)


def create_model(**options):
    return MLP(3, [6, 3], seed=0, **options)


@on_both_backends
def test_the_defaults_are_adam_and_shuffled_batches_of_32(loss):
    model, reference, many, classes = (
        create_model(),
        create_model(),
        np.vstack([X, -X]),
        np.tile(CLASSES, 2),
    )
    history = fit(model, many, classes, loss=loss, epochs=2, seed=5)
    options = {"optimizer": Adam(reference.parameters()), "epochs": 2, "batch_size": 32, "seed": 5}
    assert_close(history.loss, run_plain_loop(reference, many, classes, **options))
    assert_close(get_weights(model), get_weights(reference))
    assert history.val_loss == []
    assert repr(history).startswith(f"History(2 epochs, loss {history.loss[-1]:.4g}")


def test_lr_is_the_rate_of_the_default_optimizer():
    model, reference, options = (
        create_model(),
        create_model(),
        {"epochs": 2, "batch_size": 8, "seed": 0},
    )
    fit(model, X, CLASSES, lr=0.05, **options)
    run_plain_loop(reference, X, CLASSES, optimizer=Adam(reference.parameters(), 0.05), **options)
    assert_close(get_weights(model), get_weights(reference))


def test_a_seed_fixes_the_order_and_the_dropout_on_either_path():
    def run(seed, loss=cross_entropy):
        model = create_model(dropout=0.3)
        for _ in range(np.random.default_rng().integers(9)):
            model(X[0])  # moves the model's own generator on
        fit(model, X, CLASSES, loss=loss, epochs=2, batch_size=4, seed=seed)
        return get_weights(model)

    assert run(1) == run(1) != run(2)
    assert_close(run(1), run(1, wrap_as_custom(cross_entropy)))


@on_both_backends
@pytest.mark.parametrize(
    "create_optimizer", [partial(SGD, lr=0.1, momentum=0.9), partial(Adam, lr=0.01)]
)
def test_optimizer_state_carries_over_between_fits_and_manual_steps(loss, create_optimizer):
    mixed, reference = create_model(), create_model()
    options = {
        "optimizer": create_optimizer(mixed.parameters()),
        "epochs": 1,
        "batch_size": 8,
        "loss": loss,
    }
    for method in (partial(fit, shuffle=False), run_plain_loop) * 2:
        method(mixed, X, CLASSES, **options)
    run_plain_loop(
        reference,
        X,
        CLASSES,
        optimizer=create_optimizer(reference.parameters()),
        epochs=4,
        batch_size=8,
    )
    assert_close(get_weights(mixed), get_weights(reference))


@on_both_backends
@pytest.mark.parametrize("subset", [slice(24), slice(24, None), slice(None, None, -3)])
def test_only_the_optimizers_parameters_train(loss, subset):
    model, reference, options = (
        create_model(),
        create_model(),
        {"epochs": 2, "batch_size": 8, "seed": 0, "loss": loss},
    )
    for method, network in ((fit, model), (run_plain_loop, reference)):
        method(
            network, X, CLASSES, optimizer=SGD(network.parameters()[subset], 0.1, 0, 0.1), **options
        )
    assert_close(get_weights(model), get_weights(reference))
    assert (
        np.delete(get_weights(model), subset) == np.delete(get_weights(create_model()), subset)
    ).all()


@on_both_backends
@pytest.mark.parametrize("trace", [False, True])
def test_an_optimizer_with_its_own_step(loss, trace):
    class Clipped(SGD):
        def step(self):
            for p in self.params:
                p.grad = min(max(p.grad, -0.05), 0.05)
            super().step()
            self.lr *= 0.9

    model, reference, options = (
        create_model(),
        create_model(),
        {"epochs": 2, "batch_size": 8, "seed": 0, "loss": loss},
    )
    for method, network in ((partial(fit, trace=trace), model), (run_plain_loop, reference)):
        method(network, X, CLASSES, optimizer=Clipped(network.parameters(), 0.5), **options)
    assert_close(get_weights(model), get_weights(reference))


@on_both_backends
@pytest.mark.parametrize("was_training", [True, False])
def test_dropout_is_on_only_for_training(loss, was_training):
    model = create_model(dropout=0.5) if was_training else create_model(dropout=0.5).eval()
    options = {"optimizer": SGD(model.parameters(), lr=0), "validation": (X, CLASSES), "seed": 0}
    history = fit(model, X, CLASSES, loss=loss, epochs=2, **options)
    without = np.mean([*map(cross_entropy, predict(create_model(), X), CLASSES)])
    assert_close(history.val_loss, [without, without])
    assert abs(history.loss[0] - without) > 0.01
    for rows in (X, X[:2]):
        assert_close(predict(model, rows), predict(create_model(), rows))
    assert_close([z.data for z in model(X[0])], predict(model, X)[0])
    assert fit(model, X, CLASSES, loss=loss, epochs=2, **options).loss == history.loss


@pytest.mark.parametrize("trace", [False, True])
def test_a_part_in_eval_stays_so_from_one_fit_to_the_next(trace):
    class Two(Module):
        def __init__(self, dropout):
            self.first, self.second = (
                create_model(dropout=0.5),
                create_model(dropout=dropout).eval(),
            )

        def __call__(self, x):
            return self.second(self.first(x))

    model, reference = Two(0.5), Two(0)
    for each in (model, reference, model, reference):
        history = fit(
            each,
            X,
            CLASSES,
            epochs=1,
            optimizer=SGD(each.parameters(), 0.1),
            trace=trace,
            shuffle=False,
        )
    assert_close(get_weights(model), get_weights(reference))
    assert not model.first.training
    assert history.loss != fit(reference, X, CLASSES, epochs=1, shuffle=False).loss


def test_predict_leaves_the_mode_as_it_was():
    model = create_model(dropout=0.5)
    assert_close(predict(model, X), predict(create_model(), X))
    assert model.training


@on_both_backends
def test_fit_leaves_the_gradients_as_they_were(loss):
    model = create_model()
    cross_entropy(model(X[0]), 0).backward()
    before = [p.grad for p in model.parameters()]
    fit(model, X, CLASSES, loss=loss, optimizer=SGD(model.parameters()[:9], 0.1), epochs=1)
    assert [p.grad for p in model.parameters()] == before


@pytest.mark.parametrize("path", ["arrays", "plain", "trace"])
def test_on_epoch_sees_the_weights_and_may_change_anything(path):
    def run(method):
        model, seen, settings = create_model(dropout=0.2), [], {"scale": 1.0}
        optimizer = SGD(model.parameters()[4:], 0.1, momentum=0.5)

        def custom_loss(z, y):
            return settings["scale"] * cross_entropy(z, y)

        def on_epoch(epoch, history):
            seen.append([epoch, history.loss[-1], *get_weights(model)])
            seen[-1] += [p.grad for p in optimizer.params]
            model.layers[0].weights = model.layers[0].weights * 0.9  # some of them are frozen
            model.layers[0].neurons[epoch].activation = "tanh"
            model.dropout += 0.1
            optimizer.lr /= 2
            settings["scale"] += 1

        loss = cross_entropy if path == "arrays" else custom_loss
        method(model, on_epoch, loss=loss, optimizer=optimizer, batch_size=8)
        return [*np.ravel(seen), *get_weights(model)]

    def train_with_fit(model, on_epoch, **options):
        options |= {"trace": path == "trace", "shuffle": False}
        fit(model, X, CLASSES, epochs=3, on_epoch=on_epoch, **options)

    def train_with_loop(model, on_epoch, **options):
        for epoch in (1, 2, 3):
            on_epoch(epoch, History(run_plain_loop(model, X, CLASSES, epochs=1, **options)))

    assert_close(run(train_with_fit), run(train_with_loop))


def test_on_epoch_has_dropout_off_and_its_error_keeps_the_progress():
    def on_epoch(epoch, history):
        assert_close([z.data for z in model(X[0])], predict(model, X)[0])
        raise ZeroDivisionError

    model, reference = create_model(dropout=0.5), create_model(dropout=0.5)
    with pytest.raises(ZeroDivisionError):
        fit(model, X, CLASSES, epochs=3, seed=0, on_epoch=on_epoch)
    fit(reference, X, CLASSES, epochs=1, seed=0)
    assert get_weights(model) == get_weights(reference)


@on_both_backends
@pytest.mark.parametrize("patience", [3, 100])
def test_early_stopping_restores_the_best_weights(loss, patience):
    model, noisy = create_model(), np.where(np.arange(23) % 3, CLASSES, 0)
    options = {"optimizer": Adam(model.parameters(), 0.1), "validation": (X, noisy), "seed": 0}
    history = fit(model, X, CLASSES, loss=loss, epochs=25, patience=patience, **options)
    best = np.argmin(history.val_loss)
    assert 0 < best < 20
    assert len(history.loss) == len(history.val_loss) == min(25, best + 1 + patience)
    assert_close(np.mean([*map(cross_entropy, predict(model, X), noisy)]), history.val_loss[best])


@on_both_backends
@pytest.mark.parametrize("trace", [False, True])
def test_ctrl_c_keeps_the_progress(loss, trace):
    class Interrupted(SGD):
        steps = 0

        def update(self, weights, gradient):
            if self.steps == 2:
                raise KeyboardInterrupt
            self.steps += 1
            super().update(weights, gradient)

    model, reference, options = (
        create_model().eval(),
        create_model(),
        {"epochs": 1, "batch_size": 8, "loss": loss},
    )
    with pytest.raises(KeyboardInterrupt):
        optimizer = Interrupted(model.parameters(), 0.1)
        fit(model, X, CLASSES, optimizer=optimizer, shuffle=False, trace=trace, **options)
    run_plain_loop(
        reference, X[:16], CLASSES[:16], optimizer=SGD(reference.parameters(), 0.1), **options
    )
    assert_close(get_weights(model), get_weights(reference))
    assert not model.training


@pytest.mark.parametrize("loss", [squared_error, wrap_as_custom(squared_error)])
@pytest.mark.parametrize(("lr", "batch_size"), [(2, 23), (50, 1), (1e300, 8)])
def test_divergence_names_the_epoch_and_undoes_it(loss, lr, batch_size):
    def run(model, epochs):
        optimizers.append(SGD(model.parameters(), lr, momentum=0.1))
        options = {"optimizer": optimizers[-1], "batch_size": batch_size, "shuffle": False}
        fit(model, X, REGRESSION_TARGETS, loss=loss, epochs=epochs, **options)

    optimizers = []
    model, reference = (MLP(3, [4, 1], "identity", seed=0) for _ in range(2))
    with pytest.raises(ArithmeticError, match=r"(?s)epoch \d+.*learning rate") as error:
        run(model, 50)
    run(reference, int(str(error.value).split()[4].strip(",")) - 1)
    assert get_weights(model) == get_weights(reference)
    np.testing.assert_equal(optimizers[0].state, optimizers[1].state)


@pytest.mark.parametrize("loss", [squared_error, wrap_as_custom(squared_error)])
@pytest.mark.parametrize(
    ("input_scale", "target_scale", "lr", "expected_names"),
    [(1, 1e8, 0.01, ["y"]), (1e4, 1, 0.01, ["X"]), (1e4, 1e8, 0.01, ["X", "y"]), (1, 1, 50, [])],
)
def test_divergence_names_the_data_that_is_large(
    loss, input_scale, target_scale, lr, expected_names
):
    model = MLP(3, [4, 1], "identity", seed=0)
    options = {"loss": loss, "optimizer": SGD(model.parameters(), lr), "batch_size": 8, "seed": 0}
    with pytest.raises(UndefinedError, match="learning rate") as error:
        fit(model, X * input_scale, REGRESSION_TARGETS * target_scale, epochs=50, **options)
    assert re.findall(r"(\w+) has entries as large as", str(error.value)) == expected_names


def test_divergence_does_not_name_large_class_indices():
    model = MLP(3, [2, 200], "identity", seed=0)
    with pytest.raises(UndefinedError, match=r"diverged\. Lower the learning rate"):
        fit(model, X, CLASSES + 190, optimizer=SGD(model.parameters(), 1e200), epochs=5)


def test_large_targets_are_not_mistaken_for_divergence():
    model, options = MLP(3, [4, 1], dropout=0.2, seed=0), {"epochs": 2, "batch_size": 1}
    reference, prices = MLP(3, [4, 1], dropout=0.2, seed=0), np.arange(23) * 1e6
    fit(model, X, prices, loss=squared_error, shuffle=False, **options)
    run_plain_loop(
        reference, X, prices, loss=squared_error, optimizer=Adam(reference.parameters()), **options
    )
    assert_close(get_weights(model), get_weights(reference))


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def set_clock_step(monkeypatch):
    """Sets the seconds that pass at each reading of the clock."""
    return lambda step: monkeypatch.setattr(
        "nn.progress.monotonic", partial(next, itertools.count(0, step))
    )


@pytest.mark.parametrize(
    ("stream", "progress", "step", "shown"),
    [
        (Terminal, True, 10, True),
        (Terminal, True, 1e-6, False),
        (Terminal, False, 10, False),
        (io.StringIO, True, 10, False),
    ],
)
def test_on_arrays_the_bar_shows_only_for_a_long_run_in_a_terminal(
    monkeypatch, set_clock_step, stream, progress, step, shown
):
    set_clock_step(step)
    monkeypatch.setattr("sys.stderr", output := stream())
    fit(create_model(), X, CLASSES, epochs=3, progress=progress, validation=(X, CLASSES))
    text = output.getvalue()
    assert ("100%" in text and "epoch 3/3, loss=" in text) if shown else not text


@pytest.mark.parametrize("progress", [True, False])
def test_a_slow_run_warns_once_and_shows_its_bar_anywhere(capsys, set_clock_step, progress):
    set_clock_step(0.1)
    options = {
        "loss": wrap_as_custom(cross_entropy),
        "validation": (X, CLASSES),
        "progress": progress,
    }
    with pytest.warns(SlowPathWarning, match="about 14 seconds.*trace=True") as caught:
        fit(create_model(), X, CLASSES, epochs=3, on_epoch=lambda *_: None, **options)
    assert [warning.filename for warning in caught] == [__file__]
    assert ("100%" in capsys.readouterr().err) == progress


def test_a_slow_run_trains_without_standard_error(monkeypatch, set_clock_step):
    set_clock_step(1)
    monkeypatch.setattr("sys.stderr", None)
    with pytest.warns(SlowPathWarning):
        history = fit(create_model(), X, CLASSES, loss=wrap_as_custom(cross_entropy), epochs=2)
    assert len(history.loss) == 2


def test_predict_warns_only_if_it_will_be_slow(set_clock_step, recwarn):
    for step, warnings in ((0.1, 0), (1, 1)):
        set_clock_step(step)
        predict(create_model(activation=lambda z: z), X)
        assert [each.category for each in recwarn] == [SlowPathWarning] * warnings


def test_digits():
    pixels, digits = load_digits(return_X_y=True)
    X, X_test, y, y_test = train_test_split(pixels / 16, digits, test_size=0.25, random_state=0)
    model = MLP(64, [32, 10], seed=0)
    history = fit(model, X, y, optimizer=Adam(model.parameters(), 0.01), epochs=60, seed=0)
    assert history.loss[-1] < 0.01
    assert (predict(model, X_test).argmax(axis=1) == y_test).mean() >= 0.96


class SignDescent:
    """Each weight takes a step of the same size, against the sign of its gradient."""

    def __init__(self, params, lr):
        self.params, self.lr = params, lr

    def zero_grad(self):
        for p in self.params:
            p.grad = 0.0

    def step(self):
        for p in self.params:
            p.data -= self.lr * np.sign(p.grad)


def create_closure_optimizer(params, lr):
    hidden = SignDescent(params, lr)
    return SimpleNamespace(zero_grad=lambda: hidden.zero_grad(), step=lambda: hidden.step())


def create_wrapper_optimizer(params, lr):
    inner = Adam(params, lr)
    return SimpleNamespace(inner=inner, zero_grad=inner.zero_grad, step=inner.step)


@pytest.mark.parametrize("trace", [False, True])
@pytest.mark.parametrize(
    "create_optimizer", [SignDescent, create_closure_optimizer, create_wrapper_optimizer]
)
def test_anything_with_zero_grad_and_step_is_an_optimizer(create_optimizer, trace):
    def run(method):
        model, scale = create_model(activation="tanh"), Value(1)  # only the loss uses the scale
        options = {"loss": lambda z, y: scale * cross_entropy(z, y), "batch_size": 8, "seed": 0}
        optimizer = create_optimizer([*model.parameters()[4:], scale], 0.01)
        method(model, X, CLASSES, optimizer=optimizer, epochs=3, **options)
        assert scale.data < 0.95
        return [*get_weights(model), scale.data]

    assert_close(
        run(partial(fit, trace=trace, validation=(X, CLASSES), patience=5)), run(run_plain_loop)
    )


def test_an_optimizer_of_your_own_runs_on_arrays_only_with_trace(monkeypatch):
    model = create_model()
    options = {"optimizer": SignDescent(model.parameters(), 0.02), "epochs": 30, "seed": 0}
    monkeypatch.delattr("nn.runner.ModelRunner.run_eagerly")
    assert fit(model, X, CLASSES, trace=True, **options).loss[-1] < 0.3
    with pytest.raises(AttributeError, match="run_eagerly"):
        fit(model, X, CLASSES, **options)


@pytest.mark.parametrize("create_optimizer", [SignDescent, create_closure_optimizer])
def test_an_epoch_that_fails_is_undone_for_any_optimizer(create_optimizer):
    model = create_model()
    with pytest.raises(ArithmeticError, match="epoch 1"):
        fit(
            model,
            X,
            CLASSES,
            optimizer=create_optimizer(model.parameters(), 1e200),
            epochs=1,
            batch_size=8,
        )
    assert get_weights(model) == get_weights(create_model())
    assert not any(p.grad for p in model.parameters())
