# A recurrence: each step uses the same w and u, so each
# one's gradient is a sum over time. The numbers are our own.
from autograd import Value, explain

x = [Value(1), Value(-2), Value(3)]  # one input a step
y = Value(0.2)  # the target for the last state
w, u = Value(0.8), Value(0.5)

h = Value(0.1)
for t in range(3):
    h = (w * h + u * x[t]).tanh()
L = 0.5 * (h - y) ** 2

explain(L, update=[w, u], lr=0.1)
