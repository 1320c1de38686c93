"""A hidden layer bends the boundary, but only if it has an activation.

Without one, W₂(W₁x + b₁) + b₂ = (W₂W₁)x + (W₂b₁ + b₂): the layers collapse into one linear layer,
however many parameters they have. A layer from m inputs to n neurons has mn + n of them.
"""

import numpy as np
from common import SEED, create_figure, create_output_path, print_conclusion, print_point

from autograd import explain
from nn import MLP, Layer, compute_accuracy, draw_model, fit, plot_boundary, predict

print_point(
    "A hidden layer can bend the decision boundary, but only if it has an activation. Without "
    "one, the layers collapse into a single linear layer."
)

print("A forward pass by hand, at x = (1, 2)")
small = MLP(2, [2, 1])  # ReLU, then a linear output; biases start at 0
small.layers[0].weights = [[1, 1], [-1, 0]]  # one row for each neuron
small.layers[1].weights = [[2, 5]]
x = [1, 2]
z = small.layers[0].weights @ x
h = [neuron(x).data for neuron in small.layers[0].neurons]
y_hat = small(x)
print(f"  z = ({z[0]:g}, {z[1]:g}), h = relu(z) = ({h[0]:g}, {h[1]:g}), output = {y_hat:g}")

print("\nCounting parameters")
print(MLP(4, [5, 3]).summary(), MLP(10, [8, 6, 3]).summary(), sep="\n\n")

# Two spirals, each of one and a half turns.
y = np.arange(300) % 2
radius = np.linspace(0.3, 2, 300)
angle = np.linspace(0, 3 * np.pi, 300) + np.pi * y
X = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
X += np.random.default_rng(SEED).normal(0, 0.05, X.shape)

print("\nThe same 2-64-2 net on two spirals")
figure, axes = create_figure(2)
nets, accuracy = {}, {}
for ax, activation in zip(axes, ["identity", "relu"]):
    net = nets[activation] = MLP(2, [64, 2], activation, seed=SEED)
    fit(net, X, y, lr=0.02, epochs=300, seed=SEED)
    accuracy[activation] = compute_accuracy(net, X, y)
    result = f"{activation} activation: {accuracy[activation]:.0%} of the points right"
    print(f"  {result}")
    plot_boundary(net, X, y, ax).set_title(result)

first, second = nets["identity"].layers
collapsed = Layer(2, 2, "identity")
collapsed.weights = second.weights @ first.weights
collapsed.biases = second.weights @ first.biases + second.biases
gap = np.abs(predict(collapsed, X) - predict(nets["identity"], X)).max()
parameter_count = len(nets["identity"].parameters())
collapsed_count = len(collapsed.parameters())
print(f"\nThe identity net collapses into one layer of {collapsed_count} parameters.")
print(f"Their outputs differ by at most {gap:.0e}, which is rounding.")

print_conclusion(
    f"the two nets have the same {parameter_count} parameters. Without an activation they do "
    f"the work of {collapsed_count}, and the boundary stays straight. With ReLU it follows the "
    "spirals."
)

draw_model(small, create_output_path("07_small_net.svg"))
forward_pass = explain([y_hat])  # a list of outputs gets a forward pass alone
forward_pass.save(create_output_path("07_forward_pass.svg"))
forward_pass.save(create_output_path("07_forward_pass.html"))
figure.savefig(create_output_path("07_hidden_layer.png"))
