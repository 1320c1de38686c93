# The CS231n circuit: an add gate, then a multiply gate.
# The numbers are from the notes on backpropagation
# for Stanford's CS231n.
from autograd import Value, explain

x, y, z = Value(-2), Value(5), Value(-4)

q = x + y
f = q * z

explain(f)
