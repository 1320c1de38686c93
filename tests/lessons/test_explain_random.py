"""On random programs, the steps agree with `backward`, and all that is printed is true."""

import random
import re

import numpy as np
import pytest

from autograd import Value, explain
from autograd.extend import sort_topologically
from autograd.lessons.symbolic import typeset_variable
from nn import MLP, cross_entropy, softmax
from tests.support import program_generators as generators
from tests.support import reader
from tests.support.lesson_checks import check_equations, list_forward_formulas
from tests.support.programs import PREAMBLE, run_source
from tests.support.random_graphs import build, random_leaves


def check_against_backward(output, **options):
    explanation, precise = (explain(output, digits=digits, **options) for digits in (4, 14))
    check_equations(explanation, precise)
    leaves, _ = sort_topologically([output])
    for leaf in leaves:
        leaf.grad = 0
    output.backward()
    backward = [step for step in explanation.steps if step.kind == "backward"]
    totals = {step.target: step.total for step in backward}
    assert totals == {value: value.grad for value in totals}
    assert totals.keys() >= set(leaves)
    sums = dict.fromkeys(totals, 0.0)
    for step in backward:
        sums[step.target] += step.upstream * step.local
        assert step.upstream == step.source.grad
        assert step.total == pytest.approx(sums[step.target], 1e-9, 1e-12)


def parametrize_seeds(count):
    """A few in every run, and many among the slow tests."""
    slow = pytest.param(range(count, 8 * count), marks=pytest.mark.slow)
    return pytest.mark.parametrize("seeds", [range(count), slow], ids=["few", "many"])


@parametrize_seeds(10)
@pytest.mark.parametrize("view", ["full", "ops"])
def test_random_graphs(seeds, view):
    for seed in seeds:
        output, rng = build(seed, random_leaves(seed), size=1 + seed % 10), random.Random(seed)
        for node in sort_topologically([output])[1]:
            node.label = rng.choice("nmh") if rng.random() < 0.2 else None
        check_against_backward(output, view=view)


def run_with_weights(source, start):
    return run_source(f"{PREAMBLE}start = {start}\n{source}")


def move_layer_number(match):
    return match[2] + {"₁": "⁽¹⁾", "₂": "⁽²⁾"}[match[1]]


def check_program(source, single_assignments, start, view):
    """Its names, its equations and its new loss, each against the program itself."""
    print(source)
    request = f"[explain(L, weights, 0.01, digits=n, view={view!r}) for n in (4, 14)]"
    variables = run_with_weights(f"{source}\nlessons = {request}", start)
    explanation, precise = variables["lessons"]
    printed = check_equations(explanation, precise)

    for name in single_assignments:
        items = np.array(variables[name], dtype=object)
        for index in np.ndindex(items.shape):
            symbol = str(typeset_variable(name + "".join(f"[{i}]" for i in index)))
            if symbol not in printed:  # W₁,₀₂ is written W₀₂⁽¹⁾
                symbol = re.sub("([₁₂]),(.+)", move_layer_number, symbol)
            number = items[index].data if isinstance(items[index], Value) else items[index]
            assert printed.get(symbol, number) == pytest.approx(number), symbol

    variables["L"].backward()
    updated_weights = [w.data - 0.01 * w.grad for w in variables["weights"]]
    if "new L" in printed:
        assert printed["new L"] == pytest.approx(
            run_with_weights(source, updated_weights)["L"].data
        )
    else:
        assert "run your code again" in explanation.steps[-1].text
        assert "= relu(" in source or "np.maximum" in source


@parametrize_seeds(16)
def test_generated_programs(seeds):
    for rng in map(random.Random, seeds):
        start = [round(rng.uniform(-1, 1), 3) for _ in range(4)]
        check_program(*generators.generate_scalar_program(rng), start, "auto")


@parametrize_seeds(10)
@pytest.mark.parametrize("view", ["layers", "network"])
@pytest.mark.slow
def test_generated_networks(seeds, view):
    for rng in map(random.Random, seeds):
        start = [round(rng.uniform(-1, 1), 3) for _ in range(17)]
        check_program(*generators.generate_network_program(rng), start, view)


@parametrize_seeds(12)
def test_generated_recurrences_with_zero_states_and_computed_targets(seeds):
    for rng in map(random.Random, seeds):
        start = [round(rng.uniform(-1, 1), 3) for _ in range(2)]
        source, states = generators.generate_recurrence(rng)
        check_program(f"initial = 0\n{source}", ["w", "u"], start, "auto")
        zero, nonzero = (
            str(
                run_with_weights(f"initial = {x}\n{source}\nworking = explain(L)", start)["working"]
            )
            for x in (0, 0.25)
        )
        assert list_forward_formulas(zero) == list_forward_formulas(nonzero)
        assert all(f"∂L/∂{state}₀ = " in zero for state in states)


@pytest.mark.slow
@pytest.mark.parametrize("activation", ["relu", "tanh", "sigmoid", lambda z: z * z.sigmoid()])
def test_networks(activation):
    model = MLP(3, [4, 3, 2], activation, dropout=0.3, seed=0)
    loss = cross_entropy(model(random_leaves(0)), 1) - softmax(model([1, -2, 0.5]))[0].log()
    check_against_backward(loss + 0.01 * sum(p * p for p in model.parameters()[:9]), view="network")


@pytest.mark.parametrize(
    "text",
    [
        *("a = 2\nb = a + 1 = 2 + 1 = 4", "a = 2\nb = 2a = 2 + 1 = 3", "a = 2\na = 3"),
        "W = [[1, 2], [3, 4]], x = (1, 0)\nz = Wx = (1, 2)",
    ],
)
def test_the_reader_notices_a_falsehood(text):
    with pytest.raises(AssertionError):
        reader.check_working(text, text)
