"""`trace=True` fails loudly, and changes nothing, when the user's promise does not hold."""

import copy
import math
import random
import threading
from contextlib import suppress

import numpy as np
import pytest

from autograd import Value, define_op, dot
from nn import MLP, SGD, Layer, Module, cross_entropy, fit, predict
from nn.vectorize import Program
from tests.support.reference_training import CLASSES, X, assert_close, get_weights, run_plain_loop


class Scaled(Module):
    """A layer, times a factor that each test works out in its own way."""

    def __init__(self, factor):
        self.factor, self.layer, self.k = factor, Layer(3, 3, "tanh", seed=0), Value(0.5)
        self.rng, self.old = random.Random(0), 2 * self.k

    def __call__(self, x):
        factor = self.factor(self, x)
        return [factor * h for h in self.layer(x)]


def suppress_branch_error(m, x):
    with suppress(BaseException):
        return 2 if x[0] > 100 else 1
    return 1


def suppress_logarithm_error(m, x):
    with suppress(Exception):
        return math.log(abs(x[0]))
    return 0.0


branching = define_op("branching", lambda m, x: x if x > 0 else 0.0, lambda m, out, x: [x > 0])
norm = define_op(
    "norm", lambda m, a, b: m.sqrt(a * a + b * b), lambda m, _, *ab: [*(ab / np.linalg.norm(ab))]
)
USER_LINE = r"test_trace\.py, line \d+:\n.*"
MISMATCH_MESSAGE = "does not do the same each time"
FAULTS = {
    "if": (lambda m, x: 2 if x[0] > 1 else 1, rf"branches.*{USER_LINE}2 if x\[0\] > 1.*\n.*relu"),
    "max": (lambda m, x: max(m.k, x[0]), rf"{USER_LINE}max\(m.k"),
    "==": (lambda m, x: 100 if x[0] == x[1] else 1, rf"branches.*{USER_LINE}x\[0\] == x\[1\]"),
    "!=": (lambda m, x: 1 + (2 * x[0] != x[1] + 1), rf"branches.*{USER_LINE}!= x"),
    "== a weight": (lambda m, x: 1 + (m.k == x[1]), rf"branches.*{USER_LINE}m\.k == x"),
    "in": (lambda m, x: 1 + (x[0] in list(x[1:])), rf"branches.*{USER_LINE}in list"),
    ".data": (lambda m, x: m.k * m.k.data, rf"{USER_LINE}m\.k\.data"),
    ".weights": (lambda m, x: m.layer.weights.sum(), rf"{USER_LINE}weights\.sum"),
    "assigning": (lambda m, x: setattr(m.k, "data", 1) or 1, rf"assigns.*{USER_LINE}setattr"),
    "a caught branch": (suppress_branch_error, rf"{USER_LINE}> 100"),
    "math": (lambda m, x: math.cos(x[0]), rf"plain numbers.*{USER_LINE}math\.cos"),
    "an index": (lambda m, x: [1, 2][int(x[0]) % 2], rf"plain numbers.*{USER_LINE}int"),
    "a caught error": (suppress_logarithm_error, MISMATCH_MESSAGE),
    "a type": (lambda m, x: 1 + (isinstance(x[2], float) and x[2] == X.min()), MISMATCH_MESSAGE),
    "noise": (lambda m, x: m.rng.gauss(1, 0.1), MISMATCH_MESSAGE),
    "an op that branches": (lambda m, x: branching(m.k * x[0]), "fails on arrays"),
}
ONLY_IN_TRAINING = {
    "a copied weight": (lambda m, x: copy.copy(m.k), MISMATCH_MESSAGE),
    "an old Value": (lambda m, x: m.old, "before the call"),
    "slopes that mix rows": (lambda m, x: norm(m.k * x[0], m.k * x[1]), "other gradients"),
}
ROWS = np.where(X.min() == X, 0, X)
ROWS[7, 2] = X.min()  # like a marker for a missing entry, in no special row


@pytest.mark.parametrize("from_zero", [False, True])
@pytest.mark.parametrize("name", FAULTS | ONLY_IN_TRAINING)
def test_fit_says_what_a_trace_cannot_follow(name, from_zero):
    factor, message = (FAULTS | ONLY_IN_TRAINING)[name]
    model = Scaled(factor)
    if from_zero:
        model.layer.weights = np.zeros((3, 3))
    before = get_weights(model)
    with pytest.raises(TypeError, match=message) as error:
        fit(model, ROWS, CLASSES, epochs=1, trace=True)
    assert "leave out trace=True" in str(error.value)
    assert get_weights(model) == before
    assert model.training


@pytest.mark.parametrize("name", FAULTS)
def test_predict_says_so_too(name):
    factor, message = FAULTS[name]
    with pytest.raises(TypeError, match=message):
        predict(Scaled(factor), ROWS, trace=True)


@pytest.mark.parametrize("kind", [np.float32, np.uint8, bool])
def test_narrow_types_of_input_are_no_fault(kind):
    rows = np.abs(X * 50).astype(kind)
    model, reference = (Scaled(lambda m, x: m.k * (x / 255)[0]) for _ in range(2))
    traced = fit(model, rows, CLASSES, epochs=1, seed=0, trace=True)
    assert traced.loss == pytest.approx(fit(reference, rows, CLASSES, epochs=1, seed=0).loss)


def test_real_values_can_be_compared_by_identity():
    def compute_factor(model, x):
        hidden = model.layer(x)
        others = [p for p in model.parameters() if p not in model.layer.parameters()]
        return sum(others) * (1 + hidden.index(hidden[2]))

    assert_close(predict(Scaled(compute_factor), X, trace=True), predict(Scaled(compute_factor), X))


def test_a_bug_in_the_model_is_shown_as_it_is():
    with pytest.raises(IndexError):
        predict(Scaled(lambda m, x: x[3]), X, trace=True)


def test_a_trace_does_not_affect_other_threads():
    def factor(m, x):
        thread = threading.Thread(target=lambda: seen.append(Value(2) > 1))
        thread.start()
        thread.join()
        return 1

    seen = []
    predict(Scaled(factor), X[:1], trace=True)
    assert seen == [True, True]


def test_a_batch_that_fails_on_arrays_is_redone_eagerly():
    def loss(z, y):
        with suppress(ZeroDivisionError):
            return z**2 * (1 / y)
        return z**2

    y = [0 if row == 5 else 2 for row in range(23)]
    options = {"loss": loss, "epochs": 3, "batch_size": 4}
    model, reference = (MLP(3, [6, 1], seed=0) for _ in range(2))
    run_plain_loop(reference, X, y, optimizer=SGD(reference.parameters(), 0.01), **options)
    fit(model, X, y, optimizer=SGD(model.parameters(), 0.01), shuffle=False, trace=True, **options)
    assert_close(get_weights(model), get_weights(reference))


class Reweighted(Module):
    """A layer whose weights are computed, each row just before it is used."""

    def __init__(self):
        self.layer, self.shift = Layer(3, 3, seed=0), Value(0.3)

    def __call__(self, x):
        inputs, outputs = [*x[:2], self.shift.tanh()], []
        for depth, neuron in enumerate(self.layer.neurons):
            row = neuron.w
            for _ in range(depth):  # so that the rows are ready at different times
                row = [w.sin() for w in row]
            outputs.append(dot(row, inputs).tanh())
        return outputs


@pytest.mark.parametrize("make", [Reweighted, lambda: MLP(3, [3, 3], seed=0)])
@pytest.mark.parametrize("chosen", [np.s_[:], np.s_[::-1], np.s_[4:], np.s_[:-1], np.s_[::2]])
def test_any_choice_and_order_of_parameters_trains_as_in_the_loop(make, chosen):
    model, reference, options = make(), make(), {"epochs": 2, "batch_size": 8}
    optimizer = SGD(model.parameters()[chosen], 0.1)
    fit(model, X, CLASSES, optimizer=optimizer, shuffle=False, trace=True, **options)
    run_plain_loop(
        reference, X, CLASSES, optimizer=SGD(reference.parameters()[chosen], 0.1), **options
    )
    assert_close(get_weights(model), get_weights(reference))


def test_a_parameter_that_is_added_to_the_optimizer_again_still_trains():
    model, reference = MLP(3, [3, 3], seed=0), MLP(3, [3, 3], seed=0)
    optimizer = SGD(model.layers[0].parameters(), 0.1)
    optimizer.params += model.parameters()
    fit(model, X, CLASSES, optimizer=optimizer, epochs=1, shuffle=False)
    run_plain_loop(
        reference, X, CLASSES, optimizer=SGD(reference.parameters(), 0.1), epochs=1, batch_size=32
    )
    assert_close(get_weights(model), get_weights(reference))


def test_an_infinite_local_gradient_before_a_detach_does_no_harm():
    def factor(m, x):
        return 1 + (m.k * x[0]).relu().sqrt().detach()

    model, reference, options = Scaled(factor), Scaled(factor), {"epochs": 2, "batch_size": 8}
    optimizer = SGD(model.parameters(), 0.1)
    fit(model, X, CLASSES, optimizer=optimizer, shuffle=False, trace=True, **options)
    run_plain_loop(reference, X, CLASSES, optimizer=SGD(reference.parameters(), 0.1), **options)
    assert_close(get_weights(model), get_weights(reference))


def test_a_batch_that_falls_back_leaves_a_frozen_grad_as_it_was(monkeypatch):
    def undefined_on_arrays(*_):
        raise FloatingPointError

    monkeypatch.setattr(Program, "differentiate", undefined_on_arrays)
    model = MLP(3, [3, 3], "tanh", seed=0)
    before = get_weights(model)
    fit(model, X, CLASSES, optimizer=SGD(model.layers[1].parameters(), 0.1), epochs=1)
    assert get_weights(model) != before and not any(p.grad for p in model.parameters())


def test_a_class_index_may_be_computed_and_is_still_checked_in_every_row():
    model, reference = MLP(3, [3], seed=0), MLP(3, [3], seed=0)
    options = {"loss": lambda z, y: cross_entropy(z, y - 1), "epochs": 2, "batch_size": 8}
    traced = {"optimizer": SGD(model.parameters(), 0.1), "shuffle": False, "trace": True}
    fit(model, X, CLASSES + 1, **traced, **options)
    run_plain_loop(reference, X, CLASSES + 1, optimizer=SGD(reference.parameters(), 0.1), **options)
    assert_close(get_weights(model), get_weights(reference))
    for row in range(len(X)):
        with pytest.raises(ValueError, match="from 0 to 2"):
            fit(model, X, np.where(np.arange(len(X)) == row, 0, 1), **traced, **options)
