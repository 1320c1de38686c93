"""A Value records each use of its number that the graph does not record."""

import copy
import heapq
import pickle

import numpy as np
import pytest

from autograd import Value, grad, gradcheck
from autograd.extend import find_influential_read, get_data_read, get_sequence_number
from nn import SGD, Neuron, cross_entropy, fit, softmax, squared_error

COMPARISONS = [
    lambda h: h > 0,
    lambda h: h == 6,
    lambda h: h != 6,
    lambda h: bool(h),
    lambda h: h.detach(),
    lambda h: max(0, h),
    lambda h: np.argmax([h, 1]),
    lambda h: heapq.nlargest(1, [h, 1]),
]
READS = [lambda h: h.data, lambda h: round(h, 2)]


def store(number):
    """Stand for any function that may keep `number`."""


@pytest.mark.parametrize("use", COMPARISONS + READS)
def test_a_data_read_is_recorded_on_every_ancestor(use):
    w = Value(2)
    h = w * 3
    store(use(h))
    later = h + 1
    data_read = get_data_read(h, 6)
    assert data_read is get_data_read(w, 2)
    assert (data_read.call_site.code, "used" in data_read.action) == (use.__code__, use in READS)
    assert get_sequence_number(h) < data_read.sequence_number < get_sequence_number(later)
    assert get_data_read(w, 2.5) is get_data_read(later, 7) is None


@pytest.mark.parametrize("use", COMPARISONS + READS)
def test_a_read_counts_for_a_leaf_and_after_backward(use):
    leaf, w = Value(6), Value(2)
    h = w * 3
    h.backward()
    for value, weight, number in [(leaf, leaf, 6), (h, w, 2)]:
        store(use(value))
        assert find_influential_read({weight: number}, weight * weight) is not None


def test_reading_a_loss_after_backward_does_not_walk_its_graph():
    w = Value(2)
    loss = w * 3
    loss.backward()
    branch_on_data(loss)
    assert get_data_read(w, 2) is None


@pytest.mark.parametrize(
    "use",
    [
        repr,
        lambda h: print(f"{h:.2f}"),
        lambda h: print(f"{h.data:.2f}"),
        lambda h: print(h.data, round(h, 2)),
        lambda h: h == Value(6),
        lambda h: cross_entropy([h, 1], softmax([1, h])),
        lambda h: grad(h**h, h.inputs),
        lambda h: gradcheck(lambda: h * h, [h]),
        lambda h: SGD([h], 0).step(),
        lambda h: fit(Neuron(1), [1], [1], loss=lambda z, y: squared_error(z, h), epochs=1),
    ],
)
def test_printing_and_the_librarys_own_reads_are_not_recorded(use):
    w = Value(2)
    h = w * 3
    use(h)
    assert get_data_read(h, 6) is get_data_read(w, 2) is None


def branch_on_data(value):
    store(1 if value.data > 0 else 0)


def test_the_earliest_read_stays_and_a_comparison_outranks_any_read():
    w = Value(2)
    branch_on_data(w * 3)
    first = get_data_read(w, 2)
    branch_on_data(w * 4)
    assert first is not None
    assert get_data_read(w, 2) is first
    assert w * 5 > 0
    branch_on_data(w * 6)
    assert get_data_read(w, 2).action == "compared"


def test_a_new_number_starts_afresh():
    w = Value(2)
    assert w > 0
    w.data = 3
    assert get_data_read(w, 3) is None
    branch_on_data(w * w)
    assert get_data_read(w, 3).action == "used the number of"


def test_a_read_of_an_outdated_graph_does_not_count_for_the_present_number():
    w = Value(2)
    outdated = w * 3
    w.data = 5
    branch_on_data(outdated)
    assert get_data_read(w, 5) is None
    assert get_data_read(w, 2) is not None


def test_a_read_of_an_outdated_graph_does_not_hide_a_present_one():
    w = Value(2)
    outdated = w * 3
    w.data = 5
    assert w > 0
    branch_on_data(outdated)
    assert get_data_read(w, 5).action == "compared"


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda v: pickle.loads(pickle.dumps(v))])
def test_a_copy_keeps_a_data_read_without_its_call_site(clone):
    h = Value(2) * 3
    assert h > 0
    copied = clone(h)
    data_read = get_data_read(copied, 6)
    assert data_read is get_data_read(copied.inputs[0], 2)
    assert (data_read.action, data_read.call_site) == ("compared", None)
