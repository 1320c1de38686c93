# The course's chain: two weights in a row.
# What if w1 were 2? Change it, and run again.
from autograd import Value, explain

x, y = Value(1), Value(1)  # input and target
w1 = Value(0.5)
w2 = Value(3)

h = w1 * x
y_hat = w2 * h
L = 0.5 * (y_hat - y) ** 2

explain(L, update=[w1, w2], lr=0.1)
