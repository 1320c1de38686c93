"""The record of steps: its numbers, names and formulas."""

import functools
import math
import operator

import numpy as np
import pytest

from autograd import UndefinedError, Value, define_op, dot, draw, explain, maximum
from nn import MLP, Neuron, cross_entropy, fit, squared_error


def list_first_lines(explanation, kind):
    return [step.text.splitlines()[0] for step in explanation.steps if step.kind == kind]


def test_the_chain_reads_like_working_by_hand(chain):
    explanation = explain(chain.L, update=[chain.w1, chain.w2], lr=0.1)
    assert [step.text.splitlines()[0] for step in explanation.steps] == [
        "h = w₁·x = 0.5 × 1 = 0.5",
        "ŷ = w₂·h = 3 × 0.5 = 1.5",
        "L = ½(ŷ − y)² = 0.5 × (1.5 − 1)² = 0.125",
        "∂L/∂ŷ = ∂L/∂L × (ŷ − y) = 1 × (1.5 − 1) = 0.5",
        "∂L/∂y = y − ŷ = 1 − 1.5 = −0.5",
        "∂L/∂w₂ = ∂L/∂ŷ × ∂ŷ/∂w₂ = 0.5 × 0.5 = 0.25",
        "∂L/∂h = ∂L/∂ŷ × ∂ŷ/∂h = 0.5 × 3 = 1.5",
        "∂L/∂w₁ = ∂L/∂h × ∂h/∂w₁ = 1.5 × 1 = 1.5",
        "∂L/∂x = ∂L/∂h × ∂h/∂x = 1.5 × 0.5 = 0.75",
        "new w₁ = w₁ − η·∂L/∂w₁ = 0.5 − 0.1 × 1.5 = 0.35",
        "new w₂ = w₂ − η·∂L/∂w₂ = 3 − 0.1 × 0.25 = 2.975",
        "new L = 0.0008508, down from 0.125, by the same formulas",
    ]
    step = explanation.steps[8]
    assert "reuses ∂L/∂h, stored in step 7" in step.text
    assert step.source is chain.h and step.target is chain.x
    assert (step.upstream, step.local, step.total) == (1.5, 0.5, 0.75)


@pytest.mark.parametrize("after_backward", [False, True])
def test_nothing_changes(chain, after_backward):
    if after_backward:
        chain.L.backward()
    before = [(v.data, v.grad, v.label) for v in vars(chain).values()]
    str(explain(chain.L, update=[chain.w1], lr=0.1))
    assert "∂L/∂w₁ = 1.5" in draw(chain.L).source
    assert [(v.data, v.grad, v.label) for v in vars(chain).values()] == before


def test_it_shows_the_forward_pass_as_it_was(chain):
    text, source = str(explain(chain.L)), draw(chain.L).source
    chain.w1.data = chain.h.data = chain.L.data = 9
    assert (str(explain(chain.L)), draw(chain.L).source) == (text, source)


def test_a_value_that_stands_twice_in_a_formula_has_one_edge():
    a = Value(3)
    b = a * a
    assert list_first_lines(explain(b), "backward") == ["∂b/∂a = ∂b/∂b × 2a = 1 × 2 × 3 = 6"]


@pytest.mark.parametrize(
    ("build", "formula", "local_gradient"),
    [
        (lambda x: x.tanh(), "tanh(x)", "1 − y²"),
        (lambda x: x.sigmoid(), "σ(x)", "y·(1 − y)"),
        (lambda x: 1 / (1 + (-x).exp()), "1/(1 + exp(−x))", "y·(1 − y)"),
        (lambda x: 3 * x**4, "3x⁴", "12x³"),
        (lambda x: (1 - x).relu(), "ReLU(1 − x)", "−ReLU′(1 − x)"),
        (lambda x: -x.log(), "−ln(x)", "−1/x"),
        (lambda x: 2 - (x - 1), "2 − (x − 1)", "−1"),
        (lambda x: (-x) ** 2, "(−x)²", "2x"),
        (lambda x: 1 / x, "1/x", "−1/x²"),
    ],
)
def test_formulas_are_simplified(build, formula, local_gradient):
    x = Value(0.3)
    y = build(x)
    forward, backward = explain(y).steps
    assert forward.text.startswith(f"y = {formula} = ")
    assert backward.text.startswith(
        (f"∂y/∂x = ∂y/∂y × {local_gradient} = ", f"∂y/∂x = ∂y/∂y × ({local_gradient}) = ")
    )


def test_an_op_from_define_op_shows_its_local_gradient():
    cube = define_op("cube", lambda m, x: x**3, lambda m, out, x: [3 * x**2])
    atan = define_op("atan", lambda m, x: math.atan(x), lambda m, out, x: [math.cos(out) ** 2])
    x = Value(1)
    assert "× 3x² = 1 × 3 × 1² = 3" in str(explain(cube(x)))
    assert "∂L/∂x = ∂L/∂L × 0.5 = " in str(explain(atan(x)))


def test_working_gets_the_digits_that_it_needs():
    a, b = Value(1.00001), Value(1)
    assert list_first_lines(explain(a - b), "forward") == ["L = a − b = 1.00001 − 1 = 1e−5"]
    assert "∂L/∂a = 1e−5" in draw(a * 1e-5).source


def test_digits(chain):
    L = chain.L / 3
    assert list_first_lines(explain(L, digits=2), "forward")[-1].endswith(" = 0.042")
    assert list_first_lines(explain(L, digits=7), "forward")[-1].endswith(" = 0.04166667")
    assert "0.04166667" in draw(L, digits=7).source


def test_wrt_keeps_the_paths_to_a_weight_and_writes_its_whole_product(chain):
    explanation = explain(chain.L, wrt=[chain.w1])
    backward = explanation.steps[3:]
    assert [step.target for step in backward] == [chain.y_hat, chain.h, chain.w1]
    assert "∂L/∂w₁ = ∂L/∂ŷ × ∂ŷ/∂h × ∂h/∂w₁ = 0.5 × 3 × 1 = 1.5" in backward[-1].text
    assert "∂L/∂w₂" not in draw(chain.L, wrt=chain.w1).source


def test_a_whole_product_has_a_line_for_each_path():
    w = Value(3)
    h = w * 2
    L = (w * h).sin() + h / 1000
    assert explain(L, wrt=w).steps[-1].text.splitlines()[-4:] == [
        "in full, ∂L/∂w is a sum over 2 paths:",
        "path 1: ∂L/∂w direct = h·cos(w·h) = 6 × cos(3 × 6) = 3.962",
        "path 2: ∂L/∂h × ∂h/∂w = 1.982 × 2 = 3.964",
        "∂L/∂w = 3.962 + 3.964 = 7.926",
    ]


def test_iterations_follow_real_gradient_descent(chain):
    last = explain(chain.L, [chain.w1, chain.w2], 0.1, iterations=3, digits=12).steps[-1]
    heading, *rows = [line.split() for line in last.text.splitlines()[1:]]
    assert heading == ["updates", "w₁", "w₂", "∂L/∂w₁", "∂L/∂w₂", "L"]
    w1, w2 = 0.5, 3
    for count in range(4):
        error = w2 * w1 - 1
        expected = [count, w1, w2, error * w2, error * w1, error**2 / 2]
        assert [float(n.replace("−", "-")) for n in rows[count]] == pytest.approx(expected)
        w1, w2 = w1 - 0.1 * error * w2, w2 - 0.1 * error * w1
    assert len(rows) == 4 and last.answer == pytest.approx(expected[-1])


def test_a_list_of_outputs_gets_a_forward_pass():
    x = Value(0)
    explanation = explain([x.sqrt(), x + 1])  # although the first has no local_gradient
    assert [step.text for step in explanation.steps] == [
        "ŷ₁ = sqrt(x) = sqrt(0) = 0",
        "ŷ₂ = x + 1 = 0 + 1 = 1",
    ]


@pytest.mark.parametrize(
    "loss",
    [
        lambda w: max(1 - w, Value(0)),
        lambda w: max(w - 1, 0) + w**2,  # what was compared is not even in the graph
        lambda w: w**2 if w else w,
        lambda w: w * w.detach(),
    ],
)
def test_no_new_loss_that_the_code_might_contradict(loss):
    w = Value(0.5)
    L = loss(w)
    assert [line.split(" = ")[0] for line in list_first_lines(explain(L, [w], 1), "update")] == [
        "new w"
    ]
    with pytest.raises(ValueError, match=r"another graph.*maximum"):
        explain(L, [w], 1, iterations=2)
    w.data = 0.25  # an old comparison says nothing about a new weight
    assert explain(maximum(1 - w, 0), [w], 1).steps[-1].answer == 0


def test_a_comparison_that_no_weight_reaches_keeps_the_new_loss():
    w, x = Value(1), Value(2)
    L = w**2 * (x if x > 0 else -x)
    assert round(L, 2) == 2
    assert explain(L, [w], 0.1).steps[-1].answer == pytest.approx(0.72)


def test_a_value_with_two_numbers_is_refused():
    w = Value(1)
    first = w * 2
    w.data = 3
    with pytest.raises(ValueError, match="both 1 and 3"):
        explain(first + w * 2)


@pytest.mark.parametrize("name", ["add", "dot", "multiply", "relu", "power"])
def test_an_op_from_define_op_may_share_a_name_with_ours(name):
    op = define_op(name, lambda m, a, b: a * a * b, lambda m, out, a, b: [2 * a * b, a * a])
    a, b = Value(2), Value(5)
    steps = explain(op(a, b)).steps
    assert steps[0].text == f"L = {name}(a, b) = {name}(2, 5) = 20"
    assert [step.answer for step in steps[1:]] == [20, 4]


def add_on_the_left(x, count):
    total = x
    for _ in range(count):
        total = x - total if count % 2 else x + total
    return total


@pytest.mark.parametrize(
    "build",
    [
        lambda x: add_on_the_left(x, 1500),
        lambda x: add_on_the_left(x, 1501),
        lambda x: functools.reduce(operator.mul, [x] * 1500),
        lambda x: functools.reduce(operator.sub, [x] * 1500),
    ],
)
@pytest.mark.slow
def test_long_chains_need_no_recursion(build):
    x = Value(1)
    result = build(x)
    result.backward()
    last = explain(result).steps[-1]
    assert last.total == x.grad and last.text


def test_names():
    ws, x_2, theta, tagged = [Value(1), Value(2)], Value(3), Value(4), Value(5, "w1")
    for w in ws:
        assert w.label is None
    loss = dot([*ws, x_2], [theta, tagged, Value(6)])
    assert str(explain(loss)).startswith("Given ws₀ = 1, ws₁ = 2, x₂ = 3, θ = 4, w₁ = 5, v = 6\n")


def test_arrays_of_values():
    W, x = np.array([[Value(1), Value(2)]]), np.array([3, 4])
    assert list_first_lines(explain((W @ x)[0]), "forward")[0].startswith("L = 3W₀₀ + 4W₀₁ = ")


def test_control_characters_in_a_label_are_spelled_out():
    assert "a\\nb\\x1b" in str(explain(Value(1, "a\nb\x1b") * 2))


def test_a_network_names_itself():
    model = MLP(2, [2, 3], seed=0)
    text = str(explain(cross_entropy(model([1, 2]), 0), view="network"))
    assert "z₂⁽¹⁾ = w₂₁⁽¹⁾·x₁ + w₂₂⁽¹⁾·x₂ + b₂⁽¹⁾" in text
    assert "h₂ = ReLU(z₂⁽¹⁾)" in text
    assert "∂L/∂z₂⁽²⁾ = p₂ − y₂" in text


def test_neurons_made_one_by_one_get_names_of_their_own():
    first, second = Neuron(1, seed=0), Neuron(1, seed=1)
    text = str(explain(first([1]) + second([1])))
    assert "z₁ = w₁·x + b₁" in text and "z₂ = w₂·x + b₂" in text


def test_the_update_matches_a_real_step_on_a_trained_net():
    model = MLP(2, [3, 1], "tanh", seed=0)
    fit(model, [[0, 1], [1, 0]], [1, 0], loss=squared_error, epochs=3, seed=0)
    loss = squared_error(model([1, 2]), 1)
    predicted = explain(loss, model.parameters(), lr=0.1).steps[-1].answer
    loss.backward()
    for p in model.parameters():
        p.data -= 0.1 * p.grad
    assert predicted == squared_error(model([1, 2]), 1).data


def test_a_lone_leaf(tmp_path):
    x = Value(2)
    assert explain(x).steps == []
    for name in ("x.svg", "x.html"):
        explain(x).save(tmp_path / name)
        assert "<svg" in (tmp_path / name).read_text(encoding="utf-8")


def test_bad_requests_name_the_cause(chain, tmp_path):
    L, w = chain.L, Value(0.5)
    for call, message in [
        (lambda: explain([[L]]), "Expected one Value"),
        (lambda: explain([]), "Expected one Value"),
        (lambda: explain([L], wrt=chain.w1), "no gradients"),
        (lambda: explain(L, wrt=w), "does not depend on any of the Values in wrt"),
        (lambda: explain(L, wrt=[0.5]), "flat list of Values"),
        (lambda: explain(L, digits=0), "digits must be"),
        (lambda: explain(L, iterations=3), "iterations needs both"),
        (lambda: explain(L, [chain.w1], 0.1, iterations=2.5), "iterations must be"),
        (lambda: draw(1.5), "Make the numbers .* Values"),
        (lambda: explain(L, update=[chain.w1]), "update and lr go together"),
        (lambda: explain(L, lr=0.1), "update and lr go together"),
        (lambda: explain(L, [chain.w1], "0.1"), "real number"),
        (lambda: explain(L, [chain.h], 0.1), "computed from others"),
        (lambda: explain(L, [w], 0.1), "does not depend"),
        (lambda: explain(w.log(), [w], 1), "lr is too large.*log"),
        (lambda: explain(L, view="neurons"), "view is"),
        (lambda: explain(L.sin().detach(), view="network"), "no neurons"),
        (lambda: draw(L, tmp_path / "chain.gif"), r"\.svg \.png \.pdf \.dot"),
        (lambda: explain(L).save(tmp_path / "chain.html", step=1), r"\.svg \.png \.pdf \.dot"),
        (lambda: explain(L).save(tmp_path / "chain.svg", step=9), "from -9 to 8"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            call()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("show", [draw, explain])
def test_no_finite_local_gradient(show):
    with pytest.raises(UndefinedError, match="sqrt"):
        show(Value(0).sqrt())


@pytest.mark.parametrize("show", [draw, explain])
@pytest.mark.slow
def test_huge_graphs_are_refused(show):
    long_chain = sum([Value(1)] * 100_000)
    for output in (long_chain, cross_entropy(MLP(784, [128, 10], seed=0)([0.5] * 784), 0)):
        with pytest.raises(ValueError, match=r"more than 10,000 edges.*smaller"):
            show(output)


def test_past_the_picture_limit_the_text_still_works():
    total = sum(Value(i) for i in range(1, 600))
    with pytest.raises(ValueError, match=r"unreadable.*print\(explain"):
        draw(total)
    assert explain(total).steps[-1].total == 1


def test_reading_the_finished_loss_is_no_branch():
    w = Value(0.2)
    L = (w * 2 + 1) ** 2
    assert L.data > 0
    assert explain(L, [w], 0.125).steps[-1].answer == pytest.approx(0)


def test_an_update_has_the_digits_to_show_that_the_weight_moved():
    w, eta = Value(1.0001), Value(1234.5)
    explanation = explain(w * eta, [w], 1e-8)
    assert str(explanation).startswith("Given w = 1.0001, η = 1234.5")
    assert list_first_lines(explanation, "update")[0].startswith("new w = w − η′·∂L/∂w = 1.0001 − ")
    assert list_first_lines(explanation, "update")[0].endswith(" = 1.00009")


def test_a_run_that_diverges_keeps_its_table():
    w = Value(1)
    last = explain((w * 3 - 1) ** 2, [w], 10, iterations=400).steps[-1]
    assert "by the same formulas, after 68 updates\nit has diverged" in last.text
