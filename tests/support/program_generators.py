"""Seeded programs in the styles that students use, with names that clash on purpose."""

FORMS = [
    *("({a} + {b})", "({a} - {b})", "({a} * {b})", "({a} * k)", "({a} * (1 - k))", "({a}).tanh()"),
    *("({a} - 0.37).relu()", "({a} / (2 + {b}**2))", "maximum({a}, 0.11)", "squared_error({a}, k)"),
    *("softmax([{a}, {b} + 0.3])[0]", "cross_entropy([{a}, {b}, k], 1)", "sigmoid({a} * x + {b})"),
    *("sum(({a} - x) ** 2 for x in xs)", "sum(w * x for w, x in zip(ws, xs))", "unit({a})"),
    *("binary_cross_entropy({a} + 0.1, y)", "(ws[1] * xs[0] + {a})", "-sigmoid({a} + 0.2).log()"),
    *("sum(ws[i] * xs[1 - i] for i in range(2))", "sum([z * {b} for z in (x0, {a})])"),
]
DEFINITIONS = """
def sigmoid({p}):
    {q} = (-{p}).exp()
    return 1 / (1 + {q})
def relu({p}):
    return {p} if {p}.data > 0 else {p} * 0.1
class Unit:
    def __init__(self):
        self.w, self.{q} = Value(0.4), Value(-0.2)
    def __call__(self, {p}):
        return (self.w * {p} + self.{q}).tanh()
unit = Unit()
"""


def generate_expression(rng, names, depth=2):
    if depth == 0:
        return rng.choice(names)
    a, b = (generate_expression(rng, names, rng.randrange(depth)) for _ in range(2))
    return rng.choice(FORMS).format(a=f"({a})", b=f"({b})")


def generate_scalar_program(rng):
    """Return a program whose first line makes 4 weights, and the variables that it assigns once."""
    p, q = rng.sample(["x", "z", "h", "b", "y", "p", "v", "x1", "a"], 2)
    lines = ["w, b, *ws = weights = list(map(Value, start))", DEFINITIONS.format(p=p, q=q)]
    lines += ["k, x, y, xs, x0, x1 = 0.7, 0.45, 1, [0.3, -1.2], 0.9, -0.6", "L = w * 0.5"]
    r, s = rng.sample(["z", "h", "b", "p", "v", "x1", "a"], 2)
    lines += [f"def f({r}, {s}):", f"    L = {generate_expression(rng, [r, s, 'w'])}"]
    lines += [f"    return {generate_expression(rng, ['L', s], 1)}"]
    single_assignments, names = ["w", "b", "x", "y", "x0", "x1", "ws", "xs"], ["w", "b", "L"]
    for name in rng.sample(["z", "h", "p", "S", "a", "v", "h1", "y_hat", "e"], rng.randint(1, 3)):
        value = rng.choice([generate_expression(rng, names), f"f({rng.choice(names)}, b * k)"])
        value = f"relu({value})" if rng.random() < 0.1 else value
        lines += [f"{name} = {value}"]
        single_assignments.append(name)
        names.append(name)
        change = rng.choice(["L = L + {}", "L += {}", "L = ({}) * L"]).format(
            generate_expression(rng, names)
        )
        lines += rng.choice([[change], ["for k in (0.5, -1.25, 0.5):", f"    {change}"]])
    return "\n".join([*lines, f"L = L + {' * '.join(names[3:])} + b"]), single_assignments


LAYERS = [
    "{z} = {W} @ {x} + {b}",
    "{z} = {x} @ {W}.T + {b}",
    "{z} = np.array([sum(w * x for w, x in zip(row, {x})) + c for row, c in zip({W}, {b})])",
    "{z} = np.array([dot(row, {x}) + {b}[0] for row in {W}])",
    "{z} = {W} @ {x}",
]
ACTIVATIONS = [
    *("np.tanh({z})", "1 / (1 + np.exp(-{z}))", "np.maximum(Value(0), {z})", "{z} * 1.0"),
    *("np.array([v.relu() for v in {z}])", "np.array([v * v.sigmoid() for v in {z}])"),
]
LOSSES = [
    *("cross_entropy({z}, y)", "-softmax({z})[y].log()", "squared_error({z}, np.eye(2)[y])"),
    *("-np.log(np.exp({z})[y] / np.exp({z}).sum())", "({z}[0] - y) ** 2 + {z}[1] * h[0]"),
    *("binary_cross_entropy({z}[0], y) + binary_cross_entropy({z}[1], 0.3)", "np.sum({z} ** 2)"),
    "-np.sum(y * np.log(a := 1 / (1 + np.exp(-{z}))) + (1 - y) * np.log(1 - a))",
]


def generate_network_program(rng):
    """Return two layers on one to three examples. The first line makes the 17 weights."""
    W1, W2, b1, b2 = rng.choice(
        [("W1", "W2", "b1", "b2"), ("U", "V", "c", "d"), ("W0", "W1", "p", "z")]
    )
    style = rng.choice(LAYERS)
    body = [style.format(z="s", W=W1, x="x", b=b1), "h = " + rng.choice(ACTIVATIONS).format(z="s")]
    body += [style.format(z="out", W=W2, x="h", b=b2)]
    loss, count = rng.choice(LOSSES).format(z="out"), rng.randint(1, 3)
    lines = ["weights = np.array(list(map(Value, start)))"]
    lines += [f"{W1}, {W2} = weights[:6].reshape(3, 2), weights[6:12].reshape(2, 3)"]
    lines += [f"{b1}, {b2} = weights[12:15], weights[15:]"]
    lines += [f"X, Y = np.array([[1, -2], [0.5, 0.25], [1, -2]])[:{count}], [0, 1, 1]"]
    if rng.random() < 0.5:
        lines += ["def loss(x, y):", *(f"    {line}" for line in [*body, f"return {loss}"])]
        lines += ["L = sum(loss(x, y) for x, y in zip(X, Y)) / len(X)"]
    else:
        lines += ["L = 0", "for x, y in zip(X, Y):", *(f"    {s}" for s in [*body, f"L += {loss}"])]
    lines += rng.choice([[], [f"L = L + 0.01 * np.sum({W1} * {W1})"]])
    return "\n".join(lines), [W1, W2, b1, b2]


STATE_UPDATES = [
    *("{s} = {s} - 0.1 * {a} * {b}", "{s} = ({s} * {a} + x).tanh()", "{s} += {a} * x + {b}"),
    *("{s} = maximum({s}, {a} * x + 0.13)", "{s} = 0.9 * {s} + {a} * {b}"),
]
COMPUTED_TARGETS = [
    *("squared_error({a}, 2 * x + 1)", "squared_error({a}, y / 10)", "squared_error(x - y, {a})"),
    *("binary_cross_entropy({a}, 1 - y)", "binary_cross_entropy({a}, 0.9 * y + 0.05)"),
    "squared_error([{a}, w], [-x, y * x])",
]


def generate_recurrence(rng):
    """Return a loop over two states, with computed targets. Its first line makes two weights.

    Each state starts from the variable `initial`, and each of its values is used more than once.
    """
    first, second = rng.sample(["h", "v", "m", "s"], 2)
    step_count = rng.randint(1, 3)
    data = [(round(rng.uniform(-2, 2), 2), rng.randint(0, 1)) for _ in range(step_count)]
    body = [
        rng.choice(STATE_UPDATES).format(s=first, a="w", b="u"),
        rng.choice(STATE_UPDATES).format(s=second, a=first, b="u"),
        "L = L + " + rng.choice(COMPUTED_TARGETS).format(a=f"{first} * {second}"),
    ]
    lines = ["w, u = weights = list(map(Value, start))"]
    lines += [f"{first}, {second}, L = Value(initial), Value(initial), 0"]
    lines += [f"for x, y in {data}:", *(f"    {line}" for line in body)]
    return "\n".join([*lines, f"L = L + u * {first} * {second}"]), [first, second]
