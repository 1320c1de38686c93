"""The user's own code runs once for each example, just as in the plain loop."""

import math
import random
import threading
import weakref
from collections import deque, namedtuple
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial, wraps
from logging import getLogger
from types import SimpleNamespace
from typing import TypeVar

import numpy as np
import pandas as pd
import pytest

from autograd import Value
from nn import MLP, SGD, Adam, Layer, Module, Neuron, cross_entropy, fit, predict, squared_error
from tests.support.reference_training import (
    CLASSES,
    REGRESSION_TARGETS,
    X,
    get_weights,
    run_plain_loop,
)


def guarded_log(m, x, h):
    try:
        return h + math.log(x[0]) / 10
    except Exception:
        return h


def subtract_running_mean(m, x, h):
    m.mean = 0.9 * m.mean + 0.1 * h.data if m.training else m.mean
    return h - m.mean


def clip_a_weight(m, x, h):
    m.k.data = min(m.k.data, 0.51)
    return h * m.k


UNTRACEABLE_STEPS = [
    guarded_log,
    subtract_running_mean,
    clip_a_weight,
    lambda m, x, h: h * (1 + len(m.calls) // 10 % 2),
    lambda m, x, h: h + m.rng.gauss(0, 0.1),
    lambda m, x, h: h * m.k if x[1] > 0 else -h,
    lambda m, x, h: max(h, m.k),
    lambda m, x, h: h * m.k.data + m.k.grad,
    lambda m, x, h: h / 2 if isinstance(x[0], float) else h,
    lambda m, x, h: h * len(2 * x) / 3,
    lambda m, x, h: h * [1, 2][int(x[2]) % 2],
    lambda m, x, h: h * {X[5, 0]: 2}.get(x[0], 1),
]


class Untraceable(Module):
    def __init__(self, seed):
        self.rng, self.calls, self.mean, self.k = random.Random(seed), [], 0.0, Value(0.5)
        self.net = MLP(3, [3, 3], "tanh", dropout=self.rng.choice([0, 0.3]), seed=seed)
        self.steps = [self.rng.choices(UNTRACEABLE_STEPS, k=2) for _ in range(3)]

    def __call__(self, x):
        self.calls.append(("model", type(x), *x, self.training))
        pairs = zip(self.net(x), self.steps)
        return [second(self, x, first(self, x, h)) for h, (first, second) in pairs]

    def loss(self, z, y):
        self.calls.append(("loss", type(y), y))
        return cross_entropy(z, y) + (0.1 * z[y] if self.rng.random() > 0.5 else 0)


@pytest.mark.parametrize("seed", range(60))
def test_fit_and_predict_are_the_plain_loop_call_for_call(seed):
    rng = random.Random(seed)
    container = rng.choice([np.asarray, np.ndarray.tolist])
    data, make = (container(X), container(CLASSES)), rng.choice([partial(SGD, momentum=0.5), Adam])
    options = {"epochs": 2, "batch_size": rng.choice([1, 8, 100])}
    model, reference = Untraceable(seed), Untraceable(seed)
    optimizer = make(model.parameters(), 0.02)
    history = fit(model, *data, loss=model.loss, optimizer=optimizer, shuffle=False, **options)
    losses = run_plain_loop(
        reference,
        *data,
        loss=reference.loss,
        optimizer=make(reference.parameters(), 0.02),
        **options,
    )
    assert history.loss == losses
    assert get_weights(model) == get_weights(reference)
    reference.eval().zero_grad()
    assert predict(model, data[0]).tolist() == [[z.data for z in reference(x)] for x in data[0]]
    assert model.calls == reference.calls


def test_validation_adds_one_call_for_each_of_its_rows():
    model = Untraceable(0)
    fit(model, X, CLASSES, loss=model.loss, epochs=2, validation=(X[:5], CLASSES[:5]))
    modes = [call[-1] for call in model.calls if call[0] == "model"]
    assert modes == ([True] * 23 + [False] * 5) * 2


class Function(Module):
    def __init__(self, function):
        self.function, self.w = function, Value(1)

    def __call__(self, x):
        return self.w * self.function(x)


@pytest.mark.parametrize(
    ("rows", "function", "expected"),
    [
        (np.array([[1, 2]]), lambda x: [5, 7][x[0]], 7),
        (np.array([[1.0, 2.0]]), lambda x: sum(2 * x / 4), 1.5),
        (pd.DataFrame([[1, 2]], index=[9]), lambda x: sum(2 * x / 4), 1.5),
        ([(1, 2)], lambda x: {(1, 2): 4}[x], 4),
        ([[-999.0]], lambda x: 0.0 if isinstance(x[0], float) and x[0] == -999 else x[0], 0),
        ([3], lambda x: (2 * x)[0], 6),
    ],
)
def test_the_rows_are_those_of_the_loop(rows, function, expected):
    assert predict(Function(function), rows).tolist() == [expected]


@pytest.mark.parametrize(
    "y",
    [
        REGRESSION_TARGETS[:, None],
        pd.DataFrame(REGRESSION_TARGETS),
        REGRESSION_TARGETS[:, None].tolist(),
    ],
)
def test_one_column_of_targets_gives_numbers(y):
    seen = []
    fit(Neuron(3), X, y, loss=lambda z, t: seen.append(t) or z, epochs=1, shuffle=False)
    assert np.array_equal(seen, REGRESSION_TARGETS)


@pytest.mark.parametrize("trace", [False, True])
@pytest.mark.parametrize("kind", [np.array, list])
def test_a_model_that_edits_its_input_leaves_the_data_alone(kind, trace):
    class Halving(Neuron):
        def __call__(self, x):
            x[0] = x[0] / 2
            return super().__call__(x)

    rows = kind([[2.0], [4.0]])
    model = Halving(1, "identity", seed=0)
    fit(model, rows, [1, 2], loss=squared_error, epochs=3, trace=trace)
    [w], b = model.w, model.b
    assert predict(model, rows, trace=trace) == pytest.approx([w.data * k + b.data for k in (1, 2)])
    assert np.array_equal(rows, [[2], [4]])


def test_predict_turns_dropout_off_for_its_own_thread_only():
    class ModeReporter(Module):
        def __call__(self, x):
            with ThreadPoolExecutor() as pool:
                elsewhere = pool.submit(lambda: self.training).result()
            return [float(self.training), float(elsewhere)]

    model = ModeReporter()
    assert predict(model, [0]).tolist() == [[0, 1]]
    assert vars(model) == {}


def test_predict_turns_off_a_training_flag_that_a_subclass_declares():
    @dataclass
    class Flagged(Module):
        training: bool = True

        def __call__(self, x):
            return float(self.training)

    model = Flagged()
    assert predict(model, [0]).tolist() == [0]
    assert model.training


def record_modes_in_fit(first, second, prepare):
    class Both(Module):
        def __call__(self, x):
            seen.add((first.training, second.training))
            return self.parts[0](x) + self.parts[1](x)

    model, seen = Both(), set()
    model.parts = first, second
    prepare(model)
    fit(model, X, X[:, 0], loss=squared_error, epochs=1)
    return seen


def test_only_the_head_trains_after_eval_and_then_train_on_the_head():
    body, head = MLP(3, [2, 1]), MLP(3, [2, 1])
    assert record_modes_in_fit(body, head, lambda model: (model.eval(), head.train())) == {
        (False, True)
    }


def test_a_model_saved_after_fit_trains_with_dropout_as_a_part(tmp_path):
    model = MLP(3, [2, 1], dropout=0.5)
    fit(model, X, X[:, 0], loss=squared_error, epochs=1)
    model.save(tmp_path / "model.json")
    loaded = MLP.load(tmp_path / "model.json")
    assert record_modes_in_fit(model, loaded, lambda model: None) == {(True, True)}


@pytest.mark.parametrize("loss", [squared_error, lambda y_hat, y: (y_hat - y) ** 2 / 2])
def test_on_epoch_may_change_the_data(loss):
    model, rows, targets = Neuron(1, "identity"), [[0.0]], [2.0]

    def add_an_example(epoch, history):
        rows.append([0.0])
        targets.append(4.0)

    options = {"optimizer": SGD(model.parameters(), 0), "on_epoch": add_an_example}
    assert fit(model, rows, targets, loss=loss, epochs=2, **options).loss == [2, 5]


def test_pythons_seed_repeats_a_whole_run():
    def run():
        random.seed(0)
        return fit(MLP(3, [4, 1], dropout=0.2), X, X[:, 0], loss=squared_error, epochs=2).loss

    assert run() == run()


def test_validation_targets_in_another_order_are_refused():
    y = pd.DataFrame(X[:, :2], columns=["a", "b"])
    with pytest.raises(ValueError, match="'b' of validation y"):
        fit(MLP(3, [2]), X, y, loss=squared_error, epochs=1, validation=(X, y[["b", "a"]]))


def test_threads_keep_what_they_share():
    shared = SimpleNamespace(results=[])

    def loss(z, y):
        return cross_entropy(z, y) * (len(shared.results) >= 0)

    def work():
        for _ in range(4):
            model = MLP(3, [3], seed=0)
            shared.results.append(fit(model, X, CLASSES, loss=loss, epochs=2, seed=0).loss)

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert shared.results == [shared.results[0]] * 16


def append_action(function, action):
    @wraps(function)
    def wrapper(*arguments):
        result = function(*arguments)
        action()
        return result

    return wrapper


class CustomLayer(Layer):
    def __call__(self, x):
        return [2 * h for h in super().__call__(x)]


def decay_dropout(model):
    model.dropout *= 0.9


CHANGES = {
    "step": lambda m, o, patch: patch(o, "step", append_action(o.step, partial(decay_dropout, m))),
    "update": lambda m, o, patch: patch(
        o, "update", append_action(o.update, partial(decay_dropout, m))
    ),
    "zero_grad": lambda m, o, patch: patch(
        o, "zero_grad", append_action(o.zero_grad, partial(decay_dropout, m))
    ),
    "SGD.step": lambda m, o, patch: patch(
        SGD, "step", append_action(SGD.step, partial(decay_dropout, m))
    ),
    "MLP.__call__": lambda m, o, patch: patch(
        MLP, "__call__", append_action(MLP.__call__, partial(decay_dropout, m))
    ),
    "a subclass": lambda m, o, patch: m.layers.append(CustomLayer(3, 3, seed=0)),
    "a function": lambda m, o, patch: m.layers.insert(0, lambda x: [max(v, 0) for v in x]),
    "an activation": lambda m, o, patch: patch(
        m.layers[0].neurons[1], "activation", lambda z: max(z, 0)
    ),
    "a tied weight": lambda m, o, patch: patch(m.layers[1].neurons[0], "b", 2 * o.params[0]),
}


@pytest.mark.parametrize("name", CHANGES)
def test_any_change_to_the_librarys_parts_is_honoured(name, monkeypatch):
    def run(method):
        model = MLP(3, [4, 3], dropout=0.5, seed=0)
        optimizer = SGD(model.parameters(), 0.1)
        with monkeypatch.context() as patch:
            CHANGES[name](model, optimizer, patch.setattr)
            method(model, X, CLASSES, optimizer=optimizer, epochs=2, batch_size=8)
        return get_weights(model)

    assert run(partial(fit, shuffle=False)) == run(run_plain_loop)


def test_the_plain_loop_keeps_the_callers_numpy_settings():
    model = Function(lambda x: np.where(x[0] > 0, np.sqrt(x[0]), 1))
    with np.errstate(invalid="ignore"):
        assert fit(model, X, REGRESSION_TARGETS, loss=squared_error, epochs=1).loss


class Plain:
    def __init__(self, k):
        self.k = k


@dataclass(slots=True, frozen=True)
class Slotted:
    k: Value


@pytest.mark.parametrize("container", [Plain, Slotted, lambda k: SimpleNamespace(k=k)])
def test_a_value_in_a_plain_object_is_trained(container):
    model = Function(lambda x: model.scale.k * x[0])
    model.scale = container(Value(1))
    assert model.parameters() == [model.w, model.scale.k]
    fit(model, X, REGRESSION_TARGETS, loss=squared_error, epochs=1)
    assert model.scale.k.data != 1


def test_parameters_are_found_at_any_depth_but_not_in_the_rest_of_the_program(monkeypatch):
    model, deep, unrelated = Function(None), Value(2), Value(3)
    model.chain = deque([deep])
    for _ in range(5000):
        model.chain = Plain(model.chain)
    model.others = [
        getLogger(__name__),
        math,
        type("Kind", (), {"k": unrelated}),
        lambda: unrelated,
        model,
    ]
    for other in model.others[0:4]:
        monkeypatch.setattr(other, "unrelated", unrelated, raising=False)
    assert model.parameters() == [model.w, deep]


def test_a_replaced_weight_is_no_longer_a_parameter():
    neuron = Neuron(1)
    neuron([1])
    neuron.w = [Value(2)]
    assert neuron.parameters() == [neuron.w[0], neuron.b]


@pytest.mark.parametrize("trace", [False, True])
@pytest.mark.parametrize("kind", [np.uint8, np.int8, np.uint16, np.uint64])
@pytest.mark.parametrize("convert", [np.array, pd.DataFrame, list, lambda a: [*map(tuple, a)]])
def test_narrow_integers_do_not_wrap_round(convert, kind, trace):
    rows = convert(np.array([[0], [100]], dtype=kind))
    model = Function(lambda x: (x[0] - 128) * 400)
    assert predict(model, rows, trace=trace).tolist() == [-51_200, -11_200]
    options = {"loss": lambda z, y: z * 0 + (y - 128) * 2, "epochs": 1, "trace": trace}
    assert fit(model, rows, rows, **options).loss == [-156]


@pytest.mark.parametrize(
    "row_type", [list, tuple, namedtuple("Row", "a b")._make, partial(np.array, dtype=object)]
)
def test_a_narrow_integer_beside_a_float_does_not_wrap_round(row_type):
    rows = [row_type([np.uint8(0), 0.5])]
    assert predict(Function(lambda x: x[0] - 128), rows).tolist() == [-128]


def test_unrelated_objects_in_a_model_do_not_matter():
    model = Function(None)
    model.others = [weakref.proxy(Plain(1)), TypeVar("T"), Future(), np.random.default_rng(0)]
    assert model.parameters() == [model.w]


def test_a_loss_object_is_never_asked_whether_it_equals_a_builtin_one():
    class Weighted:
        def __eq__(self, other):
            raise AssertionError

        def __call__(self, logits, target):
            return 2 * cross_entropy(logits, target)

    losses = [
        fit(MLP(3, [3], seed=0), X, CLASSES, loss=loss, epochs=1, batch_size=len(X)).loss[0]
        for loss in (cross_entropy, Weighted())
    ]
    assert losses[1] == pytest.approx(2 * losses[0])
