"""What `diagnose` measures, accepts and leaves unchanged."""

import math
import pickle
import random
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from autograd import Value
from nn import (
    MLP,
    SGD,
    History,
    Module,
    Neuron,
    binary_cross_entropy,
    cross_entropy,
    diagnose,
    fit,
    predict,
    squared_error,
)
from nn.diagnosis import experiments
from tests.support.diagnosis_cases import XOR, get_finding_names


@pytest.fixture(autouse=True)
def shorten_experiments(monkeypatch):
    monkeypatch.setattr(experiments, "MAX_STEP_COUNT", 100)


def test_the_report_gives_the_nets_own_numbers():
    model = MLP(2, [4, 2], seed=0)
    model.layers[0].weights = [[1, 1], [-1, -1], [-2, -1], [-1, -2]]
    model.layers[1].weights = np.zeros((2, 4))
    report = diagnose(model, *XOR)
    assert get_finding_names(report) == ["dead", "guessing"]
    assert report.findings[0].text.startswith("In layer 1, 3 of 4 ReLUs are off for every example")
    lines = str(report).splitlines()
    assert (
        lines[0]
        == "The loss is 0.6931. Guessing, with no look at X, gets 0.6931. The accuracy is 50.0%."
    )
    assert lines[3].split() == ["1", "relu", "4", "3", "0.0e+00"]
    assert lines[-1].endswith("history=fit(...): unstable, overfitting.")


def test_the_gradients_are_those_of_backward():
    model = MLP(2, [3, 2], "tanh", seed=0)
    (sum(cross_entropy(model(x), y) for x, y in zip(*XOR)) / 4).backward()
    sizes = [np.mean([p.grad**2 for p in layer.parameters()]) ** 0.5 for layer in model.layers]
    assert [row.gradient for row in diagnose(model, *XOR).layers] == approx(sizes)


def test_a_relu_that_is_on_for_one_example_is_not_dead():
    model = MLP(1, [1, 2], seed=0)
    model.layers[0].weights = [[1]]
    X, y = -np.ones((500, 1)), np.arange(500) % 2
    assert "dead" in get_finding_names(diagnose(model, X, y))
    X[317] = 1
    assert "dead" not in get_finding_names(diagnose(model, X, y))


def test_with_no_finding_it_says_what_it_measured_and_tried():
    model = MLP(2, [8, 2], "tanh", seed=0)
    history = fit(model, *XOR, lr=0.05, epochs=100, seed=0)
    assert repr(history) == f"History(100 epochs, loss {history.loss[-1]:.4g})"
    report = diagnose(model, *XOR, history=history)
    assert (report.findings, report.accuracy) == ([], 1)
    assert "The accuracy is 100.0%." in str(report)
    assert report.experiments[0].remedy in str(report)
    assert str(report).endswith("no copy did clearly better.")
    assert "healthy" not in str(report)


def test_a_history_that_is_no_better_than_guessing_points_to_diagnose():
    history = fit(MLP(2, [2], seed=0), *XOR, epochs=3, seed=0)
    assert repr(history).endswith("; no better than guessing: nn.diagnose can say why)")
    assert history == History(history.loss)


def test_one_target_for_all_examples_is_not_a_guess_to_beat():
    neuron, data = Neuron(2, "identity", seed=0), ([[1, 2]] * 3, [0.1] * 3)
    history = fit(neuron, *data, loss=squared_error, epochs=300)
    assert "guessing" not in repr(history)
    assert get_finding_names(diagnose(neuron, *data, loss=squared_error, history=history)) == []


@pytest.mark.parametrize(
    ("loss", "y", "best"),
    [
        (cross_entropy, [0, 0, 0, 1], np.log([3, 1])),
        (cross_entropy, [[1, 0], [1, 0], [0.5, 0.5], [0.5, 0.5]], np.log([3, 1])),
        (binary_cross_entropy, [1, 1, 1, 0], math.log(3)),
        (squared_error, [1, 2, 3, 10], 4),
        (squared_error, [[1, 0], [2, 0], [3, 4], [10, 0]], [4, 1]),
    ],
)
def test_guessing_is_the_best_answer_that_ignores_x(loss, y, best):
    report = diagnose(MLP(2, [np.size(best)], seed=0), XOR[0], y, loss=loss)
    assert report.guess == approx(np.mean([loss(best, target) for target in y]))


def test_a_model_and_a_loss_of_your_own():
    class Line(Module):
        def __init__(self):
            self.neuron = Neuron(2, "identity", seed=0)

        def __call__(self, x):
            return self.neuron(x)

    line, X, y = Line(), 100 * np.array(XOR[0]), XOR[1]
    report = diagnose(line, X, y, loss=lambda output, target: abs(output - target))
    assert report.loss == approx(abs(predict(line, X) - y).mean())
    assert get_finding_names(report) == ["unscaled", "guessing"]
    assert "without a plain MLP: dead, saturated, vanishing, identical, linear." in str(report)
    assert report.experiments == []
    assert "The experiments were skipped, because the loss is your own." in str(report)
    assert "Try" not in str(report)


def test_your_loss_gets_targets_that_do_not_wrap_round():
    def compute_baseline(dtype):
        y = np.array([0, 100, 100, 200], dtype)
        return diagnose(Neuron(2, seed=0), XOR[0], y, loss=lambda z, t: (t - 128 - z) ** 2).guess

    assert compute_baseline(np.uint8) == compute_baseline(float)


def test_it_changes_nothing():
    model, (X, y) = MLP(2, [8, 2], dropout=0.5, seed=0), map(np.array, XOR)
    optimizer = SGD(model.parameters(), momentum=0.9)
    history = fit(model, X, y, optimizer=optimizer, epochs=2)
    model.train()
    cross_entropy(model(X[1]), 1).backward()

    def get_state():
        numbers = [(p.data, p.grad) for p in model.parameters()]
        generators = random.getstate(), str(np.random.get_state()), model._rng.bit_generator.state
        return numbers, generators, model.training, pickle.dumps((X, y, history, optimizer))

    before = get_state()
    assert str(diagnose(model, X, y, history=history)) == str(
        diagnose(model, X, y, history=history)
    )
    assert get_state() == before


@pytest.mark.parametrize(
    ("X", "y"),
    [
        (XOR[0], [0, 1]),
        (XOR[0], [0, 1, 1, 2]),
        (XOR[0], list("abba")),
        ([[0, math.nan]], [0]),
        ([[0, 1, 2]], [0]),
        ([], []),
        (pd.DataFrame(XOR[0], columns=["b", "a"]), XOR[1]),
    ],
)
def test_data_is_refused_as_in_fit(X, y):
    model = MLP(2, [3, 2], seed=0)
    fit(model, pd.DataFrame(XOR[0], columns=["a", "b"]), XOR[1], epochs=1)
    with pytest.raises((TypeError, ValueError)) as raised:
        diagnose(model, X, y)
    with pytest.raises(raised.type, match=re.escape(str(raised.value))):
        fit(model, X, y, epochs=1)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"loss": "mse"}, "loss must be a function, such as squared_error, got 'mse'"),
        ({"history": 0.5}, "history must be what fit returned, or a list of losses, got float"),
        ({"history": [0.5, "low"]}, r"history\[1\] is 'low'"),
    ],
)
def test_bad_options_are_refused(option, message):
    with pytest.raises(TypeError, match=message):
        diagnose(MLP(2, [2]), *XOR, **option)


@pytest.mark.parametrize(
    "losses", [[0.7, 5], np.array([0.7, 5]), [Value(0.7), Value(5)], [0.7, math.nan]]
)
def test_history_may_be_a_list_of_losses(losses):
    report = diagnose(MLP(2, [8, 2], seed=0), *XOR, history=losses)
    assert report.has_history
    assert "unstable" in get_finding_names(report)


def test_the_default_loss_is_the_one_that_fit_used():
    model, X, y = MLP(2, [2], seed=0), XOR[0], np.eye(2)[XOR[1]]
    history = fit(model, X, y, loss=squared_error, epochs=1)
    expected = approx(((predict(model, X) - y) ** 2).sum() / 8)
    assert diagnose(model, X, y).loss == expected
    assert diagnose(model, X, y, history=pickle.loads(pickle.dumps(history))).loss == expected
    assert diagnose(model, X, y, loss=cross_entropy).guess == approx(math.log(2))


def test_your_own_loss_comes_from_history_or_is_asked_for():
    model = MLP(2, [2], seed=0)
    history = fit(model, *XOR, loss=lambda output, target: abs(output[0] - target), epochs=1)
    expected = abs(predict(model, XOR[0])[:, 0] - XOR[1]).mean()
    assert diagnose(model, *XOR, history=history).loss == approx(expected)
    assert "are for cross_entropy: pass loss=" in diagnose(model, *XOR).method


def test_a_regression_has_no_accuracy():
    report = diagnose(MLP(2, [1], seed=0), XOR[0], [0.1, 2, 3, 4], loss=squared_error)
    assert report.accuracy is None
    assert "accuracy" not in str(report)


def test_a_loss_that_overflows_is_a_finding():
    model = MLP(1, [2, 1], "identity", seed=0)
    for parameter in model.parameters():
        parameter.data = 1e100
    report = diagnose(model, [1, 2, 3], [1, 2, 3], loss=squared_error)
    assert (report.loss, report.findings[0].name) == (math.inf, "unstable")


def test_the_reason_for_skipping_the_experiments_is_given(monkeypatch):
    model = MLP(2, [3, 2], seed=0)
    assert "every row of y is the same" in diagnose(model, XOR[0], [1] * 4).method
    monkeypatch.setattr("nn.diagnosis.remedies.MAX_PARAMETER_COUNT", 10)
    assert "has 17 parameters, and the limit is 10" in diagnose(model, *XOR).method
    model.layers[0].neurons[0].activation = "tanh"
    assert "mixes relu and tanh neurons" in diagnose(model, *XOR).method
    model.layers[0].neurons[0].activation = Value.sin
    assert "an activation in it, is your own" in diagnose(model, *XOR).method


def test_a_report_pickles():
    report = diagnose(MLP(2, [3, 2], seed=0), *XOR)
    assert pickle.loads(pickle.dumps(report)) == report
