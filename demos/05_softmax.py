"""Softmax turns logits into probabilities p, and the gradient of cross-entropy is p − y.

    pₖ = exp(zₖ) / Σ exp(zⱼ)        L = −ln p[true class]

y is 1 for the true class and 0 for the others. So each logit is pushed down by its probability,
and the true class's logit is also pushed up by 1.
"""

import numpy as np
from common import SEED, create_output_path, print_conclusion, print_point

from autograd import Value, explain
from nn import binary_cross_entropy, cross_entropy, softmax

print_point(
    "Softmax turns logits into probabilities p. With cross-entropy, the gradient at the "
    "logits is simply p - y, where y is 1 for the true class and 0 for the others."
)


def format_vector(numbers):
    return "(" + ", ".join(f"{number:.3f}" for number in numbers) + ")"


print("Only the gaps between the logits matter")
for logits in [(2, 1, 0), (102, 101, 100), (0, 0, 0), (5, 0), (1, 1)]:
    print(f"  softmax{logits} = {format_vector(softmax(logits))}")

trials = np.random.default_rng(SEED).normal(0, 3, (1000, 5))
match_count = sum(np.argmax(softmax(logits)) == np.argmax(logits) for logits in trials)
print(f"\nThe largest logit got the largest p in {match_count} of {len(trials)} random trials.")

for target in [2, 0]:
    z = [Value(2), Value(1), Value(0)]
    L = cross_entropy(z, target)  # it takes the raw logits, and applies softmax itself
    L.backward()
    p = np.array(softmax([logit.data for logit in z]))
    y = np.eye(3)[target]
    print(f"\nLogits {format_vector(z)}, true class {target}")
    print(f"  L = -ln {p[target]:.3f} = {L:.3f}")
    print(f"  backprop gives {format_vector(logit.grad for logit in z)}")
    print(f"  p - y is       {format_vector(p - y)}")

print("\nWith two classes, softmax cross-entropy is the logistic loss of the gap z1 - z0")
for z0, z1 in [(0, 0), (1, 3), (2, -1)]:
    two_logits, one_logit = cross_entropy([z0, z1], 1), binary_cross_entropy(z1 - z0, 1)
    print(f"  z = ({z0}, {z1}), true class 1: {two_logits:.4f} and {one_logit:.4f}")

print("\nThe working for true class 0\n")
working = explain(L)
working.play()
print_conclusion(
    "gradient descent lowers each wrong logit in proportion to its probability, and raises "
    "the true one in proportion to what its probability lacks of 1."
)

working.save(create_output_path("05_softmax.svg"))
working.save(create_output_path("05_softmax.html"))
