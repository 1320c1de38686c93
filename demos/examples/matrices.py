# A net in matrices: 2 inputs, 3 ReLUs and 2 classes.
# W has a row for each neuron. The numbers are our own.
from autograd import explain
from nn import MLP, cross_entropy

net = MLP(2, [3, 2])
hidden, last = net.layers
hidden.weights = [[1, 0.5], [-1, 0], [0.5, 0.25]]
hidden.biases = [0, 0.5, -0.5]
last.weights = [[1, 2, -2], [-0.5, 1, 2]]
last.biases = [0, 0]

x, y = [1, 2], 1  # the input and its class
L = cross_entropy(net(x), y)

explain(L, view="layers")
