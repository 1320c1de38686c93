"""Why backprop sorts the graph: a node must have its whole gradient before it passes any on.

Here h is used twice. We run the backward pass by plain recursion, and then in sorted order. Both
passes follow the graph through `.op` and `.inputs`, as your own code can.
"""

from collections import defaultdict

from common import create_output_path, print_conclusion, print_point

from autograd import Value, explain

print_point(
    "A node must have its whole gradient before it passes any on. Here h is used twice, and "
    "plain recursion from L breaks that rule."
)

x = Value(2)
h = 3 * x
a = h**2
b = 5 * h
L = a + b
names = {x: "x", h: "h", a: "a", b: "b", L: "L"}


def list_edges(node):
    """Return each input with its local gradient. A constant is no input, so we infer it."""
    if node.op is None:
        return []
    if node.op == "add":
        return [(source, 1) for source in node.inputs]
    [u] = node.inputs
    if node.op == "multiply":  # node = c × u
        return [(u, node.data / u.data)]
    return [(u, 2 * u.data)]  # node = u²


def pass_gradient(node, source, local_grad, grads):
    contribution = grads[node] * local_grad
    grads[source] += contribution
    edge = f"{names[node]} -> {names[source]}"
    product = f"{grads[node]:g} * {local_grad:g} = {contribution:g}"
    print(f"  {edge}  passes {product:12}  dL/d{names[source]} = {grads[source]:g}")


def backpropagate_recursively(node, grads):
    for source, local_grad in list_edges(node):
        pass_gradient(node, source, local_grad, grads)
        backpropagate_recursively(source, grads)  # too early, if another path leads to the source


def sort_topologically(node, order):
    """Append the node to `order` once, and only after all of its inputs."""
    if node not in order:
        for source in node.inputs:
            sort_topologically(source, order)
        order.append(node)
    return order


def compute_loss(x):
    return (3 * x) ** 2 + 5 * (3 * x)


working = explain(L)
working.play()

print("\nPlain recursion")
recursive_grads = defaultdict(float, {L: 1.0})
backpropagate_recursively(L, recursive_grads)

order = sort_topologically(L, [])
print(f"\nThe sorted pass, from the end of {', '.join(names[node] for node in order)}")
sorted_grads = defaultdict(float, {L: 1.0})
for node in reversed(order):
    for source, local_grad in list_edges(node):
        pass_gradient(node, source, local_grad, sorted_grads)

L.backward()
numerical = (compute_loss(x.data + 1e-6) - compute_loss(x.data - 1e-6)) / 2e-6
print("\ndL/dx")
print(f"  by recursion           {recursive_grads[x]:g}")
print(f"  in sorted order        {sorted_grads[x]:g}")
print(f"  by backward()          {x.grad:g}")
print(f"  by finite differences  {numerical:g}")

via_a = 2 * h.data  # what the path through a contributes to dL/dh
print_conclusion(
    f"{recursive_grads[x]:g} is wrong because recursion passes h's gradient on twice: first the "
    f"{via_a:g} that came through a, and then the total {h.grad:g}, which holds that {via_a:g} "
    f"again. So x gets {via_a:g} * 3 = {via_a * 3:g} too much. In sorted order, both paths reach "
    "h first, and h passes its gradient on once."
)

working.save(create_output_path("03_why_sort.svg"))
working.save(create_output_path("03_why_sort.html"))
