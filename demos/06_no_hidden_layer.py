"""With no hidden layer, a network is a classic linear model, and its boundaries are straight.

A step neuron is a perceptron. A sigmoid neuron is logistic regression.
One layer of logits with softmax is multinomial logistic regression.
"""

import numpy as np
from common import SEED, create_figure, create_output_path, print_conclusion, print_point

from nn import SGD, Layer, Neuron, binary_cross_entropy, compute_accuracy, fit, plot_boundary

print_point(
    "With no hidden layer, a network is a classic linear model: the perceptron, logistic "
    "regression or its multinomial form."
)

neuron = Neuron(2, "sigmoid")
neuron.w[0].data, neuron.w[1].data, neuron.b.data = 2, -1, 1
x, y = np.array([1, 3]), 1
p = neuron(x)
L = -(y * p.log() + (1 - y) * (1 - p).log())  # the logistic loss
L.backward()
print(f"A sigmoid neuron with w = (2, -1) and b = 1, at x = (1, 3), gives p = {p:g}.")
print(f"For y = {y}, backprop gives dL/dw = {[w.grad for w in neuron.w]}.")
print(f"Logistic regression's formula (p - y) x gives {((p.data - y) * x).tolist()}.\n")

# Three square clouds of points that do not touch. The first two models see two of them.
rng = np.random.default_rng(SEED)
y3 = rng.permutation(np.arange(120) % 3)
X3 = np.array([[-1.5, -1], [1.5, 0], [-0.5, 2]])[y3] + rng.uniform(-1, 1, (120, 2))
X2, y2 = X3[y3 < 2], y3[y3 < 2]

# A step has slope 0, so backprop cannot train it. The perceptron's rule is (ŷ − y)x too.
perceptron = Neuron(2, "step", seed=SEED)
for _ in range(20):
    for x, y in zip(X2, y2):
        error = perceptron(x).data - y
        for weight, feature in zip([*perceptron.w, perceptron.b], [*x, 1]):
            weight.data -= 0.1 * error * feature

# The losses apply the sigmoid or the softmax themselves, so these two models give raw logits.
logistic = Neuron(2, "identity", seed=SEED)
sgd = SGD(logistic.parameters(), lr=0.5)
fit(logistic, X2, y2, loss=binary_cross_entropy, optimizer=sgd, epochs=100, seed=SEED)

multinomial = Layer(2, 3, "identity", seed=SEED)
fit(multinomial, X3, y3, optimizer=SGD(multinomial.parameters(), lr=0.5), epochs=100, seed=SEED)

figure, axes = create_figure(3)
models = [
    ("Perceptron", perceptron, X2, y2, "class 1 if z > 0"),
    ("Logistic regression", logistic, X2, y2, "class 1 if σ(z) > 0.5"),
    ("Multinomial logistic regression", multinomial, X3, y3, "the largest p wins"),
]
for ax, (name, model, X, y, rule) in zip(axes, models):
    accuracy = compute_accuracy(model, X, y)
    print(f"{name:32} {len(model.parameters())} parameters, {accuracy:.0%} right")
    plot_boundary(model, X, y, ax).set_title(name)
    ax.legend(title=rule)

print_conclusion(
    "all three boundaries are straight lines. That is enough here, since straight lines "
    "separate these classes. The next demo has classes that no line can."
)

figure.savefig(create_output_path("06_no_hidden_layer.png"))
