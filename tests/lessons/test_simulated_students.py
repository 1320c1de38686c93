"""`step.mark`, against students who are simulated without the library."""

import math
import random
import re
from collections import Counter

import numpy as np
import pytest

from autograd import explain
from nn import MLP, cross_entropy, squared_error
from tests.support.grading import format_entries, get_verdict, sigmoid
from tests.support.programs import PROGRAMS, explain_named_program
from tests.support.random_graphs import build, random_leaves
from tests.support.scalar_programs import ScalarProgram

# A mistake may be reported under the name of a more specific one that gives the same answer.
SUPERSEDING_NAMES = {
    "wrong sign": {"y − p"},
    "stored gradient alone": {"skipped the slope", "ignored an off ReLU"},
}


def parse_question_numbers(question):
    """Return the numbers that a question states, by name."""
    facts = re.split("[;,] |\n", question.replace("−", "-"))
    matches = (re.fullmatch(r"(.+) = (-?[\d.]+(?:e-?\d+)?)", fact) for fact in facts)
    return {match[1]: float(match[2]) for match in matches if match}


def list_forward_mistakes(op_name, operand, result):
    mistakes = {}
    if op_name in ("sigmoid", "tanh", "relu"):
        mistakes["no activation"] = operand
    if op_name == "sigmoid":
        mistakes["exp(+z)"] = sigmoid(-operand)
    if op_name == "error":
        mistakes["lost a ½"] = 2 * result
    return mistakes


def list_edge_mistakes(line, upstream, local, operand, result):
    mistakes = {"wrong sign": -upstream * local}
    if line.name != "L":
        mistakes["local gradient alone"] = local
        mistakes["stored gradient alone"] = upstream
        mistakes["added the gradients"] = upstream + local
    if line.op_name in ("square", "error"):
        mistakes["lost a 2"] = upstream * local / 2
        mistakes["lost a ½"] = upstream * local * 2
    if line.op_name == "product":
        mistakes["own operand"] = upstream * operand
    if line.op_name in ("sigmoid", "tanh"):
        [derivative] = line.op.differentiate(result, None, line.op.compute(result, None))
        mistakes["skipped the slope"] = upstream
        mistakes["slope at the output"] = upstream * derivative
    if line.op_name == "sigmoid":
        mistakes["input for output"] = upstream * operand * (1 - operand)
    if line.op_name == "relu":
        mistakes["ignored an off ReLU"] = upstream
    return mistakes


def simulate_random_lesson(seed):
    """Yield each step, the answer from its question's numbers, and each mistake's answer."""
    rng = random.Random(seed)
    program = ScalarProgram(seed)
    numbers = program.compute_forward(program.leaves)
    for step, line in zip(program.steps, program.assignments):
        stated = parse_question_numbers(step.question)
        mistakes = list_forward_mistakes(line.op_name, numbers[line.a], numbers[line.name])
        yield step, line.op.compute(stated[line.a], stated.get(line.b)), mistakes

    contributions = {name: [] for name in numbers} | {"L": [1.0]}
    for line in reversed(program.assignments):
        upstream = sum(contributions[line.name])
        result = numbers[line.name]
        for index, local in enumerate(
            line.op.differentiate(numbers[line.a], numbers[line.b], result)
        ):
            target = (line.a, line.b)[index]
            step, sums_paths = program.find_edge_step(line.name, target)
            mistakes = list_edge_mistakes(line, upstream, local, numbers[target], result)
            stated = parse_question_numbers(step.question)
            answer = line.op.differentiate(*map(stated.get, (line.a, line.b, line.name)))[index]
            answer *= stated.get(f"∂L/∂{line.name}", 1)
            if sums_paths:
                earlier = contributions[target]
                answer += sum(x for name, x in stated.items() if name.startswith(f"∂L/∂{target} "))
                mistakes = {name: sum(earlier) + x for name, x in mistakes.items()}
                mistakes["one path"] = rng.choice([upstream * local, *earlier[:3]])
                mistakes["multiplied the paths"] = upstream * local * math.prod(earlier)
            contributions[target].append(upstream * local)
            yield step, answer, mistakes

    step = program.steps[-2]
    weight = numbers["c"]
    gradient = sum(contributions["c"])
    stated = parse_question_numbers(step.question)
    mistakes = {
        "no update": weight,
        "added the step": weight + program.lr * gradient,
        "no learning rate": weight - gradient,
    }
    yield step, stated["c"] - stated["η"] * stated["∂L/∂c"], mistakes


def check_mistake_is_named(step, name, answer):
    """Assert that a mistake is named unless it is too close to tell. Return whether it is named."""
    names = {name, *SUPERSEDING_NAMES.get(name, ())}
    mark = step.mark(format_entries(answer, ".15e"))
    if get_verdict(mark) != "wrong":
        tolerance = 0.006 * np.max(np.abs(step.answer)) + 1e-12
        assert mark.too_rough or np.max(abs(answer - step.answer)) <= tolerance
        return False
    assert names & set(mark.slips), (name, answer, step)
    mark = step.mark(format_entries(answer, "#.4g"))
    if get_verdict(mark) == "wrong" and step.kind != "update":
        assert names & set(mark.slips), (name, answer, step)
    return True


def count_named_mistakes(seeds):
    """Assert that careful work is right, and count the mistakes that are named."""
    named = Counter()
    for seed in seeds:
        for step, answer, mistakes in simulate_random_lesson(seed):
            assert step.mark(answer), (answer, step.question)
            assert get_verdict(step.mark(f"{answer:#.3g}")) != "wrong", (answer, step.question)
            named.update(
                name for name in mistakes if check_mistake_is_named(step, name, mistakes[name])
            )
    return named


def test_on_random_graphs_careful_work_is_right_and_each_mistake_is_named():
    assert len(count_named_mistakes(range(12))) >= 12


@pytest.mark.slow
def test_each_mistake_is_named_in_many_random_graphs():
    named = count_named_mistakes(range(150))
    assert len(named) == 18 and min(named.values()) >= 10, named


@pytest.mark.slow
@pytest.mark.parametrize("activation", ["sigmoid", "relu"])
def test_mistakes_in_random_networks(activation):
    g = sigmoid if activation == "sigmoid" else lambda z: np.maximum(z, 0)
    named = Counter()
    for seed in range(15):
        rng, net, k = np.random.default_rng(seed), MLP(3, [3, 3], activation, seed=seed), seed % 3
        for layer in net.layers:
            layer.biases = rng.normal(size=3)
        (W1, b1), (W2, b2) = ((np.array(layer.weights), layer.biases) for layer in net.layers)
        x, y = rng.normal(size=3), np.eye(3)[k]
        z = W1 @ x + b1
        h = g(z)
        logits = W2 @ h + b2
        p = np.exp(logits) / np.exp(logits).sum()
        derivative = h * (1 - h) if activation == "sigmoid" else 1.0 * (z > 0)
        upstream, dW2 = W2.T @ (p - y), np.outer(p - y, h)
        dW1, early_delta = (
            np.outer(upstream * derivative, x),
            (W2 - 0.1 * dW2).T @ (p - y) * derivative,
        )
        activation_mistakes = {"ignored an off ReLU": upstream}
        if activation == "sigmoid":
            activation_mistakes = {
                "skipped the slope": upstream,
                "input for output": upstream * z * (1 - z),
            }
            activation_mistakes["slope at the output"] = upstream * g(h) * g(-h)
        mistakes = [
            {"no bias": W1 @ x, "transposed": W1.T @ x + b1},
            {"no activation": z} | ({"exp(+z)": g(-z)} if activation == "sigmoid" else {}),
            {"no bias": W2 @ h},
            {"no exponentials": logits / logits.sum()},
            {
                "log base 10": -np.log10(p[k]),
                "wrong class": -np.log(p[k - 1]),
                "wrong sign": np.log(p[k]),
            },
            {"y − p": y - p, "wrong class": p - np.eye(3)[k - 1]}
            | {"squared-error delta": (p - y) * p * (1 - p)},
            {"transposed": dW2.T, "wrong sign": -dW2},
            {"wrong sign": y - p},
            activation_mistakes
            | {"transposed": W2 @ (p - y) * derivative, "updated too early": early_delta},
            {"transposed": dW1.T},
            {},
            {"no update": W1, "added the step": W1 + 0.1 * dW1, "no learning rate": W1 - dW1}
            | {"updated too early": W1 - 0.1 * np.outer(early_delta, x)},
        ]
        L = cross_entropy(net(x), k)
        steps = explain(L, net.parameters(), 0.1, view="layers").steps
        for step, wrong in zip(steps, mistakes):
            named.update(
                name for name, answer in wrong.items() if check_mistake_is_named(step, name, answer)
            )

        round_to_display = np.vectorize(lambda number: float(f"{number:.4g}"))
        assert steps[0].mark(
            round_to_display(round_to_display(W1) @ round_to_display(x) + round_to_display(b1))
        )
        assert steps[8].mark(
            round_to_display(
                round_to_display(W2).T @ round_to_display(p - y) * round_to_display(derivative)
            )
        )
        first = explain(L, view="network").steps[0]
        assert first.mark(W1[:, 0] @ x + b1[0]).slips == ("transposed",)
    assert set(named) == {name for wrong in mistakes for name in wrong}


def generate_lessons(seeds):
    """Yield two lessons with an update for each seed: a random graph and a network."""
    for seed in seeds:
        rng, leaves = np.random.default_rng(seed), random_leaves(seed)
        lr = [0.001, 0.01, 0.1, 0.5][seed % 4]
        yield explain(build(seed, leaves, size=1 + seed % 8), leaves, min(lr, 0.01))
        inputs, hidden, outputs = rng.integers(2, 4, 3).tolist()
        net = MLP(inputs, [hidden, outputs], ["tanh", "relu", "sigmoid"][seed % 3], seed=seed)
        y_hat = net(rng.normal(size=inputs).round(2))
        L = cross_entropy(y_hat, 0) if seed % 2 else squared_error(y_hat, rng.normal(size=outputs))
        yield explain(L, net.parameters(), lr, view="layers" if seed % 5 else "network")


FORMAT_SPECS = ["#.2g", "#.3g", "#.4g", ".2f", ".3f", ".4f"]


RANDOM_ANSWERS = {
    "anywhere": lambda rng, answer: f"{rng.uniform(-3, 3):.3f}",
    "to two places": lambda rng, answer: f"{rng.gauss(0, 1):.2f}",
    "of the right size": lambda rng, x: f"{x * rng.choice([-1, 1]) * 3 ** rng.uniform(-1, 1):#.3g}",
}


def check_roundings(step):
    assert step.mark(step.answer), step
    for format_spec in FORMAT_SPECS:
        texts = format_entries(step.answer, format_spec)
        for answer in (texts, list(map(float, texts))):
            assert get_verdict(step.mark(answer)) != "wrong", (answer, step)


def check_other_step_sizes(step, old):
    change = step.answer - old
    for factor in (0.5, 2, 10) if np.max(abs(change)) > 1e-9 else ():
        for format_spec in [*FORMAT_SPECS, ".15e"]:
            assert not step.mark(format_entries(old + factor * change, format_spec)), (
                factor,
                format_spec,
                step,
            )


@pytest.mark.slow
def test_marks_are_fair_both_ways():
    seeds = range(150)
    rng, reasons, update_count = random.Random(0), {kind: [] for kind in RANDOM_ANSWERS}, 0
    for step in (step for explanation in generate_lessons(seeds) for step in explanation.steps):
        check_roundings(step)
        if "added the step" in (
            mistakes := {mistake.name: mistake.answer for mistake in step.slips}
        ):
            check_other_step_sizes(step, mistakes["no update"])
            update_count += 1
        for kind, guess in [*RANDOM_ANSWERS.items()] * 5 * (np.size(step.answer) == 1):
            if get_verdict(mark := step.mark(guess(rng, np.sum(step.answer)))) == "wrong":
                reasons[kind].append(bool(mark.mistake))
    assert update_count > 4 * len(seeds)
    rates = {kind: float(np.mean(found)) for kind, found in reasons.items()}
    print(f"{update_count} updates. Stray numbers that got a reason: {rates}")
    assert max(rates.values()) < 0.01


@pytest.mark.slow
@pytest.mark.parametrize("name", PROGRAMS)
def test_the_gallery_is_marked_and_its_mistakes_are_said(name):
    for step in explain_named_program(name).steps:
        check_roundings(step)
        for mistake in step.slips:
            assert not re.search(r"[{}]|\de−1[5-9]", mistake.sentence), mistake.sentence


@pytest.mark.slow
def test_a_new_matrix_to_three_figures_from_the_printed_gradient():
    verdicts = Counter()
    for seed in range(60):
        net = MLP(2, [3, 2], "tanh", seed=seed)
        L = cross_entropy(net([1, -0.5]), 0)
        for step in explain(L, net.parameters(), 0.1, view="layers").steps[-5:-1]:
            facts = step.question.splitlines()[1].replace("−", "-")
            numbers = np.array(re.findall(r"-?[0-9][0-9.e-]*", facts), float)
            old, [lr], gradient = np.split(numbers, [len(numbers) // 2, len(numbers) // 2 + 1])
            verdicts[get_verdict(step.mark(format_entries(old - lr * gradient, "#.3g")))] += 1
    assert verdicts["right"] > 200 and not verdicts["wrong"]
