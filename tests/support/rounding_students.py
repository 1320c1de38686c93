"""Faultless students who round every number and carry it on. They do not use the library's numbers.

Each function takes a seed and a format such as "#.3g" or ".3f", and yields an `Attempt` per step.
"""

from typing import NamedTuple

import numpy as np

from autograd import Step, explain
from nn import MLP, cross_entropy, squared_error
from tests.support.grading import sigmoid
from tests.support.scalar_programs import ScalarProgram

# Each activation, and its derivative in terms of its output.
ACTIVATIONS = {
    "sigmoid": (sigmoid, lambda h: h * (1 - h)),
    "tanh": (np.tanh, lambda h: 1 - h**2),
    "relu": (lambda z: np.maximum(z, 0), lambda h: 1.0 * (h > 0)),
}


class Attempt(NamedTuple):
    step: Step
    answer: object  # a float or an array, before its own rounding
    old_weight: object = None  # for an update, the weight that the student started from


def make_rounder(format_spec):
    return np.vectorize(lambda number: float(format(number, format_spec)))


def work_scalar_lesson(seed, format_spec):
    """Work a random program of one op per line, one edge at a time."""
    keep = make_rounder(format_spec)
    program = ScalarProgram(seed)
    leaves = {name: keep(number) for name, number in program.leaves.items()}
    numbers = program.compute_forward(leaves, keep)
    for step, line in zip(program.steps, program.assignments):
        yield Attempt(step, numbers[line.name])

    gradients = dict.fromkeys(numbers, 0.0) | {"L": 1.0}
    for line in reversed(program.assignments):
        local_gradients = line.op.differentiate(
            numbers[line.a], numbers[line.b], numbers[line.name]
        )
        for target, local in zip((line.a, line.b), local_gradients):
            step, sums_paths = program.find_edge_step(line.name, target)
            contribution = keep(gradients[line.name] * keep(local))
            gradients[target] += contribution
            if sums_paths:
                gradients[target] = keep(gradients[target])
            yield Attempt(step, gradients[target] if sums_paths else contribution)

    new_weight = leaves["c"] - program.lr * gradients["c"]
    yield Attempt(program.steps[-2], new_weight, leaves["c"])
    new_numbers = program.compute_forward(leaves | {"c": keep(new_weight)}, keep)
    yield Attempt(program.steps[-1], new_numbers["L"])


def work_network_lesson(seed, format_spec):
    """Work a random network of two or three layers in matrices."""
    keep = make_rounder(format_spec)
    rng = np.random.default_rng(seed)
    activation = list(ACTIVATIONS)[seed % 3]
    activate, differentiate = ACTIVATIONS[activation]
    input_count, *sizes = rng.integers(2, 4, rng.integers(3, 5)).tolist()
    net = MLP(input_count, sizes, activation, seed=seed)
    for layer, size in zip(net.layers, sizes):
        layer.biases = rng.uniform(-0.5, 0.5, size)
    x = rng.normal(size=input_count).round(2)
    is_classifier = seed % 2
    y = np.eye(sizes[-1])[0] if is_classifier else rng.normal(size=sizes[-1]).round(2)
    lr = rng.choice([0.01, 0.1, 0.5])
    L = cross_entropy(net(x), 0) if is_classifier else squared_error(net(x), y)
    steps = explain(L, net.parameters(), lr, view="layers").steps

    def run_forward(weights, biases):
        """Return the result of each forward step, and the input of each layer."""
        results = []
        inputs = [x]
        for W, b in zip(weights, biases):
            if results:
                inputs.append(keep(activate(results[-1])))
                results.append(inputs[-1])
            results.append(keep(W @ inputs[-1] + b))
        if not is_classifier:
            return [*results, keep(np.sum((results[-1] - y) ** 2) / 2)], inputs
        exponentials = keep(np.exp(results[-1]))
        p = keep(exponentials / keep(exponentials.sum()))
        return [*results, p, keep(-np.log(p[0]))], inputs

    weights = [keep(layer.weights) for layer in net.layers]
    biases = [keep(layer.biases) for layer in net.layers]
    answers, inputs = run_forward(weights, biases)
    delta = keep(answers[-2] - y)
    gradients = []
    for W, h in zip(reversed(weights), reversed(inputs)):
        gradients[:0] = [keep(np.outer(delta, h)), delta]
        answers += [delta, *gradients[:2]]
        delta = keep(keep(W.T @ delta) * keep(differentiate(h)))
    yield from map(Attempt, steps, answers)

    old_values = [value for pair in zip(weights, biases) for value in pair]
    new_values = [old - lr * gradient for old, gradient in zip(old_values, gradients)]
    yield from map(Attempt, steps[len(answers) : -1], new_values, old_values)
    new_values = list(map(keep, new_values))
    new_results, _ = run_forward(new_values[::2], new_values[1::2])
    yield Attempt(steps[-1], new_results[-1])
