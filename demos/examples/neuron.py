# Karpathy's neuron: its bias makes tanh's derivative ½.
# The numbers are from Andrej Karpathy's lecture
# on building micrograd (2022).
from autograd import Value, explain

x1, x2 = Value(2), Value(0)
w1, w2 = Value(-3), Value(1)
b = Value(6.8813735870195432)

n = x1 * w1 + x2 * w2 + b
o = n.tanh()

explain(o)
