"""Each numbered demo runs, and its run shows the lesson that its docstring states."""

import ast
import io
import math
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from pytest import approx

import autograd
import nn
from tests.support.seeds import each_seed

DEMO_DIRECTORY = Path(__file__).parents[2] / "demos"
SCRIPTS = sorted(DEMO_DIRECTORY.glob("[0-9]*.py"))
on_three_seeds = each_seed(1, 3)


@pytest.fixture
def run(monkeypatch, tmp_path, capsys):
    """Run a demo on a cp1252 console, check what all must do, and return its variables."""

    def run(name, seed=0):
        console = io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\n", write_through=True)
        with monkeypatch.context() as patch:
            patch.setenv("STEPGRAD_OUTPUT", str(tmp_path))
            patch.setenv("STEPGRAD_SEED", str(seed))
            patch.syspath_prepend(DEMO_DIRECTORY)
            patch.setattr(sys, "stdin", io.StringIO())
            patch.setattr(sys, "stdout", console)
            sys.modules.pop("common", None)  # it reads the settings as it loads
            variables = runpy.run_path(str(DEMO_DIRECTORY / f"{name}.py"))
        printed = console.buffer.getvalue().decode("cp1252")

        assert capsys.readouterr().err == ""
        assert "\\" not in re.sub("Writing .*", "", printed), "something was printed as an escape"
        announced = {Path(path) for path in re.findall("Writing (.*)", printed)}
        point = printed.partition("\n\n")[0]
        assert point.endswith(".") and "=" not in point
        conclusion = printed.partition("\nConclusion: ")[2]
        assert conclusion and re.sub("Writing .*", "", conclusion).strip().count("\n\n") == 0
        assert announced and announced == set(tmp_path.resolve().iterdir())
        assert all(path.stat().st_size > 1000 for path in announced)
        for ax in variables["figure"].axes if "figure" in variables else []:
            assert ax.get_title()
            assert not ax.axison or (ax.get_xlabel() and ax.get_ylabel())
            assert not ax.lines or ax.get_legend()
        return SimpleNamespace(**variables, printed=printed, flat_text=" ".join(printed.split()))

    return run


def test_01_chain(run, tmp_path):
    demo = run("01_chain")
    assert "h = 0.5, y_hat = 1.5, L = 0.125" in demo.printed
    assert "dL/dy_hat = 0.5, dL/dh = 1.5" in demo.printed
    assert "dL/dw2 = 0.25, dL/dw1 = 1.5" in demo.printed
    assert "w1 = 0.35, w2 = 2.975" in demo.printed
    assert "y_hat = 1.041, L = 0.0008508" in demo.printed
    assert "dL/dw1 = dL/dh * dh/dw1 = 1.5 * 1 = 1.5" in demo.printed
    assert "∂L/∂w₁" in (tmp_path / "01_chain.svg").read_text("utf-8")


@pytest.mark.slow
def test_02_reuse_and_sum(run):
    demo = run("02_reuse_and_sum")
    assert "dL/dh = 2, dL/dw1 = 4, dL/dw2 = 4" in demo.printed
    edges = [step for step in demo.reuse.steps if step.kind == "backward"]
    numbers = [number for edge in edges for number in (edge.target.data, edge.total)]
    assert len(set(numbers)) == len(numbers) == 12
    assert (demo.through_y_hat, demo.through_h, demo.w.grad) == (28, 24, 52)


@pytest.mark.slow
def test_03_why_sort(run):
    demo = run("03_why_sort")
    assert "from the end of x, h, a, b, L" in demo.printed
    assert demo.sorted_grads[demo.x] == demo.x.grad == 18 * 2 + 15 == approx(demo.numerical)
    assert demo.recursive_grads[demo.h] == demo.h.grad  # h is right, and its input is not
    assert demo.recursive_grads[demo.x] > demo.x.grad
    assert "87 is wrong because" in demo.printed and "12 * 3 = 36 too much" in demo.flat_text


def test_04_gradcheck(run):
    demo = run("04_gradcheck")
    assert demo.compute_loss(demo.wrong).data == demo.compute_loss(demo.fixed).data
    assert not demo.wrong_report
    assert demo.fixed_report
    assert demo.lucky_report


@pytest.mark.slow
def test_05_softmax(run):
    printed = run("05_softmax").printed
    for line in [
        "softmax(2, 1, 0) = (0.665, 0.245, 0.090)",
        "softmax(102, 101, 100) = (0.665, 0.245, 0.090)",
        "softmax(0, 0, 0) = (0.333, 0.333, 0.333)",
        "softmax(5, 0) = (0.993, 0.007)",
        "softmax(1, 1) = (0.500, 0.500)",
        "in 1000 of 1000",
        "L = -ln 0.665 = 0.408",
        "L = -ln 0.090 = 2.408",
    ]:
        assert line in printed
    gradients = ["(0.665, 0.245, -0.910)", "(-0.335, 0.245, 0.090)"]
    assert re.findall("backprop gives (.*)", printed) == gradients
    assert re.findall("p - y is +(.*)", printed) == gradients
    assert re.findall(r": (\S+) and \1\n", printed) == ["0.6931", "0.1269", "3.0486"]


@on_three_seeds
@pytest.mark.slow
def test_06_no_hidden_layer(run, seed):
    printed = run("06_no_hidden_layer", seed).printed
    assert "gives p = 0.5." in printed
    assert printed.count("[-0.5, -1.5]") == 2
    assert re.findall(r"(\d+) parameters, 100% right", printed) == ["3", "3", "9"]


@on_three_seeds
@pytest.mark.slow
def test_07_hidden_layer(run, seed):
    demo = run("07_hidden_layer", seed)
    assert "z = (3, -1), h = relu(z) = (3, 0), output = 6" in demo.printed
    assert "25 + 18 = 43" in demo.printed
    assert "88 + 54 + 21 = 163" in demo.printed
    assert demo.gap < 1e-12
    assert demo.accuracy["identity"] < 0.7
    assert demo.accuracy["relu"] > 0.98


@pytest.mark.slow
@on_three_seeds
def test_08_width_and_start(run, seed):
    demo = run("08_width_and_start", seed)
    narrow, middling, wide = demo.by_width
    assert narrow > 1.2 * middling and middling > 5 * wide
    weights = demo.equal.layers[0].weights
    assert np.ptp(weights) < 1e-9
    assert abs(weights[0, 0] - 0.5) > 0.1  # they moved, but together
    assert "16 neurons do the work of 1." in demo.printed
    assert demo.equal_loss == approx(narrow, rel=0.15)
    assert max(demo.by_start) > 1.05 * min(demo.by_start)


@on_three_seeds
@pytest.mark.slow
def test_09_vanishing_gradients(run, seed):
    demo = run("09_vanishing_gradients", seed)
    sigmoid, relu = demo.gradient_sizes["sigmoid"], demo.gradient_sizes["relu"]
    assert sigmoid[0] < 1e-3 * sigmoid[-1]
    assert relu[0] > 0.05 * relu[-1]


@on_three_seeds
@pytest.mark.slow
def test_10_learning_rate(run, seed):
    demo = run("10_learning_rate", seed)
    start = demo.good[0]
    assert max(demo.good[-1], demo.rescued[-1]) < start / 100
    assert min(demo.too_large[-1], demo.exploding[-1]) > start * 1000
    for losses in (demo.too_small, demo.crawling):
        assert losses == sorted(losses, reverse=True)
        assert start / 10 < losses[-1] < start


@pytest.mark.slow
@on_three_seeds
def test_11_overfitting(run, seed):
    demo = run("11_overfitting", seed)
    assert demo.overfitted.loss[-1] < 0.05
    assert "overfitting: After epoch" in demo.printed
    assert demo.overfitted.val_loss[-1] > 1.2 * min(demo.overfitted.val_loss)
    for remedy in ["more data", "weight decay", "early stopping", "dropout"]:
        assert demo.test_loss[remedy] < 0.75 * demo.test_loss["no remedy"]


@on_three_seeds
@pytest.mark.slow
def test_12_double_softmax(run, seed):
    demo = run("12_double_softmax", seed)
    assert demo.floor == approx(math.log(1 + 9 / math.e))
    assert 1.461 < min(demo.losses["softmax twice"]) < 1.5
    assert min(demo.losses["softmax once"]) < 0.01
    assert min(demo.accuracy.values()) > 0.93
    assert re.search("ValueError: .*softmax", demo.printed)
    assert "Alpaydin" in demo.printed


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_every_demo_has_a_test_of_its_lesson(script):
    assert f"test_{script.stem}" in globals()


@pytest.mark.parametrize(
    "script", sorted(DEMO_DIRECTORY.glob("*.py")), ids=lambda script: script.stem
)
def test_demos_use_only_public_names(script):
    public = {"autograd": autograd.__all__, "nn": nn.__all__}
    for node in ast.walk(ast.parse(script.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] in public:
            assert {alias.name for alias in node.names} <= set(public.get(node.module, []))
        if isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_")


@pytest.mark.slow
def test_the_seed_repeats_a_run_and_another_changes_it(run):
    first, again, other = (run("10_learning_rate", seed).printed for seed in [5, 5, 6])
    assert first == again != other


def test_a_demo_runs_from_any_directory_on_a_cp1252_console(tmp_path):
    directory = tmp_path / "new" / "学习"
    result = subprocess.run(
        [sys.executable, DEMO_DIRECTORY / "01_chain.py"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONIOENCODING": "cp1252", "STEPGRAD_OUTPUT": str(directory)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="cp1252",
        timeout=120,
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert "dL/dw1 = dL/dh * dh/dw1" in result.stdout
    assert sorted(path.name for path in directory.iterdir()) == ["01_chain.html", "01_chain.svg"]


@pytest.mark.slow
def test_13_matrices(run):
    demo = run("13_matrices")
    assert list(demo.answers.values()) == approx([2.193176] * 4)
    for layer, gradients in [
        (demo.hidden, (demo.dW1, demo.db1)),
        (demo.last, (demo.dW2, demo.db2)),
    ]:
        assert layer.weight_grads == approx(gradients[0])
        assert layer.bias_grads == approx(gradients[1])


def test_14_activations(run):
    demo = run("14_activations")
    assert demo.largest == {"sigmoid": 0.25, "tanh": 1, "relu": 1, "leaky_relu": 1, "step": 0}
    assert [text.get_text() for text in demo.axes[0].texts] == ["σ′ ≤ 0.25"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
def test_15_watch_it_learn(run, seed, tmp_path):
    demo = run("15_watch_it_learn", seed)
    assert demo.accuracies[0] < 0.8 and demo.accuracies[-1] > 0.93
    with Image.open(tmp_path / "15_watch_it_learn.gif") as animation:
        assert animation.n_frames == len(demo.FRAME_EPOCHS)
