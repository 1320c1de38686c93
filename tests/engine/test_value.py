"""What a Value accepts, and how it behaves beside Python's and NumPy's numbers."""

import math
import operator
import traceback
from contextlib import nullcontext
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from autograd import UndefinedError, Value, dot, maximum, minimum
from nn import Neuron

ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.truediv, operator.pow]
BINARY = [*ARITHMETIC, maximum, minimum, lambda a, b: dot([a], [b])]
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]


@pytest.mark.parametrize(
    "number_type",
    [int, float, Fraction, Decimal, np.uint8, np.int64, np.float32, np.float64, np.array],
)
def test_any_real_number_works_on_either_side(number_type):
    assert type(Value(number_type(2)).data) is float
    for function in BINARY:
        for y, expected in [
            (function(Value(3), number_type(2)), function(3.0, 2.0)),
            (function(number_type(2), Value(3)), function(2.0, 3.0)),
        ]:
            assert type(y.data) is float and y.data == expected


def test_narrow_integers_do_not_wrap():
    x = Value(np.uint8(200))
    y = x * np.uint8(200) - np.uint8(1)
    y.backward()
    assert (y.data, x.grad) == (39_999, 200)
    assert (Value(True) + np.True_).data == 2


def test_division_is_exact():
    assert all((Value(n) / n).data == (n / Value(n)).data == 1 for n in range(1, 200))


@pytest.mark.parametrize("candidate", ["3", b"3", [1, 2], None, 1j, np.complex128(1), {1: 2}])
def test_what_is_not_a_real_number_is_refused(candidate):
    with pytest.raises(TypeError, match="one real number"):
        Value(candidate)
    with pytest.raises(TypeError, match="one real number"):
        Value(1).data = candidate
    for function in BINARY:
        with pytest.raises(TypeError):
            function(Value(2), candidate)


@pytest.mark.parametrize("candidate", [Value(1), np.ones(1), np.ones(3)])
def test_a_value_holds_one_plain_number(candidate):
    with pytest.raises(TypeError, match="one Value per number"):
        Value(candidate)


@pytest.mark.parametrize(
    "number",
    [math.nan, math.inf, -math.inf, np.float32("inf"), 10**400, Decimal("1e400")],
    ids=["nan", "inf", "-inf", "float32 inf", "huge int", "huge decimal"],
)
def test_what_is_not_finite_is_refused_even_if_the_result_would_be(number):
    x = Value(1)
    attempts = [lambda: Value(number), lambda: setattr(x, "data", number)]
    attempts += [lambda f=f: f(x, number) for f in BINARY]
    attempts += [lambda f=f: f(number, x) for f in BINARY]
    for attempt in attempts:
        with pytest.raises(UndefinedError, match=r"not a finite number|too large"):
            attempt()
    assert x.data == 1


def test_the_largest_floats_are_numbers_too():
    assert (Value(0.5) * 1.7e308).data == 0.85e308


@pytest.mark.parametrize(
    "convert",
    [float, int, complex, math.exp, math.floor, np.float64, lambda v: "%f" % v],  # noqa: UP031
)
def test_a_value_cannot_leave_the_graph_unnoticed(convert):
    with pytest.raises(TypeError, match="Value"):
        convert(Value(1))


def test_numpy_functions_and_object_arrays_stay_in_the_graph():
    W = np.array([[Value(1), Value(2)], [Value(-1), Value(0.5)]])
    x = np.array([0.3, -0.2])
    np.exp(np.tanh(W @ x).sum()).backward()
    h = np.tanh(np.array([[1, 2], [-1, 0.5]]) @ x)
    expected = np.exp(h.sum()) * np.outer(1 - h**2, x)
    assert np.array([[w.grad for w in row] for row in W]) == pytest.approx(expected)
    assert [v.data for v in Value(2) * x] == [v.data for v in x * Value(2)] == [0.6, -0.4]


@pytest.mark.parametrize("compare", COMPARISONS)
def test_comparisons_use_the_number(compare):
    for a, b in [(1, 2), (2, 2), (3, 2)]:
        assert compare(Value(a), b) is compare(a, Value(b)) is compare(a, b)
        if compare not in (operator.eq, operator.ne):
            assert compare(Value(a), Value(b)) is compare(a, b)
    array = np.array([1, 2, 3])
    assert compare(Value(2), array).tolist() == compare(2, array).tolist()


def test_truth_and_format_use_the_number_and_the_hash_does_not():
    assert Value(0.1) and not Value(0)
    assert f"{Value(1 / 3):.2f}" == "0.33"
    assert f"{Value(1e-5, 'w')}" == "Value(data=1e-05, grad=0.0, label='w')"
    assert len({Value(1), Value(1)}) == 2


@pytest.mark.parametrize("update", [operator.isub, operator.iadd, operator.imul, operator.itruediv])
def test_an_update_that_would_do_nothing_is_refused(update):
    w = Value(2)
    (w * w).backward()
    for p in (w, Neuron(2, seed=0).w[0]):
        with pytest.raises(TypeError, match=r"p\.data -= lr \* p\.grad"):
            update(p, 0.1)


def test_a_running_total_is_not_taken_for_an_update():
    neuron, cleared = Neuron(1, seed=0), Value(0)
    cleared.grad = None
    for total in (Value(0), cleared, neuron.b):
        total += Value(3) * 2
        total -= 1
        assert total.data == 5
    cleared += 1
    assert cleared.data == 1


def test_two_values_are_equal_only_if_they_are_the_same_one():
    a, b = Value(3), Value(3)
    assert a == a and a != b and not a == b and not a != a  # noqa: SIM201, SIM202
    assert [a, b].index(b) == 1


def test_a_value_takes_attributes_of_your_own():
    p = Value(1)
    for value in (p, p * 2):
        value.m = 0.5
        assert value.m == 0.5


def test_numpys_statistics_stay_in_the_graph():
    numbers = np.array([1.0, 2.0, 6.0])
    xs = np.array([Value(x) for x in numbers])
    assert np.var(xs).data == pytest.approx(np.var(numbers))
    np.std(xs).backward()
    assert [x.grad for x in xs] == pytest.approx((numbers - 3) / 3 / np.std(numbers))


@pytest.mark.parametrize(
    ("f", "number", "value", "expected_grad"),
    [
        (np.log1p, 3, math.log(4), 0.25),
        (lambda v: np.tanh(np.maximum(0, v)), -3, 0, 0),
        (lambda v: np.maximum(v, 0), 3, 3, 1),
        (lambda v: np.minimum(np.float32(1), v), 3, 1, 0),
        (lambda v: np.maximum([1, 5], v).sum(), 3, 8, 1),
        (np.sign, -3, -1, 0),
        (np.square, 3, 9, 6),
        (np.abs, -3, 3, -1),
    ],
)
def test_numpys_functions_of_one_value(f, number, value, expected_grad):
    x = Value(number)
    y = f(x)
    y.backward()
    assert (y.data, x.grad) == pytest.approx((value, expected_grad))


@pytest.mark.parametrize("function", ARITHMETIC)
def test_a_masked_array_is_refused_on_either_side(function):
    x = np.ma.masked_invalid([1, math.nan, 3])
    for operands in [(Value(2), x), (x, Value(2))]:
        with pytest.raises(TypeError, match=r"x\.compressed\(\)"):
            function(*operands)


def test_the_unmasked_numbers_give_the_right_gradient():
    w = Value(2)
    x = np.ma.masked_invalid([1, math.nan, 3]).compressed()
    (np.sum((w * x) ** 2) + 0.5 * w * w).backward()
    assert w.grad == 42


def test_a_masked_element_is_no_number():
    with pytest.raises(TypeError, match="one real number"):
        Value(np.ma.masked)


@pytest.mark.parametrize("name", ["add", "power", "square", "_data"])
def test_other_missing_attributes_are_simply_missing(name):
    assert not hasattr(Value(1), name)


def test_dir_lists_no_function_without_a_rule():
    assert not {"tan", "radians", "log2"} & {*dir(Value), *dir(Value(1))}
    with pytest.raises(AttributeError) as caught:
        _ = Value(1).gradient
    assert "radians" not in "".join(traceback.format_exception_only(caught.value))


def test_rounding_gives_a_plain_number():
    assert (round(Value(2 / 3), 3), round(Value(2.6))) == (0.667, 3)


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (math.exp, r"v\.exp\(\)"),
        (int, r"v\.data"),
        (lambda v: v ^ 2, r"v \*\* 2"),
        (lambda v: 2 ^ v, r"\*\*"),
        (lambda v: np.zeros(2).__setitem__(0, v), "dtype=object"),
        (lambda v: np.array([v], dtype=float), "dtype=object"),
        (lambda v: Value(2, (v,)), "Ops record their own inputs"),
    ],
)
def test_a_newcomers_mistake_is_named(mistake, advice):
    with pytest.raises(TypeError, match=advice):
        mistake(Value(1))


def test_dot_checks_its_lists():
    assert dot(iter([Value(1), 2]), np.array([3, 4])).data == 11
    assert dot([1, 2], [3, 4]) == 11
    with pytest.raises(ValueError, match="equally long lists, got 2 and 1"):
        dot([Value(1), Value(2)], [3])


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda v: Value(2, (v,), "op"), "define_op"),
        (lambda v: Value(2, (v, v)), "define_op"),
        (lambda v: setattr(v * 2, "_backward", print), "define_op"),
        (lambda v: v._backward(), "define_op"),
        (lambda v: (v * 2)._prev, r"\.inputs, and draw"),
    ],
)
def test_micrograds_extension_idiom_points_to_define_op(mistake, advice):
    with pytest.raises((TypeError, AttributeError), match=advice):
        mistake(Value(1))


@pytest.mark.parametrize("wrap", [lambda v: v, lambda v: np.array([v, v])])
@pytest.mark.parametrize("name", ["log2", "log10", "tan", "arctan", "sinh", "expm1", "cbrt"])
def test_a_numpy_function_with_no_rule_points_to_define_op(name, wrap):
    with pytest.raises(TypeError, match="define_op"):
        getattr(np, name)(wrap(Value(1)))


@pytest.mark.parametrize("symbol", "+-*/")
@pytest.mark.parametrize("left", ["weight", "leaf with a gradient", "fresh leaf", "computed"])
@pytest.mark.parametrize("right", [0.5, Value(0.5)], ids=["number", "Value"])
def test_exactly_which_updates_are_refused(left, symbol, right):
    p = {"weight": Neuron(1).b, "computed": Value(1) * 2}.get(left, Value(2))
    p.grad = 1.0 if left in ("leaf with a gradient", "computed") else 0.0
    if isinstance(right, Value):
        is_refused = (left, symbol) == ("weight", "-")
    else:
        is_refused = left in ("weight", "leaf with a gradient")
    with pytest.raises(TypeError, match=r"p\.data") if is_refused else nullcontext():
        exec(f"p {symbol}= right", {"p": p, "right": right})
