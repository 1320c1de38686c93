"""A digit classifier, and a bug that its accuracy hides: softmax applied twice.

cross_entropy applies softmax itself. Given probabilities, it takes them for logits from 0 to 1.
The best it can then see is (1, 0, …, 0), whose loss with 10 classes is ln(1 + 9/e).

Data: scikit-learn's copy of "Optical Recognition of Handwritten Digits" (E. Alpaydin, 1998),
from the UCI Machine Learning Repository.
"""

import numpy as np
from common import SEED, create_figure, create_output_path, print_conclusion, print_point
from sklearn.datasets import load_digits

from nn import MLP, compute_accuracy, cross_entropy, fit, predict, softmax

print_point(
    "cross_entropy applies softmax itself. If your model applies it too, accuracy still looks "
    "fine, but the loss stalls far above 0."
)

CREDIT = "Digits: E. Alpaydin (1998), UCI Machine Learning Repository, through scikit-learn"
X, y = load_digits(return_X_y=True)
X = X / 16  # pixels run from 0 to 16
test, train = np.split(np.random.default_rng(SEED).permutation(len(X)), [len(X) // 4])
print(f"{CREDIT}\n{len(train)} images to train on and {len(test)} to test on\n")


def compute_buggy_loss(z, target):
    powers = [logit.exp() for logit in z]  # softmax by hand, which cross_entropy cannot recognise
    total = sum(powers)
    return cross_entropy([power / total for power in powers], target)


runs = {
    "softmax twice": (MLP(64, [32, 10], seed=SEED), compute_buggy_loss),
    "softmax once": (MLP(64, [32, 10], seed=SEED), cross_entropy),
    "no hidden layer": (MLP(64, [10], seed=SEED), cross_entropy),  # these digits hardly need one
}
losses, predictions, accuracy = {}, {}, {}
for name, (net, loss) in runs.items():
    options = {"loss": loss, "lr": 0.01, "epochs": 60, "seed": SEED}
    history = fit(net, X[train], y[train], trace=True, **options)  # one loss is our own code
    losses[name], predictions[name] = history.loss, predict(net, X[test]).argmax(axis=1)
    accuracy[name] = compute_accuracy(net, X[test], y[test])
    print(f"{name:16} lowest loss {min(history.loss):.4f}, test accuracy {accuracy[name]:.1%}")

floor = cross_entropy([1] + [0] * 9, 0)
print(f"\nWith softmax twice, even a perfect answer has the loss ln(1 + 9/e) = {floor:.3f}.")

print("\nWith nn's own softmax, cross_entropy(softmax(z), y) is refused:")
try:
    cross_entropy(softmax(net(X[0])), y[0])
except ValueError as error:
    print(f"ValueError: {error}")

print_conclusion(
    f"a loss that stalls just above {floor:.2f} with 10 classes is the sign of a second "
    "softmax. Give cross_entropy the raw logits."
)

figure, (curves, pictures) = create_figure(2)
for name in ["softmax twice", "softmax once"]:
    curves.plot(range(1, 61), losses[name], label=f"{name}: {accuracy[name]:.1%} test accuracy")
curves.axhline(floor, color="black", linestyle=":", label=f"the bug's floor, {floor:.3f}")
curves.set(title="The same net, with and without the bug", xlabel="epoch", ylabel="training loss")
curves.legend(loc="center right")
pictures.set_title("Test images, as read by the net with softmax once")
pictures.set_axis_off()
for k, (index, digit) in enumerate(zip(test[:15], predictions["softmax once"])):
    cell = pictures.inset_axes([k % 5 / 5, 0.72 - k // 5 / 3, 0.18, 0.24], xticks=[], yticks=[])
    cell.imshow(X[index].reshape(8, 8), cmap="gray_r")
    cell.set_xlabel(digit if digit == y[index] else f"{digit} (truly {y[index]})")
figure.supxlabel(CREDIT, fontsize="small")
figure.savefig(create_output_path("12_double_softmax.png"))
