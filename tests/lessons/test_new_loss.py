"""A new loss equals what the program gives when it is run again, or else it is withheld."""

import random

import pytest

from autograd import explain
from tests.support.lesson_checks import run_python
from tests.support.programs import PREAMBLE, run_source

LEARNING_RATE = 0.1


def run_program(source, start):
    return run_source(f"{PREAMBLE}import copy, pickle\nw = Value({start!r})\n{source}")


def predict_new_loss(source, start, learning_rate=LEARNING_RATE):
    """Return the new weight, and the new loss or None if it is withheld."""
    variables = run_program(source, start)
    steps = explain(variables["L"], [variables["w"]], learning_rate).steps
    new_weight, *new_loss = [step.answer for step in steps if step.kind == "update"]
    assert bool(new_loss) != ("run your code again" in steps[-1].text)
    return new_weight, new_loss[0] if new_loss else None


TRAINING_LOOP = """
losses = []
for _ in range(3):
    losses.append({loss})
    w.grad = 0
    losses[-1].backward()
    w.data -= 0.1 * w.grad
"""
EARLIER_LOSS = "old = w * 2\nold.backward()\n"
LAYER = "layer = Layer(1, 1, 'identity')\nlayer.neurons[0].w = [w]\n"


@pytest.mark.parametrize(
    "source",
    [
        "L = (w + 2) ** 2 + (w if w.data > 0 else -w)",
        "h = w * 2\nh.backward()\nL = ((h if h.data > 0 else 0 * h) + 1) ** 2",
        "h = w * 2\nh.backward()\nd = h.data\nL = (h + 1) ** 2",
        "h = w * 2\nL = (h if h.data > 0 else -h) + 1",
        "h = w * 2\nd = h.data\nL = (h if d > 0 else -h) + 1",
        "L = max(w, Value(0))",
        "L = max(0, 1 - 2 * w)",
        "L = w if w.data > 0 else -w",
        "L = max([w * 2, w * w], key=lambda loss: loss.data) + 1",
        "terms = [w * 2, w * w]\nterms.sort(key=lambda term: term.data)\nL = terms[0] + 1",
        "def get_number(v):\n    return v.data\nh = w * 2\nL = h * get_number(h)",
        "h = w * 2\nL = h * float(f'{h.data:.2f}')",
        "h = w * 2\nL = h * float(f'{h:.2f}')",
        "h = w * 2\nL = h * float(format(h, '.2f'))",
        "h = w * 2\ntext = f'{h.data:.3f}'\nL = h * (2 if text.startswith('-') else 1)",
        "h = w * 2\nh.backward()\nhistory = []\nhistory.append(h.data)\nL = h / history[0]",
        "L = w * w.data\nw.detach()",
        "def f():\n    return w * (1 if w.data > 0 else 2)\nL = f()\ngradcheck(f, [w])\nf()",
        TRAINING_LOOP.format(loss="w * w.data") + "L = losses[0]",
        TRAINING_LOOP.format(loss="w * w.data") + "w, L = copy.deepcopy((w, losses[0]))",
        "numbers = []\nnumbers.extend(v.data for v in [w])\nL = w * numbers[0]",
        "L = w * sum(v.data for v in [w])",
        "L = w * w.data",
        "L = w * Value(w.data)",
        "target = Value(0)\ntarget.data = w.data\nL = w * target",
        "L = w * round(w, 1)",
        "L = (max(2 * w, 0.15) + 1) ** 2\nw, L = copy.deepcopy((w, L))",
        "L = (max(2 * w, 0.15) + 1) ** 2\nw, L = pickle.loads(pickle.dumps((w, L)))",
        TRAINING_LOOP.format(loss="(max(2 * w, 0.15) + w) ** 2") + "L = losses[0]",
        TRAINING_LOOP.format(loss="(max(2 * w, 0.15) + w) ** 2") + "L = losses[-1]",
        "def f():\n    return (max(2 * w, 0.15) + 1) ** 2\nL = f()\ngradcheck(f, [w])",
        # A choice among Values that are already built.
        "h = w * 2\nL = h if h.data > 0 else 0 * h",
        "h = w * 2\nh.backward()\nL = h if h.data > 0 else 0 * h",
        "a, b = w * 2, w * w\nL = a if a.data > b.data else b",
        "a, b = w * 2, w * w\nL = a if b.data > 0 else b",
        "a, b = w * 2, w * w\nbefore = a.data\nL = max(a, b, key=lambda loss: loss.data)",
        "losses = [w * 2, w * w]\nL = losses[np.argmax([loss.data for loss in losses])]",
        "_, L = max((loss.data, loss) for loss in [w * 2, w * w])",
        "def select(vs):\n    return vs[int(vs[0].data < 0)]\nL = select([w * 2, w * w])",
        "L = 1 - w\nif L.data < 0:\n    L = L * 0\nL.backward()\nw.data = 3",
        # The number of an earlier loss.
        f"{EARLIER_LOSS}L = w * old.data",
        f"{EARLIER_LOSS}L = w * (1 if old.data > 0 else 2)",
        f"{EARLIER_LOSS}(w * 3).backward()\nL = w * old.data",
        f"{EARLIER_LOSS}L = w * old.data\nL.backward()\nw.data = 3\n(w * w).backward()",
        f"{EARLIER_LOSS}L = w * old.data\ngradcheck(lambda: w * w, [w])",
        f"{EARLIER_LOSS}L = w * old.data\nw, L = copy.deepcopy((w, L))",
        f"{EARLIER_LOSS}L = w * old.data\nL.backward()\nw.data = 3\nw, L = copy.deepcopy((w, L))",
        "h = w * 2\n(h + 1).backward()\nL = w * h.data",
        f"{EARLIER_LOSS}L = w * old.data\n(L + w).backward()\nw.data = 3",
        f"{EARLIER_LOSS}L = w * old.data\nw.data = 3",
        # An assignment to a computed Value.
        "h = w * 2\nh.data = min(h.data, 0.5)\nL = (h - 1) ** 2",
        "h = w * 2\nh.data = 0.5\nL = (h - 1) ** 2",
        # A function of the user's that has a well-known name.
        "def info(p):\n    return -np.log(p)\nL = w * info(w.data)",
        "numbers = []\ndef log(n):\n    numbers.append(n)\nlog(w.data)\nL = w * numbers[0]",
        # The arrays of `nn`.
        f"{LAYER}L = w * layer.weights[0, 0]",
        f"{LAYER}layer.neurons[0].b = w\nL = w * layer.biases.sum()",
        f"{LAYER}target = predict(layer, [[1]])[0, 0]\nL = (layer([2])[0] - target) ** 2",
    ],
)
def test_possible_branch_withholds_the_new_loss(source):
    assert predict_new_loss(source, 0.1)[1] is None


@pytest.mark.parametrize(
    "statement",
    [
        "print(h.data)",
        "print(w.data, round(h.data, 3), round(h, 3))",
        "print(f'{h.data:.3f} {h:.3f} {h}', '{h:.3f}'.format(h=h))",
        "print('mean', np.mean([v.data for v in (w, h)]), np.argmax([w.data, h.data]))",
        "print([v.data for v in (w, h)])",
        "print(sum(v.data**2 for v in (w, h)), list(map(lambda v: v.data, (w, h))))",
        "print(*(v.data for v in (w, h)))",
        "print(np.vectorize(lambda v: v.data)([w, h]))",
        "def get_number(v):\n    return v.data\nprint(f'{get_number(h):.2f}')",
        "assert h.data > -10",
        "np.testing.assert_allclose(h.data, 2 * w.data)",
        "print(np.tanh(h.data), type(h.data), np.array([h.data]).flatten(), sorted([h.data]))",
        "if h.data > 1:\n    print('high')\nelif 0 < h.data < 1 and w.data:\n    print(len([w]))",
        f"{LAYER}predict(layer, [[1]])",
        "print('on' if h.data > 0 else 'off')",
        "if h.data > 0:\n    print('on')\nelse:\n    print('off')",
        "def select(v):\n    return ['off', 'on'][int(v.data > 0)]\nprint(select(h))",
        f"{LAYER}print(layer.weights.round(2), predict(layer, [[1]])[0])",
        "other = Value(1)\nflag = other.data > 0",
    ],
)
def test_printing_keeps_the_new_loss(statement):
    source = f"h = w * 2\n{statement}\nL = (h - 1) ** 2\n{statement}"
    new_weight, new_loss = predict_new_loss(source, 0.1)
    assert new_loss == pytest.approx((2 * new_weight - 1) ** 2)
    variables = run_program(source, 0.1)
    assert "after 3 updates" in str(explain(variables["L"], [variables["w"]], 0.1, iterations=3))


LOSS = "(2 * w - 1) ** 2"


@pytest.mark.parametrize(
    "source",
    [
        f"L = {LOSS}\nbefore = L.data",
        f"L = {LOSS}\nold = w.data",
        f"L = {LOSS}\nprint('on' if w.data > 0 else 'off')",
        f"L = {LOSS}\nif L.data < 0.01:\n    print('converged')",
        f"for _ in range(4):\n    L = {LOSS}\n    L.backward()\n    old = w.data\n"
        "    w.data = old + 0.1",
        f"L = {LOSS}\n(L + w).backward()\nw.data = np.clip(w.data - w.grad, -1, 1)",
        f"L = {LOSS}\nhistory = []\nhistory.append(L.data)",
        f"L = {LOSS}\nL.backward()\nw.data -= 0.1 * w.grad",
        f"{LAYER}L = {LOSS}\nbefore = predict(layer, [[1]])",
        f"{LAYER}accuracy = compute_accuracy(layer, [[1]], [1])\nL = {LOSS}",
        f"{LAYER}before = predict(layer, [[1]])\n"
        f"fit(layer, [[1]], [[1]], loss=squared_error, epochs=1)\nL = {LOSS}",
        f"{LAYER}layer.weights = layer.weights * 2\nbefore = layer.biases\nL = {LOSS}",
        f"{LAYER}before = layer.weights\nw = copy.deepcopy(w)\nL = {LOSS}",
        "old = Value(2) * 2\nold.backward()\nbefore = old.data\n" + f"L = {LOSS}",
        TRAINING_LOOP.format(loss=LOSS)
        + "    if losses[-1].data < 0:\n        break\nL = losses[-1]",
        TRAINING_LOOP.format(loss=LOSS) + "L = losses[0]",
        TRAINING_LOOP.format(loss=LOSS) + f"    last = losses[-1].data\nL = {LOSS}",
        TRAINING_LOOP.format(loss=LOSS) + f"    if losses[-1].data < 0:\n        break\nL = {LOSS}",
    ],
)
def test_training_and_recording_the_loss_keep_the_new_loss(source):
    new_weight, new_loss = predict_new_loss(source, 0.1)
    assert new_loss == pytest.approx((2 * new_weight - 1) ** 2)


@pytest.mark.slow
def test_script_may_store_text_that_it_only_prints(tmp_path):
    path = tmp_path / "script.py"
    lines = ["w = Value(0.1)", "text = f'{w.data:.3f}'", "print(text)", f"L = {LOSS}"]
    path.write_text(PREAMBLE + "\n".join([*lines, "print(explain(L, [w], 0.1))"]))
    assert "new L = 0.0256" in run_python(path, check=True).stdout


@pytest.mark.slow
def test_variables_of_a_script_can_be_used_at_the_prompt_after_it(tmp_path):
    path = tmp_path / "script.py"
    path.write_text(f"{PREAMBLE}w = Value(0.1)\ntarget = 0.9 * w.data\nL = (w - target) ** 2")
    process = run_python("-i", path, input="print(explain(L, [w], 0.1))")
    assert "run your code again" in process.stdout


@pytest.mark.parametrize(
    "loop",
    [
        TRAINING_LOOP + "    last = losses[-1].data\n",
        TRAINING_LOOP.replace("    w.data -=", "    last = losses[-1].data\n    w.data -="),
        "for _ in range(3):\n    loss = {loss}\n    loss.backward()\n    last = loss.data\n"
        "SGD([w]).step()\n",
    ],
)
def test_weight_that_training_never_moved_keeps_the_new_loss(loop):
    source = loop.format(loss="(-w).relu()") + f"L = {LOSS}"
    new_weight, new_loss = predict_new_loss(source, 0.1)
    assert new_loss == pytest.approx((2 * new_weight - 1) ** 2)


def test_read_of_a_weight_that_the_update_does_not_move_keeps_the_new_loss():
    loop = TRAINING_LOOP.replace("    w.grad = 0", "    last = losses[-1].data\n    w.grad = 0")
    loss = f"{LOSS} + dead.relu()"
    variables = run_program(f"dead = Value(-1){loop.format(loss=loss)}L = {loss}", 0.1)
    lesson = explain(variables["L"], [variables["w"], variables["dead"]], LEARNING_RATE)
    new_weight, _, new_loss = [step.answer for step in lesson.steps[-3:]]
    assert new_loss == pytest.approx((2 * new_weight - 1) ** 2)


@pytest.mark.parametrize("selection", ["np.argmax(numbers)", "numbers.index(max(numbers))"])
def test_choice_in_a_later_input_withholds_the_new_loss(selection):
    variables = run_program("losses = [w * 2, w * w]\nnumbers = [v.data for v in losses]", 0.1)
    exec(f"L = losses[{selection}]\nlesson = explain(L, [w], 0.1)", variables)
    assert "run your code again" in variables["lesson"].steps[-1].text


def test_new_loss_of_a_forward_pass_that_uses_a_gradient():
    forward_pass = "L = (w + 0.1 * w.grad) ** 2"
    source = f"(w * w).backward()\n{forward_pass}"
    new_weight, new_loss = predict_new_loss(source, 0.1)
    rerun = run_program(f"{source}\nw.data = {new_weight!r}\n{forward_pass}", 0.1)
    assert new_loss == pytest.approx(rerun["L"].data)


def test_reason_names_the_line():
    variables = run_program("h = w * 2\nL = (h if h.data > 0 else -h) + 1", 0.1)
    with pytest.raises(ValueError, match=r"used the number of a Value .* in line 7"):
        explain(variables["L"], [variables["w"]], 0.1, iterations=2)


# Each assigns to `h` from the Value `{v}`.
SMOOTH_STATEMENTS = [
    "h = ({v} * w - 0.3).tanh()",
    "h = {v}.relu() + w",
    "h = maximum({v}, 0.2) - w",
    "h = {v} * 2\nh.backward()",
]
BRANCHING_STATEMENTS = [
    "h = {v} if {v}.data > 0 else -{v}",
    "h = {v} * (1 if {v} > 0 else -2)",
    "h = max({v}, w * -1)",
    "number = {v}.data\nh = {v} * (2 if number < 0 else 1)",
    "def rectify(z):\n    number = z.data\n    return z if number > 0 else z * 0\nh = rectify({v})",
    "h = sorted([{v} * 1, -{v}], key=lambda z: z.data)[0]",
    "h = {v} * {v}.detach()",
    "h = {v} + round({v}, 1)",
    "old = {v} * 3\nold.backward()\nh = {v} * old.data",
]
PRINTING_STATEMENTS = [
    "print({v}.data)",
    "print('on' if {v}.data > 0 else 'off')",
    "print('h =', round({v}.data, 2), sep='')",
    "print(f'{{{v}.data:.3f}} {{{v}}}')",
    "def show(z):\n    number = z.data\n    print(number)\nshow({v})",
]


def generate_program(rng):
    """Return a program, and whether it may branch."""
    kinds = [SMOOTH_STATEMENTS, PRINTING_STATEMENTS, BRANCHING_STATEMENTS]
    chosen_kinds = rng.choices(kinds, weights=[3, 3, 1], k=rng.randint(1, 5))
    lines = ["h = w * 1.5"]
    lines += [rng.choice(kind).format(v=rng.choice(["h", "w"])) for kind in chosen_kinds]
    lines += [rng.choice(["L = (h + w + 2) ** 2", "L = h + 1", "L = h"])]
    lines += rng.choice([[], ["print(L.data)"], ["L.backward()"], ["w, L = copy.deepcopy((w, L))"]])
    return "\n".join(lines), BRANCHING_STATEMENTS in chosen_kinds


@pytest.mark.parametrize(
    "seeds", [range(100), pytest.param(range(100, 1000), marks=pytest.mark.slow)]
)
def test_generated_programs_give_no_false_new_loss(seeds):
    for rng in map(random.Random, seeds):
        source, may_branch = generate_program(rng)
        start = round(rng.uniform(-0.5, 0.5), 3)
        new_weight, new_loss = predict_new_loss(source, start, learning_rate=0.5)
        if may_branch and new_weight != start:
            assert new_loss is None, source
        else:
            assert new_loss == pytest.approx(run_program(source, new_weight)["L"].data), source
