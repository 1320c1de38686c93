# Training XOR: no line separates its two classes, so it
# needs a hidden layer. The problem is known from Minsky
# and Papert's "Perceptrons" (1969).
from autograd import explain
from nn import MLP, Adam, cross_entropy, fit, predict

X = [[0, 0], [0, 1], [1, 0], [1, 1]]
y = [0, 1, 1, 0]

net = MLP(2, [4, 2], "tanh", seed=0)
adam = Adam(net.parameters(), lr=0.05)
fit(net, X, y, optimizer=adam, epochs=30, seed=0)
print("predicted:", predict(net, X).argmax(axis=1))

# The gradients of one example, after training.
L = cross_entropy(net(X[1]), y[1])
explain(L, view="layers")
