"""The layer view, against backprop written in NumPy."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from autograd import Value, dot, explain
from nn import MLP, Layer, binary_cross_entropy, cross_entropy, softmax, squared_error
from tests.support.lesson_checks import check_equations
from tests.support.program_variants import VARIANTS
from tests.support.programs import PREAMBLE, explain_named_program, run_source
from tests.support.seeds import each_seed


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def compute_softmax(z):
    return np.exp(z) / np.exp(z).sum(axis=0)


# The activation as nn takes it, and then on arrays with its derivative.
ACTIVATIONS = [
    ("relu", lambda z: np.maximum(z, 0), lambda z: 1.0 * (z > 0)),
    ("tanh", np.tanh, lambda z: 1 / np.cosh(z) ** 2),
    ("sigmoid", sigmoid, lambda z: sigmoid(z) * sigmoid(-z)),
    ("identity", lambda z: z, np.ones_like),
    (
        lambda z: z * z.sigmoid(),
        lambda z: z * sigmoid(z),
        lambda z: sigmoid(z) * (1 + z * sigmoid(-z)),
    ),
]
# The loss for a one-hot target, and its gradient at the outputs.
LOSSES = [
    (cross_entropy, lambda z, y: compute_softmax(z) - y),
    (lambda z, y: -softmax(z)[y.argmax()].log(), lambda z, y: compute_softmax(z) - y),
    (squared_error, lambda z, y: z - y),
    (lambda zs, ys: sum(map(binary_cross_entropy, zs, ys)), lambda z, y: sigmoid(z) - y),
    (lambda zs, ys: sum((z - y) ** 2 for z, y in zip(zs, ys)), lambda z, y: 2 * (z - y)),
]


def forward_with_nn(net, x, activation):
    return net(x)


def forward_with_arrays(net, x, activation):
    for layer in net.layers:
        W, b = np.array([n.w for n in layer.neurons]), np.array([n.b for n in layer.neurons])
        x = [activation(z) if layer is not net.layers[-1] else z for z in W @ x + b]
    return x


def forward_with_sums(net, x, activation):
    for layer in net.layers:
        zs = [n.b + sum(v * w for v, w in zip(x, n.w)) for n in layer.neurons]
        x = [*map(activation, zs)] if layer is not net.layers[-1] else zs
    return x


def format_layer_superscript(number):
    return f"⁽{'⁰¹²³⁴'[number]}⁾"


@each_seed(12, 50)
def test_random_nets(seed):
    rng = np.random.default_rng(seed)
    sizes = [*rng.integers(1, 5, rng.integers(1, 5)), rng.integers(2, 4)]
    (activation, g, derivative), (loss, output_gradient) = (
        ACTIVATIONS[seed % 5],
        LOSSES[seed // 5 % 5],
    )
    count, decay = rng.integers(1, 4), rng.choice([0, 0.01])
    X, Y = rng.normal(size=(sizes[0], count)), np.eye(sizes[-1])[:, rng.integers(2, size=count)]
    net = MLP(sizes[0], sizes[1:], activation, seed=seed)
    for layer in net.layers:
        layer.biases = rng.normal(size=len(layer.biases))
    if isinstance(activation, str):
        activation = getattr(Value, activation, lambda z: z)
    forward = [forward_with_nn, forward_with_arrays, forward_with_sums][seed % 3]
    L = sum(loss(forward(net, x, activation), y) for x, y in zip(X.T, Y.T)) / count
    if decay:
        L = L + decay * sum(p**2 for p in net.parameters())

    explanation = explain(L, net.parameters(), 0.1, view="layers")
    check_equations(explanation, explain(L, net.parameters(), 0.1, view="layers", digits=14))
    answers = {
        step.text.split(" = ")[0].replace("w⁽", "W⁽"): step.answer for step in explanation.steps
    }
    inputs, zs = [X], []
    for layer in net.layers:
        zs.append(layer.weights @ inputs[-1] + layer.biases[:, None])
        inputs.append(g(zs[-1]))
    delta = output_gradient(zs[-1], Y) / count
    L.backward()
    for number, layer in reversed(list(enumerate(net.layers, 1))):
        superscript = format_layer_superscript(number) if len(net.layers) > 1 else ""
        weight_gradient = delta @ inputs[number - 1].T + 2 * decay * layer.weights
        bias_gradient = delta.sum(axis=1) + 2 * decay * layer.biases
        for name, expected in [
            (f"δ{superscript}", delta if count > 1 else delta[:, 0]),
            (f"∂L/∂W{superscript}", weight_gradient),
            (f"∂L/∂b{superscript}", bias_gradient),
            (f"new W{superscript}", layer.weights - 0.1 * weight_gradient),
        ]:
            assert_allclose(answers[name], expected, atol=1e-10, strict=True)
        assert_allclose(layer.weight_grads, weight_gradient, atol=1e-10)
        delta = (layer.weights.T @ delta) * derivative(zs[number - 2]) if number > 1 else None


def list_formulas(explanation, kind):
    steps = [step for step in explanation.steps if step.kind == kind]
    return [" = ".join(step.text.splitlines()[0].split(" = ")[:2]) for step in steps]


def test_the_courses_notation():
    working = explain_named_program("arrays")
    assert list_formulas(working, "backward") == [
        *("δ⁽²⁾ = p − y", "∂L/∂W⁽²⁾ = δ⁽²⁾hᵀ", "∂L/∂b⁽²⁾ = δ⁽²⁾"),
        *("δ⁽¹⁾ = (W⁽²⁾ᵀδ⁽²⁾) ⊙ ReLU′(z⁽¹⁾)", "∂L/∂W⁽¹⁾ = δ⁽¹⁾xᵀ", "∂L/∂b⁽¹⁾ = δ⁽¹⁾"),
    ]
    below = working.steps[8]
    assert_allclose(below.answer, [1.097, 0, -2.924], atol=5e-4)
    assert "reuses δ⁽²⁾, stored in step 6" in below.text and "h₁ is off" in below.text
    assert "⎣−2.924⎦" in str(working) and "3×2" in str(working)


def test_a_penalty_has_its_own_term():
    working = explain_named_program("two_examples")
    assert "∂L/∂W⁽¹⁾ = δ⁽¹⁾xᵀ + 0.02W⁽¹⁾" in list_formulas(working, "backward")


def test_the_students_own_names_for_the_matrices():
    U, V = (np.array([[Value(i + j + k) for i in range(2)] for j in range(2)]) for k in (1, 2))
    hidden = np.tanh(np.array([0.1, -0.2]) @ U.T)
    scores = V @ hidden
    assert list_formulas(explain(cross_entropy(scores, 0), view="layers"), "forward")[:3] == [
        *("z⁽¹⁾ = Ux", "hidden = tanh(z⁽¹⁾)", "scores = V·hidden"),
    ]


@pytest.mark.parametrize("product", ["w * x", "x * w"])
def test_inputs_that_are_values(product):
    source = f"""
rows = [[Value(1), Value(2)], [Value(3), Value(4)], [Value(5), Value(6)]]
def neuron(ws, xs):
    return sum({product} for w, x in zip(ws, xs))
example = [Value(0.5), Value(-1)]
working = explain(squared_error([neuron(row, example) for row in rows], [0, 0, 0]), view="layers")
"""
    assert run_source(PREAMBLE + source)["working"].steps[-1].answer.shape == (3, 2)


def test_dropout_is_a_table_of_factors():
    working = run_source(PREAMBLE + VARIANTS["dropout_batch"] + "working = explain(L)")["working"]
    assert "h = ReLU(z⁽¹⁾) ⊙ c" in list_formulas(working, "forward")


@pytest.mark.parametrize(
    ("name", "view"),
    [("batch", "full"), ("small_net", "network"), ("classifier", "layers"), ("digits", "layers")],
)
def test_auto_picks_the_most_detailed_legible_view(name, view):
    assert str(explain_named_program(name)) == str(explain_named_program(name, f"view={view!r}"))
    assert len(explain_named_program(name).steps) <= 25


def test_wrt_and_update_keep_to_their_layers():
    net = MLP(2, [2, 2, 2], seed=0)
    last, lone = net.layers[2], net.layers[1].neurons[0].w[0]
    L = cross_entropy(net([1, 2]), 0)
    working = explain(L, view="layers", wrt=last.parameters())
    assert [s.split(" = ")[0] for s in list_formulas(working, "backward")] == [
        "δ⁽³⁾",
        "∂L/∂W⁽³⁾",
        "∂L/∂b⁽³⁾",
    ]
    updates = list_formulas(explain(L, [*last.parameters(), lone], 0.1, view="layers"), "update")
    assert [s.split(" = ")[0] for s in updates] == ["new W⁽³⁾", "new b⁽³⁾", "new w₁₁⁽²⁾", "new L"]


def test_a_forward_pass_alone():
    net = MLP(2, [2, 2], seed=0)
    outputs = net([1, 2])
    working = explain(outputs, view="layers")
    assert {step.kind for step in working.steps} == {"forward"}
    assert working.steps[-1].answer.tolist() == [output.data for output in outputs]


def list_graphs_without_layers():
    first, second, x = Layer(2, 2, "tanh", seed=0), Layer(2, 2, "tanh", seed=1), Value(1)
    h = first([1, 2])
    yield (x * x).sin(), "no weighted sums"
    yield sum(first(h)), "recurrent"
    yield sum(second([h[0] + h[1], h[1]])), "layer 2 are not just the outputs"
    yield sum(second([h[0], h[1].exp()])), "activations differ"


@pytest.mark.parametrize(("output", "reason"), list(list_graphs_without_layers()))
def test_a_graph_that_is_not_made_of_layers_says_why(output, reason):
    with pytest.raises(ValueError, match=f"not made of layers: .*{reason}"):
        explain(output, view="layers")
    assert explain(output).steps


def test_a_layers_output_may_be_used_outside_the_layers_too():
    first, second = Layer(2, 2, "tanh", seed=0), Layer(2, 2, "tanh", seed=1)
    h = first([1, 2])
    L = sum(second(h)) + h[0] ** 2
    check_equations(*(explain(L, view="layers", digits=digits) for digits in (4, 14)))


def test_a_weight_outside_the_layers_gets_scalar_steps():
    net, scale = MLP(4, [4, 2], seed=0), Value(2)
    L = scale * dot(net([1, 2, 3, 4]), [1, -1]) ** 2
    L.backward()
    [step] = [step for step in explain(L, view="layers").steps if step.target is scale]
    assert step.answer == scale.grad


@pytest.mark.parametrize("activation", ["identity", "sigmoid"])
def test_a_nets_own_output_can_be_explained(activation):
    net = MLP(2, [2, 1], "tanh", activation, seed=0)
    y = net([1, 2])
    y.backward()
    assert_allclose(explain(y, view="layers").steps[-2].answer, net.layers[0].weight_grads)


def test_a_column_for_each_neuron_is_pointed_out():
    W = np.vectorize(Value, otypes=[object])([[0.1, 0.2], [-0.4, 0.5]])
    L = cross_entropy(np.array([1, 0.5]) @ W, 0)
    assert "transpose of your array" in explain(L, view="layers").steps[0].text
    assert "W₀₁ = 0.2" in str(explain(L))


def test_every_gradient_that_is_read_was_stored_before():
    W, x = np.vectorize(Value, otypes=[object])([[0.1, 0.2], [-0.4, 0.5]]), np.array([1, 0.5])
    steps = explain(np.sum((W.T @ np.tanh(W @ x) - x) ** 2), view="layers").steps
    reading = re.findall(r"uses (\S+), stored in step (\d+)", "".join(step.text for step in steps))
    assert len(reading) > 0
    assert all(steps[int(number) - 1].text.startswith(f"{name} = ") for name, number in reading)


def test_a_gradient_for_an_input_takes_the_scalar_steps():
    net, x = MLP(4, [4, 2], seed=0), [Value(k) for k in range(4)]
    L = cross_entropy(net(x), 0)
    with pytest.raises(ValueError, match="names one of its inputs"):
        explain(L, wrt=x[1], view="layers")
    L.backward()
    assert explain(L, wrt=x[1]).steps[-1].answer == x[1].grad


def test_a_relu_written_with_numpy():
    W, U = np.vectorize(Value, otypes=[object])([[[0.1, 0.2], [-0.4, 0.5]], [[3, 7], [6, -5]]])
    z = W @ np.array([1, 0.5])
    kept = explain(cross_entropy(U @ np.maximum(Value(0), z), 1), view="layers")
    assert "h = max(0, z)" in list_formulas(kept, "forward")
    assert "h₁ is off" in kept.steps[1].text

    lost = cross_entropy(U @ np.maximum(0, z), 1)
    assert "your code compared z" in str(explain(lost))


def test_one_weights_path_through_a_penalty_reads_a_gradient_that_a_step_stored():
    source = "net = MLP(2, [3, 2], seed=0)\nw = net.parameters()[0]\n"
    source += "L = cross_entropy(net([1, 2]), 0) + 0.1 * sum(p * p for p in net.parameters())\n"
    working = run_source(PREAMBLE + source + "working = explain(L, view='layers', wrt=w)")[
        "working"
    ]
    [number] = re.findall(r"uses ∂L/∂penalty, stored in step (\d+)", str(working))
    assert working.steps[int(number) - 1].text.startswith("∂L/∂penalty = ")


@pytest.mark.parametrize("view", ["network", "layers"])
def test_a_neuron_with_a_fixed_bias_is_still_a_neuron(view):
    net = MLP(2, [2, 2], "tanh", seed=0)
    for layer in net.layers:
        for neuron in layer.neurons:
            neuron.b = 0.5
    working = explain(cross_entropy(net([1, 2]), 0), view=view)
    assert [len(layer.weights) for layer in working._lesson.graph.layers] == [2, 2]
