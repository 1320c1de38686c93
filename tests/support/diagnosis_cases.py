"""Random nets, sound and broken, with a verdict that does not come from `diagnose`.

A net is scored on test rows, as a fraction of the baseline loss, next to a reference net that is
trained with care on the same rows. It is sound if it is within 0.1 of the reference. It is broken
if it was given a fault and is at least 0.25 worse. The rest have no verdict.

    python -m tests.support.diagnosis_cases sound evaluation 30000 100
"""

import random
import sys
from dataclasses import dataclass, field, replace
from itertools import count, islice

import numpy as np
from sklearn import datasets

import nn
from autograd import UndefinedError
from nn import binary_cross_entropy, cross_entropy, squared_error

TEST_ROW_COUNT = 600
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


# Each task returns X, y, the loss and the number of outputs.
def make_ring(rng, row_count):
    X = rng.normal(size=(row_count, 2))
    return X, (np.hypot(*X.T) > 1.18).astype(int), cross_entropy, 2


def make_quadrants(rng, row_count):
    X = rng.uniform(-2, 2, (row_count, 2))
    return X, (X[:, 0] * X[:, 1] > 0).astype(int), binary_cross_entropy, 1


def make_saddle(rng, row_count):
    X = rng.uniform(-1.5, 1.5, (row_count, 3))
    return X, X[:, 0] * X[:, 1] + rng.normal(0, 0.2, row_count), squared_error, 1


def make_largest_magnitude(rng, row_count):
    X = rng.normal(size=(row_count, 4))
    return X, abs(X).argmax(axis=1), cross_entropy, 4


def make_noisy_plane(rng, row_count):
    X = rng.normal(size=(row_count, 8))
    y = X[:, 0] - X[:, 1] + rng.normal(0, 0.8, row_count) > 0
    return X, y.astype(int), cross_entropy, 2


def make_noisy_sine(rng, row_count):
    X = rng.uniform(-3, 3, (row_count, 1))
    return X, np.sin(X[:, 0]) + rng.normal(0, 0.4, row_count), squared_error, 1


def make_spirals(rng, row_count):
    y = rng.integers(2, size=row_count)
    radius = rng.uniform(0.2, 2, row_count)
    angle = 3.5 * radius + np.pi * y + rng.normal(0, 0.15, row_count)
    return radius[:, None] * np.c_[np.cos(angle), np.sin(angle)], y, cross_entropy, 2


def make_noisy_moons(rng, row_count):
    X, y = datasets.make_moons(row_count, noise=0.3, random_state=int(rng.integers(2**31)))
    return X, y, binary_cross_entropy, 1


def make_mislabeled_blobs(rng, row_count):
    y = rng.integers(3, size=row_count)
    X = 2 * np.eye(5)[y] + rng.normal(0, 0.6, (row_count, 5))
    y = np.where(rng.random(row_count) < 0.15, rng.integers(3, size=row_count), y)
    return X, np.eye(3)[y], cross_entropy, 3


def make_friedman(rng, row_count):
    X, y = datasets.make_friedman1(row_count, 5, noise=1.5, random_state=int(rng.integers(2**31)))
    return 3 * (X - 0.5), (y - 14) / 5, squared_error, 1


def make_stripes(rng, row_count):
    X = rng.uniform(-2, 2, (row_count, 2))
    return X, np.floor(X.sum(axis=1) / 1.5).astype(int) % 3, cross_entropy, 3


def make_two_curves(rng, row_count):
    X = rng.normal(size=(row_count, 2))
    y = np.c_[abs(X[:, 0]) - 1, np.tanh(2 * X[:, 1])] + rng.normal(0, 0.25, (row_count, 2))
    return X, y, squared_error, 2


def make_noisy_circles(rng, row_count):
    seed = int(rng.integers(2**31))
    X, y = datasets.make_circles(row_count, noise=0.18, factor=0.45, random_state=seed)
    return 1.5 * X, y, binary_cross_entropy, 1


def make_clusters(rng, row_count):
    options = {"n_informative": 3, "n_redundant": 1, "n_classes": 3, "class_sep": 1.5}
    seed = int(rng.integers(2**31))
    X, y = datasets.make_classification(row_count, 5, flip_y=0.05, random_state=seed, **options)
    return X / 1.5, y, cross_entropy, 3


def make_bump(rng, row_count):
    X = rng.normal(size=(row_count, 2))
    y = 3 * np.exp(-(X**2).sum(axis=1) / 2) - 1.5 + rng.normal(0, 0.4, row_count)
    return X, y, squared_error, 1


def make_softmax_draws(rng, row_count):
    X = rng.normal(size=(row_count, 3))
    y = (3 * X + rng.gumbel(size=X.shape)).argmax(axis=1)
    return X, np.eye(3)[y], cross_entropy, 3


def make_waves(rng, row_count):
    X = rng.uniform(-2, 2, (row_count, 1))
    y = np.c_[np.cos(2 * X), X**2 / 2 - 0.7] + rng.normal(0, 0.2, (row_count, 2))
    return X, y, squared_error, 2


# No threshold in nn/diagnosis was chosen on the evaluation tasks. Tune on the others only.
TASKS = {
    "tuning": [
        *(make_ring, make_quadrants, make_saddle, make_largest_magnitude),
        *(make_noisy_plane, make_noisy_sine, make_spirals),
        *(make_noisy_moons, make_mislabeled_blobs, make_friedman, make_stripes, make_two_curves),
    ],
    "evaluation": [make_noisy_circles, make_clusters, make_bump, make_softmax_draws, make_waves],
}


@dataclass(frozen=True)
class Setup:
    """How to make and train a net. With the defaults, it trains well."""

    task: object = make_ring
    seed: int = 0
    row_count: int = 200
    hidden_sizes: tuple = (12,)
    activation: str = "relu"
    output_activation: str = "identity"
    dropout: float = 0
    transform_weights: object = None
    optimizer: type = nn.Adam
    lr: float = 0.02
    weight_decay: float = 0
    epochs: int = 40
    input_scale: float = 1
    input_shift: float = 0
    shuffle_labels: bool = False
    fit_options: dict = field(default_factory=dict)

    def make_data(self):
        """Return the training pair, the test pair, the loss and the number of outputs."""
        rng = np.random.default_rng(self.seed)
        X, y, loss, output_count = self.task(rng, self.row_count + TEST_ROW_COUNT)
        X = X * self.input_scale + self.input_shift
        y_train = rng.permutation(y[TEST_ROW_COUNT:]) if self.shuffle_labels else y[TEST_ROW_COUNT:]
        test = X[:TEST_ROW_COUNT], y[:TEST_ROW_COUNT]
        return (X[TEST_ROW_COUNT:], y_train), test, loss, output_count

    def train(self):
        """Return the trained model and its history."""
        (X, y), _, loss, output_count = self.make_data()
        sizes = [*self.hidden_sizes, output_count]
        activations = self.activation, self.output_activation
        model = nn.MLP(X.shape[1], sizes, *activations, self.dropout, seed=self.seed)
        for layer in model.layers if self.transform_weights else []:
            layer.weights = self.transform_weights(layer.weights)
        optimizer = self.optimizer(model.parameters(), self.lr, weight_decay=self.weight_decay)
        options = {"loss": loss, "epochs": self.epochs, "seed": self.seed, **self.fit_options}
        return model, nn.fit(model, X, y, optimizer=optimizer, **options)

    def diagnose(self, model, history):
        return nn.diagnose(model, *self.make_data()[0], history=history)

    def score(self, model, transform_inputs=np.asarray):
        """Return the loss on the test rows as a fraction of the baseline loss, in NumPy."""
        _, (X, y), loss, output_count = self.make_data()
        outputs = nn.predict(model, transform_inputs(X)).reshape(len(y), -1)
        if loss is squared_error:
            y = y.reshape(outputs.shape)
            return ((outputs - y) ** 2).sum() / ((y - y.mean(axis=0)) ** 2).sum()
        logits = outputs if output_count > 1 else np.c_[0 * outputs, outputs]
        one_hot = y if y.ndim == 2 else np.eye(logits.shape[1])[y]
        log_probabilities = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        return (one_hot * log_probabilities).sum() / (one_hot * np.log(one_hot.mean(axis=0))).sum()


def get_finding_names(report):
    return [finding.name for finding in report.findings]


def run_advice(finding, X, y):
    """Run the indented code in a finding's text, as a user would, and return its variables."""
    lines = [line.strip() for line in finding.text.splitlines() if line.startswith("    ")]
    namespace = {"X": X, "y": y}
    exec("\n".join(lines), namespace)
    return namespace


def score_advice(setup, finding):
    """Return the score of the model that the advice builds, or None if there is no advice."""
    X, y = setup.make_data()[0]
    namespace = run_advice(finding, X, y)
    if "model" not in namespace:
        return None
    if "X_scaled" in namespace:
        return setup.score(namespace["model"], lambda rows: (rows - X.mean(axis=0)) / X.std(axis=0))
    return setup.score(namespace["model"])


FAULTS = {
    "low rate": {"optimizer": nn.SGD, "lr": 0.001},
    "high rate": {"optimizer": nn.Adam, "lr": 2},
    "few epochs": {"epochs": 1},
    "no hidden layer": {"hidden_sizes": ()},
    "one hidden neuron": {"hidden_sizes": (1,)},
    "no activation": {"activation": "identity"},
    "deep sigmoid": {"hidden_sizes": (8,) * 6, "activation": "sigmoid"},
    "sigmoid output": {"output_activation": "sigmoid"},
    "relu output": {"output_activation": "relu"},
    "weight decay": {"weight_decay": 0.3},
    "dropout": {"dropout": 0.9},
    "equal weights": {"transform_weights": lambda weights: np.full(weights.shape, 0.3)},
    "small weights": {"transform_weights": lambda weights: weights / 1000},
    "large weights": {"transform_weights": lambda weights: weights * 30},
    "unscaled inputs": {"input_scale": 200, "input_shift": 1000},
    "shuffled labels": {"shuffle_labels": True},
}


def sample_setup(tasks, seed):
    """Return a setup with sensible settings, chosen at random."""
    choose = random.Random(seed).choice
    optimizer, lr = choose([(nn.Adam, 0.003), (nn.Adam, 0.01), (nn.Adam, 0.03), (nn.SGD, 0.1)])
    return Setup(
        task=choose(tasks),
        seed=seed,
        row_count=choose([60, 150, 300, 600]),
        hidden_sizes=choose([(8,), (16,), (32,), (8, 8), (16, 16), (12, 12, 12)]),
        activation=choose(["relu", "relu", "tanh"]),
        optimizer=optimizer,
        lr=lr,
        epochs=choose([30, 60, 150]),
        weight_decay=choose([0, 0, 0.001]),
        dropout=choose([0, 0, 0, 0.1]),
    )


def score_reference(setup):
    """Return the score of a sound net on the rows of `setup`, at its best epoch."""
    reference = Setup(setup.task, setup.seed, setup.row_count, (24, 24), lr=0.01, epochs=200)
    options = {"validation": reference.make_data()[1], "patience": 25}
    model, _ = replace(reference, fit_options=options).train()
    return reference.score(model)


def generate_cases(task_group, first_seed, is_broken):
    """Yield the fault's name, the setup, the model and its history, for nets with that verdict."""
    for seed in count(first_seed):
        fault = list(FAULTS)[seed % len(FAULTS)] if is_broken else None
        setup = replace(sample_setup(TASKS[task_group], seed), **FAULTS.get(fault, {}))
        try:
            model, history = setup.train()
        except UndefinedError, ValueError:  # fit itself reported the fault
            continue
        gap = setup.score(model) - score_reference(setup)
        if gap >= 0.25 if is_broken else gap <= 0.1:
            yield fault, setup, model, history


def measure_rates(task_group, first_seed, case_count, is_broken):
    """Return how many nets got a finding and, for each remedy, whether typing it helped."""
    flagged_count = 0
    improvements = []
    cases = generate_cases(task_group, first_seed, is_broken)
    for fault, setup, model, history in islice(cases, case_count):
        findings = setup.diagnose(model, history).findings
        flagged_count += bool(findings)
        before = setup.score(model)
        scores = [score_advice(setup, finding) for finding in findings]
        scores = [score for score in scores if score is not None]
        improvements += [score < before for score in scores]
        if findings or is_broken:
            outcome = f"{[each.name for each in findings]}, {before:.2f} -> {np.round(scores, 2)}"
            print(setup.seed, setup.task.__name__, setup.row_count, fault, outcome)
    return flagged_count, improvements


if __name__ == "__main__":
    verdict, group, first, total = sys.argv[1:]
    flagged, improved = measure_rates(group, int(first), int(total), verdict == "broken")
    print(f"{flagged} of {total} {verdict} nets got a finding.")
    print(f"{sum(improved)} of {len(improved)} remedies lowered the test loss.")
