"""Variants of the programs in programs.py, written in other styles."""

VARIANTS = {
    "mean_of_a_generator": """
def predict(x):
    return w * x + b
w, b = Value(0.5), Value(0.1)
xs, ys = [1, 2, 3], [2, 4, 7]
L = sum((predict(x) - y) ** 2 for x, y in zip(xs, ys)) / len(xs)
""",
    "mean_in_a_function": """
def mse(w, data):
    total = Value(0)
    for x, y in data:
        err = w * x - y
        total += err * err
    total /= len(data)
    return total
w = Value(0.3)
L = mse(w, [(1, 2), (2, 5)])
""",
    "cell_in_a_class": """
class Cell:
    def __init__(self):
        self.w, self.u = Value(0.5), Value(-0.3)
    def step(self, h, x):
        return (self.w * x + self.u * h).tanh()
def run():
    cell, h = Cell(), Value(0)
    for x in [1.0, -2.0]:
        h = cell.step(h, x)
    return (h - 0.5) ** 2
L = run()
""",
    "own_sigmoid": """
def sigmoid(z):
    return 1 / (1 + (-z).exp())
w, b, x = Value(2), Value(-1), 0.7
L = -sigmoid(w * x + b).log()
""",
    "own_softmax": """
logits = [Value(1), Value(-1)]
exps = [z.exp() for z in logits]
total = sum(exps)
probs = [e / total for e in exps]
L = -probs[1].log()
""",
    "softmax_in_a_function": """
def f(scores, label):
    probs = softmax(scores)
    return -probs[label].log()
L = f([Value(2), Value(1), Value(0)], 1)
""",
    "hinge": """
w = Value(0.4)
L = 0
for x, y in [(1, 1), (4, 1)]:
    L += maximum(0, 1 - y * w * x)
""",
    "dictionary": """
params = {"slope": Value(2), "offset": Value(1)}
for name, p in params.items():
    p.grad = 0
L = (params["slope"] * 3 + params["offset"]) ** 2
""",
    "list_of_states": """
hs, w = [Value(1)], Value(0.9)
for t in range(3):
    hs.append(hs[-1] * w)
L = hs[-1] ** 2
""",
    "several_at_once": """
def f(a, b):
    s, d = a + b, a - b
    q = s / d if d > 0 else s * d
    return q**2
L = f(Value(3), Value(1))
""",
    "numpy_mean": """
w = np.array([Value(1), Value(-1)])
X, y = np.array([[1.0, 2], [3, 5]]), np.array([0.0, 1])
pred = X @ w
L = np.mean((pred - y) ** 2)
""",
    "units": """
class N:
    def __init__(self, k):
        self.w, self.b = Value(k), Value(0.1)
    def __call__(self, x):
        act = self.w * x + self.b
        out = act.relu()
        return out
n1, n2 = N(2), N(-1)
h1 = n1(1.5)
h2 = n2(h1)
L = h1 * h2 + h1
""",
    "named_weights": """
x1, x2 = Value(1), Value(2)
w11, w12, w21, w22, v1, v2 = (Value(k / 10) for k in range(1, 7))
a1 = (w11 * x1 + w12 * x2).sigmoid()
a2 = (w21 * x1 + w22 * x2).sigmoid()
out = v1 * a1 + v2 * a2
L = 0.5 * (out - 1) ** 2
""",
    "dropout_batch": """
net = MLP(2, [4, 3], dropout=0.5, seed=0)
X, Y = [[1, 2], [0, 1], [2, 2]], [0, 2, 1]
L = sum(cross_entropy(net(x), y) for x, y in zip(X, Y)) / 3
""",
    "binary_batch": """
w = Value(0.2)
L = sum(binary_cross_entropy(w * x, y) for x, y in [(1, 1), (-2, 0)])
""",
    "large_logits": """
L = cross_entropy([Value(1000), Value(0)], 1)
""",
    "dust": """
a, b = Value(0.1), Value(0.2)
d = a + b - 0.3
L = d * a + a * 3 - a * 3
""",
    "recursion": """
def power(x, n):
    if n == 1:
        return x
    return x * power(x, n - 1)
x = Value(2)
L = power(x, 4)
""",
    "unpacked_softmax": """
cat, dog = softmax([Value(1, label="u"), Value(2, label="v")])
L = 2 * cat + 4 * dog
""",
    "half_used_softmax": """
z1, z2 = Value(1), Value(2)
p1, p2 = softmax([z1, z2])
L = -p1.log()
""",
    "skip_connection": """
a, b = Layer(2, 2, "tanh", seed=0), Layer(2, 2, "identity", seed=1)
h = a([1, 2])
out = [p + q for p, q in zip(h, b(h))]
L = squared_error(out, [0, 1])
""",
    "by_index": """
w, x, s = [Value(0.1), Value(0.2)], [1, 2], 0
for i in range(2):
    s += w[i] * x[i]
t = sum(wi * xi for wi, xi in zip(w, x))
L = s * t
""",
    "softmax_on_arrays": """
W = np.vectorize(Value, otypes=[object])([[0.1, 0.2], [-0.4, 0.5]])
z = W @ np.array([1, 0.5])
p = np.exp(z) / np.exp(z).sum()
L = -np.log(p[1])
""",
    "vector_in_a_loop": """
u, h = np.array([Value(0.1), Value(0.2)]), np.array([2, 3])
for _ in range(2):
    h = np.tanh(u * h)
L = h[0] * h[1]
""",
    "comprehension": """
w, xs, ys = Value(2), [1, 2], [2, 5]
preds = [w * x for x in xs]
L = sum((p - y) ** 2 for p, y in zip(preds, ys))
""",
    "data_by_index": """
w, xs, targets, L = Value(2), [1, 2], [2, 5], 0
for i in range(2):
    L += (w * xs[i] - targets[i]) ** 2
""",
}
