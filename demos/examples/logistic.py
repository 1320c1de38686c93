# Ng's logistic neuron: the gradient at z equals a − y.
# The notation is from Andrew Ng's "Neural Networks and
# Deep Learning", week 2. The numbers are our own.
from autograd import Value, explain

x1, x2 = Value(2), Value(3)
y = Value(1)  # the label, 0 or 1
w1, w2, b = Value(0.4), Value(-0.5), Value(0.1)

z = w1 * x1 + w2 * x2 + b
a = z.sigmoid()
L = -(y * a.log() + (1 - y) * (1 - a).log())

explain(L, update=[w1, w2, b], lr=0.2)
