"""What `backward` keeps from one call to the next, and what a graph costs."""

import gc
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from autograd import UndefinedError, Value, dot, grad, gradcheck, graph
from autograd.extend import sort_topologically
from tests.support.random_graphs import build, random_leaves


def test_every_grad_accumulates_and_none_compounds():
    x = Value(2)
    h = x * 3
    y = h * 5
    y.backward()
    y.backward()
    assert (x.grad, h.grad, y.grad) == (30, 10, 1)


def test_a_weight_that_was_computed_accumulates():
    w = Value(1)
    w = w - 0.1 * w.grad
    for x in (2, 3):
        (w * x).backward()
    assert w.grad == 5


def test_grad_gives_one_pass_alone():
    h = Value(2) * 3
    (h * 7).backward()
    assert grad(h * 5, [h])[0].data == 5


def test_an_overflow_in_accumulation_changes_no_grad():
    x = Value(1e-300)
    y = x * 1e308
    y.backward()
    with pytest.raises(UndefinedError, match="sum of gradients"):
        y.backward()
    assert (x.grad, y.grad) == (1e308, 1)


def test_two_losses_share_a_graph():
    x = Value(2)
    h = x * 3
    (h + 1).backward()
    (h + 2).backward()
    assert x.grad == 6


@pytest.mark.parametrize("cleared", [0, 0.0, None])
def test_a_gradient_can_be_cleared(cleared):
    x = Value(2)
    (x * x).backward()
    x.grad = cleared
    (x * 3).backward()
    assert x.grad == 3 and type(x.grad) is float


def test_data_edited_afterwards():
    w = Value(2)
    y = w * w
    w.data = 5
    y.backward()
    assert w.grad == grad(y, [w])[0].data == 4


def test_an_interrupted_pass_changes_no_grad(monkeypatch):
    backpropagate = graph.backpropagate

    def backpropagate_and_interrupt(nodes):
        backpropagate(nodes)
        raise KeyboardInterrupt

    x = Value(2)
    h = x * 3
    h.backward()
    monkeypatch.setattr(graph, "backpropagate", backpropagate_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        (h * h).backward()
    assert (x.grad, h.grad) == (3, 1)


def test_a_leaf_is_its_own_output():
    x = Value(2)
    x.backward()
    assert x.grad == 1


def test_detach_stops_the_gradient():
    x = Value(3)
    (x * (x * x).detach()).backward()
    assert x.grad == 9


def test_each_node_is_visited_once_however_many_paths_reach_it():
    y = x = Value(1)
    for _ in range(200):
        y = y + y
    y.backward()
    assert x.grad == grad(y, [x])[0].data == 2.0**200


def test_the_graph_is_what_was_written():
    a, b = Value(3), Value(2)
    for y in (a - b, a / b, a * a, 1 - a, a**2, dot([a, b], [b, 4])):
        leaves, [node] = sort_topologically([y])
        assert node is y and {*leaves} <= {a, b}


@pytest.mark.slow
def test_a_sum_of_a_million_terms_is_built_differentiated_and_freed():
    x = Value(0.5)
    reference_count = sys.getrefcount(x)
    y = sum([x] * 1_000_000)
    y.backward()
    assert (y.data, x.grad) == (500_000, 1_000_000)
    del y
    assert sys.getrefcount(x) == reference_count


@pytest.mark.slow
def test_a_penalty_over_100_000_parameters():
    ws = [Value(i) for i in range(100_000)]
    sum(w * w for w in ws).backward()
    assert all(w.grad == 2 * w.data for w in ws)


def test_grad_and_gradcheck_take_deep_graphs():
    x = Value(0.5)
    [derivative] = grad(sum([x] * 10_000) * x, [x])
    assert (derivative.data, grad(derivative, [x])[0].data) == (10_000, 20_000)
    assert gradcheck(lambda: sum([x] * 10_000), [x]).rows[0].verdict == "ok"


@pytest.mark.parametrize(
    "use",
    [
        lambda f, xs: f().backward(),
        lambda f, xs: grad(grad(f(), xs)[0], xs),
        lambda f, xs: gradcheck(f, xs),
    ],
    ids=["backward", "grad", "gradcheck"],
)
@pytest.mark.slow
def test_no_value_is_left_in_a_reference_cycle(use):
    def count_live_values():
        return sum(type(instance) is Value for instance in gc.get_objects())

    xs = random_leaves(0)
    gc.collect()
    gc.disable()
    try:
        before = count_live_values()
        use(lambda: build(0, xs, 100), xs)
        assert count_live_values() == before
    finally:
        gc.enable()


def test_a_node_is_small():
    y = x = Value(0.5)
    tracemalloc.start()
    try:
        for _ in range(5000):
            y = y * x + x
        y.backward()
        size, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert size / 10_000 <= 400


def test_threads_can_differentiate_graphs_that_share_leaves():
    w = Value(1)

    def differentiate(k):
        y = sum(w * k for _ in range(200))
        for _ in range(20):
            y.backward()
            sort_topologically([y])
            assert grad(y, [w])[0].data == 200 * k

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(differentiate, [1, 2, 3, 4]))
    finally:
        sys.setswitchinterval(interval)
    assert w.grad == 20 * 200 * (1 + 2 + 3 + 4)
