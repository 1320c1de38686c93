"""A large net overfits. More data, weight decay, early stopping and dropout each help.

The class depends on 2 of the 10 inputs, and partly on chance. Given few examples, the net
memorises the chance: its training loss nears 0 while its loss on new examples climbs.
Early stopping chooses by the validation set, so each net is judged by its loss on a test set.
"""

import numpy as np
from common import COLORS, SEED, create_figure, create_output_path, print_conclusion, print_point

from nn import MLP, Adam, compute_accuracy, cross_entropy, diagnose, fit, predict

print_point(
    "A large net memorises the noise in a small training set, and then does badly on new "
    "examples. We try four remedies, one at a time."
)

rng = np.random.default_rng(SEED)


def generate_examples(count):
    X = rng.normal(size=(count, 10))
    return X, (X[:, 0] + X[:, 1] + rng.normal(0, 0.8, count) > 0).astype(int)


few, many, validation, (X_test, y_test) = map(generate_examples, [100, 3000, 200, 2000])
test_loss, test_accuracy = {}, {}


def train_net(name, data=few, weight_decay=0, dropout=0, patience=None):
    net = MLP(10, [64, 2], dropout=dropout, seed=SEED)
    adam = Adam(net.parameters(), lr=0.003, weight_decay=weight_decay)
    options = {"validation": validation, "patience": patience, "seed": SEED}
    batch_size = len(data[0]) // 4  # so that more data does not also mean more steps
    history = fit(net, *data, optimizer=adam, epochs=150, batch_size=batch_size, **options)
    test_loss[name] = np.mean(list(map(cross_entropy, predict(net, X_test), y_test)))
    test_accuracy[name] = compute_accuracy(net, X_test, y_test)
    print(f"{name:16} {test_loss[name]:9.3f} {test_accuracy[name]:14.1%}")
    return net, history


print(f"{MLP(10, [64, 2])} on {len(few[0])} examples\n")
print(f"{'':16} test loss  test accuracy")
memoriser, overfitted = train_net("no remedy")
train_net("more data", data=many)
train_net("weight decay", weight_decay=0.05)
train_net("early stopping", patience=10)
train_net("dropout", dropout=0.8)

print("\nWhat diagnose finds in the net with no remedy")
for finding in diagnose(memoriser, *few, history=overfitted).findings:
    print(f"{finding.name}: {finding.text}")

print_conclusion(
    f"every remedy lowers the test loss from {test_loss['no remedy']:.2f}. The best here is "
    f"{min(test_loss, key=test_loss.get)}, at {min(test_loss.values()):.2f}."
)

figure, (curves, remedies) = create_figure(2)
overfitted.plot(curves).set_title("With no remedy")
bars = remedies.barh(list(test_loss), list(test_loss.values()), color=["0.6"] + COLORS[:1] * 4)
remedies.bar_label(bars, fmt="%.2f", padding=3)
remedies.set(title="Each remedy on its own", xlabel="test loss (lower is better)", ylabel="remedy")
remedies.invert_yaxis()
remedies.margins(x=0.12)
figure.savefig(create_output_path("11_overfitting.png"))
