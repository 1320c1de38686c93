"""The examples that teachers reach for, and programs that could lead a lesson astray."""

import asyncio
import gc
import re
import shutil
import subprocess
import weakref
from typing import TypeVar

import numpy as np
import pytest

from autograd import Value, explain
from nn import MLP, cross_entropy, softmax
from tests.support.lesson_checks import list_forward_formulas, run_python
from tests.support.programs import PREAMBLE, run_source

ARRAYS = "values = np.vectorize(Value, otypes=[object])\n"


def explain_source(source, options=""):
    return run_source(f"{PREAMBLE}{ARRAYS}{source}\nworking = explain(L, {options})")["working"]


def format_lesson(source, options=""):
    return str(explain_source(source, options))


SHARED_BIAS = """
def squash(t):
    return 1 / (1 + (-t).exp())
w1, w2, w3, w4, w5, w6, w7, w8, b1, b2 = map(Value, (.15, .2, .25, .3, .4, .45, .5, .55, .35, .6))
i1, i2 = 0.05, 0.1
h1, h2 = {g}(w1 * i1 + w2 * i2 + b1), {g}(w3 * i1 + w4 * i2 + b1)
o1, o2 = {g}(w5 * h1 + w6 * h2 + b2), {g}(w7 * h1 + w8 * h2 + b2)
L = 0.5 * (0.01 - o1) ** 2 + 0.5 * (0.99 - o2) ** 2
"""


@pytest.mark.parametrize("g", ["Value.sigmoid", "squash"])
def test_neurons_that_share_a_bias_are_a_network(g):
    """The numbers are those of Matt Mazur's worked example."""
    source = SHARED_BIAS.format(g=g)
    assert explain_source(source)._lesson.view == "network"
    assert list_forward_formulas(format_lesson(source))[0] == "z₁⁽¹⁾ = w₁·i₁ + w₂·i₂ + b₁"
    working = explain_source(source, 'view="layers"')
    assert list_forward_formulas(str(working))[2] == "z⁽²⁾ = W⁽²⁾h + b₂"
    [weights] = [step for step in working.steps if step.text.startswith("∂L/∂W⁽²⁾")]
    assert weights.answer[0, 0] == pytest.approx(0.082167041)
    assert "∂L/∂b₂ = Σ(δ⁽²⁾)" in str(working)


@pytest.mark.parametrize("y", ["0", "1", "0.3", "Value(1)"])
def test_the_logistic_loss_ends_in_a_less_y(y):
    working = explain_source(f"""w, b, x, y = Value(-0.4), Value(0.2), 3, {y}
z = w * x + b
a = 1 / (1 + np.exp(-z))
L = -(y * np.log(a) + (1 - y) * np.log(1 - a))""")
    assert "L = −(y·ln(a) + (1 − y)·ln(1 − a))" in list_forward_formulas(str(working))
    assert sum(step.text.startswith("∂L/∂a") for step in working.steps) == 1
    assert "∂L/∂z = a − y = " in str(working)


@pytest.mark.parametrize(
    ("loss", "is_one"),
    [
        ("-np.log(np.exp(z)[0] / np.exp(z).sum())", True),
        ("-np.log(np.exp(z - 2)[0] / np.exp(z - 2).sum())", True),
        ("np.log(np.exp(z).sum()) - z[1]", True),
        ("-np.sum([0.8, 0.1, 0.1] * np.log(np.exp(z) / np.exp(z).sum()))", True),
        ("np.log(1 + np.exp(-z[0]))", True),
        ("-np.log(np.exp(z)[0] / np.exp(z).sum()) ** 3", False),
        ("-softmax(softmax(list(z)))[0].log()", False),
        ("np.log(2 + (z[0].sigmoid() - 1) ** 2)", False),
    ],
)
def test_a_cross_entropy_is_known_by_what_it_does(loss, is_one):
    text = format_lesson(f"z = values([2.0, 1, -0.5])\nL = {loss}")
    assert bool(re.search(r"p − y.*∂L/∂z", text)) == is_one


def test_a_comprehensions_variables_name_no_node():
    text = format_lesson("""def nll(z):
    ex = [v.exp() for v in z]
    S = sum(ex)
    return -[x / S for x in ex][1].log()
L = nll([Value(0.5), Value(-1), Value(2)])""")
    assert "this is p − y" in text and not re.search(r"\b[xv][₀-₉]* = ", text)


def test_the_direct_path_says_so():
    text = format_lesson("x, w = Value(3), Value(0.2)\nF = w * x\ny = F + x\nL = y**2")
    assert "∂y/∂x direct = 1" in text and "∂y/∂x = " not in text


def test_a_penalty_is_one_short_term():
    text = format_lesson("""net, alpha = MLP(2, [12, 12, 1], seed=1), 1e-3
L = net([1, 2]) ** 2 + alpha * sum(p * p for p in net.parameters())""")
    assert max(map(len, text.splitlines()[1:])) < 250
    assert "∂L/∂W⁽¹⁾ = δ⁽¹⁾xᵀ + 2α·W⁽¹⁾" in text


def test_a_helper_that_reads_data_gets_no_new_loss():
    source = """def relu(v):
    return v if v.data > 0 else Value(0)
w = Value(2)
L = (relu(w * 3) + 1) ** 2"""
    last = explain_source(source, "[w], 0.5").steps[-1].text
    assert last.startswith("new w = ") and re.search(r"used the number .* line \d+", last)


def test_a_relu_that_numpy_makes_by_comparing_is_pointed_out():
    text = format_lesson("""def relu(Z):
    return np.maximum(0, Z)
U, V = values([[1, 2], [-3, 1]]), values([[2, -1]])
L = (V @ relu(U @ [1, 1]))[0] ** 2""")
    assert re.search(r"your code compared .* in line \d+; this follows the branch taken", text)


def test_a_helpers_parameter_takes_no_name_from_the_script():
    text = format_lesson("""def sigmoid(x):
    return 1 / (1 + (-x).exp())
w, b, x = Value(3), Value(1), 0.25
L = sigmoid(w * x + b) ** 2""")
    assert text.startswith("Given w = 3, b = 1, x = 0.25") and "z = w·x + b = " in text


def test_the_students_own_indices_are_kept():
    text = format_lesson("""w00, w01, w10, w11, v0, v1 = map(Value, (0.3, 0.1, -0.2, 0.4, 1, 2))
x0, x1 = 5.0, 8.0
h0, h1 = (w00 * x0 + w01 * x1).tanh(), (w10 * x0 + w11 * x1).tanh()
L = (v0 * h0 + v1 * h1) ** 2""")
    assert "x₀ = 5, x₁ = 8" in text and "h₀ = tanh(z₀)" in text


def test_indices_agree_after_a_net():
    text = format_lesson(
        "o, y = MLP(2, [2, 2], seed=0)([1, 2]), [3, 4]\nL = (o[0] - y[0]) ** 2 + o[1]"
    )
    assert "L = (o₀ − y₀)² + o₁" in text


def test_losses_in_another_order_keep_each_softmax_beside_its_logits():
    working = explain_source("""net = MLP(3, [4, 2], seed=2)
O = [net(x) for x in [[1, 0, 2], [-1, 3, 1]]]
L = sum(cross_entropy(O[i], i) for i in (1, 0))""")
    logits, p = (step.answer for step in working.steps[2:4])
    assert p == pytest.approx(np.exp(logits) / np.exp(logits).sum(axis=0))


def test_probabilities_after_an_update_that_overflows():
    net = MLP(4, [5, 3], seed=0)
    working = explain(cross_entropy(net([50, 12, 20, 3]), 1), net.parameters(), 1)
    p = working._lesson.steps[3].node
    assert working._lesson.get_value_at(p, len(working.steps)).ravel().tolist() == [0, 1, 0]


def test_names_never_decide_whether_there_is_a_network():
    source = "{A}, {v} = values(np.arange(12).reshape(4, 3) / 9), values([0.1, -0.2, 0.3])\n"
    source += "L = np.sum(np.tanh({A} @ {v}) ** 2)"
    first, second = (explain_source(source.format(A=A, v=v)) for A, v in ("Av", ("E", "word")))
    assert first._lesson.view == second._lesson.view == "layers"
    assert len(first.steps) == len(second.steps)


def test_a_wrapper_around_explain_lends_no_names():
    source = """def show(L, **k):
    return explain(L, **k)
w = [Value(1), Value(2)]
working = show(dot(w, [3, 4]) ** 2, wrt=w)"""
    assert str(run_source(PREAMBLE + source)["working"]).startswith("Given w₀ = 1, w₁ = 2")


def test_examples_are_numbered():
    source = "net = MLP(1, [2, 1], seed=0)\nL = sum(net([x]) ** 2 for x in range(4))"
    text = format_lesson(source, 'view="network"')
    assert "ŷ₄ = " in text and "′ = " not in text


@pytest.mark.parametrize("shape", [(), (1,), (1, 1)])
def test_a_loss_in_an_array_of_one(shape):
    w = Value(3)
    assert explain(np.full(shape, w * w, dtype=object)).steps[-1].answer == 6


@pytest.mark.parametrize("result", [cross_entropy([2, 1, 0], 0), softmax([2, 1, 0])])
def test_plain_numbers_are_told_to_become_values(result):
    with pytest.raises(TypeError, match=r"Make the numbers .* Values"):
        explain(result)


def test_one_weight_of_a_large_net_gets_its_own_gradient():
    net = MLP(4, [5, 3], "tanh", seed=0)
    weight, L = net.layers[0].neurons[1].w[2], cross_entropy(net([1, 2, 3, 4]), 0)
    L.backward()
    last = explain(L, wrt=weight).steps[-1]
    assert last.target is weight and last.answer == weight.grad
    assert "in full, ∂L/∂w₂₃⁽¹⁾ is a sum over 3 paths" in last.text


def test_each_line_adds_up_and_a_tie_rounds_up():
    text = format_lesson("x = Value(1)\nL = 1 / (1 + (-x).exp())", 'view="ops", digits=2')
    assert "1/1.37 = 0.73" in text
    assert "1.75² = 3.063" in format_lesson("x = Value(1.75)\nL = x**2")


def test_text_is_in_proportion_to_a_long_unnamed_sum():
    source = "w, x, b = values(np.sin(range({0}))), np.cos(range({0})), Value(1)\n"
    source += "L = (sum(a * c for a, c in zip(w, x)) + b - 1) ** 2"
    short, long = (len(format_lesson(source.format(n))) for n in (78, 784))
    assert long < 12 * short


def test_a_wide_softmax_is_refused():
    with pytest.raises(ValueError, match="more than 10,000 edges"):
        explain(sum(p * p for p in softmax([Value(i / 900) for i in range(900)])))


def test_unrelated_objects_never_matter():
    loop = asyncio.new_event_loop()
    T, future, dead = TypeVar("T"), loop.create_future(), weakref.proxy(set())  # noqa: F841
    gc.collect()
    w = Value(3)
    L = w * w
    loop.close()
    assert str(explain(L)).startswith("Given w = 3")


SEVERAL_LINES = """from autograd import *
w, b = Value(0.5), Value(0.2)
z = w * 2
z += b
L = (1
     / (1 + (-z).exp()))
working = explain(L)
"""


def test_a_node_has_its_whole_statements_wherever_the_script_is(tmp_path):
    script = tmp_path / "my-packages" / "homework.py"
    script.parent.mkdir()
    script.write_text(
        SEVERAL_LINES
        + "print([(str(n.name), n.source_code) for n in working._lesson.graph.nodes[2:]])"
    )
    expected = [("z", "z = w * 2\nz += b"), ("L", "L = (1\n     / (1 + (-z).exp()))")]
    assert run_python(script, check=True).stdout.strip() == str(expected)


def test_a_blank_sheet_asks_only_for_the_chosen_gradients(chain, tmp_path):
    explain(chain.L, wrt=[chain.w1, chain.w2]).save(tmp_path / "sheet.md", blank=True)
    sheet = (tmp_path / "sheet.md").read_text(encoding="utf-8")
    assert sheet.count(r"\boxed") == 2 and "The forward pass is " in sheet
    if not shutil.which("pandoc"):
        pytest.skip("pandoc is not on the PATH")
    command = ["pandoc", "--mathml", "--fail-if-warnings", tmp_path / "sheet.md"]
    assert b"<math" in subprocess.run(command, capture_output=True, check=True).stdout


def test_a_failed_save_leaves_the_old_file_whole(chain, tmp_path, monkeypatch):
    def fail(_):
        raise OSError("disk full")

    path = tmp_path / "working.txt"
    path.write_text("old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError, match="disk full"):
        explain(chain.L).save(path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("source", "options", "expected"),
    [
        (
            "a, b, c = map(Value, (2, 1, 0))\nL = -(a.exp() / (a.exp() + b.exp() + c.exp())).log()",
            "",
            "∂L/∂a = 0.6652 − 1 = ",  # although b is 1 too
        ),
        (
            "net = MLP(2, [2, 2], seed=0)\n"
            "L = cross_entropy(net([1, 2]), 1) + cross_entropy(net([3, 1]), 0)",
            "",
            "ℓ₁ = −ln(p₂,₁)",  # row, and then column
        ),
        (
            "X, W = np.array([[1, 2], [3, 5]]), values([[1, 2], [3, 4]])\n"
            "O = X @ W\nL = np.sum(O**2)",
            "view='layers'",
            "O is the transpose of your array",
        ),
        (
            "h = np.tanh(values([1, 2]))\nunit = h[0]\nL = np.sum(h * h)",
            "",
            "L = unit·unit + h₁·h₁",
        ),
        (
            "x = np.array([10.0, 20])\nL = np.sum((values([[1, 2], [3, 4]]) @ (x - 5)) ** 2)",
            "view='layers'",
            "x′ = (5, 15)",
        ),
        ("p = Value(0.5)\nL = (1 - p + 1e-7).log()", "", "−1/(1 − p + 1e−7)"),
        (
            "W = values([[1, 2], [3, 4]])\nparams = list(W.flat)\nfor row in W:\n    pass\n"
            "w = W[1, 0]\nL = np.sum((W @ [1, 2]) ** 2)",
            "view='layers'",
            "δxᵀ",
        ),
        ("p = softmax(MLP(4, [4, 2], seed=0)([1, 2, 3, 4]))\nL = -p[0].log()", "", "δ⁽²⁾ = p − y"),
        ("x = [1.0, 2.0]\nL = MLP(2, [2, 1], seed=0)(x) ** 2", "", "x₁ = 1, x₂ = 2"),
        ("w = Value(3); h = w * 2; L = (h - 1) ** 2", "", "h = 2w"),
        (
            SHARED_BIAS.format(g="squash").replace("+ b1", "+ b1 * 1").replace("+ b2", "+ b2 * 1"),
            "view='layers'",
            "z⁽²⁾ = W⁽²⁾h + b₂",
        ),
    ],
)
def test_what_a_lesson_says(source, options, expected):
    assert expected in format_lesson(source, options)


@pytest.mark.parametrize(("function", "written"), [("maximum", "max"), ("minimum", "min")])
@pytest.mark.parametrize("prefix", ["", "np."])
def test_a_plain_variable_before_a_value_keeps_its_name(prefix, function, written):
    source = f"c, z = 0.5, Value(2)\nL = {prefix}{function}(c, z) * 3\nworking = explain(L)"
    text = str(run_source(PREAMBLE + source)["working"])
    assert set(text.splitlines()[0].removeprefix("Given ").split(", ")) == {"c = 0.5", "z = 2"}
    assert f"{written}(c, z)" in text


@pytest.mark.parametrize("exponent", [0, 1, 2])
def test_a_base_of_0_leaves_no_guard_in_the_local_gradients(exponent):
    x, n = Value(0), Value(exponent)
    working = explain(x**n)
    assert "+ 1" not in str(working)
    assert [step.answer for step in working.steps[1:]] == [exponent == 1, 0]


def test_a_detach_is_no_comparison_and_hides_none():
    q = Value(2)
    target = (q * q).detach()
    text = str(explain((q - target) ** 2, update=[q], lr=0.1))
    assert "Your code detached a Value" in text and "compared" not in text
    assert "your code compared q" in str(explain(max(q, 0) * target))


def test_a_probability_that_rounds_to_0_is_not_put_into_its_log():
    working = explain(cross_entropy([Value(1000), Value(-1000)], 1))
    assert "L = −ln(p₂) = 2000" in str(working)


def test_a_lone_bias_in_an_array_is_named_as_its_layers():
    source = """
W1, b1 = values([[1, 2], [3, -1]]), values([0, 1])
W2, b2 = values([[1, 2]]), values([0])
L = (W2 @ np.tanh(W1 @ [1, 2] + b1) + b2)[0] ** 2
working = explain(L, view="layers")
"""
    assert "∂L/∂b⁽²⁾ = δ⁽²⁾" in str(run_source(PREAMBLE + ARRAYS + source)["working"])
