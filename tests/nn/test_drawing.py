"""`draw_model` shows the true sizes and weights, with no label on top of another."""

import json
import pickle
from itertools import combinations
from xml.etree import ElementTree

import graphviz
import pytest

from nn import MLP, Layer, Module, Neuron, draw_model


def get_texts(model):
    svg = ElementTree.fromstring(draw_model(model).to_bytes("svg"))
    return [element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")]


def get_layout(model):
    """Return the center and size of each node in points, by name, and the edges' names."""
    layout = json.loads(draw_model(model).to_bytes("json"))
    names = [node["name"] for node in layout["objects"]]
    boxes = {
        node["name"]: (
            *map(float, node["pos"].split(",")),
            72 * float(node["width"]),
            72 * float(node["height"]),
        )
        for node in layout["objects"]
    }
    return boxes, [(names[edge["tail"]], names[edge["head"]]) for edge in layout["edges"]]


def test_each_layer_has_its_size_activation_and_parameter_count():
    assert {
        *("4 inputs", "5 hidden neurons", "tanh", "25 parameters"),
        *("3 outputs", "identity", "18 parameters", "43 parameters in total"),
    } <= set(get_texts(MLP(4, [5, 3], "tanh", seed=0)))


def test_a_neuron_shows_its_weights_and_bias_and_a_fixed_weight_is_no_parameter():
    neuron = Neuron(2, "step")
    neuron.w[0].data, neuron.w[1], neuron.b.data = 0.5, -2, 1.25
    assert {"0.5", "−2", "1.25", "1 output", "step", "2 parameters"} <= set(get_texts(neuron))


def test_each_weight_lies_on_its_own_line():
    layer = Layer(3, 2)
    layer.weights = [[11, 21, 31], [12, 22, 32]]
    boxes, edges = get_layout(layer)
    source_lines = draw_model(layer).source.splitlines()
    assert len(edges) == 6
    for source, target in edges:
        [line] = [line for line in source_lines if line.startswith(f"\t{source}_{target} ")]
        assert f">{int(source[-1]) + 1}{int(target[-1]) + 1}<" in line
        (x0, y0, *_), (x1, y1, *_) = boxes[source], boxes[target]
        x, y, *_ = boxes[f"{source}_{target}"]
        assert y == pytest.approx(y0 + (y1 - y0) * (x - x0) / (x1 - x0), abs=0.1)


@pytest.mark.parametrize(
    "sizes", [(1, 1), (2, 2, 1), (4, 5, 3), (6, 4, 6), (1, 10, 2), (3, 8, 8, 2), (30, 11, 10)]
)
def test_no_two_nodes_overlap(sizes):
    boxes, _ = get_layout(MLP(sizes[0], sizes[1:], seed=0))
    for (x0, y0, width0, height0), (x1, y1, width1, height1) in combinations(boxes.values(), 2):
        assert abs(x0 - x1) >= (width0 + width1) / 2 or abs(y0 - y1) >= (height0 + height1) / 2


def test_a_wide_layer_is_elided():
    model = MLP(784, [12, 10], seed=0)
    assert {"778 more", "x₇₈₄", "6 more", "9,420 parameters"} <= set(get_texts(model))
    assert len(get_layout(model)[1]) == 6 * 6 + 6 * 10


def test_the_name_of_an_activation_stays_text():
    def activation(z):
        return z

    activation.__name__ = r'<b>&"\N]'
    assert activation.__name__ in get_texts(Layer(1, 1, activation))


@pytest.mark.parametrize(
    ("suffix", "signature"),
    [(".svg", b"<?xml"), (".png", b"\x89PNG"), (".pdf", b"%PDF"), (".dot", b"digraph")],
)
def test_it_saves_by_suffix_and_changes_nothing(tmp_path, suffix, signature):
    model = MLP(2, [2, 1], seed=0)
    before = pickle.dumps(model)
    picture = draw_model(model, tmp_path / f"model{suffix}")
    assert (tmp_path / f"model{suffix}").read_bytes().startswith(signature)
    assert isinstance(picture, graphviz.Digraph)
    assert "draw_model(model, " in repr(picture)
    assert pickle.dumps(model) == before


def test_bad_arguments_are_refused(tmp_path):
    for model, name in [(Module(), "Module"), ([Layer(1, 1)], "list")]:
        with pytest.raises(TypeError, match=f"a Neuron, a Layer or an MLP of Layers, got {name}"):
            draw_model(model)
    with pytest.raises(ValueError, match="101 layers"):
        draw_model(MLP(1, [1] * 101))
    with pytest.raises(ValueError, match=r"model\.txt"):
        draw_model(Neuron(1), tmp_path / "model.txt")
