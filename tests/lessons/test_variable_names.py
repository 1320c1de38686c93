"""A name comes from the statement that made a node, not from a variable that happens to hold it."""

import random
import re
from textwrap import indent

import pytest

from autograd.lessons.symbolic import typeset_variable
from tests.support.programs import PREAMBLE, run_source


def explain_program(source, options=""):
    variables = run_source(f"{PREAMBLE}{source}\nlesson = explain(L, {options})")
    return variables["lesson"], variables


def list_formulas(lesson):
    texts = [step.text for step in lesson.steps if step.kind == "forward"]
    return [" = ".join(text.split(" = ")[:2]) for text in texts]


def parse_numbers(lesson):
    """Return the number of each given and each result of the forward pass, by its name."""
    givens = str(lesson).splitlines()[0].removeprefix("Given ").replace("−", "-")
    numbers = {name: float(text) for name, text in re.findall(r"(\S+) = ([^,]+)", givens)}
    forward_steps = [step for step in lesson.steps if step.kind == "forward"]
    return numbers | {step.text.partition(" = ")[0]: step.answer for step in forward_steps}


def test_alias_does_not_renumber_a_recurrence():
    lesson, _ = explain_program("""
w, h = Value(0.5), Value(1)
for x in [1, 2, 3]:
    h_prev = h
    h = (w * h_prev + x).tanh()
L = h**2""")
    expected = ["h₁ = tanh(w·h₀ + x₁)", "h₂ = tanh(w·h₁ + x₂)", "h₃ = tanh(w·h₂ + x₃)", "L = h₃²"]
    assert list_formulas(lesson) == expected


@pytest.mark.parametrize("index", ["-1", "t", "len(states) - 1"])
def test_alias_of_a_list_item_does_not_name_the_initial_state(index):
    lesson, _ = explain_program(f"""
w, states = Value(0.5), [Value(0.1)]
for t, x in enumerate([1, 2]):
    h_prev = states[{index}]
    h = (w * h_prev + x).tanh()
    states.append(h)
L = h**2""")
    assert list_formulas(lesson) == ["h₁ = tanh(w·h₀ + x₁)", "h₂ = tanh(w·h₁ + x₂)", "L = h₂²"]


CELL = "def cell(h, x, w):\n    return (w * h + x).tanh()\nw, h = Value(0.9), Value(0.5)\n"


@pytest.mark.parametrize(
    "calls",
    [
        "for x in (1, 2):\n    h = cell(h, x, w)",
        "h = cell(h, 1, w)\nh = cell(h, 2, w)",
        "h = cell(h, 1, w)",
    ],
)
def test_initial_state_of_a_cell(calls):
    lesson, _ = explain_program(f"{CELL}{calls}\nL = h**2")
    assert list_formulas(lesson)[0].startswith("h₁ = tanh(w·h₀ + x")


def test_nested_calls_are_not_states_of_the_loss():
    lesson, _ = explain_program(f"{CELL}L = cell(cell(h, 1, w), 2, w)")
    assert list_formulas(lesson) == ["cell = tanh(w·h + x₁)", "L = tanh(w·cell + x₂)"]


@pytest.mark.parametrize("round_count", [2, 3, 6])
def test_swap_has_a_node_for_each_round(round_count):
    lesson, _ = explain_program(
        f"a, b = Value(1), Value(1)\nfor _ in range({round_count}):\n    a, b = b, a + b\nL = b"
    )
    answers = [step.answer for step in lesson.steps if step.kind == "forward"]
    assert answers == [2, 3, 5, 8, 13, 21][:round_count]


def test_running_sum_that_is_copied_after_its_loop_is_one_node():
    lesson, _ = explain_program(
        "w, s = Value(2), 0\nfor x in (1, 2, 3):\n    s += w * x\ntotal = s\nL = total**2"
    )
    assert list_formulas(lesson) == ["s = w·x₁ + w·x₂ + w·x₃", "L = s²"]


UNIT = """
class Unit:
    def __init__(self):
        self.w, self.b = [Value(1), Value(2)], Value(3)
    def __call__(self, x):
        return sum((wi * xi for wi, xi in zip(self.w, x)), self.b).tanh()
unit = Unit()
for p in [*unit.w, unit.b]:
    p.grad = 0.0
"""


@pytest.mark.parametrize("is_earlier_cell", [False, True])
def test_leftover_loop_variable_does_not_name_a_bias(is_earlier_cell):
    last_cell = "L = unit([0.1, -1])\nlesson = explain(L)"
    variables = run_source(PREAMBLE + UNIT + ("" if is_earlier_cell else last_cell))
    if is_earlier_cell:
        exec(last_cell, variables)
    assert list_formulas(variables["lesson"])[0].startswith("L = tanh(b + w₀·")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def f(w, a, b):\n    return w * (a - b)\na, b = 10, 7\nL = f(w, 5, 2)", "L = 3w"),
        ("a, b = 5, 2\nL = w * (a - b)\na, b = 10, 7", "L = 3w"),
        ("for a, b in [(5, 2), (10, 7)]:\n    if a < 6:\n        L = w * (a - b)", "L = 3w"),
        ("a, b = 5, 2\nL = w * (a - b)", "L = w·(a − b)"),
        ("def f(w):\n    return w * (a - b)\na, b = 5, 2\nL = f(w)", "L = w·(a − b)"),
    ],
)
def test_live_variable_stands_only_for_itself(source, expected):
    lesson, _ = explain_program(f"w = Value(0.3)\n{source}")
    assert list_formulas(lesson) == [expected]


def test_variables_of_a_running_function_are_live_in_its_generator():
    source = """
def main():
    w, a, b = Value(0.3), 5, 2
    return explain(sum(w * (a - b) for _ in range(1)))
a, b = 10, 7
lesson = main()"""
    numbers = parse_numbers(run_source(PREAMBLE + source)["lesson"])
    assert sorted(numbers.values()) == pytest.approx([0.3, 0.9, 2, 5])


CLIP = """
W1, W2 = (np.vectorize(Value)(rows) for rows in ([[1, 0.5], [-1, 0]], [[2, 5]]))
h = (W1 @ [1, 2]).clip(0.0)
L = ((W2 @ h)[0] - 1) ** 2"""


def test_clip_is_reported_with_the_way_to_keep_the_relu():
    advice = r"compared .* in line 6.* np\.maximum\(Value\(0\), z\)"
    assert re.search(advice, str(explain_program(CLIP)[0]))
    with pytest.raises(ValueError, match=advice):
        explain_program(CLIP, "view='layers'")


# Each advances the state `{h}`, and may keep the previous one in `{old}`.
LOOP_BODIES = [
    "{h} = (w * {h} + x).tanh()",
    "{old} = {h}\n{h} = (w * {old} + x).tanh()",
    "{old}, {h} = {h}, (w * {h} + x).tanh()",
    "{old} = {h}\n{h} = {old} + w * x",
    "{h} = cell({h}, x)",
    "{old} = {h}\n{h} = cell({old}, x)",
    "{old} = {h}\n{h} = unit({old}, x)",
    "{h} = cell({h}, x)\n{old} = {h}",
    "{h} = cell({h}, x)\nprint({h}.data)",
]
HELPERS = """
def cell({parameter}, x):
    {local} = (w * {parameter} + x).tanh()
    return {local}
class Unit:
    def __init__(self):
        self.gain = Value(0.7)
    def __call__(self, {parameter}, x):
        return (sum([w * x], self.gain) * {parameter}).tanh()
def scale(v, a, b):
    return v * (a - b)
unit = Unit()
"""
LEFTOVERS = ["", "for p in [w, unit.gain]:\n    p.grad = 0", "for p in [unit.gain, w]:\n    pass"]


def generate_recurrence(rng):
    """Return a program with aliases, shadowed globals and leftovers, and its state's name."""
    state, alias = rng.choice([("h", "h_prev"), ("s", "old"), ("state", "previous")])
    parameter, local = rng.sample([state, alias, "z", "out"], 2)
    body = rng.choice(LOOP_BODIES).format(h=state, old=alias)
    lines = [
        HELPERS.format(parameter=parameter, local=local),
        "a, b = 10, 7",
        f"w, {state} = Value({rng.uniform(0.2, 0.9):.2f}), Value({rng.uniform(0.2, 0.9):.2f})",
        rng.choice(LEFTOVERS),
        f"expected = [{state}.data]",
        f"for x in {rng.sample([-0.9, -0.4, 0.3, 0.6, 1.1], rng.randint(2, 5))}:",
        indent(f"{body}\nexpected.append({state}.data)", "    "),
        f"L = scale({state}, 5, 2) ** 2",
    ]
    return "\n".join(lines), state


@pytest.mark.parametrize("seeds", [range(60), pytest.param(range(60, 500), marks=pytest.mark.slow)])
def test_generated_recurrences_are_named_in_order(seeds):
    for rng in map(random.Random, seeds):
        source, state = generate_recurrence(rng)
        lesson, variables = explain_program(source, "view='full'")
        numbers = parse_numbers(lesson)
        for index, expected in enumerate(variables["expected"]):
            name = str(typeset_variable(f"{state}[{index}]"))
            assert numbers.get(name) == pytest.approx(expected), f"{name} in {source}\n{lesson}"
        assert numbers["w"] == variables["w"].data, source
        assert not numbers.keys() & {"a", "b", "p", "h_prev", "old", "previous"}, source
