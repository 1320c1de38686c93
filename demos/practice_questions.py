"""The questions of practice.py. Each part is a step of `explain`, which also marks the answer.

`explain` takes its symbols from the variable names in these functions.
"""

import math
from typing import NamedTuple

from autograd import Explanation, Step, Value, explain
from nn import MLP, cross_entropy, softmax, squared_error


class Part(NamedTuple):
    """One number or vector that a question asks for."""

    prompt: str
    step: Step
    # (answer, sentence) for each mistake that cannot be derived from the step's formula
    extra_mistakes: tuple[tuple[float, str], ...] = ()


class Question(NamedTuple):
    text: str
    explanation: Explanation
    parts: list[Part]

    def format_prompts(self):
        """Return each part's prompt, lettered if there are several."""
        if len(self.parts) == 1:
            return [self.parts[0].prompt]
        return [f"({letter}) {part.prompt}" for letter, part in zip("abc", self.parts)]


# The forward pass


def make_parameter_count_question(rng):
    inputs, hidden, outputs = (Value(rng.randint(2, 12)) for _ in range(3))
    weights = inputs * hidden + hidden * outputs
    biases = hidden + outputs
    parameters = weights + biases
    explanation = explain([parameters])
    text = (
        f"A fully connected net has {inputs:g} inputs, {hidden:g} hidden neurons and "
        f"{outputs:g} outputs."
    )
    input_bias_mistake = (
        parameters.data + inputs.data,
        f"That gives the {inputs:g} inputs a bias. They have none.",
    )
    part = Part("How many parameters has it?", explanation.steps[-1], (input_bias_mistake,))
    return Question(text, explanation, [part])


def make_forward_pass_question(rng):
    net, x, text = sample_network(rng, output_count=1)
    y_hat = net(x)
    explanation = explain([y_hat], view="layers")
    z_step, _, output_step = explanation.steps
    parts = [Part("What is z, before the ReLUs?", z_step), Part("What is the output?", output_step)]
    return Question(text, explanation, parts)


def make_sigmoid_question(rng):
    w1, w2 = map(Value, rng.sample([-2, -1, 1, 2], 2))
    x1, x2 = map(Value, rng.sample([1, 2, 3], 2))
    b = Value(rng.choice([-2, -1, 1, 2]) - w1.data * x1.data - w2.data * x2.data)  # keeps z small
    z = w1 * x1 + w2 * x2 + b
    h = 1 / (1 + (-z).exp())
    explanation = explain([h])
    text = (
        f"A sigmoid neuron has w = {format_vector([w1, w2])} and b = {b:g}. "
        f"Its input is x = {format_vector([x1, x2])}."
    )
    z_step, h_step = explanation.steps
    parts = [Part("What is its weighted sum z?", z_step), Part("What is its output h?", h_step)]
    return Question(text, explanation, parts)


# Softmax and cross-entropy


def make_softmax_question(rng):
    z, k, text = sample_logits(rng)
    p = softmax(z)
    explanation = explain(p)
    return Question(text, explanation, [make_probability_part(explanation, k)])


def make_cross_entropy_question(rng):
    z, k, text = sample_logits(rng)
    L = cross_entropy(z, k)
    explanation = explain([L])
    parts = [
        make_probability_part(explanation, k),
        Part("What is the cross-entropy L?", explanation.steps[-1]),
    ]
    return Question(f"{text} The true class is {k}.", explanation, parts)


def make_mean_loss_question(rng):
    p1, p2, p3 = (Value(tenths / 10) for tenths in rng.sample([1, 2, 3, 4, 6, 7, 8, 9], 3))
    labels = rng.sample([1, 1, 0], 3)
    L = -(sum((p if y else 1 - p).log() for p, y in zip([p1, p2, p3], labels)) / 3)
    explanation = explain([L])
    text = (
        f"Three points have the labels y = {format_vector(labels)}.\n"
        f"A model gives them the probabilities p = {format_vector([p1, p2, p3])} of being a 1."
    )
    part = Part("What is the mean cross-entropy L?", explanation.steps[-1])
    return Question(text, explanation, [part])


def make_double_softmax_question(rng):
    best = Value(1)
    others = rng.randint(2, 11)
    p = best.exp() / (best.exp() + others)
    L = -p.log()
    explanation = explain([L])
    text = (
        f"A net with {others + 1} classes applies softmax, and its cross-entropy loss applies\n"
        "softmax again. At best, the first softmax gives the true class everything."
    )
    p_step, loss_step = explanation.steps
    parts = [
        Part("What probability p does the second give it?", p_step),
        Part("So what is the least loss L?", loss_step),
    ]
    return Question(text, explanation, parts)


# The backward pass and the update


def make_sigmoid_derivative_question(rng):
    tenths = rng.randint(1, 9)
    z = Value(math.log(tenths / (10 - tenths)))  # so that s is tenths / 10
    s = z.sigmoid()
    explanation = explain(s)
    text = f"At z = {z:.4g}, a sigmoid's output is s = {s:g}."
    part = Part("What is ds/dz there?", find_gradient_step(explanation, z))
    return Question(text, explanation, [part])


def make_chain_rule_question(rng, lr=None):
    """Ask for the gradients from L back to w1. With `lr`, ask for dL/dw1 and the new w1."""
    numbers = [rng.choice([-3, -2, 2, 3]), *rng.sample([-2, -0.5, 0.5, 1.5, 4], 2)]
    x, w1, w2 = map(Value, numbers)
    y = Value(int(math.prod(numbers)) + rng.choice([-3, -2, 2, 3]))  # near y_hat
    h = w1 * x
    y_hat = w2 * h
    L = 0.5 * (y_hat - y) ** 2
    text = (
        "Let h = w1 x, y_hat = w2 h and L = (y_hat - y)^2 / 2,\n"
        f"with x = {x:g}, y = {y:g}, w1 = {w1:g} and w2 = {w2:g}."
    )
    if lr is None:
        explanation = explain(L, wrt=w1)
        parts = make_gradient_parts(explanation, y_hat=y_hat, h=h, w1=w1)
    else:
        explanation = explain(L, update=[w1, w2], lr=lr)
        text += f"\nBoth weights take a step of gradient descent, with the learning rate {lr}."
        update_step = next(step for step in explanation.steps if step.kind == "update")
        parts = [*make_gradient_parts(explanation, w1=w1), Part("What is the new w1?", update_step)]
    return Question(text, explanation, parts)


def make_update_question(rng):
    return make_chain_rule_question(rng, lr=0.01)


def make_activation_question(rng):
    w = Value(rng.choice([-1.5, -0.5, 0.5, 1.5]))
    x = Value(rng.choice([-4, -2, 2, 4]))
    b = Value(rng.choice([-1, -0.5, 0.5, 1.5]) - w.data * x.data)  # keeps z small
    y = Value(rng.randint(0, 1))
    z = w * x + b
    h = z.sigmoid()
    L = 0.5 * (h - y) ** 2
    explanation = explain(L, wrt=w)
    text = (
        "Let z = w x + b, h = sigmoid(z) and L = (h - y)^2 / 2,\n"
        f"with w = {w:g}, x = {x:g}, b = {b:g} and y = {y:g}."
    )
    return Question(text, explanation, make_gradient_parts(explanation, h=h, z=z, w=w))


def make_path_sum_question(rng):
    z = Value(rng.choice([-3, -2, 2, 3, 4]))
    a, b = map(Value, rng.sample([2, 3, 4, 5, 7], 2))
    s = z**2
    L = a * s + b * z
    explanation = explain(L, wrt=z)
    text = f"Let s = z^2 and L = a s + b z, with a = {a:g}, b = {b:g} and z = {z:g}."
    return Question(text, explanation, make_gradient_parts(explanation, z=z))


def make_logit_gradient_question(rng):
    z, k, text = sample_logits(rng)
    target = rng.choice([k, (k + 1) % 3])
    L = cross_entropy(z, target)
    explanation = explain(L, wrt=z[k])
    text += f"\nThe true class is {target}, and L is the cross-entropy."
    parts = [
        make_probability_part(explanation, k),
        Part(f"What is dL/dz{k}?", find_gradient_step(explanation, z[k])),
    ]
    return Question(text, explanation, parts)


def make_layer_delta_question(rng):
    net, x, text = sample_network(rng, output_count=2)
    y_hat = net(x)
    errors = rng.sample([-2, -1, 1, 2, 3], 2)
    y = [output.data + error for output, error in zip(y_hat, errors)]
    L = squared_error(y_hat, y)
    explanation = explain(L, view="layers", wrt=net.layers[0].parameters())
    text += f"\nThe target is y = {format_vector(y)}, and L is half the sum of the squared errors."
    output_step, hidden_step, *_ = (step for step in explanation.steps if step.kind == "backward")
    parts = [
        Part("What is delta = dL/dz for the output layer?", output_step),
        Part("What is delta for the ReLU layer?", hidden_step),
    ]
    return Question(text, explanation, parts)


# Shared pieces


def sample_network(rng, output_count):
    """Return a 2-2-`output_count` net, an input that turns one ReLU off, and their description."""
    net = MLP(2, [2, output_count])
    x = rng.sample([1, 2, 3], 2)
    active_row = [rng.randint(1, 2), rng.randint(1, 2)]
    inactive_row = [rng.randint(-2, -1), rng.randint(-2, -1)]
    hidden_weights = rng.sample([active_row, inactive_row], 2)
    output_weights = [rng.sample([-2, -1, 1, 2, 3], 2) for _ in range(output_count)]

    text = f"A net has the input x = {format_vector(x)}. Each row of W belongs to one neuron."
    layer_weights = {"ReLU": hidden_weights, "linear output": output_weights}
    for layer, (name, weights) in zip(net.layers, layer_weights.items()):
        biases = [rng.choice([-1, 1]) for _ in weights]
        layer.weights = weights
        layer.biases = biases
        rows = ", ".join(map(format_vector, weights))
        text += f"\nIts {name} layer has W = [{rows}] and b = {format_vector(biases)}."
    return net, x, text


def sample_logits(rng):
    """Return three logits, a class index, and the description of the logits."""
    z = [Value(logit) for logit in rng.sample([-1, 0, 1, 2, 3], 3)]
    return z, rng.randrange(3), f"Classes 0, 1 and 2 have the logits z = {format_vector(z)}."


def make_probability_part(explanation, class_index):
    step = explanation.steps[1 + class_index]  # step 0 sums the exponentials
    return Part(f"What probability does softmax give class {class_index}?", step)


def make_gradient_parts(explanation, **values):
    """Return one part for the gradient of each Value, which its keyword names."""
    return [
        Part(f"What is dL/d{name}?", find_gradient_step(explanation, value))
        for name, value in values.items()
    ]


def find_gradient_step(explanation, value):
    """Return the step that completes the gradient of `value`."""
    return [step for step in explanation.steps if step.target is value][-1]


def format_vector(numbers):
    return "(" + ", ".join(f"{number:g}" for number in numbers) + ")"
