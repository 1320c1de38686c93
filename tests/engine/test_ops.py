"""Every row of the table of ops, against the same maths on floats."""

import pytest
from pytest import approx

from autograd import Value, grad, gradcheck, maximum, minimum
from autograd.extend import get_op
from tests.support.finite_differences import slopes
from tests.support.op_table import EVERY_OP, TABLE

every_row = pytest.mark.parametrize("row", TABLE.values(), ids=TABLE)


def iterate_cases(row):
    for point in row.points:
        xs = [*map(Value, point)]
        yield point, xs, row.on_values(*xs)


def test_every_op_has_a_row():
    missing = EVERY_OP - {row.op for row in TABLE.values()}
    assert not missing, f"Add {[op.name for op in missing]} to tests/support/op_table.py."


@every_row
def test_value(row):
    for point, _, y in iterate_cases(row):
        assert get_op(y) is row.op
        assert type(y.data) is float
        assert y.data == approx(row.on_floats(*point), rel=1e-13)


@every_row
def test_first_derivatives(row):
    for point, xs, y in iterate_cases(row):
        y.backward()
        assert [x.grad for x in xs] == approx(slopes(row.on_floats, point), rel=1e-7, abs=1e-9)
        assert [g.data for g in grad(y, xs)] == approx([x.grad for x in xs], rel=1e-13)
        assert all(type(x.grad) is float for x in xs)


@every_row
def test_second_derivatives(row):
    for point, xs, y in iterate_cases(row):
        for i, first in enumerate(grad(y, xs)):
            expected = slopes(lambda *p, i=i: slopes(row.on_floats, p, 1e-4)[i], point, 1e-4)
            assert [g.data for g in grad(first, xs)] == approx(expected, rel=1e-5, abs=1e-6)


@every_row
def test_gradcheck_agrees(row):
    for _, xs, _ in iterate_cases(row):
        report = gradcheck(lambda xs=xs: row.on_values(*xs), xs)
        assert {line.verdict for line in report.rows} == {"ok"}, report


@pytest.mark.parametrize(
    ("function", "point", "value", "gradient"),
    [
        (Value.relu, [0], 0, [0]),
        (Value.leaky_relu, [0], 0, [0.01]),
        (abs, [0], 0, [0]),
        (Value.step, [0], 0, [0]),
        (maximum, [2, 2], 2, [0.5, 0.5]),
        (minimum, [2, 2], 2, [0.5, 0.5]),
        (lambda x: maximum(x, x), [2], 2, [1]),
        (lambda x: maximum(0, x), [0], 0, [0.5]),
    ],
)
def test_kinks_follow_pytorch(function, point, value, gradient):
    xs = [*map(Value, point)]
    y = function(*xs)
    y.backward()
    assert y.data == value
    assert [x.grad for x in xs] == [g.data for g in grad(y, xs)] == gradient
