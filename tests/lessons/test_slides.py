"""Slides and decks, read back from what Graphviz renders."""

import re

import pytest
from pypdf import PdfReader

from autograd import Value, explain
from autograd.lessons.renderers.graphviz import slides
from autograd.lessons.renderers.graphviz.styles import RUST
from tests.support.gallery import explain_example, explain_script
from tests.support.pictures import (
    SVG,
    draw_slide,
    each_graphviz,  # noqa: F401
    find_node_texts,
    get_node_bounds,
    get_texts,
    needs_graphviz,
    parse_svg,
)
from tests.support.programs import explain_named_program

pytestmark = needs_graphviz


def get_zoom(svg):
    return float(re.search(r"[\d.]+", svg[0].get("transform"))[0])


def get_framed_headers(slide):
    """Return the first text of each node that has a visible frame."""
    nodes = parse_svg(slide).iterfind(f".//{SVG}g[@class='node']")
    return [
        node.find(f".//{SVG}text").text
        for node in nodes
        if any(
            (shape.get("stroke", "").upper(), shape.get("stroke-width")) == (RUST, "9")
            for shape in node
        )
    ]


@pytest.mark.parametrize("name", ["logistic", "recurrent", "net_update", "layer_batch"])
@pytest.mark.usefixtures("each_graphviz")
@pytest.mark.slow
def test_every_slide_has_one_size_and_one_layout(name):
    explanation, layouts = explain_example(name), set()
    for step in 0, len(explanation.steps) // 2, -1:
        svg = parse_svg(draw_slide(explanation, step))
        assert (svg.get("width"), svg.get("height")) == ("960pt", "540pt")
        layouts.add((svg[0].get("transform"), *get_node_bounds(draw_slide(explanation, step))))
    assert len(layouts) == 1


@pytest.mark.parametrize("name", ["chain", "wide_sum", "deep", "iterations"])
@pytest.mark.usefixtures("each_graphviz")
def test_all_the_text_of_a_slide_is_on_it(name):
    svg = parse_svg(draw_slide(explain_example(name), -1))
    scale, _, _, right, down = map(float, re.findall(r"-?[\d.]+", svg[0].get("transform")))
    for text in svg.iter(f"{SVG}text"):
        assert 0 < (float(text.get("x")) + right) * scale < 960
        assert 8 < (float(text.get("y")) + down) * scale < 540


@pytest.mark.parametrize("count", [2, 30, 200])
@pytest.mark.usefixtures("each_graphviz")
def test_the_working_on_a_slide_stays_large_however_large_the_graph(count):
    slide = draw_slide(explain(sum(Value(i) ** 2 for i in range(count))), -1)
    svg = parse_svg(slide)
    scale = get_zoom(svg)
    [title] = [text for text in svg.iter(f"{SVG}text") if text.text.startswith("Step")]
    assert float(title.get("font-size")) * scale > 14


@pytest.mark.usefixtures("each_graphviz")
def test_a_slide_has_the_students_whole_statement():
    statement = "ys = [\n\tw * 2,\n\n    w < 3 and w * 3,\n]"
    explanation = explain_script(
        f"from autograd import *\nw = Value(1)\n{statement}\nworking = explain(ys)"
    )
    assert set(map(str.strip, filter(None, statement.split("\n")))) <= set(
        get_texts(draw_slide(explanation, 0))
    )


@pytest.mark.usefixtures("each_graphviz")
def test_a_deck_has_a_wide_page_for_the_problem_and_for_each_step(tmp_path, monkeypatch):
    monkeypatch.setattr("autograd.utils.graphviz._PDF_BATCH_SIZE", 4)  # so that there are several
    explanation = explain_named_program("binary")
    explanation.save(tmp_path / "deck.pdf", step="all")
    pages = PdfReader(tmp_path / "deck.pdf").pages
    assert [list(page.mediabox) for page in pages] == [[0, 0, 960, 540]] * (
        len(explanation.steps) + 1
    )
    assert "Given" in pages[0].extract_text()
    for number, page in enumerate(pages[1:], 1):
        assert f"Step{number}of" in "".join(page.extract_text().split())
    with pytest.raises(ValueError, match=r"a slide for each step to deck\.svg.*\.pdf"):
        explanation.save(tmp_path / "deck.svg", step="all")
    with pytest.raises(ValueError, match='"all", must be an integer'):
        explanation.save(tmp_path / "deck.pdf", step="every")


def test_a_slide_shows_every_path_that_it_announces():
    w = Value(2)
    h = w * w
    texts = " ".join(get_texts(draw_slide(explain(h * w + h + w, wrt=[w]), -1)))
    assert "a sum over 2 paths" in texts and "path 1: " in texts and "path 2: " in texts


def test_the_first_slide_states_the_problem_and_no_answer():
    slide = slides.draw_slide(explain_named_program("chain")._lesson, time=0)
    assert {
        "Compute L, then its gradients, and update w₁ and w₂",
        "Given w₁ = 0.5, x = 1, w₂ = 3, y = 1, η = 0.1",
        "?: not computed yet",
    } <= set(get_texts(slide))
    assert find_node_texts(slide, r".*(1\.5|0\.125|0\.25).*") == []
    assert get_framed_headers(slide) == []


@pytest.mark.usefixtures("each_graphviz")
@pytest.mark.parametrize(
    ("name", "step_index", "expected"),
    [("chain", 1, "ŷ = w₂·h"), ("chain", 7, "w₁"), ("small_net", -2, "w₁₂⁽¹⁾ = 1")],
)
def test_a_slide_frames_the_node_that_its_step_writes_to(name, step_index, expected):
    assert get_framed_headers(draw_slide(explain_named_program(name), step_index)) == [expected]


def test_a_tall_graph_runs_down_the_slide_to_be_larger():
    w, b = Value(0.5), Value(0)
    L = sum((w * x + b - (2 * x + 1)) ** 2 for x in range(1, 6)) / 5
    slide = draw_slide(explain(L), 2)
    assert slide.graph_attr["rankdir"] == "TB"
    assert 18 * get_zoom(parse_svg(slide)) > 10
    assert draw_slide(explain_named_program("chain"), 2).graph_attr["rankdir"] == "LR"


def test_a_slide_says_each_thing_once():
    explanation = explain_named_program("recurrent")
    index = next(i for i, step in enumerate(explanation.steps) if "path 2 of 3" in step.text)
    text = " | ".join(get_texts(draw_slide(explanation, index)))
    for phrase in "path 2 of 3", "use", "from step", "local gradient", "1 − h₂²":
        assert text.count(phrase) == 1, phrase
    assert "stored in step" not in text
