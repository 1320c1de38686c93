"""Reuse and summing are two ideas.

Reuse: one stored gradient serves every input of its node.
Summing: a value that reaches L by several paths gets the sum of what they pass back.

In the first demo 0.5 stands for five things, and x = 1 would hide a forgotten factor.
Here the chain gets numbers that all differ, and then a second path.
"""

from common import create_output_path, print_conclusion, print_point

from autograd import Value, explain

print_point(
    "Reuse and summing are two ideas. One stored gradient is reused for every input of its "
    "node. A value that reaches L by several paths gets the sum of their contributions."
)

print("1. The chain again, with x = 2, y = 0 and both weights 1")
x, y, w1, w2 = Value(2), Value(0), Value(1), Value(1)
h = w1 * x
y_hat = w2 * h
L = 0.5 * (y_hat - y) ** 2
L.backward()
print(f"   dL/dh = {h.grad:g}, dL/dw1 = {w1.grad:g}, dL/dw2 = {w2.grad:g}")

print("\n2. Reuse: no two values are alike, so you can see where each factor comes from\n")
x, y, w1, w2 = Value(2), Value(23), Value(3), Value(5)
h = w1 * x
y_hat = w2 * h
L = 0.5 * (y_hat - y) ** 2
reuse = explain(L)
reuse.play()

print("\n3. Summing: one weight w serves both links, so two paths lead from it to L\n")
x, y, w = Value(2), Value(17), Value(3)
h = w * x + 1
y_hat = w * h
L = 0.5 * (y_hat - y) ** 2
summing = explain(L)
summing.play()

L.backward()
through_y_hat = y_hat.grad * h.data  # ∂L/∂ŷ × ∂ŷ/∂w
through_h = h.grad * x.data  # ∂L/∂h × ∂h/∂w
print(f"\nThe path through y_hat passes back {through_y_hat:g}, and that through h {through_h:g}.")
print(f"backward() adds them: dL/dw = {w.grad:g}")

print_conclusion(
    "multiply along a path, and add across paths. Since w reaches L twice, dL/dw = "
    f"{through_y_hat:g} + {through_h:g}."
)

reuse.save(create_output_path("02_reuse.svg"))
reuse.save(create_output_path("02_reuse.html"))
summing.save(create_output_path("02_sum.svg"))
summing.save(create_output_path("02_sum.html"))
