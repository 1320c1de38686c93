"""Backprop is the chain rule, with each gradient stored and then reused.

The smallest network has two weights in a row:

    h = w₁x        ŷ = w₂h        L = ½(ŷ − y)²

Going backward, each gradient is one that is already stored times one local gradient:
∂L/∂w₁ = ∂L/∂h × ∂h/∂w₁. Nothing is worked out twice, however long the chain.
"""

from common import create_output_path, print_conclusion, print_point

from autograd import Value, draw, explain

print_point(
    "Backprop is the chain rule, with each gradient stored and then reused. We follow it "
    "through the smallest network, which has two weights in a row."
)

x, y = Value(1), Value(1)  # one example: the input and its target
w1, w2 = Value(0.5), Value(3)
lr = 0.1  # the learning rate, η

h = w1 * x
y_hat = w2 * h
L = 0.5 * (y_hat - y) ** 2

# explain() shows the working and changes nothing. In a terminal, each key press is one step.
working = explain(L, update=[w1, w2], lr=lr)
working.play()

# A training loop does the same in three steps: backward, update, forward again.
L.backward()
w1.data -= lr * w1.grad
w2.data -= lr * w2.grad
new_y_hat = w2 * (w1 * x)
new_L = 0.5 * (new_y_hat - y) ** 2

print("\nThe same with L.backward()")
print(f"  forward   h = {h:g}, y_hat = {y_hat:g}, L = {L:g}")
print(f"  backward  dL/dy_hat = {y_hat.grad:g}, dL/dh = {h.grad:g}")
print(f"            dL/dw2 = {w2.grad:g}, dL/dw1 = {w1.grad:g}")
print(f"  update    w1 = {w1:g}, w2 = {w2:g}")
print(f"  again     y_hat = {new_y_hat:.4g}, L = {new_L:.4g}")

print_conclusion(
    "each gradient was one stored gradient times one local gradient. The stored dL/dh = "
    f"{h.grad:g} gave dL/dw1 with a single multiplication, and the update lowered the loss "
    f"from {L:g} to {new_L:.4g}."
)

# A graph remembers its forward pass, so the picture shows the weights from before the update.
draw(L, create_output_path("01_chain.svg"))
working.save(
    create_output_path("01_chain.html")
)  # open it in a browser to step, or to take the quiz
