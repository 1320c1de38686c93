"""A note about a ReLU, a maximum or a comparison is true of the step that it is under."""

import pytest

from autograd import explain
from tests.support.programs import PREAMBLE, run_source


def explain_source(source):
    return explain(run_source(PREAMBLE + source)["L"])


@pytest.mark.parametrize(
    ("formula", "note", "is_blamed"),
    [
        ("(w * 2 + v * x).relu()", "the ReLU is on", False),
        ("(w * -2 + v * x).relu()", "the ReLU is off", True),
        ("maximum(w * 2 + v * x, -1)", "wins", False),
        ("maximum(w * 2 + v * x, 5)", "5 wins", True),
        ("maximum(w * 2 + v * x, 1)", "it is a tie", False),
    ],
)
def test_only_the_cause_of_a_zero_gradient_is_blamed(formula, note, is_blamed):
    text = str(explain_source(f"w, v, x = Value(0.5), Value(1), 0\nh = {formula}\nL = h * 3"))
    assert note in text
    assert ("nothing passes back" in text) == is_blamed


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("max(0.1 * z, z)", "write maximum(a, b)"),
        ("min(z, 1)", "write minimum(a, b)"),
        ("np.maximum(0.1 * Z, Z)[0]", "write maximum(a, b) for each entry"),
        ("Z.clip(0, 6)[0]", "write minimum(maximum(z, low), high) for each entry"),
        ("np.clip(Z, -1, 1)[0]", "write minimum(maximum(z, low), high) for each entry"),
        ("np.maximum(0, Z)[0]", "write np.maximum(Value(0), z) or z.relu()"),
    ],
)
def test_advice_computes_the_same_function(formula, advice):
    source = f"w = Value(0.1)\nz = w * 2\nZ = np.array([z])\nh = {formula}\nL = (h + 3) ** 2"
    assert f"{advice}\n" in str(explain_source(source))


@pytest.mark.parametrize(("compared", "expected_index"), [("b", 1), ("v", 1), ("a", 0)])
def test_comparison_is_noted_at_its_node_or_first_use(compared, expected_index):
    source = f"w, v = Value(1), Value(2)\na = w * 2\nb = v * 3\nflag = {compared} > 0\nL = a * b"
    steps = explain_source(source).steps
    indices = [index for index, step in enumerate(steps) if "your code compared" in step.text]
    assert indices == [expected_index]
