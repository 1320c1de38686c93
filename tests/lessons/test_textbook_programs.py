"""Programs from courses and textbooks, whose lessons should be fit to show unedited."""

import pytest

from autograd import Value, explain
from tests.support.lesson_checks import check_equations, list_forward_formulas
from tests.support.programs import PREAMBLE, PROGRAMS, run_source

ARRAYS = "values = np.vectorize(Value, otypes=[object])\n"


def explain_checked(source, options=""):
    """Explain the loss L of `source`, and assert that every printed equation holds."""
    request = f"lessons = [explain(L, digits=n, {options}) for n in (4, 14)]"
    explanation, precise = run_source(f"{PREAMBLE}{ARRAYS}{source}\n{request}")["lessons"]
    check_equations(explanation, precise)
    return explanation


def list_formulas(source, options=""):
    return list_forward_formulas(str(explain_checked(source, options)))


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        ("squared_error(w * x, 2 * x + 1)", ["ŷ = w·x", "y′ = 2x + 1", "L = ½(ŷ − y′)²"]),
        ("squared_error(w * x, y / 10)", ["ŷ = w·x", "t = y/10", "L = ½(ŷ − t)²"]),
        ("binary_cross_entropy(w, 1 - y)", ["t = 1 − y", "p = σ(w)", "L = −ln(1 − p)"]),
        ("squared_error(2 * x + 1, w * x)", ["ŷ = w·x", "L = ½(2x + 1 − ŷ)²"]),
    ],
)
def test_a_computed_target(loss, expected):
    source = f"w, x, y = Value(0.5), 3, 1\nL = {loss}"
    assert list_formulas(source, "update=[w], lr=0.1") == expected


def test_a_target_computed_from_y_is_not_called_y():
    source = "w = Value(2)\nL = sum(squared_error(w * x, y / 10) for x, y in [(1, 20), (2, 50)])"
    assert str(explain_checked(source)).startswith("Given w = 2, x₁ = 1, t₁ = 2, x₂ = 2, t₂ = 5")


@pytest.mark.parametrize(
    "loop",
    [
        "for _ in range(3):\n    v = v - 0.1 * k * p\n    p = p + 0.1 * v",
        "for _ in range(1):\n    v += k * p\n    p = p * v",
        "for _ in range(2):\n    v = maximum(v, k * p)\n    p = p + v",
    ],
)
def test_a_state_that_starts_at_0_is_shown_like_any_other(loop):
    zero, nonzero = (
        explain_checked(f"v, p, k = Value({start}), Value(1), Value(2)\n{loop}\nL = p**2")
        for start in (0, 0.5)
    )
    assert list_forward_formulas(str(zero)) == list_forward_formulas(str(nonzero))
    assert "v₀ = 0" in str(zero) and "∂L/∂v₀ = " in str(zero)


def test_the_0_that_a_running_total_starts_from_has_no_node():
    source = "w, L = Value(2), Value(0)\nfor x in (1, 3):\n    L += w * x"
    assert list_formulas(source) == ["L = w·x₁ + w·x₂"]


@pytest.mark.parametrize(
    ("total", "name"),
    [("sum(counts)", "counts"), ("sum(c for c in counts)", "v")],
)
def test_the_results_of_one_statement_are_treated_alike(total, name):
    formulas = list_formulas(f"""def probabilities(logits):
    counts = [z.exp() for z in logits]
    total = {total}
    return [c / total for c in counts]
L = -probabilities([Value(2), Value(1), Value(0)])[0].log()""")
    assert formulas[:3] == [f"{name}{i} = exp(z{i})" for i in "₁₂₃"]


NIELSEN = """
weights = [
    values([[0.1, 0.2], [-0.3, 0.4], [0.5, 0.6]]), values([[1, -1, 0.5], [0.2, 0.3, -0.4]])
]
biases = [values([[0.1], [0.0], [-0.1]]), values([[0.2], [0.3]])]
a, y = np.array([[1.0], [0.5]]), np.array([[0.0], [1.0]])
for w, b in zip(weights, biases):
    a = 1 / (1 + np.exp(-(w @ a + b)))
L = 0.5 * np.sum((a - y) ** 2)
"""


def test_lists_of_weight_matrices_get_a_textbooks_names():
    formulas = list_formulas(NIELSEN)
    assert formulas[0] == "z₁⁽¹⁾ = w₁₁⁽¹⁾·x₁ + w₁₂⁽¹⁾·x₂ + b₁⁽¹⁾"
    assert formulas[-1] == "L = ½((a₁⁽²⁾ − y₁)² + (a₂⁽²⁾ − y₂)²)"
    steps = explain_checked(NIELSEN, "view='layers'").steps
    text = "\n".join(step.text for step in steps)
    assert "z⁽²⁾ = W⁽²⁾a⁽¹⁾ + b⁽²⁾" in text and "δ⁽¹⁾ = (W⁽²⁾ᵀδ⁽²⁾) ⊙ σ′(z⁽¹⁾)" in text


ROW_VECTOR_NETWORK = """
Ws = [values([[0.1, 0.2, 0.7], [-0.3, 0.4, 0.8]]), values([[1], [-1], [0.5]])]
a = np.array([1.0, 0.5])
for W in Ws:
    a = np.tanh(a @ W)
L = (a[0] - 1) ** 2"""


def test_a_list_of_matrices_with_a_column_for_each_neuron_keeps_its_indices():
    givens = str(explain_checked(ROW_VECTOR_NETWORK, "view='network'")).splitlines()[0]
    assert "Ws₀₀₂ = 0.7" in givens and "Ws₀₁₀ = −0.3" in givens and "Ws₁₂₀ = 0.5" in givens
    text = str(explain_checked(ROW_VECTOR_NETWORK, "view='layers'"))
    assert "W⁽¹⁾ is the transpose of your array" in text


def test_a_flat_list_of_weights_keeps_its_indices():
    source = """w = values([0.1, 0.2, 0.3, 0.4, 0.5, 0.6])
h = np.tanh(w[:4].reshape(2, 2) @ [1, 2])
L = (w[4:] @ h) ** 2"""
    assert list_formulas(source, "view='network'")[0] == "z₀ = w₀·x₀ + w₁·x₁"
    assert list_formulas(source, "view='layers'")[0] == "z = W⁽¹⁾x"


def test_the_digit_in_an_arrays_name_is_its_layer():
    formulas = list_formulas(PROGRAMS["arrays"], "view='network'")
    assert formulas[0] == "z₀⁽¹⁾ = W₀₀⁽¹⁾·x₀ + W₀₁⁽¹⁾·x₁ + b₀⁽¹⁾"


@pytest.mark.parametrize("x", [[1, 2, -1, 3, 0.5], [1, 0, 1, 2, 0]])
@pytest.mark.parametrize(
    "window_sum",
    [
        "sum(k[j] * x[i + j] for j in range(3))",
        "sum(kj * xj for kj, xj in zip(k, x[i : i + 3]))",
        "np.sum(k * x[i : i + 3])",
    ],
)
def test_a_convolution(x, window_sum):
    formulas = list_formulas(f"""x, t = np.array({x}), [0, 1, -1]
k, b = [Value(0.5), Value(-1), Value(0.25)], Value(0.1)
y = [{window_sum} + b for i in range(3)]
L = 0.5 * sum((yi - ti) ** 2 for yi, ti in zip(y, t))""")
    assert formulas[2:] == [
        "y₂ = k₀·x₂ + k₁·x₃ + k₂·x₄ + b",
        "L = ½((y₀ − t₀)² + (y₁ − t₁)² + (y₂ − t₂)²)",
    ]


def test_a_convolution_of_an_image():
    formulas = list_formulas("""X, K = np.eye(3), values([[1, -1], [0.5, 2]])
def convolve(i, j):
    return sum(K[a][b] * X[i + a][j + b] for a in range(2) for b in range(2))
Y = [[convolve(i, j) for j in range(2)] for i in range(2)]
L = np.sum(np.array(Y) ** 2)""")
    assert formulas[1] == "Y₀₁ = K₀₀·X₀₁ + K₀₁·X₀₂ + K₁₀·X₁₁ + K₁₁·X₁₂"


@pytest.mark.parametrize(
    "source",
    [
        "x = [5, 7, 5]\nL = w * x[-1]",
        "x = [7, 5]\ndef last(x):\n    return w * x[-1]\nL = last([3, 5])",
    ],
)
def test_a_number_whose_index_is_in_doubt_stays_a_number(source):
    assert list_formulas(f"w = Value(2)\n{source}") == ["L = 5w"]


@pytest.mark.parametrize("count", [3, 8])
def test_batch_norm_has_no_node_for_a_term_of_its_variance(count):
    formulas = list_formulas(f"""x, t = [Value(i * i) for i in range({count})], [*range({count})]
gamma, beta, eps = Value(1.5), Value(0.5), 1e-5
mu = sum(x) / len(x)
var = sum((xi - mu) ** 2 for xi in x) / len(x)
x_hat = [(xi - mu) / (var + eps).sqrt() for xi in x]
y = [gamma * xh + beta for xh in x_hat]
L = sum((yi - ti) ** 2 for yi, ti in zip(y, t)) / 2""")
    indices = "₀₁₂₃₄₅₆₇"[:count]
    letters = ["x̂", "y", "ℓ"] if count > 6 else ["x̂", "y"]
    expected = ["μ", "var", *(letter + i for letter in letters for i in indices), "L"]
    assert [formula.split(" = ")[0] for formula in formulas] == expected


def test_a_circuit_is_shown_gate_by_gate():
    assert list_formulas(PROGRAMS["circuit"]) == list_formulas(PROGRAMS["circuit"], "view='ops'")
    assert len(list_formulas(PROGRAMS["circuit"], "view='full'")) == 1


@pytest.mark.parametrize(
    ("loss", "expected"),
    [("a + a", "(1 + 1) = 1 × (1 + 1) = 2"), ("2 * a + 3 * a", "(2 + 3) = 1 × (2 + 3) = 5")],
)
def test_the_uses_of_a_value_add_up_in_its_local_gradient(loss, expected):
    step = explain_checked(f"a = Value(3)\nL = {loss}").steps[-1]
    assert step.text.startswith(f"∂L/∂a = ∂L/∂L × {expected}")


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        *[("w1", "w₁"), ("omega0", "ω₀"), ("tau", "τ"), ("rho", "ρ"), ("y_hat", "ŷ")],
        *[("x1*w1", "x1*w1"), ("P[0]", "P[0]"), ("cost", "cost")],
    ],
)
def test_a_label_is_typeset_if_it_could_be_a_variable(label, expected):
    assert str(explain(Value(2, label) * 3)).startswith(f"Given {expected} = 2\n")


def test_a_residual_block():
    formulas = list_formulas("""
W1, W2 = values([[0.1, 0.2], [-0.3, 0.4]]), values([[1, -1], [2, 3]])
x = values([1.0, 2.0])
h = np.tanh(W1 @ x)
y = W2 @ h + x
L = np.sum(y**2)""")
    assert formulas[-2] == "y₁ = W₁₀⁽²⁾·h₀ + W₁₁⁽²⁾·h₁ + x₁"


def test_the_values_of_xi_are_written_as_items_of_x():
    source = "w = values([1, 2])\nL = sum(wi * xi for wi, xi in zip(w, [0.1, -1]))"
    assert list_formulas(source) == ["L = w₀·x₀ + w₁·x₁"]


def test_the_last_state_of_a_loop_keeps_its_number_as_the_output():
    source = "w, L = Value(0.5), Value(1)\nfor _ in range(2):\n    L = (w * L).tanh()"
    assert list_formulas(source) == ["L₁ = tanh(w·L₀)", "L₂ = tanh(w·L₁)"]


def test_two_products_of_one_value_are_not_a_network():
    formulas = list_formulas("""w, u, h, s = Value(0.9), Value(-0.5), Value(0.2), Value(0.3)
h = (h * w + 2).tanh()
s = (s * h + 2).tanh()
L = u * h * s""")
    assert formulas == ["h₁ = tanh(h₀·w + 2)", "s₁ = tanh(s₀·h₁ + 2)", "L = u·h₁·s₁"]


def test_a_weight_that_is_also_a_bias_keeps_its_name():
    source = "w, u = Value(2), Value(3)\nh = (w * 0.5 + u).tanh()\nL = u * h"
    assert "u = 3" in str(explain_checked(source, "view='network'"))


@pytest.mark.parametrize("inputs", [[0.5, 2], [0.5, 2, -1]])
@pytest.mark.parametrize("update", ["z * c", "(1 - z) * h + z * c"])
def test_the_initial_state_of_a_gated_recurrence_is_not_a_bias(inputs, update):
    formulas = list_formulas(f"""wz, wh, h = Value(0.5), Value(-0.4), Value(0.2)
for x in {inputs}:
    z = (wz * x + h).sigmoid()
    c = (wh * x + h).tanh()
    h = {update}
L = h**2""")
    assert formulas[:2] == ["z₁ = σ(wz·x₁ + h₀)", "c₁ = tanh(wh·x₁ + h₀)"]
    assert formulas[3:5] == ["z₂ = σ(wz·x₂ + h₁)", "c₂ = tanh(wh·x₂ + h₁)"]


@pytest.mark.parametrize(("create_array", "first_input"), [("values", "x₀₁"), ("np.array", "2")])
def test_the_states_of_a_residual_loop_are_indexed_by_iteration(create_array, first_input):
    formulas = list_formulas(f"""
W1, W2 = values([[0.1, 0.2], [0.3, -0.4]]), values([[0.5, 0.6], [-0.7, 0.8]])
x = {create_array}([1.0, 2.0])
for W in [W1, W2]:
    x = x + np.tanh(W @ x)
L = np.sum(x**2)""")
    assert formulas[3] == f"x₁₁ = {first_input} + a₁"
    assert formulas[-3:] == ["x₂₀ = x₁₀ + a₂", "x₂₁ = x₁₁ + a₃", "L = x₂₀² + x₂₁²"]


def test_the_examples_of_a_batch_are_not_the_states_of_a_loop():
    source = """W, L = values([[0.1, 0.2], [0.3, -0.4]]), 0
for x in ([1, 2], [3, 4]):
    h = np.tanh(W @ x)
    L += h[0] * h[1]"""
    assert "ŷ₁,₀ = tanh(z₁,₀)" in list_formulas(source, "view='network'")
