"""`draw` and blank sheets, read back from what Graphviz renders."""

import json
import os
import re
import runpy
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import graphviz
import numpy as np
import pytest

from autograd import Value, dot, draw, explain, maximum
from autograd.lessons.renderers.graphviz.builder import build_scene
from autograd.lessons.renderers.graphviz.cells import wrap_text
from autograd.lessons.renderers.graphviz.styles import (
    HEATMAP_COLORS,
    LEGEND,
    LILAC,
    STYLES,
    StyleName,
)
from autograd.lessons.steps import EdgeStep
from nn import MLP, cross_entropy, squared_error
from tests.support.gallery import GALLERY, explain_example
from tests.support.pictures import (
    draw_blank,
    draw_finished,
    draw_slide,
    each_graphviz,  # noqa: F401
    find_node_texts,
    get_node_bounds,
    get_node_sources,
    get_texts,
    get_yellow_texts,
    needs_graphviz,
)
from tests.support.programs import explain_named_program, make_script, run_source

DOCS = Path(__file__).parents[2] / "docs"
pytestmark = needs_graphviz


@pytest.mark.usefixtures("each_graphviz")
def test_the_chain(chain, capfd):
    picture = draw(chain.L)
    assert isinstance(picture, graphviz.Digraph)
    texts = get_texts(picture)
    assert (
        sum(bool(re.fullmatch(r"∂L/∂\S+ = \S+", text)) for text in texts) == 7
    )  # one for each node
    for text in ("L = ½(ŷ − y)²", "∂L/∂ŷ = ŷ − y = 0.5", "∂ŷ/∂h = w₂ = 3", "× 3 = 1.5"):
        assert text in texts
    assert capfd.readouterr() == ("", "")


def test_a_lone_leaf():
    assert {"L", "3"} <= set(get_texts(draw(Value(3, "L"))))


def test_reuse_is_marked_where_it_is_stored_and_used(chain):
    expected = ["0.5", "0.5", "1.5", "1.5", "∂L/∂h = 1.5", "∂L/∂ŷ = 0.5"]
    assert sorted(get_yellow_texts(draw(chain.L))) == expected


def test_a_sum_goes_from_unknown_to_partial_to_final(chain):
    r = chain.h**2
    L = 0.5 * (chain.y_hat - 1) ** 2 + 0.1 * r
    for step, text in [(0, "?"), (6, "0.1 + …"), (8, "1.6")]:
        assert f"∂L/∂h = {text}" in get_texts(draw_slide(explain(L), step))


def test_a_picture_says_no_more_than_it_must():
    explanation = explain_named_program("chain")
    forward, finished = get_texts(draw_slide(explanation, 1)), get_texts(draw_finished(explanation))
    assert not any("×" in text and "?" in text for text in forward)
    assert "stored, in use" in finished and "?: not computed yet" not in finished
    assert "partial sum + …" not in forward + finished
    assert "∂L/∂L = 1" in get_yellow_texts(draw_slide(explanation, 3))
    assert "∂L/∂L = 1" not in get_yellow_texts(draw_slide(explanation, 4))


@pytest.mark.slow
@pytest.mark.parametrize("name", GALLERY)
def test_every_node_and_edge_is_drawn_and_none_overlap(name):
    explanation = explain_example(name)
    scene, picture = build_scene(explanation._lesson), draw_finished(explanation)
    for (x, y, width, height), (x2, y2, width2, height2) in combinations(
        get_node_bounds(picture), 2
    ):
        assert abs(x - x2) > (width + width2) / 2 or abs(y - y2) > (height + height2) / 2
    texts, lesson = " ".join(get_texts(picture)), explanation._lesson
    assert [node.name for node in lesson.graph.nodes if str(node.name) not in texts] == []
    for step in lesson.steps:
        containers = [node for node in scene.nodes if step.node in node.lesson_nodes]
        cells = [cell for node in containers for cell in node.content.iter_cells()]
        styles = {cell.track.get_state(step.number).style for cell in cells}
        assert styles & {StyleName.NEW_GRADIENT, StyleName.RESULT}
        contained = [each for node in containers for each in node.lesson_nodes]
        if isinstance(step, EdgeStep) and step.edge.source not in contained:
            edge_styles = {edge.track.get_state(step.number).style for edge in scene.edges}
            assert StyleName.ACTIVE in edge_styles


def test_a_compact_picture_keeps_every_local_gradient_and_edge():
    picture = draw_finished(explain_example("long_recurrent"))
    texts = find_node_texts(picture, r"∂h./∂.* = \S+")
    assert len(texts) == 3 * 8 and picture.source.count("->") == 3 * 8 + 1
    assert {"x₁ = 1", "x₂ = 2"} <= set(get_texts(picture))


@pytest.mark.parametrize("sizes", [(2, 2, 2), (3, 3, 2), (2, 4, 3), (5, 2, 2)])
@pytest.mark.parametrize("kind", [float, Value])
@pytest.mark.usefixtures("each_graphviz")
def test_neurons_and_inputs_stand_in_their_own_order(sizes, kind):
    x = [kind(i + 1) for i in range(sizes[0])]
    L = sum(v**2 for v in MLP(sizes[0], sizes[1:], "tanh", seed=0)(x))
    picture = draw(L, view="network")
    for pattern, count in (r"x\S* = .*", sizes[0]), (r"h. = .*", sizes[1]):
        texts = find_node_texts(picture, pattern)
        assert len(texts) == count and texts == sorted(texts)


@pytest.mark.parametrize("count", [2, 3, 12])
@pytest.mark.usefixtures("each_graphviz")
def test_the_inputs_of_a_node_stand_in_their_own_order(count):
    z = [Value(i) for i in range(count)]
    texts = find_node_texts(draw(cross_entropy(z, count - 1)), r"∂\S+/∂z\S+ = \S+")
    names = [
        str(node.name) for node in explain(cross_entropy(z, count - 1))._lesson.graph.nodes[:count]
    ]
    assert list(dict.fromkeys(re.search(r"z\S+", text)[0] for text in texts[::-1]))[::-1] == names


def test_gradients_are_shaded_on_one_scale():
    strengths = []
    for node in draw_finished(explain_named_program("deep")).body:
        if gradient := re.search(r"∂L/∂W.*?</TABLE>", node) if node.startswith("\tn") else None:
            levels = [i for i in range(9) if HEATMAP_COLORS[str(i)] in gradient[0]]
            strengths.append(max(abs(level - 4) for level in levels))
    assert strengths == sorted(strengths) and (strengths[0], strengths[-1]) == (1, 4)


@pytest.mark.usefixtures("each_graphviz")
def test_the_network_view_shows_every_weight():
    picture = draw_finished(explain_named_program("small_net"))
    assert {
        *("x₂ = 2", "w₁₂⁽¹⁾ = 1", "∂L/∂w₁₂⁽¹⁾ = 8", "b₁⁽¹⁾ = 0", "∂L/∂b₁⁽¹⁾ = 4"),
        *("z₂ = −1", "h₂ = ReLU(z₂) = 0 (off)", "∂L/∂h₂ = 10", "∂L/∂z₂ = 0", "y = 4"),
    } <= set(get_texts(picture))
    assert picture.source.count("dashed") == 4


@pytest.mark.usefixtures("each_graphviz")
def test_the_layer_view():
    picture = draw_finished(explain_named_program("arrays"))
    assert {"δ⁽²⁾ = p − y", "−5.848"} <= set(get_texts(picture))
    assert get_yellow_texts(picture) == ["1.097", "0.7311"]


def test_a_gradient_is_not_headed_by_the_formula_of_another():
    texts = get_texts(draw_finished(explain_named_program("own_neuron")))
    assert "∂L/∂ŷ" in texts and any(text.startswith("δ⁽³⁾ = ") for text in texts)


@pytest.mark.parametrize("view", ["full", "network", "layers"])
def test_the_last_step_keeps_only_what_is_still_true(view):
    explanation = explain_named_program(
        "small_net", f"view={view!r}, update=net.parameters(), lr=0.5"
    )
    picture = draw_slide(explanation, -1)
    texts = " ".join(get_texts(picture))
    assert (
        not find_node_texts(picture, r"∂L/∂\S+ = [^?]+")
        and STYLES[StyleName.DONE].color not in picture.source
    )
    # The first neuron was on, and the update turns it off.
    assert ("−9 −1 0 0" if view == "layers" else "3 → 0 (off)") in texts


@pytest.mark.parametrize("relu", [Value.relu, lambda z: maximum(0, z), lambda z: 2 * z.relu()])
def test_an_update_turns_a_relu_off_however_it_is_written(relu):
    w = Value(1)
    h = relu(w)
    explanation = explain(h + 1, update=[w], lr=2)
    source = draw_slide(explanation, -1).source
    assert "→ 0 (off)" in source and source.count("(off)") == 1


def test_the_headline_is_about_reuse():
    reuse = "∂L/∂h is computed once, and reused for ∂L/∂w₁ and ∂L/∂x"
    assert {reuse, "stored at h"} <= set(get_texts(draw_finished(explain_named_program("chain"))))


@pytest.mark.parametrize("view", ["full", "network", "layers"])
def test_with_wrt_a_blank_sheet_has_gaps_only_for_what_is_asked(view):
    explanation = explain_named_program("small_net", f"view={view!r}, wrt=net.parameters()[0]")
    gaps = [text for text in get_texts(draw_blank(explanation)) if text.endswith("?")]
    assert sorted(gaps) == ["Fill in each ?", "∂L/∂w₁₁⁽¹⁾ = ?"]


@pytest.mark.parametrize("name", [name for name in GALLERY if name != "digits"])
def test_a_blank_sheet_has_the_givens_and_no_answers(name, tmp_path):
    explanation = explain_example(name)
    explanation.save(tmp_path / "sheet.dot", blank=True)
    source = (tmp_path / "sheet.dot").read_text(encoding="utf-8")
    numbers = set(re.findall(r"−?\d+\.?\d*", " ".join(re.findall(r">([^<]+)<", source))))
    format_number = explanation._lesson.printer.format_number
    givens = {
        format_number(x)
        for symbol in explanation._lesson.get_givens()
        for x in np.ravel(symbol.value)
    }
    answers = {format_number(x) for step in explanation.steps for x in np.ravel(step.answer)}
    assert givens <= numbers
    assert {text for text in (answers - givens) & numbers if len(text) > 4} == set()
    assert not re.search(r"off\b|dashed|p − y|size", source)


@pytest.mark.parametrize("view", ["full", "ops", "network", "layers"])
def test_the_shape_of_a_blank_sheet_gives_nothing_away(view):
    def get_sheet(x):
        net = MLP(2, [2, 1])
        net.layers[0].weights, net.layers[1].weights = [[1, -1], [-1, 3]], [[0.37, 5]]
        explanation = explain(net(x) ** 2, update=net.parameters(), lr=0.1, view=view)
        digits_in_texts = r"\d(?=[^<>]*<(/B|/FONT|BR))"
        return re.sub(digits_in_texts, "0", draw_blank(explanation).source)

    # The first ReLU is off, then the second, and then neither.
    assert get_sheet([2, 3]) == get_sheet([9, 2]) == get_sheet([3, 2])


def test_a_blank_sheet_gives_the_formulas_that_no_node_has():
    for name, formula in ("small_net", "h₂ = ReLU(z₂)"), ("cross_entropy", "p₁ = exp(z₁)/S"):
        assert formula in draw_blank(explain_named_program(name)).source


def test_a_blank_sheet_that_cannot_state_its_weights_is_refused(tmp_path):
    with pytest.raises(ValueError, match="must state every weight"):
        explain_named_program("digits").save(tmp_path / "sheet.svg", blank=True)


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.svg", b"<?xml"), ("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.dot", b"digraph")],
)
@pytest.mark.usefixtures("each_graphviz")
def test_formats(chain, tmp_path, name, start):
    draw(chain.L, tmp_path / name)
    explain(chain.L).save(str(tmp_path / f"step-{name}"), step=-1)
    assert [file.read_bytes()[: len(start)] for file in tmp_path.iterdir()] == [start, start]


def test_without_graphviz_dot_text_still_works(chain, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    (tmp_path / "old.svg").write_text("an older picture")
    with pytest.raises(RuntimeError, match="apt install graphviz"):
        draw(chain.L, tmp_path / "old.svg")
    assert (tmp_path / "old.svg").read_text() == "an older picture"
    draw(chain.L, tmp_path / "chain.dot")
    explain(chain.L).save(tmp_path / "step.dot", step=5)
    for name in "chain.dot", "step.dot":
        assert "∂ŷ/∂h = w₂ = 3" in (tmp_path / name).read_text(encoding="utf-8")


@pytest.mark.usefixtures("each_graphviz")
def test_labels_are_shown_as_typed(hard_labels):
    values = [Value(1, label) for label in hard_labels]
    texts = " ".join(get_texts(draw(dot(values, range(len(values))))))
    assert [label for label in hard_labels if label not in texts] == []


def test_a_tangle_keeps_every_edge_or_is_refused():
    def build_tangle(length):
        x = h = Value(0.5, "x")
        for i in range(length):
            h = (h * x + 1).sin()
            h.label = f"h{i}"
        return h

    assert draw(build_tangle(100)).source.count("->") == 199
    with pytest.raises(ValueError, match=r"edges cross \S+ columns"):
        draw(build_tangle(200))


def test_a_picture_of_too_many_nodes_is_refused():
    with pytest.raises(ValueError, match="would be unreadable"):
        draw(cross_entropy(MLP(30, [20, 2], seed=0)([0.5] * 30), 0), view="full")


@pytest.mark.slow
def test_the_same_script_gives_the_same_dot():
    program = (
        "from autograd import *; from nn import *; model = MLP(2, [3, 2], seed=0);"
        "L = sum(cross_entropy(model([i, 1]), i) for i in (0, 1));"
        "from tests.support.pictures import draw_finished, draw_slide;"
        "explanations = [explain(L, view=view) for view in ('full', 'network', 'layers')];"
        "print(ascii([draw_finished(e).source + draw_slide(e, -3).source for e in explanations]))"
    )
    runs = {
        subprocess.check_output(
            [sys.executable, "-c", program],
            env=os.environ | {"PYTHONHASHSEED": seed},
            cwd=DOCS.parent,
        )
        for seed in "12"
    }
    assert len(runs) == 1


@pytest.mark.skipif(sys.version_info < (3, 15), reason="Python 3.14 has no lazy imports")
def test_importing_loads_no_renderer_or_plotter():
    program = "import sys, autograd, nn; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"graphviz", "pygraphviz", "pypdf", "matplotlib"}.isdisjoint(loaded)


@pytest.mark.usefixtures("each_graphviz")
def test_the_committed_pictures_are_up_to_date():
    digests = runpy.run_path(DOCS / "pictures.py")["compute_digests"]()
    assert {file.name for file in DOCS.glob("pictures/*.png")} == set(digests)
    committed = json.loads((DOCS / "pictures" / "digests.json").read_text())
    assert committed == digests, "Run `python docs/pictures.py`, and look at the result."


def test_a_blank_picture_says_how_many_updates_it_asks_for(chain):
    explanation = explain(chain.L, [chain.w1], 0.1, iterations=3)
    assert "after 3 updates" in get_texts(draw_blank(explanation))


def test_a_neuron_shows_its_activation_and_its_local_gradient():
    x, w, b = [Value(0.05), Value(0.1)], [Value(0.15), Value(0.2)], Value(0.35)
    z = dot(w, x) + b
    h = z.sigmoid()
    texts = get_texts(draw(h**2, view="network"))
    assert {"z = 0.3775", "h = σ(z) = 0.5933", "∂h/∂z = 0.2413"} <= set(texts)


@pytest.mark.parametrize(
    ("labels", "expected_count"),
    [(["w", "W_hh", "b", "bias", "x"], 4), (["w1", "b1", "beam", "width"], 2), ("abc", 0)],
)
def test_weights_and_biases_are_coloured_alike(labels, expected_count):
    picture = draw(sum(Value(1, label) for label in labels))
    is_coloured = [LILAC in source for source in get_node_sources(picture)[: len(labels)]]
    assert is_coloured == [index < expected_count for index in range(len(labels))]


@pytest.mark.parametrize("name", ["recurrent", "softmax", "two_examples", "forward_only", "deep"])
def test_a_finished_picture_cites_no_step_and_explains_only_its_own_colours(name):
    source = draw_finished(explain_example(name)).source
    assert not re.search(r"step \d", source)
    for style, text in LEGEND.items():
        if f">{text}<" in source and STYLES[style].fill:
            assert source.count(STYLES[style].fill) > 1, text


def test_the_legend_omits_what_is_not_in_the_picture():
    a = Value(2)
    assert set(LEGEND.values()).isdisjoint(get_texts(draw([a * a])))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("L = ½(t₁ − o₁)² + ½(t₂ − o₂)²", "L = ½(t₁ − o₁)²\n+ ½(t₂ − o₂)²"),
        ("h = tanh(w·h₀ + u·x₁ + bias)", "h = tanh(w·h₀ + u·x₁ + bias)"),
        ("x₁ = 1000, x₂ = 20000, x₃ = 3", "x₁ = 1000, x₂ = 20000,\nx₃ = 3"),
        ("unbalanced) label (with spaces", "unbalanced) label (with\nspaces"),
    ],
)
def test_a_heading_wraps_between_terms(text, expected):
    assert wrap_text(text, 26) == expected


def test_the_caption_of_a_skip_connection_is_the_sum_over_its_paths():
    x, w = Value(2), Value(3)
    f = w * x
    y = f + x
    texts = get_texts(draw(y**2))
    assert {"∂L/∂x is the sum over 2 paths", "64", "stored at y", "stored at f"} <= set(texts)


def test_the_caption_of_a_recurrence_has_a_term_for_each_round():
    texts = get_texts(draw_finished(explain_named_program("recurrent")))
    assert "∂L/∂w is the sum over 3 paths" in texts
    assert [text for text in texts if "stored at" in text] == [f"stored at h{i}" for i in "₃₂₁"]


def test_the_caption_avoids_a_sum_whose_terms_cancel():
    x, w = Value(2), Value(3)
    f, g, h = w * x, -2.99999 * x, 0 * x
    L = (f + g + h + w) ** 2
    assert "∂L/∂w is the sum over 2 paths" in get_texts(draw(L))


def test_current_gradients_are_those_set_by_hand(chain):
    chain.L.grad, chain.y_hat.grad, chain.h.grad = 1, 0.5, 7
    texts = get_texts(draw(chain.L, gradients="current"))
    assert {
        *("L.grad = 1", "ŷ.grad = 0.5", "h.grad = 7 ≠ ∂L/∂h", "w₂.grad = 0 ≠ ∂L/∂w₂"),
        *("h.grad = 7, but ∂L/∂h = 1.5", "4 of them are still 0"),
    } <= set(texts)
    assert not any("0.25" in text for text in texts)  # ∂L/∂w₂ is for the student to find
    assert (chain.h.grad, chain.w2.grad) == (7, 0)


@pytest.mark.parametrize("view", ["full", "ops", "network", "layers"])
def test_current_gradients_are_marked_after_a_second_backward_pass(view):
    L = cross_entropy(MLP(2, [3, 2], "tanh", seed=0)([1, 2]), 1)
    L.backward()
    source = draw(L, view=view, gradients="current").source
    assert "Every .grad equals" in source and "≠" not in source
    assert "L.grad = 1" in source
    L.backward()
    assert "≠ ∂L/∂" in draw(L, view=view, gradients="current").source


def test_a_grad_that_is_right_to_the_digits_shown_is_not_marked():
    w = Value(3)
    L = w.log()
    L.grad, w.grad = 1, 0.3333
    assert "≠" not in draw(L, gradients="current").source
    assert "w.grad = 0.3333 ≠" in draw(L, gradients="current", digits=6).source


@pytest.mark.parametrize("name", ["chain", "small_net", "classifier"])
def test_no_gradients_leaves_the_forward_pass(name):
    L = run_source(make_script(name))["L"]
    source = draw(L, gradients="none").source
    assert f"{L.data:.4g}" in source and not re.search("∂|δ|grad|dir=back", source)


def test_invalid_gradients_arguments(chain):
    with pytest.raises(ValueError, match=r"gradients is one of .* not False"):
        draw(chain.L, gradients=False)
    with pytest.raises(ValueError, match="y is a list"):
        draw([chain.L], gradients="current")
    with pytest.raises(ValueError, match="wrt selects gradients"):
        draw(chain.L, gradients="none", wrt=[chain.w1])
    chain.h.grad = None
    with pytest.raises(ValueError, match=r"h\.grad must be a finite number, got None"):
        draw(chain.L, gradients="current")


@pytest.mark.usefixtures("each_graphviz")
def test_the_methods_of_a_digraph_work(chain, tmp_path):
    picture = draw(chain.L)
    assert picture.pipe().startswith(b"%PDF")
    assert "∂L/∂h" in picture.pipe(format="svg", encoding="utf-8")
    rendered = picture.render("chain", directory=tmp_path, format="png", cleanup=True)
    assert Path(rendered).read_bytes().startswith(b"\x89PNG")
    assert [path.name for path in tmp_path.iterdir()] == ["chain.png"]
    picture.render(outfile=tmp_path / "out.svg")
    assert b"<svg" in (tmp_path / "out.svg").read_bytes()


def test_rankdir_turns_the_graph_and_its_ports(chain):
    picture = draw(chain.L)
    picture.graph_attr["rankdir"] = "TB"
    headers = find_node_texts(picture, r"[hŷL] = .*")
    assert headers == ["h = w₁·x", "ŷ = w₂·h", "L = ½(ŷ − y)²"]
    assert set(re.findall(r"n\d+:(\w)", picture.source)) == {"n", "s"}


def test_a_computed_target_is_shown_once():
    w, x = Value(0.5), 3
    L = squared_error(w * x, 2 * x + 1)
    assert draw(L).source.count("y = 7") == 1
