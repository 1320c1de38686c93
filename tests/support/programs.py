"""Programs as students write them. Each ends with a loss, L."""

PREAMBLE = "from autograd import *\nfrom nn import *\nimport numpy as np\n"

PROGRAMS = {
    "chain": """
x, y, w1, w2 = Value(1), Value(1), Value(0.5), Value(3)
h = w1 * x
y_hat = w2 * h
L = 0.5 * (y_hat - y) ** 2
""",
    "function": """
def loss(w1, w2):
    h = w1 * 2
    y_hat = w2 * h
    return 0.5 * (y_hat - 1) ** 2
w1, w2 = Value(0.5), Value(3)
L = loss(w1, w2)
""",
    "recurrent": """
w, u, h = Value(0.5), Value(-0.7), Value(0.1)
for x in (1, 2, -1):
    h = (w * x + u * h).tanh()
L = (h - 1) ** 2
""",
    "logistic": """
x, w, b, t = Value(1.5), Value(-0.8), Value(0.3), Value(1)
z = w * x + b
p = 1 / (1 + (-z).exp())
L = -(t * p.log() + (1 - t) * (1 - p).log()) + 0.1 * w**2
""",
    "softmax": """
z = [Value(2), Value(1), Value(0)]
p = softmax(z)
L = -p[0].log()
""",
    "binary": """
w = Value(-0.25)
z = w * 2
L = binary_cross_entropy(z, 1)
""",
    "batch": """
w, b, L = Value(0.4), Value(-0.2), 0
for x, y in [(1, 2), (2, 3), (3, 5), (-1, 0)]:
    y_hat = w * x + b
    L = L + (y_hat - y) ** 2
""",
    "leftovers": """
class Line(Module):
    def __init__(self):
        self.w, self.b = Value(2), Value(1)
    def __call__(self, x):
        return self.w * x + self.b
model = Line()
for w in model.parameters():
    w.grad = 0
L = (model(3) - 1) ** 2
working = explain(L)
""",
    "circuit": """
w0, w1, w2, x0, x1 = (Value(v) for v in (2, -3, -3, -1, -2))
L = 1 / (1 + (-(w0 * x0 + w1 * x1 + w2)).exp())
""",
    "branch": """
w = Value(0.5)
L = max(1 - w, Value(0))
""",
    "small_net": """
net = MLP(2, [2, 1])
net.layers[0].weights, net.layers[1].weights = [[1, 1], [-1, 0]], [[2, 5]]
L = squared_error(net([1, 2]), 4)
""",
    "arrays": """
def values(rows):
    return np.vectorize(Value, otypes=[object])(rows)
W1, b1 = values([[1, 0.5], [-1, 0], [0.5, 0.25]]), values([0, 0.5, -0.5])
W2, b2 = values([[1, 2, -2], [-0.5, 1, 2]]), values([0, 0])
z1 = W1 @ [1, 2] + b1
h = np.array([z.relu() for z in z1])
L = cross_entropy(W2 @ h + b2, 1)
""",
    "own_neuron": """
class Unit:
    def __init__(self, n, k):
        self.w, self.b = [Value(np.sin(k + 3 * i)) for i in range(n)], Value(0.1 * k)
    def __call__(self, x):
        return sum((w * v for w, v in zip(self.w, x)), self.b).tanh()
layers = [[Unit(3, k) for k in range(4)], [Unit(4, k) for k in range(4)], [Unit(4, 5)]]
x = [2, 3, -1]
for layer in layers:
    x = [unit(x) for unit in layer]
L = (x[0] - 1) ** 2
""",
    "two_examples": """
net, L = MLP(2, [3, 1], "tanh", seed=1), 0
for x, y in [([1, 2], 1), ([0, 1], 0)]:
    y_hat = net(x)
    L = L + squared_error(y_hat, y)
L = L + 0.01 * sum(w**2 for w in net.parameters())
""",
    "deep": """
net = MLP(2, [3] * 6 + [2], "sigmoid", seed=0)
L = cross_entropy(net([1, -1]), 0)
""",
    "digits": """
net = MLP(64, [32, 10], seed=0)
L = cross_entropy(net(np.linspace(0, 1, 64)), 3)
""",
    "cross_entropy": """
z = [Value(2), Value(1), Value(0)]
L = cross_entropy(z, 0)
""",
    "classifier": """
model = MLP(4, [5, 3], seed=1)
L = cross_entropy(model([1, 2, -1, 0.5]), 0)
""",
}
# Further arguments of `explain`, by program.
OPTIONS = {
    "chain": "update=[w1, w2], lr=0.1",
    "circuit": 'view="ops"',
    "branch": "update=[w], lr=1",
    "arrays": 'view="layers"',
}


def make_script(name, options=None):
    options = OPTIONS.get(name, "") if options is None else options
    return f"{PREAMBLE}{PROGRAMS[name]}working = explain(L, {options})\n"


def run_source(source):
    """Execute `source` as a script, and return its variables."""
    variables = {"__name__": "__main__"}
    exec(source, variables)
    return variables


def explain_named_program(name, options=None):
    return run_source(make_script(name, options))["working"]
