"""Backprop in matrices is the scalar chain rule, with like steps gathered together.

One net is worked three times, and the numbers are the same each time: for one weight as exams
ask, then a layer at a time, and then in ten lines of NumPy.

    δ⁽²⁾ = p − y        ∂L/∂W = δxᵀ        δ⁽¹⁾ = (W⁽²⁾ᵀδ⁽²⁾) ⊙ ReLU′(z⁽¹⁾)
"""

import numpy as np
from common import create_output_path, print_conclusion, print_point

from autograd import explain
from nn import MLP, cross_entropy

print_point(
    "Backprop in matrices is the scalar chain rule, with like steps gathered together. We "
    "work one net three times, and compare one weight's gradient."
)

W1, b1 = np.array([[1, 0.5], [-1, 0], [0.5, 0.25]]), np.array([0, 0.5, -0.5])
W2, b2 = np.array([[1, 2, -2], [-0.5, 1, 2]]), np.array([0.0, 0])
x, y = np.array([1, 2]), np.array([0, 1])

net = MLP(2, [3, 2])
hidden, last = net.layers
hidden.weights, hidden.biases, last.weights, last.biases = W1, b1, W2, b2
L = cross_entropy(net(x), y)

print("1. One weight, a number at a time\n")
weight = hidden.neurons[0].w[1]  # row 1 and column 2 of the first matrix
scalars = explain(L, view="network", wrt=[weight])
scalars.play()

print("\n2. Every weight, a layer at a time\n")
matrices = explain(L, view="layers")
matrices.play()

print("\n3. The same in NumPy\n")
z1 = W1 @ x + b1
h = np.maximum(z1, 0)
z2 = W2 @ h + b2
p = np.exp(z2) / np.exp(z2).sum()
delta2 = p - y
dW2 = np.outer(delta2, h)
db2 = delta2
delta1 = (W2.T @ delta2) * (z1 > 0)
dW1 = np.outer(delta1, x)
db1 = delta1
print(f"dL/dW1 =\n{dW1.round(3)}")

L.backward()
answers = {
    "the scalar steps": scalars.steps[-1].answer,
    "the matrix steps": matrices.steps[-2].answer[0, 1],
    "NumPy": dW1[0, 1],
    "backward()": hidden.weight_grads[0, 1],
}
print("\nThat one weight's gradient")
for method, answer in answers.items():
    print(f"  from {method:16}  {answer:.6f}")

print_conclusion(
    "the methods agree. Each element of dL/dW is one scalar chain-rule product, and the "
    "matrix form computes a whole layer of them at once."
)

matrices.save(create_output_path("13_matrices.svg"))
matrices.save(
    create_output_path("13_matrices.html")
)  # choose an entry there to see its scalar working
