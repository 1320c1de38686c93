"""Random programs of one op per line, with each op's formulas for a simulated student."""

import math
import random
from collections.abc import Callable
from typing import NamedTuple

from tests.support.grading import sigmoid


class TextbookOp(NamedTuple):
    code: str
    compute: Callable  # (a, b) -> result
    differentiate: Callable  # (a, b, result) -> one local gradient per operand


OPS = {
    "sum": TextbookOp("{a} + {b}", lambda a, b: a + b, lambda a, b, _: (1, 1)),
    "difference": TextbookOp("{a} - {b}", lambda a, b: a - b, lambda a, b, _: (1, -1)),
    "product": TextbookOp("{a} * {b}", lambda a, b: a * b, lambda a, b, _: (b, a)),
    "square": TextbookOp("{a} ** 2", lambda a, b: a * a, lambda a, b, _: (2 * a,)),
    "error": TextbookOp(
        "0.5 * ({a} - {b}) ** 2", lambda a, b: (a - b) ** 2 / 2, lambda a, b, _: (a - b, b - a)
    ),
    "sigmoid": TextbookOp("{a}.sigmoid()", lambda a, b: sigmoid(a), lambda a, b, h: (h * (1 - h),)),
    "tanh": TextbookOp("{a}.tanh()", lambda a, b: math.tanh(a), lambda a, b, h: (1 - h**2,)),
    "relu": TextbookOp("{a}.relu()", lambda a, b: max(a, 0), lambda a, b, _: (float(a > 0),)),
}


class Assignment(NamedTuple):
    """name = op(a, b), where a unary op ignores b."""

    name: str
    op_name: str
    a: str
    b: str

    @property
    def op(self):
        return OPS[self.op_name]


class ScalarProgram:
    """A seeded program with the leaves a, b and c, and the lesson that updates c."""

    def __init__(self, seed):
        rng = random.Random(seed)
        self.lr = random.Random(seed).choice([0.001, 0.01, 0.1, 0.5])
        self.leaves = {name: rng.uniform(-2, 2) for name in "abc"}
        self.assignments = []
        names = list(self.leaves)
        for name in [*"dfgkm"[: seed % 6], "L"]:
            op_name = rng.choice(list(OPS))
            self.assignments.append(Assignment(name, op_name, names[-1], rng.choice(names[:-1])))
            names.append(name)

        lines = ["from autograd import Value, explain"]
        lines += [f"{name} = Value({number})" for name, number in self.leaves.items()]
        for line in self.assignments:
            lines.append(f"{line.name} = {line.op.code.format(a=line.a, b=line.b)}")
        lines.append(f"explanation = explain(L, c, {self.lr}, view='full')")
        self._variables = {"__name__": "__main__"}
        exec("\n".join(lines), self._variables)
        self.steps = self._variables["explanation"].steps

    def compute_forward(self, leaves, round_result=float):
        """Return every variable's number, with `round_result` applied to each computed one."""
        numbers = dict(leaves)
        for line in self.assignments:
            numbers[line.name] = round_result(line.op.compute(numbers[line.a], numbers[line.b]))
        return numbers

    def find_edge_step(self, source, target):
        """Return the step from `source` back to `target`, and whether it ends a sum over paths."""
        steps = [step for step in self.steps if step.target is self._variables[target]]
        [step] = [step for step in steps if step.source is self._variables[source]]
        return step, len(steps) > 1 and step is steps[-1]
