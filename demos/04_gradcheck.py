"""A wrong derivative raises no error. A gradient check catches it.

An op is a value and a derivative. We declare softplus(z) = ln(1 + eᶻ), and forget the chain rule
inside the logarithm: the derivative is eᶻ / (1 + eᶻ), and we write 1 / (1 + eᶻ).
gradcheck perturbs each input, measures the output, and compares that with backprop.
"""

import numpy as np
from common import create_figure, create_output_path, print_conclusion, print_point

from autograd import Value, define_op, grad, gradcheck

print_point(
    "A wrong derivative raises no error, and the forward pass hides it. A gradient check "
    "catches it, by comparing backprop with finite differences."
)


def compute_softplus(m, z):  # m has the maths functions, for floats, Values and arrays alike
    return m.log(1 + m.exp(z))


wrong = define_op("softplus", compute_softplus, lambda m, out, z: [1 / (1 + m.exp(z))])
fixed = define_op("softplus", compute_softplus, lambda m, out, z: [m.exp(z) / (1 + m.exp(z))])

x, y = 2, 1
w, b = Value(0.8), Value(-0.3)


def compute_loss(softplus):
    return 0.5 * (softplus(w * x + b) - y) ** 2


print(f"L with the wrong rule: {compute_loss(wrong):.4f}")
print(f"L with the fixed rule: {compute_loss(fixed):.4f}")

wrong_report = gradcheck(lambda: compute_loss(wrong), [w, b])
print(f"\nWith the derivative 1 / (1 + e^z)\n{wrong_report}")

fixed_report = gradcheck(lambda: compute_loss(fixed), [w, b])
print(f"\nWith the derivative e^z / (1 + e^z)\n{fixed_report}")

z = Value(0)
lucky_report = gradcheck(lambda: wrong(z), [z])
print(f"\nThe wrong derivative again, at z = {z:g}, where the two formulas happen to agree")
print(lucky_report)

print_conclusion(
    "check every op that you write, at several points and not at round ones. At z = 0 the "
    "wrong rule passes."
)

figure, [ax] = create_figure(1)
zs = np.linspace(-4, 4, 81)
for name, op in [("fixed rule", fixed), ("wrong rule", wrong)]:
    ax.plot(zs, [grad(op(point), [point])[0].data for point in map(Value, zs)], label=name)
numerical = [(wrong(point + 1e-6) - wrong(point - 1e-6)) / 2e-6 for point in zs[::5]]
ax.scatter(zs[::5], numerical, color="black", s=18, zorder=3, label="finite differences")
ax.set(title="The derivative of softplus", xlabel="z", ylabel="derivative", ylim=(0, 1.25))
ax.legend(loc="upper center")
figure.savefig(create_output_path("04_gradcheck.png"))
