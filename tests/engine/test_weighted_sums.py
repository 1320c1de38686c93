"""The finder sees the same layer however its sums were written."""

import numpy as np
import pytest

from autograd import Value, dot
from autograd.extend import find_weighted_sums, group_into_layers, sort_topologically
from nn import MLP


def find_sums(*outputs):
    return find_weighted_sums(sort_topologically(outputs)[1], outputs)


def to_identities(items):
    return [id(item) if isinstance(item, Value) else item for item in items]


STYLES = {
    "sum": lambda ws, b, xs: sum(w * x for w, x in zip(ws, xs)) + b,
    "bias first": lambda ws, b, xs: sum((x * w for w, x in zip(ws, xs)), b),
    "dot": lambda ws, b, xs: dot(xs, ws) + b,
    "matmul": lambda ws, b, xs: np.array(ws) @ np.array(xs) + b,
    "one dot": lambda ws, b, xs: dot([*ws, b], [*xs, 1]),
}


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
@pytest.mark.parametrize("kind", [float, Value])
def test_each_way_to_write_a_layer(style, kind):
    rows = [[Value(1), Value(2), Value(3)] for _ in range(2)]
    xs = [kind(1), kind(5)]  # an input of 1 is no bias
    zs = [style(row[:2], row[2], xs) for row in rows]
    [layer] = group_into_layers(find_sums(*zs), {*rows[0], *rows[1]})
    assert to_identities(layer.inputs) == to_identities([*xs, 1.0])
    assert layer.sums == zs
    assert layer.weights == [tuple(row) for row in rows]


def test_a_product_that_is_used_twice_stays_a_sum_of_its_own():
    w, x, b = Value(2), Value(3), Value(4)
    shared, inner = w * x, b * x
    y = shared + inner
    sums = find_sums(y, shared.tanh())
    assert list(sums) == [shared, y]
    assert sums[y].inner_nodes == [inner]
    assert to_identities(sums[y].weights + sums[y].inputs) == to_identities([b, shared, x, 1.0])


def test_an_mlp_has_its_own_layers_even_with_a_fixed_weight():
    model = MLP(2, [3, 2], seed=0)
    model.layers[0].neurons[1].w[0] = 0.5
    layers = group_into_layers(find_sums(*model([1, 1])), set(model.parameters()))
    assert [(len(layer.inputs), len(layer.sums)) for layer in layers] == [(3, 3), (4, 2)]


def test_a_sum_without_weights_is_no_layer():
    w, a, b = Value(1), Value(2), Value(3)
    assert group_into_layers(find_sums(a * b + w, 2 * a + b), {w}) == []
