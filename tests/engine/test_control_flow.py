"""If a read is classified as harmless, its number changes nothing but what is printed."""

import random
from itertools import product
from textwrap import indent
from types import SimpleNamespace

from autograd.data_flow import Use
from tests.support.data_flow import find_uses

CONDITIONS = ["{0}", "not {0}", "{0} and {1}", "{0} or {1}", "({0} if {1} else {2})", "0 < {0} < 2"]
OUTPUTS = ["print(1)", "print('a' if {} else 'b')", "print([x for x in 'ab' if {}])", "pass"]
ACTIONS = [
    "log.append(1)",
    "y = 2",
    "y = 3 if {} else 4",
    "y = {} and 5 or 6",
    "y = [x for x in 'ab' if {}]",
    "y = [7 if {} else 8 for x in 'ab' if b]",
    "return",
    "return y",
]


def generate_condition(rng):
    operands = rng.choices(["h.data", "a", "b", "log.append(9)"], weights=[4, 3, 3, 1], k=3)
    return rng.choice(CONDITIONS).format(*operands)


def generate_block(rng, depth, is_in_loop):
    statements = [generate_statement(rng, depth, is_in_loop) for _ in range(rng.randint(1, 2))]
    return indent("\n".join(statements), "    ")


def generate_statement(rng, depth, is_in_loop):
    kind = rng.choices(["output", "action", "if", "for"], weights=[4, 1, 3 * depth, depth])[0]
    if kind == "for":
        return f"for y in 'ab':\n{generate_block(rng, depth - 1, True)}"
    if kind == "if":
        headers = [f"if {generate_condition(rng)}"]
        headers += rng.choice([[], ["else"], [f"elif {generate_condition(rng)}"]])
        return "\n".join(
            f"{each}:\n{generate_block(rng, depth - 1, is_in_loop)}" for each in headers
        )
    choices = OUTPUTS if kind == "output" else ACTIONS + ["break", "continue"] * is_in_loop
    return rng.choice(choices).format(f"({generate_condition(rng)})")


def run_function(function, number, a, b):
    log = []
    return function(SimpleNamespace(data=number), a, b, log), log


def test_a_harmless_read_changes_only_the_output():
    harmless_count = 0
    for rng in map(random.Random, range(600)):
        ending = rng.choice(["", "\n    return y", "\n    log.append(y)"])
        source = f"def f(h, a, b, log):\n    y = 0\n{generate_block(rng, 2, False)}{ending}"
        source = source.replace("0 < log.append(9)", "0 < len(log)")  # None has no order
        variables = {"print": lambda *_: None}
        exec(source, variables)
        function = variables["f"]
        if "data" in function.__code__.co_names and find_uses(function.__code__) == {Use.HARMLESS}:
            harmless_count += 1
            for flags in product([0, 1], repeat=2):
                expected = run_function(function, 0, *flags)
                assert run_function(function, 1, *flags) == expected, source
    assert harmless_count > 50
