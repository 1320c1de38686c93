"""The activation functions, each beside its derivative.

Backprop multiplies a gradient by the activation's derivative in every layer. So the derivative
decides how much of the gradient gets through: at most a quarter for the sigmoid.
"""

import numpy as np
from common import create_figure, create_output_path, print_conclusion, print_point

from autograd import Value, grad

print_point(
    "A gradient is multiplied by the activation's derivative in every layer, so that derivative "
    "decides how much of it gets through."
)

ACTIVATIONS = ["sigmoid", "tanh", "relu", "leaky_relu", "step"]
zs = np.linspace(-4, 4, 801)
figure, axes = create_figure(len(ACTIVATIONS))
figure.set_size_inches(15, 3.8)

print(f"{'derivative':12} at z = -4   at z = 4    largest")
largest = {}
for name, ax in zip(ACTIVATIONS, axes):
    inputs = [Value(z) for z in zs]
    outputs = [getattr(z, name)() for z in inputs]
    gradients = [grad(output, [z])[0].data for output, z in zip(outputs, inputs)]
    largest[name] = max(gradients)
    print(f"{name:12} {gradients[0]:9.2g} {gradients[-1]:10.2g} {largest[name]:10.2g}")
    ax.plot(zs, [output.data for output in outputs], label="activation g(z)")
    ax.plot(zs, gradients, label="derivative g′(z)")
    ax.set(title=name, xlabel="z", ylabel="g(z) and g′(z)", ylim=(-1.1, 2))
    ax.legend(loc="upper left", fontsize="small")

print_conclusion(
    f"the sigmoid passes at most {largest['sigmoid']:g} of a gradient, and like tanh almost none "
    "far from 0. A ReLU passes all of it while it is on, and none while it is off. A leaky ReLU "
    "still passes a hundredth. A step passes nothing, so backprop cannot train it."
)

peak = largest["sigmoid"]
axes[0].annotate(f"σ′ ≤ {peak:g}", (0, peak), (0.8, -0.5), arrowprops={"arrowstyle": "->"})
figure.savefig(create_output_path("14_activations.png"))
