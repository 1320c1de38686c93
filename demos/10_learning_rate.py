"""Too large a learning rate diverges, and too small a one crawls. Unscaled inputs force both.

One linear neuron learns y = 2x₁ − 3x₂ + 1 by gradient descent. Then x₂ is measured in units
100 times smaller. The loss becomes very steep along w₂, so only a tiny rate is safe,
and at that rate the other weights hardly move. Standardising the inputs undoes the harm.
"""

import numpy as np
from common import SEED, create_figure, create_output_path, print_conclusion, print_point

from nn import SGD, Neuron, squared_error

print_point(
    "Too large a learning rate diverges, and too small a one crawls. Inputs of very different "
    "sizes leave no rate that works."
)

STEP_COUNT = 40
rng = np.random.default_rng(SEED)
X = rng.normal(size=(100, 2))
y = X @ [2, -3] + 1 + rng.normal(0, 0.1, len(X))


def run_descent(X, lr, ax, name):
    """The whole training loop, written out. Returns the loss before each step."""
    neuron = Neuron(2, "identity")
    for weight in neuron.w:
        weight.data = 0  # a lone neuron has no symmetry to break, so it needs no random start
    optimizer = SGD(neuron.parameters(), lr)
    losses = []
    for _ in range(STEP_COUNT):
        L = sum(squared_error(neuron(x), target) for x, target in zip(X, y)) / len(X)
        optimizer.zero_grad()
        L.backward()
        optimizer.step()
        losses.append(L.data)
        if losses[-1] > 1000 * losses[0]:
            break  # it has diverged
    label = f"{name}, lr = {lr:g}"
    print(f"  {label:26} loss {losses[0]:.3g} -> {losses[-1]:<8.3g} at step {len(losses) - 1}")
    ax.semilogy(losses, label=label)
    return losses


figure, (rates, scales) = create_figure(2)

print("Inputs of about the same size")
good = run_descent(X, 0.3, rates, "good")
too_small = run_descent(X, 0.003, rates, "too small")
too_large = run_descent(X, 2.5, rates, "too large")

print("\nThe second input 100 times as large")
unscaled = X * [1, 100]
standardised = (unscaled - unscaled.mean(axis=0)) / unscaled.std(axis=0)
rescued = run_descent(standardised, 0.3, scales, "standardised")
crawling = run_descent(unscaled, 0.0001, scales, "unscaled")
exploding = run_descent(unscaled, 0.3, scales, "unscaled")

print_conclusion(
    "with one input 100 times as large, the good rate diverges and a safe rate crawls. "
    "Standardise the inputs, and the good rate works again."
)

for ax, title in [(rates, "Three learning rates"), (scales, "One input 100 times as large")]:
    ax.set(title=title, xlabel="step", ylabel="mean loss", ylim=(1e-3, 1e4))
    ax.legend()
figure.savefig(create_output_path("10_learning_rate.png"))
