"""Properties that hold on any graph."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from autograd import Value, grad, gradcheck
from autograd.extend import get_op, sort_topologically
from tests.support.finite_differences import slopes
from tests.support.op_table import EVERY_OP
from tests.support.random_graphs import SMOOTH, build, random_leaves

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)
seeds, sizes = st.integers(0, 10**9), st.integers(1, 25)
points = st.lists(st.floats(-3, 3), min_size=1, max_size=4)


def backward(seed, point, size, **options):
    leaves = [*map(Value, point)]
    build(seed, leaves, size, **options).backward()
    return [leaf.grad for leaf in leaves]


def test_the_graphs_use_every_op_and_share_nodes():
    _, nodes = sort_topologically([build(0, random_leaves(0), 400)])
    assert {get_op(node) for node in nodes} >= EVERY_OP
    uses = [id(s) for node in nodes for s in node.inputs if s.inputs]
    assert len(uses) - len(set(uses)) > 100


@seeded
@given(seeds, points, sizes)
def test_backward_matches_differences(seed, point, size):
    expected = slopes(lambda *p: build(seed, [*map(Value, p)], size).data, point, 1e-6)
    assert backward(seed, point, size) == approx(expected, rel=1e-6, abs=1e-7)


@seeded
@given(seeds, points, sizes)
def test_grad_matches_backward_and_leaves_grad_alone(seed, point, size):
    leaves = [*map(Value, point)]
    y = build(seed, leaves, size)
    assert [g.data for g in grad(y, leaves)] == approx(backward(seed, point, size), rel=1e-11)
    assert all(value.grad == 0 for values in sort_topologically([y]) for value in values)


@seeded
@given(seeds, points, sizes)
def test_second_derivatives_match_differences_and_are_symmetric(seed, point, size):
    leaves = [*map(Value, point)]
    firsts = grad(build(seed, leaves, size, SMOOTH), leaves)
    hessian = [[g.data for g in grad(first, leaves)] for first in firsts]
    expected = slopes(lambda *p: backward(seed, p, size, moves=SMOOTH)[0], point, 1e-6)
    assert hessian[0] == approx(expected, rel=1e-6, abs=1e-7)
    for row, column in zip(hessian, zip(*hessian)):
        assert row == approx(column, rel=1e-9, abs=1e-11)


@seeded
@given(seeds, points, sizes)
def test_a_graph_remembers_its_forward_pass(seed, point, size):
    leaves = [*map(Value, point)]
    y = build(seed, leaves, size)

    def derivatives():
        firsts = grad(y, leaves)
        return [g.data for g in firsts + grad(firsts[0], leaves)]

    before = derivatives()
    for values in sort_topologically([y]):
        for value in values:
            value.data += 1
    y.backward()
    assert [leaf.grad for leaf in leaves] == backward(seed, point, size)  # to the bit
    assert derivatives() == approx(before, rel=1e-9, abs=1e-11)


@seeded
@given(seeds, points, sizes)
def test_gradcheck_raises_no_false_alarm(seed, point, size):
    leaves = [*map(Value, point)]
    assert gradcheck(lambda: build(seed, leaves, size), leaves)


@seeded
@given(seeds, sizes)
@pytest.mark.slow
def test_gradcheck_sees_a_small_hidden_term(seed, size):
    x, *_ = leaves = random_leaves(seed)
    report = gradcheck(lambda: build(seed, leaves, size) + 1e-3 * x.detach(), leaves)
    assert [row.verdict == "wrong" for row in report.rows] == [True, False, False], report
