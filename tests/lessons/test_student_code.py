"""The lessons that students' programs give, wherever those programs are run."""

import re

import pytest

from tests.support.lesson_checks import list_forward_formulas, run_python
from tests.support.program_variants import VARIANTS
from tests.support.programs import (
    PREAMBLE,
    PROGRAMS,
    explain_named_program,
    make_script,
    run_source,
)

# Each program's forward pass, in symbols.
FORWARD = {
    "chain": ["h = w₁·x", "ŷ = w₂·h", "L = ½(ŷ − y)²"],
    "function": ["h = 2w₁", "ŷ = w₂·h", "L = ½(ŷ − 1)²"],
    "recurrent": [
        *("h₁ = tanh(w·x₁ + u·h₀)", "h₂ = tanh(w·x₂ + u·h₁)", "h₃ = tanh(w·x₃ + u·h₂)"),
        "L = (h₃ − 1)²",
    ],
    "logistic": [
        *("z = w·x + b", "p = 1/(1 + exp(−z))"),
        "L = −(t·ln(p) + (1 − t)·ln(1 − p)) + 0.1w²",
    ],
    "softmax": [
        "S = exp(z₀) + exp(z₁) + exp(z₂)",
        *("p₀ = exp(z₀)/S", "p₁ = exp(z₁)/S", "p₂ = exp(z₂)/S", "L = −ln(p₀)"),
    ],
    "binary": ["z = 2w", "p = σ(z)", "L = −ln(p)"],
    "batch": [
        *(f"ŷ{i} = w·x{i} + b" for i in "₁₂₃₄"),
        "L = (ŷ₁ − y₁)² + (ŷ₂ − y₂)² + (ŷ₃ − y₃)² + (ŷ₄ − y₄)²",
    ],
    "leftovers": ["ŷ = w·x + b", "L = (ŷ − 1)²"],
    "circuit": [
        *("v₁ = w₀·x₀", "v₂ = w₁·x₁", "v₃ = v₁ + v₂", "v₄ = v₃ + w₂"),
        *("v₅ = −v₄", "v₆ = exp(v₅)", "v₇ = 1 + v₆", "L = 1/v₇"),
    ],
    "branch": ["L = 1 − w"],
    "arrays": [
        *("z⁽¹⁾ = W⁽¹⁾x + b⁽¹⁾", "h = ReLU(z⁽¹⁾)", "z⁽²⁾ = W⁽²⁾h + b⁽²⁾"),
        *("p = softmax(z⁽²⁾)", "L = −ln(p₁)"),
    ],
    "own_neuron": [
        *("z⁽¹⁾ = W⁽¹⁾x + b⁽¹⁾", "h⁽¹⁾ = tanh(z⁽¹⁾)", "z⁽²⁾ = W⁽²⁾h⁽¹⁾ + b⁽²⁾"),
        *("h⁽²⁾ = tanh(z⁽²⁾)", "z⁽³⁾ = W⁽³⁾h⁽²⁾ + b⁽³⁾", "ŷ = tanh(z⁽³⁾)", "L = (ŷ − 1)²"),
    ],
}
FORWARD_OF_VARIANTS = {
    "mean_of_a_generator": [
        *(f for i in "₁₂₃" for f in (f"predict{i} = w·x{i} + b", f"ℓ{i} = (predict{i} − y{i})²")),
        "L = (ℓ₁ + ℓ₂ + ℓ₃)/3",
    ],
    "mean_in_a_function": [
        *("err₁ = w·x₁ − y₁", "err₂ = w·x₂ − y₂"),
        *("total = err₁·err₁ + err₂·err₂", "L = total/2"),
    ],
    "cell_in_a_class": ["h₁ = tanh(w·x₁ + u·h₀)", "h₂ = tanh(w·x₂ + u·h₁)", "L = (h₂ − 0.5)²"],
    "own_sigmoid": ["z = w·x + b", "a = 1/(1 + exp(−z))", "L = −ln(a)"],
    "own_softmax": [
        *("exps₀ = exp(logits₀)", "exps₁ = exp(logits₁)", "total = exps₀ + exps₁"),
        *("probs₁ = exps₁/total", "L = −ln(probs₁)"),
    ],
    "softmax_in_a_function": [
        "S = exp(z₁) + exp(z₂) + exp(z₃)",
        *("probs₁ = exp(z₁)/S", "probs₂ = exp(z₂)/S", "probs₃ = exp(z₃)/S", "L = −ln(probs₂)"),
    ],
    "hinge": ["ℓ₁ = max(0, 1 − y·w·x₁)", "ℓ₂ = max(0, 1 − y·w·x₂)", "L = ℓ₁ + ℓ₂"],
    "dictionary": ["L = (3·slope + offset)²"],
    "list_of_states": ["hs₁ = hs₀·w", "hs₂ = hs₁·w", "hs₃ = hs₂·w", "L = hs₃²"],
    "several_at_once": ["s = a + b", "d = a − b", "q = s/d", "L = q²"],
    "numpy_mean": [
        *("pred₀ = 1·w₀ + 2w₁", "pred₁ = 3w₀ + 5w₁"),
        "L = ((pred₀ − y₀)² + (pred₁ − y₁)²)/2",
    ],
    "units": [
        *("act₁ = 1.5w₁ + b₁", "h₁ = ReLU(act₁)", "act₂ = w₂·h₁ + b₂", "h₂ = ReLU(act₂)"),
        "L = h₁·h₂ + h₁",
    ],
    "named_weights": [
        *("z₁ = w₁₁·x₁ + w₁₂·x₂", "a₁ = σ(z₁)", "z₂ = w₂₁·x₁ + w₂₂·x₂", "a₂ = σ(z₂)"),
        *("out = v₁·a₁ + v₂·a₂", "L = ½(out − 1)²"),
    ],
    "binary_batch": [
        *("z₁ = w·x₁", "p₁ = σ(z₁)", "ℓ₁ = −ln(p₁)"),
        *("z₂ = w·x₂", "p₂ = σ(z₂)", "ℓ₂ = −ln(1 − p₂)", "L = ℓ₁ + ℓ₂"),
    ],
    "by_index": ["s = w₀·x₀ + w₁·x₁", "t = w₀·x₀ + w₁·x₁", "L = s·t"],
    "softmax_on_arrays": [
        *("z₀ = W₀₀·x₀ + W₀₁·x₁", "z₁ = W₁₀·x₀ + W₁₁·x₁"),
        *("p₁ = exp(z₁)/(exp(z₀) + exp(z₁))", "L = −ln(p₁)"),
    ],
    "vector_in_a_loop": [
        *("h₁₀ = tanh(2u₀)", "h₁₁ = tanh(3u₁)", "h₂₀ = tanh(u₀·h₁₀)", "h₂₁ = tanh(u₁·h₁₁)"),
        "L = h₂₀·h₂₁",
    ],
    "comprehension": [
        *("preds₀ = w·x₀", "preds₁ = w·x₁"),
        "L = (preds₀ − y₀)² + (preds₁ − y₁)²",
    ],
    "data_by_index": ["L = (w·xs₀ − targets₀)² + (w·xs₁ − targets₁)²"],
    "unpacked_softmax": [
        *("S = exp(u) + exp(v)", "cat = exp(u)/S", "dog = exp(v)/S", "L = 2·cat + 4·dog"),
    ],
    "half_used_softmax": [
        *("S = exp(z₁) + exp(z₂)", "p₁ = exp(z₁)/S", "p₂ = exp(z₂)/S", "L = −ln(p₁)"),
    ],
    "recursion": ["power₁ = x·x", "power₂ = x·power₁", "L = x·power₂"],
}
EXPECTED = FORWARD | FORWARD_OF_VARIANTS
SOURCES = {name: make_script(name) for name in PROGRAMS}
SOURCES |= {name: f"{PREAMBLE}{source}working = explain(L)\n" for name, source in VARIANTS.items()}


def explain_program(name):
    return run_source(SOURCES[name])["working"]


@pytest.mark.parametrize("name", EXPECTED)
def test_names_and_nodes(name):
    assert list_forward_formulas(str(explain_program(name))) == EXPECTED[name]


def split_statements(source):
    """The source, cut where a REPL or a notebook's cells would cut it."""
    return re.split(r"\n(?=\S)", source.strip())


def run_as_script(pieces, directory):
    (directory / "homework.py").write_text("\n".join(pieces), encoding="utf-8")
    return run_python(directory / "homework.py", check=True).stdout


def run_in_repl(pieces, directory):
    return run_python("-i", input="\n\n".join(pieces) + "\n", check=True).stdout


def run_in_notebook(pieces, directory):
    from nbclient import NotebookClient
    from nbformat.v4 import new_code_cell, new_notebook

    notebook = new_notebook(cells=[new_code_cell(piece) for piece in pieces])
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": directory}}).execute()
    return "".join(out.get("text", "") for cell in notebook.cells for out in cell.outputs)


@pytest.mark.parametrize(
    "run_pieces",
    [run_as_script, run_in_repl, pytest.param(run_in_notebook, marks=pytest.mark.slow)],
)
def test_wherever_it_is_run(run_pieces, tmp_path):
    pieces = ["before = {*globals(), 'before'}"]
    for name in EXPECTED:
        pieces += [*split_statements(SOURCES[name]), "print(working, '\\n#####')"]
        pieces += ["for stale in globals().keys() - before:\n    del globals()[stale]"]
    lessons = run_pieces(pieces, tmp_path).split("#####")
    found = dict(zip(EXPECTED, map(list_forward_formulas, lessons)))
    if (
        run_pieces is run_as_script
    ):  # where w is one of the script's own variables, and is left holding b
        assert found.pop("leftovers")[0] == "ŷ = w′·x + b"
    assert found == {name: EXPECTED[name] for name in found} and len(found) >= len(EXPECTED) - 1


def test_a_weight_used_at_every_time_step_gets_a_sum_over_time():
    through = [f"∂L/∂h{t} × (∂h{t}/∂w direct)" for t in "₃₂"] + ["∂L/∂h₁ × ∂h₁/∂w"]
    assert f"∂L/∂w = {' + '.join(through)} = " in str(explain_named_program("recurrent"))


def test_a_direct_term_is_not_called_the_whole_gradient():
    text = str(explain_named_program("logistic"))
    assert "∂L/∂w direct = 0.2w = 0.2 × (−0.8) = −0.16" in text
    assert "∂L/∂w = 0.2w + ∂L/∂z × ∂z/∂w = " in text
    assert "∂p/∂z = p·(1 − p)" in text


def test_softmax_comes_back_to_p_minus_y():
    working = explain_named_program("softmax")
    assert len(working.steps) == 9
    assert "= 7.389 + 2.718 + 1 = 11.11" in working.steps[0].text
    assert "the target: ∂L/∂z₀ = p₀ − 1 = 0.6652 − 1 = −0.3348" in working.steps[6].text


def test_the_losses_show_their_targets_and_p_minus_y():
    text = str(explain_named_program("cross_entropy"))
    assert "y₀ = 1, y₁ = 0, y₂ = 0" in text
    assert "∂L/∂z₁ = p₁ − y₁ = 0.2447 − 0 = 0.2447" in text
    assert "(p − y) = 1 × (0.3775 − 1) = −0.6225" in str(explain_named_program("binary"))


def test_the_stable_arithmetic_shows_only_when_it_must():
    working = explain_program("large_logits")
    assert working.steps[0].text.startswith("S = exp(z₁ − 1000) + exp(z₂ − 1000) = ")
    assert [step.total for step in working.steps if step.kind == "backward"] == [1, -1]


def test_rounding_error_shows_as_0():
    working = explain_program("dust")
    assert working.steps[0].text == "d = a + b − 0.3 = 0.1 + 0.2 − 0.3 = 0"
    assert "e−" not in str(working)


def test_explaining_again_gives_the_same_names():
    variables = run_source(make_script("leftovers") + "again = explain(L)")
    assert str(variables["again"]) == str(variables["working"])
    assert str(variables["again"]).startswith("Given w = 2, b = 1")


def test_a_branch_gets_no_new_loss():
    working = explain_named_program("branch")
    assert working.steps[-1].answer == 1.5
    assert "For the new L, run your code again" in working.steps[-1].text


def test_max_says_which_side_won():
    text = str(explain_program("hinge"))
    assert "in the maximum, 1 − y·w·x₁ wins" in text
    assert "in the maximum, 0 wins, and nothing passes back" in text


def test_two_examples_are_numbered_and_have_one_penalty():
    forward = list_forward_formulas(str(explain_named_program("two_examples", 'view="network"')))
    assert "z₁,₂ = w₁₁⁽¹⁾·x₁,₂ + w₁₂⁽¹⁾·x₂,₂ + b₁⁽¹⁾" in forward
    assert forward[7:8] + forward[-3:-2] == ["ℓ₁ = ½(ŷ₁ − y₁)²", "ℓ₂ = ½(ŷ₂ − y₂)²"]
    assert forward[-2].startswith("penalty = 0.01((w₁₁⁽¹⁾)² + (w₁₂⁽¹⁾)² + ")
    assert forward[-1] == "L = ℓ₁ + ℓ₂ + penalty"


@pytest.mark.parametrize("name", SOURCES)
def test_no_name_is_made_up(name):
    text = str(explain_program(name))
    assert name in ("circuit", "named_weights") or not re.search(r"v[₀-₉]|#|\[\d+\] ", text)


ARRAYS = (
    PREAMBLE
    + """V = np.vectorize(Value)
x, w = np.array([10.0, 20, 30, 40]), V([1.0, 2])
X, W = x.reshape(2, 2), V([[1.0, 2], [3, 4]])
"""
)


def explain_on_arrays(program, view="auto"):
    return run_source(f"{ARRAYS}{program}\nworking = explain(L, view={view!r})")["working"]


@pytest.mark.parametrize(
    ("program", "formula"),
    [
        ("x = x[:2]\nL = sum(x[i] * w[i] for i in range(2))", "x₀·w₀ + x₁·w₁"),
        ("L = np.sum(x[2:4] * w)", "x₂·w₀ + x₃·w₁"),
        ("L = sum(x[i + 2] * w[i] for i in range(2))", "x₂·w₀ + x₃·w₁"),
        ("L = sum(x[j] * w[i] for i, j in enumerate([3, 2]))", "x₃·w₀ + x₂·w₁"),
        ("i = 1\nL = X[i][0] * w[0] + X[i][1] * w[1]", "X₁₀·w₀ + X₁₁·w₁"),
        ("L = sum(X[1][j] * w[j] for j in range(2))", "X₁₀·w₀ + X₁₁·w₁"),
        ("L = x[-1] * w[0]", "x₃·w₀"),
        ("L = np.sum(W * X.T)", "W₀₀·X₀₀ + W₀₁·X₁₀ + W₁₀·X₀₁ + W₁₁·X₁₁"),
    ],
)
def test_a_plain_number_has_its_true_index_or_none(program, formula):
    assert list_forward_formulas(str(explain_on_arrays(program))) == [f"L = {formula}"]


def test_two_matrices_on_the_same_inputs_are_one_layer_with_a_name_of_its_own():
    text = str(explain_on_arrays("U = V(X / 100)\nQ = X @ W\nK = X @ U\nL = np.sum(Q * K)"))
    assert "ŷ = Mx" in text and "L = Q₀₀·K₀₀ + Q₀₁·K₀₁ + " in text


def test_a_nameless_node_avoids_the_students_letter():
    working = explain_on_arrays("v = V([2.0, -1])\ne = np.exp(w)\na = e / e.sum()\nL = a @ v")
    assert "u = e₀ + e₁" in list_forward_formulas(str(working))


def test_an_activation_written_out_twice_is_known_in_the_last_layer():
    working = explain_on_arrays("""
W1, W2, y = V([[0.1, 0.2, 0.3], [-0.04, 0.05, -0.2]]), V([0.3, -0.2, 0.5]), np.array([1, 0])
A1 = 1 / (1 + np.exp(-(X @ W1)))
A2 = 1 / (1 + np.exp(-(A1 @ W2)))
L = -np.mean(y * np.log(A2) + (1 - y) * np.log(1 - A2))""")
    assert working.steps[3].text.startswith("A⁽²⁾ = 1/(1 + exp(−z⁽²⁾))")
    assert " c = " not in str(working)  # a table that no step uses


@pytest.mark.parametrize(("y", "line"), [(1, "p − y = 0.5 − 1"), (0, "p − y = 0.5 − 0")])
def test_a_logistic_loss_in_full_cancels_too(y, line):
    program = f"z, y = Value(0), {y}\np = z.sigmoid()\nL = -(y * p.log() + (1 - y) * (1 - p).log())"
    assert line in explain_on_arrays(program).steps[-1].text


def test_a_target_is_not_given_another_index_than_its_own():
    working = explain_on_arrays("""L = 0
for i in range(2):
    guess = w[0] * X[i, 0]
    L += (guess - x[i]) ** 2""")
    assert "L = (guess₀ − x₀)² + (guess₁ − x₁)²" in list_forward_formulas(str(working))


def test_a_bias_keeps_its_name_when_a_sum_starts_from_it():
    working = explain_on_arrays("b = Value(1)\nL = b\nfor i in range(2):\n    L += w[i] * x[i]")
    assert list_forward_formulas(str(working)) == ["L = b + w₀·x₀ + w₁·x₁"]


def test_arrays_in_a_function_count_as_the_students_own_do():
    working = explain_on_arrays("""def cell(r, old):
    u = np.tanh(r * old)
    return u + old
h = cell(w, x[:2])
L = h[1] * h[0]""")
    assert {"u₀ = tanh(w₀·old₀)", "h₁ = u₁ + old₁"} <= set(list_forward_formulas(str(working)))


def test_the_results_of_one_line_are_numbered_in_the_order_of_their_making():
    working = explain_on_arrays("""def flipped():
    k = w * 3
    return np.sum(k[::-1] ** 2 * w)
L = flipped()""")
    assert list_forward_formulas(str(working))[:2] == ["k₀ = 3w₀", "k₁ = 3w₁"]


@pytest.mark.parametrize(
    ("loss", "top"),
    [
        ("(o[0] + 1) ** 2 + o[1] ** 2", "o"),
        ("np.sum(1 / (1 + np.exp(-o)) - 1) ** 2", "ŷ"),
        ("(1 / (1 + np.exp(-o[0])) - o[1]) ** 2", "o"),  # only one neuron has it
    ],
)
def test_where_the_last_layer_ends(loss, top):
    program = f"U = V(X / 100)\no = U @ np.tanh(W @ [0.1, -0.2])\nL = {loss}"
    layers = explain_on_arrays(program, "layers")._lesson.graph.matrix_layers
    assert len(layers) == 2 and layers[1].output.name.base == top
