# Mazur's net: two inputs, two hidden neurons, two outputs.
# The numbers are from Matt Mazur's "A Step by Step
# Backpropagation Example" (2015), where L is E_total.
from autograd import Value, explain

i1, i2 = Value(0.05), Value(0.10)
t1, t2 = Value(0.01), Value(0.99)  # the targets

w1, w2 = Value(0.15), Value(0.20)
w3, w4 = Value(0.25), Value(0.30)
w5, w6 = Value(0.40), Value(0.45)
w7, w8 = Value(0.50), Value(0.55)
b1, b2 = Value(0.35), Value(0.60)  # one for each layer

h1 = (w1 * i1 + w2 * i2 + b1).sigmoid()
h2 = (w3 * i1 + w4 * i2 + b1).sigmoid()
o1 = (w5 * h1 + w6 * h2 + b2).sigmoid()
o2 = (w7 * h1 + w8 * h2 + b2).sigmoid()
L = 0.5 * (t1 - o1) ** 2 + 0.5 * (t2 - o2) ** 2

explain(L, update=[w1, w2, w3, w4, w5, w6, w7, w8], lr=0.5)
