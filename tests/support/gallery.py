"""Programs of many shapes, for the tests of pictures and the page, and benchmarks/gallery.py."""

import linecache

from tests.support.programs import PREAMBLE, PROGRAMS, make_script, run_source

# Awkward shapes, each with up to a dozen nodes.
_AWKWARD_PROGRAMS = {
    "deep_chain": """
h = Value(0.5)
for _ in range(10):
    h = (1.5 * h - 0.2).tanh()
L = (h - 1) ** 2
""",
    "wide_sum": """
a = [Value(i / 7) for i in range(1, 12)]
L = sum(v**2 for v in a)
""",
    "dense_reuse": """
a, b = Value(0.3), Value(-0.8)
h = [a, b]
for _ in range(9):
    h.append((h[-1] * h[-2] + sum(h[:-2])).sin())
L = sum(h) ** 2
""",
    "long_recurrent": """
w, u, h = Value(0.5), Value(-0.7), Value(0.1)
for x in (1, 2, -1, 0.5, 3, -2, 1, 2):
    h = (w * x + u * h).tanh()
L = (h - 1) ** 2
""",
    "long_names": """
input_feature, hidden_weight, hidden_bias = Value(1.5), Value(-0.8), Value(0.3)
output_weight, true_label = Value(1.2), Value(1)
pre_activation = hidden_weight * input_feature + hidden_bias
hidden_activation = pre_activation.tanh()
prediction = output_weight * hidden_activation
residual_error = prediction - true_label
data_loss = residual_error**2
weight_penalty = 0.1 * (hidden_weight**2 + output_weight**2)
L = total_loss = data_loss + weight_penalty
""",
    "residual": """
x, a, b, c = Value(0.7), Value(1.1), Value(-0.6), Value(0.4)
h1 = x + (a * x).relu()
h2 = h1 + (b * h1).relu()
h3 = h2 + (c * h2).relu()
L = (h3 - 1) ** 2
""",
}
_SKIP = """
first, last = Layer(2, 2, "tanh", seed=0), Layer(2, 1, seed=2)
x = [Value(1), Value(-1)]
L = squared_error(last([a + b for a, b in zip(x, first(x))]), 1)
"""
_BATCH = """
net = MLP(3, [4, 2], seed=2)
L = sum(cross_entropy(net(x), y) for x, y in [([1, 2, 0], 0), ([0, 1, -1], 1), ([2, -1, 1], 1)])
"""
_UPDATE = "update=net.parameters(), lr=0.5"


def _make_script(program, arguments="L"):
    return f"{PREAMBLE}{program}working = explain({arguments})\n"


GALLERY = {
    **{name: make_script(name) for name in PROGRAMS},
    **{name: _make_script(program) for name, program in _AWKWARD_PROGRAMS.items()},
    "chain_ops": make_script("chain", 'view="ops"'),
    "chain_wrt": make_script("chain", "wrt=[w1]"),
    "iterations": make_script("chain", "update=[w1, w2], lr=0.1, iterations=20"),
    "forward_only": _make_script(PROGRAMS["softmax"], "p"),
    "forward_net": _make_script(PROGRAMS["small_net"], "[net([1, 2])]"),
    "forward_layers": _make_script(PROGRAMS["classifier"], "model([1, 2, -1, 0.5])"),
    "net_update": make_script("small_net", _UPDATE),
    "skip_connection": _make_script(_SKIP),
    "layer_batch": _make_script(_BATCH, f"L, {_UPDATE}"),
}


def explain_example(name):
    """Return the Explanation of the gallery's program `name`."""
    return explain_script(GALLERY[name], f"<{name}>")


def explain_script(source, filename="<program>"):
    """Run `source` as if from a file, so that its statements show, and return its Explanation."""
    linecache.cache[filename] = len(source), None, source.splitlines(keepends=True), filename
    return run_source(compile(source, filename, "exec"))["working"]
