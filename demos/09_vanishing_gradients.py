"""Gradients vanish through deep sigmoid layers, and far less through ReLU.

On its way back, a gradient is multiplied by an activation's derivative in every layer.
The sigmoid's derivative is at most 0.25. ReLU's is exactly 1 wherever the neuron is on.
"""

import numpy as np
from common import SEED, create_figure, create_output_path, print_conclusion, print_point

from autograd import draw
from nn import MLP, cross_entropy

print_point(
    "On its way back, a gradient is multiplied by the activation's derivative in every layer. "
    "Through many sigmoid layers it vanishes, and through ReLU layers far less."
)

DEPTH, WIDTH = 10, 24
rng = np.random.default_rng(SEED)
X, y = rng.normal(size=(16, WIDTH)), rng.integers(2, size=16)


def measure_gradients(activation):
    """Return the root mean square of the weights' gradients in each hidden layer of a new net."""
    net = MLP(WIDTH, [WIDTH] * DEPTH + [2], activation, seed=SEED)
    loss = sum(cross_entropy(net(x), target) for x, target in zip(X, y)) / len(X)
    loss.backward()
    return [np.sqrt(np.mean(layer.weight_grads**2)) for layer in net.layers[:-1]]


gradient_sizes = {name: measure_gradients(name) for name in ["sigmoid", "relu"]}
ratios = {name: sizes[0] / sizes[-1] for name, sizes in gradient_sizes.items()}

print("The size of the gradient in each hidden layer, before any training")
print(f"  layer {'sigmoid':>9} {'relu':>9}")
for layer_number, (sigmoid, relu) in enumerate(zip(*gradient_sizes.values()), start=1):
    print(f"  {layer_number:5} {sigmoid:9.1e} {relu:9.1e}")

print_conclusion(
    f"the first layer's gradient is {ratios['sigmoid']:.0e} times the last hidden layer's with "
    f"the sigmoid, and {ratios['relu']:.1f} times with ReLU. So the first layers of the "
    "sigmoid net would hardly learn."
)

# The layer view shows the same in a net that is small enough to draw, and which ReLUs are off.
for name in ["sigmoid", "relu"]:
    narrow = MLP(2, [5] * 5 + [2], name, seed=SEED)
    draw(
        cross_entropy(narrow([1, -1]), 0),
        create_output_path(f"09_{name}_layers.svg"),
        view="layers",
    )

figure, [ax] = create_figure(1)
for name, sizes in gradient_sizes.items():
    ax.semilogy(range(1, DEPTH + 1), sizes, marker="o", label=name)
ax.set(title=f"Gradients in a net with {DEPTH} hidden layers", xticks=range(1, DEPTH + 1))
ax.set(xlabel="hidden layer (1 is next to the input)", ylabel="gradient (root mean square)")
ax.legend()
figure.savefig(create_output_path("09_vanishing_gradients.png"))
