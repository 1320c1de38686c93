"""Each of demos/examples/ gives the numbers of its cited source, or of a direct calculation."""

import ast
import math
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from pytest import approx

from autograd import Explanation
from nn import predict

EXAMPLES_DIRECTORY = Path(__file__).parents[2] / "demos" / "examples"


def run_example(name):
    """Return the example's variables, and as `answers` the answers of its lesson's steps."""
    path = EXAMPLES_DIRECTORY / f"{name}.py"
    *body, last = ast.parse(path.read_text(encoding="utf-8")).body
    variables = {}
    exec(compile(ast.Module(body, []), path, "exec"), variables)
    explanation = eval(compile(ast.Expression(last.value), path, "eval"), variables)
    assert isinstance(explanation, Explanation)
    return SimpleNamespace(**variables, answers=[step.answer for step in explanation.steps])


def compute_gradients(example, output_name, names):
    """Backpropagate from a variable of `example`. Return the gradients of the spaced `names`."""
    getattr(example, output_name).backward()
    return [getattr(example, name).grad for name in names.split()]


def test_chain():
    example = run_example("chain")
    assert [example.h.data, example.y_hat.data, example.L.data] == [0.5, 1.5, 0.125]
    assert compute_gradients(example, "L", "y_hat w2 h w1") == [0.5, 0.25, 1.5, 1.5]
    assert example.answers[-3:] == approx([0.35, 2.975, 0.00085], abs=1e-6)


def test_mazur():
    example = run_example("mazur")
    forward = [0.593269992, 0.596884378, 0.75136507, 0.772928465, 0.298371109]
    nodes = example.h1, example.h2, example.o1, example.o2, example.L
    assert [node.data for node in nodes] == approx(forward, abs=1e-8)
    assert compute_gradients(example, "L", "w5 w1") == approx([0.082167041, 0.000438568], abs=1e-8)
    hidden = [0.149780716, 0.19956143, 0.24975114, 0.29950229]
    output = [0.35891648, 0.408666186, 0.511301270, 0.561370121]
    assert example.answers[-9:-1] == approx(hidden + output, abs=1e-8)
    assert example.answers[-1] == approx(0.291028, abs=1e-6)


def test_logistic():
    example = run_example("logistic")
    a = 1 / (1 + math.exp(0.6))
    assert example.L.data == approx(-math.log(a))
    dz = a - 1
    assert compute_gradients(example, "L", "z w1 w2 b") == approx([dz, 2 * dz, 3 * dz, dz])


def test_circuit():
    example = run_example("circuit")
    assert [example.q.data, example.f.data] == [3, -12]
    assert compute_gradients(example, "f", "x y z") == [-4, -4, 3]


def test_neuron():
    example = run_example("neuron")
    assert [example.n.data, example.o.data] == approx([0.8814, 0.7071], abs=5e-5)
    assert compute_gradients(example, "o", "x1 w1 x2 w2 b") == approx([-1.5, 1, 0.5, 0, 0.5])


def test_recurrence():
    def compute_loss(w, u):
        h = 0.1
        for x in (1, -2, 3):
            h = math.tanh(w * h + u * x)
        return 0.5 * (h - 0.2) ** 2

    example = run_example("recurrence")
    eps = 1e-6
    assert example.L.data == approx(compute_loss(0.8, 0.5))
    dw = (compute_loss(0.8 + eps, 0.5) - compute_loss(0.8 - eps, 0.5)) / (2 * eps)
    du = (compute_loss(0.8, 0.5 + eps) - compute_loss(0.8, 0.5 - eps)) / (2 * eps)
    assert compute_gradients(example, "L", "w u") == approx([dw, du])


def test_matrices():
    example = run_example("matrices")
    assert example.L.data == approx(math.log(1 + math.e))  # the logits are (1, 0)
    p = math.e / (1 + math.e)
    example.L.backward()
    assert example.last.weight_grads == approx(np.outer([p, -p], [2, 0, 0.5]))
    assert example.hidden.weight_grads == approx(np.outer([1.5 * p, 0, -4 * p], [1, 2]))


def test_xor(capsys):
    example = run_example("xor")
    assert predict(example.net, example.X).argmax(axis=1).tolist() == [0, 1, 1, 0]
    assert "predicted: [0 1 1 0]" in capsys.readouterr().out
