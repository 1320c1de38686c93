"""`diagnose` names each fault, its advice works when typed, and it leaves sound nets alone."""

import math
from dataclasses import replace
from functools import wraps

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.datasets import load_digits, load_iris

import nn
from nn import MLP, SGD, Module, cross_entropy, diagnose, fit, squared_error
from nn.data import read_dataset
from nn.diagnosis import experiments, recipes
from tests.support import diagnosis_cases as cases
from tests.support.diagnosis_cases import XOR, Setup, get_finding_names, run_advice, score_advice

slow = pytest.mark.slow
SPIRALS = Setup(cases.make_spirals, row_count=300, hidden_sizes=(32, 32), lr=0.01, epochs=100)
SINE_X = np.linspace(-3, 3, 100)


def scale_to_one_hundredth(weights):
    return 0.01 * np.random.default_rng(0).normal(size=weights.shape)


def load_standardized_iris():
    X, y = load_iris(return_X_y=True)
    return (X - X.mean(axis=0)) / X.std(axis=0), y


@slow
@pytest.mark.parametrize(
    ("setup", "name", "expected_text"),
    [
        (Setup(input_scale=np.array([300, 0.5]), input_shift=40), "unscaled", "standardized X"),
        (Setup(cases.make_quadrants, lr=1.5, activation="tanh"), "unstable", "lr="),
        (Setup(activation="tanh", **cases.FAULTS["equal weights"]), "identical", "new starting"),
        (Setup(cases.make_quadrants, activation="identity"), "linear", "relu"),
        (Setup(cases.make_saddle, hidden_sizes=(12, 12), lr=0.7), "dead", "ReLUs are off"),
        (
            Setup(cases.make_saddle, hidden_sizes=(12, 12), activation="sigmoid", lr=1),
            "saturated",
            "are flat",
        ),
        (
            Setup(hidden_sizes=(10,) * 6, activation="sigmoid", optimizer=SGD, lr=0.1),
            "vanishing",
            "relu",
        ),
        (
            replace(SPIRALS, transform_weights=scale_to_one_hundredth, optimizer=SGD, lr=0.05),
            "vanishing",
            "The starting weights are too small",
        ),
        (
            Setup(cases.make_noisy_plane, hidden_sizes=(64,), epochs=150),
            "overfitting",
            "on held-out rows",
        ),
        (replace(SPIRALS, epochs=3), "underfitting", "more epochs"),
        (replace(SPIRALS, hidden_sizes=()), "underfitting", "a hidden layer"),
        (replace(SPIRALS, hidden_sizes=(2,)), "underfitting", "wider hidden layers"),
        (replace(SPIRALS, weight_decay=0.1), "underfitting", "no weight decay"),
        (
            replace(cases.sample_setup([cases.make_two_curves], 20_025), weight_decay=0.3),
            "underfitting",
            "no weight decay",
        ),
        (replace(SPIRALS, output_activation="sigmoid"), "output_activation", "identity output"),
        (replace(SPIRALS, output_activation="tanh"), "output_activation", "identity output"),
    ],
)
def test_a_fault_is_named_and_typing_the_advice_lowers_the_test_loss(setup, name, expected_text):
    model, history = setup.train()
    findings = setup.diagnose(model, history).findings
    assert expected_text in dict(findings)[name]
    assert score_advice(setup, findings[0]) < 0.75 * min(1, setup.score(model))


def test_a_low_rate_is_underfitting_and_the_advice_has_the_rate_that_works():
    X, y = load_standardized_iris()
    model = MLP(4, [8, 3], seed=0)
    history = fit(model, X, y, optimizer=SGD(model.parameters()), epochs=30, seed=0)
    report = diagnose(model, X, y, history=history)
    assert get_finding_names(report) == ["underfitting"]
    assert "lr=0.1" in report.findings[0].text
    improved = run_advice(report.findings[0], X, y)["model"]
    assert report.accuracy < 0.7 < 0.9 < nn.compute_accuracy(improved, X, y)


@slow
def test_xor_in_a_local_minimum_is_solved_by_the_advice():
    model = MLP(2, [2, 2], seed=3)
    history = fit(model, *XOR, lr=0.05, epochs=300, seed=0)
    report = diagnose(model, *XOR, history=history)
    assert (get_finding_names(report), report.accuracy) == (["underfitting"], 0.75)
    assert nn.compute_accuracy(run_advice(report.findings[0], *XOR)["model"], *XOR) == 1


@pytest.mark.parametrize("as_table", [np.ndarray.tolist, pd.DataFrame])
def test_the_code_of_each_experiment_reaches_the_loss_that_is_reported(monkeypatch, as_table):
    """With no rows held out, the code and the copy do the very same thing."""
    monkeypatch.setattr(experiments, "MAX_STEP_COUNT", 100)
    X = np.c_[np.arange(8.0) * 20, np.ones(8)]
    y = np.c_[50 * np.sin(X[:, 0]), X[:, 0]]
    model = MLP(2, [3, 2], "tanh", "relu", dropout=0.1, seed=5)
    optimizer = SGD(model.parameters(), 1e-4, momentum=0.5, weight_decay=0.01)
    options = {"loss": squared_error, "epochs": 4, "batch_size": 3, "seed": 0}
    history = fit(model, X, y, optimizer=optimizer, **options)
    report = diagnose(model, as_table(X), as_table(y), history=history)
    assert len(report.experiments) >= 12
    for experiment in report.experiments:
        namespace = {"X": as_table(X), "y": as_table(y)}
        exec(experiment.code, namespace)
        outputs = nn.predict(namespace["model"], namespace.get("X_scaled", X))
        if "y_scaled" in namespace:
            outputs = outputs * y.std() + y.mean()
        assert experiment.loss == approx(((outputs - y) ** 2).sum(axis=1).mean() / 2)


@slow
@pytest.mark.parametrize(
    ("activation", "y"),
    [("sigmoid", np.sin(SINE_X)), ("relu", np.sin(SINE_X)), ("sigmoid", 20 + 20 * np.sin(SINE_X))],
)
def test_an_output_that_cannot_reach_the_targets(activation, y):
    model = MLP(1, [16, 1], "tanh", activation, seed=0)
    history = fit(model, SINE_X, y, loss=squared_error, lr=0.02, epochs=100, seed=0)
    finding = diagnose(model, SINE_X, y, history=history).findings[0]
    assert finding.name == "output_activation"
    assert run_advice(finding, SINE_X, y)["history"].loss[-1] < history.loss[-1] / 10


def apply_softmax_by_hand(logits):
    powers = [logit.exp() for logit in logits]
    return [power / sum(powers) for power in powers]


class Wrapper(Module):
    def __init__(self, model, transform_outputs=list):
        self.model, self.transform_outputs = model, transform_outputs

    def __call__(self, x):
        return self.transform_outputs(self.model(x))


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu", "identity"])
def test_an_activation_before_cross_entropy(activation):
    report = diagnose(Wrapper(MLP(2, [3, 2], output_activation=activation, seed=0)), *XOR)
    assert ("output_activation" in get_finding_names(report)) == (activation != "identity")


def test_a_softmax_by_hand_before_cross_entropy():
    def compute_loss(logits, target):
        return cross_entropy(apply_softmax_by_hand(logits), target)

    model = MLP(2, [3, 2], seed=0)
    in_model = diagnose(Wrapper(model, apply_softmax_by_hand), *XOR)
    in_loss = diagnose(model, *XOR, loss=compute_loss)
    for report in (in_model, in_loss):
        assert "already probabilities" in dict(report.findings)["output_activation"]


def test_a_sigmoid_output_for_targets_in_its_range_is_no_fault():
    model = Wrapper(nn.Layer(2, 1, "sigmoid", seed=0))
    assert "output_activation" not in get_finding_names(diagnose(model, *XOR, loss=squared_error))


@slow
@pytest.mark.parametrize(("hidden_sizes", "epochs"), [([8], 50), ([64, 64], 400)])
def test_shuffled_labels_whether_or_not_they_are_memorized(hidden_sizes, epochs):
    X, y = load_standardized_iris()
    y = np.random.default_rng(0).permutation(y)
    model = MLP(4, [*hidden_sizes, 3], seed=0)
    history = fit(model, X, y, lr=0.01, epochs=epochs, seed=0)
    [finding] = diagnose(model, X, y, history=history).findings
    assert finding.name == "guessing"
    assert "Nothing helped on held-out rows" in finding.text
    assert "y lines up with X" in finding.text


@slow
def test_huge_targets_are_unscaled_and_y_is_named():
    model, y = MLP(1, [16, 1], "tanh", seed=0), 1e8 * np.sin(SINE_X)
    history = fit(model, SINE_X, y, loss=squared_error, lr=0.02, epochs=100, seed=0)
    finding = diagnose(model, SINE_X, y, history=history).findings[0]
    assert finding.name == "unscaled"
    assert finding.text.startswith("The targets in y")
    assert run_advice(finding, SINE_X, y)["history"].loss[-1] < 0.05


@slow
def test_relus_that_start_dead_do_not_get_a_lower_rate():
    X = np.random.default_rng(0).random(200)
    y = np.sin(6 * X)
    model = MLP(1, [16, 16, 1], seed=0)
    optimizer = SGD(model.parameters(), 0.002)
    history = fit(model, X, y, loss=squared_error, optimizer=optimizer, epochs=100, seed=0)
    [finding] = diagnose(model, X, y, history=history).findings
    assert "0.1 times" not in finding.text
    assert run_advice(finding, X, y)["history"].loss[-1] < 0.7 * history.loss[-1]


@slow
@pytest.mark.parametrize(("clears_gradients", "sign"), [(False, -1), (True, 1)])
@pytest.mark.parametrize("passes_losses", [False, True])
def test_a_faulty_loop_is_blamed(clears_gradients, sign, passes_losses):
    model, losses = MLP(2, [8, 2], seed=0), []
    for _ in range(60):
        if clears_gradients:
            model.zero_grad()
        loss = sum(cross_entropy(model(x), target) for x, target in zip(*XOR)) / 4
        loss.backward()
        losses.append(loss.data)
        for parameter in model.parameters():
            parameter.data += sign * parameter.grad
    report = diagnose(model, *XOR, history=losses if passes_losses else None)
    for expected in ("fresh copy", "your own loop", "zero_grad()", "-=", "learning rate"):
        assert expected in report.findings[0].text


@slow
def test_a_rising_validation_loss_is_overfitting():
    setup = Setup(cases.make_noisy_plane, row_count=160, hidden_sizes=(32,), lr=0.01, epochs=80)
    setup = replace(setup, fit_options={"validation": setup.make_data()[1]})
    model, history = setup.train()
    [finding] = setup.diagnose(model, history).findings
    assert (finding.name, finding.text[:11]) == ("overfitting", "After epoch")
    assert score_advice(setup, finding) < 0.75 * setup.score(model)


@slow
def test_the_advice_for_overfitting_names_the_fewer_epochs():
    setup = Setup(cases.make_noisy_plane, hidden_sizes=(32, 32), epochs=150)
    [finding] = setup.diagnose(*setup.train()).findings
    assert "Try fewer epochs, stopping at epochs=" in finding.text


@slow
def test_an_optimizer_that_holds_only_some_parameters_is_named():
    X, y = Setup().make_data()[0]
    model = MLP(2, [4, 2], seed=1)
    optimizer = nn.Adam(model.layers[1].parameters(), lr=0.02)
    history = fit(model, X, y, optimizer=optimizer, epochs=60, seed=0)
    assert "holds 10 of 22" in diagnose(model, X, y, history=history).findings[0].text


@slow
def test_a_truth_table_is_not_expected_to_generalize():
    X = [[(row >> bit) % 2 for bit in range(6)] for row in range(64)]
    y = [sum(x) % 2 for x in X]
    model = MLP(6, [32, 2], seed=0)
    history = fit(model, X, y, lr=0.03, epochs=400, seed=0)
    report = diagnose(model, X, y, history=history)
    assert (report.accuracy, report.findings) == (1, [])


def test_the_folds_are_disjoint_and_have_the_same_mix_of_classes():
    dataset = read_dataset(np.arange(80), [0] * 72 + [1] * 8)
    splits = [experiments.split_rows(dataset, fold_index) for fold_index in range(4)]
    held_out = np.concatenate([split.inputs[split.scoring_rows, 0] for split in splits])
    assert sorted(held_out) == list(range(80))
    assert [split.targets[split.scoring_rows].sum() for split in splits] == [2] * 4


@slow
@pytest.mark.parametrize(("lr", "max_step_count"), [(0.01, 1500), (1e-5, 15_000)])
def test_the_budget_in_steps_and_rows_does_not_grow_with_the_data(monkeypatch, lr, max_step_count):
    step_counts = []

    @wraps(fit)
    def fit_and_count(model, X, y, **options):
        assert len(X) <= 1500
        step_counts.append(options["epochs"] * math.ceil(len(X) / options["batch_size"]))
        return fit(model, X, y, **options)

    monkeypatch.setattr(recipes, "fit", fit_and_count)
    X, y = load_digits(return_X_y=True)
    X, y = np.tile(X / 16, (5, 1)), np.tile(y, 5)
    model = MLP(64, [32, 10], seed=0)
    report = diagnose(model, X, y, history=fit(model, X, y, lr=lr, epochs=10, seed=0))
    assert bool(report.findings) == (lr < 0.01)
    assert 0 < sum(step_counts) <= max_step_count


@slow
def test_at_least_95_percent_of_broken_nets_get_a_finding():
    flagged_count, improvements = cases.measure_rates("evaluation", 30_000, 40, is_broken=True)
    assert flagged_count >= 0.95 * 40
    assert np.mean(improvements) >= 0.95


@slow
def test_at_most_1_in_50_sound_nets_gets_a_finding():
    flagged_count, _ = cases.measure_rates("evaluation", 30_000, 50, is_broken=False)
    assert flagged_count <= 1
