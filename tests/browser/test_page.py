"""The stepper page, in Chromium, Firefox and WebKit."""

import io
import os
import re
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest

from autograd import Value, dot, explain
from autograd.lessons.renderers.graphviz.styles import HEATMAP_COLORS
from autograd.utils.graphviz import run_graphviz
from tests.support.browsers import LAPTOP_SIZE, PHONE_SIZE, WAIT_FOR_PAINT, browser, tab  # noqa: F401
from tests.support.gallery import GALLERY, explain_example
from tests.support.programs import explain_named_program, make_script
from tests.support.stepper import (
    GRAPH_TEXT_SIZE,
    IS_INSIDE,
    explain_classifier,
    explain_program,
    explain_recurrence,
    measure_steps,
)

# ruff: noqa: F811 (the fixtures are imported)
slow = pytest.mark.slow
on_both_screens = pytest.mark.parametrize(
    "size", [LAPTOP_SIZE, PHONE_SIZE], ids=["laptop", "phone"]
)
in_chromium_only = pytest.mark.parametrize("tab", ["chromium"], indirect=True)


def is_step_shown(step):
    """Whether its result or its upstream gradient is in view, and any other is signposted."""
    return (
        (step["is_result_in_view"] or step["has_result_signpost"])
        and (step["is_upstream_in_view"] is not False or step["has_upstream_signpost"])
        and (step["is_result_in_view"] or step["is_upstream_in_view"])
        and step["are_signposts_in_view"]
    )


@pytest.mark.slow
def test_the_digits_net_has_a_small_page(tmp_path):
    explain_named_program("digits").save(tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 200_000


def test_the_page_runs_graphviz_once(monkeypatch, tmp_path):
    formats = []

    def record_format(source, format):
        formats.append(format)
        return run_graphviz(source, format)

    monkeypatch.setattr("autograd.utils.graphviz._dot_renderer", record_format)
    explain_named_program("arrays").save(tmp_path / "page.html")
    assert formats == ["svg"]


@slow
def test_keys_buttons_and_slider(tab):
    tab.open_lesson(explain_named_program("chain"))
    assert "∂L/∂h = ?" in tab.get_texts(".cell") and "0.125" not in tab.get_texts(".cell")
    tab.press_keys(*["ArrowRight", "PageDown", "Space"] * 3, "PageDown", "PageUp", "ArrowLeft")
    assert tab.get_text("h1").startswith("Step 8 of 12, backward")
    assert sorted(tab.get_texts("#graph .stored")) == ["1.5", "∂L/∂h = 1.5"]
    assert tab.get_texts("#graph .new") == ["∂L/∂w₁ = 1.5"]
    assert "∂h/∂w₁ = x = 1" in tab.get_text("#working")
    tab.press_keys("End", "ArrowRight")
    assert "0.125 → 0.0008508" in tab.get_texts(".cell")
    for key, start in ("u", "Step 10 "), ("Shift+F", "Step 1 "), ("b", "Step 4 "), ("Home", "12 "):
        tab.press_keys(key)
        assert tab.get_text("h1").startswith(start)


@slow
def test_space_presses_back_or_next_and_otherwise_steps_on(tab):
    tab.open_lesson(explain_named_program("chain"))
    tab.go_to_step(6)
    for button, step in ("#back", 4), ("#next", 6), ("[data-kind=backward]", 5):
        tab.click(button)
        tab.press_keys("Space")
        assert tab.get_text("h1").startswith(f"Step {step} of")
    tab.press_keys("Shift+Enter", "Control+Enter")  # a notebook's keys
    assert tab.get_text("h1").startswith("Step 5 of")


@slow
@pytest.mark.parametrize("name", GALLERY)
def test_every_step_can_be_read_on_a_projector_and_a_phone(tab, name):
    explanation = explain_example(name)
    for size, working_text_size in (LAPTOP_SIZE, 24), (PHONE_SIZE, 14):
        tab.open_lesson(explanation, size)
        steps = measure_steps(tab)
        assert min(step["graph_text_size"] for step in steps) > 11.95
        assert min(step["working_text_size"] for step in steps) > working_text_size - 0.05
        assert [step["title"] for step in steps if not is_step_shown(step)] == []


@slow
@pytest.mark.parametrize("name", ["chain", "recurrent", "logistic", "net_update", "arrays"])
def test_a_projector_shows_the_whole_graph_and_it_stays_still(tab, name):
    tab.open_lesson(explain_example(name))
    steps = measure_steps(tab)
    assert all(step["is_graph_in_view"] for step in steps)
    assert len({step["graph_position"] for step in steps}) == 1


@slow
@pytest.mark.parametrize("name", ["chain", "net_update", "layer_batch", "long_names"])
def test_no_text_is_clipped(tab, name):
    tab.open_lesson(explain_example(name))
    overflows = tab.evaluate("""[...Array(+slider.max)].flatMap(() => {
        document.getElementById("next").click();
        return [...graph.querySelectorAll(".cell")].map((cell) =>
            cell.lastChild.getBBox().width - cell.querySelector("polygon").getBBox().width);
    })""")
    assert max(overflows) <= 0


@slow
def test_a_long_graph_scrolls_only_when_it_must_and_has_an_overview(tab):
    tab.open_lesson(explain_example("deep_chain"))
    offsets = []
    for step in range(1, 13):
        tab.go_to_step(step)
        offsets.append(tab.evaluate("stage.scrollLeft"))
    assert offsets[0] == offsets[1] < 10 and offsets[:11] == sorted(offsets[:11])
    assert abs(offsets[10] - offsets[11]) < 2 < offsets[11]  # the backward pass starts in view
    tab.press_keys("0")
    assert tab.evaluate(f"{IS_INSIDE}(graph, stage)")


@slow
def test_a_step_and_a_node_show_the_whole_statement(tab):
    statement = "L = (\n    h**2\n    + w\n)"
    tab.open_lesson(explain_program(f"w = Value(2)\nh = 3 * w\n{statement}"))
    for step, code in (1, "h = 3 * w"), (2, statement), (3, statement), (5, "h = 3 * w"):
        tab.go_to_step(step)
        assert tab.get_text("#code") == code
    tab.click(".cell", "L = h")
    assert tab.get_text("#code") == statement


@slow
def test_a_node_has_its_paths_numbered_in_the_order_of_the_steps(tab):
    w = Value(2)
    h = 3 * w
    L = h**2 + w
    explanation = explain(L)
    tab.open_lesson(explanation)
    tab.click(".cell", "∂L/∂w = ?")
    heading, first, second, total = tab.get_text("#working").splitlines()
    assert heading == "∂L/∂w is a sum over 2 paths:" and total == "∂L/∂w = 1 + 36 = 37"
    assert [step.local * step.upstream for step in explanation.steps if step.target is w] == [1, 36]
    assert first.startswith("path 1: ∂L/∂w") and first.endswith(" = 1")
    assert second.startswith("path 2: ∂L/∂h × ∂h/∂w")
    tab.press_keys("Escape")
    assert tab.get_text("h1") == "5 steps"
    tab.evaluate("document.querySelectorAll('[role=button]')[1].focus()")
    tab.press_keys("Enter")
    assert tab.get_text("h1") == "h = 6"


@slow
def test_a_click_gives_the_numbers_of_that_step(tab):
    tab.open_lesson(explain_named_program("chain", "update=[w1, w2], lr=0.1, iterations=3"))
    w1, w2 = 0.5, 3
    for _ in range(3):
        error = w1 * w2 - 1
        w1, w2 = w1 - 0.1 * error * w2, w2 - 0.1 * error * w1
    for step, number in (9, 0.5), (10, 0.35), (13, w1):
        tab.go_to_step(step)
        tab.click(".cell", "∂L/∂w₁ =")
        assert tab.get_text("h1") == f"w₁ = {number:.4g}"
        assert tab.get_text("#working").startswith("Before the update") == (step > 9)
    assert {f"0.5 → {w1:.4g}", f"1.5 → {w1 * w2:.4g}"} <= set(tab.get_texts(".cell"))


@slow
def test_a_matrix_entry_has_its_own_working_and_its_latest_number(tab):
    tab.open_lesson(explain_named_program("arrays", 'view="layers", update=list(W1.flat), lr=0.1'))
    tab.go_to_step(11)
    tab.click("#graph text", "−5.848")
    assert tab.get_text("h1").endswith("= 0.25") and "= −2.924 × 2 = −5.848" in tab.get_text(
        "#working"
    )
    tab.press_keys("End")
    tab.click("#graph text", "0.8348")
    assert tab.get_text("h1").endswith("= 0.8348")


@slow
def test_a_neuron_with_unlabelled_edges_lists_all_its_weights(tab):
    program = "L = cross_entropy(MLP(32, [4, 2], 'tanh', seed=0)(np.linspace(1, 2, 32)), 0)"
    tab.open_lesson(explain_program(program, "L, view='network'"))
    tab.go_to_step(1)
    tab.click("#graph .result")
    assert tab.get_text("#working").count("\nw₁") == 32


@slow
def test_a_phone_opens_readable_with_zoom_and_an_overview(tab):
    tab.open_lesson(explain_named_program("chain"), PHONE_SIZE)
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE_SIZE[0]
    size = tab.evaluate(GRAPH_TEXT_SIZE)
    assert size >= 12 and tab.evaluate(f"{IS_INSIDE}(n0, stage)")
    tab.click("#zoom-in")
    assert tab.evaluate(GRAPH_TEXT_SIZE) == pytest.approx(1.5 * size, 0.01)
    before = tab.evaluate("stage.scrollLeft")
    tab.press_keys("Shift+ArrowRight")
    assert tab.evaluate("stage.scrollLeft") == pytest.approx(before + 80, abs=1)
    tab.click("#overview")
    assert tab.evaluate(f"{IS_INSIDE}(graph, stage)")


@slow
def test_no_number_breaks_on_a_phone(tab):
    tab.open_lesson(explain_example("iterations"), PHONE_SIZE)
    tab.press_keys("End")
    lines = tab.evaluate("""[...document.querySelectorAll("td")].map((cell) => {
        const range = new Range();
        range.selectNodeContents(cell);
        return range.getClientRects().length;
    })""")
    assert len(lines) > 100 and set(lines) == {1}


@slow
def test_keys_reach_the_end_of_long_working(tab):
    tab.open_lesson(explain_example("iterations"))
    tab.press_keys("End")
    is_in_view = f"{IS_INSIDE}(document.querySelector('tr:last-child'), panel)"
    assert not tab.evaluate(is_in_view)
    tab.press_keys(*["ArrowDown"] * 12)
    assert tab.evaluate(is_in_view)


@slow
@pytest.mark.parametrize("name", ["recurrent", "arrays"])
def test_a_phone_held_sideways_has_the_panel_beside_the_graph(tab, name):
    tab.open_lesson(explain_example(name), (844, 390))
    assert tab.evaluate("panel.offsetLeft") > 400
    assert all(
        is_step_shown(step) and step["graph_text_size"] > 11.95 for step in measure_steps(tab)
    )


@slow
def test_labels_are_text(tab, hard_labels):
    output = dot([Value(1, label) for label in hard_labels], range(len(hard_labels)))
    output.label = "</title><!--<script>"
    tab.open_lesson(explain(output))
    lines = " ".join(tab.get_texts("#graph text"))
    assert [label for label in hard_labels if label not in lines] == []
    tab.click("#next")
    assert output.label in tab.get_text("h1") and tab.get_texts("img, b") == []


@slow
def test_a_single_leaf_has_a_page(tab):
    tab.open_lesson(explain(Value(3)))
    assert "3" in tab.get_texts(".cell")


@slow
def test_play_steps_to_the_end_and_stops(tab):
    tab.open_lesson(explain_named_program("chain", ""))
    tab.evaluate("void (window.setInterval = ((set) => (action) => set(action, 1))(setInterval))")
    tab.click("#play")
    tab.wait_for("play.getAttribute('aria-pressed') === 'false' && slider.value > 0")
    assert tab.get_text("h1").startswith("Step 9 of 9")


@slow
@in_chromium_only
def test_dark_mode(tab, chain):
    image = pytest.importorskip("matplotlib.image")
    tab.open_lesson(explain(chain.L))
    brightness = {}
    for scheme in "dark", "light":
        tab.page.emulate_media(color_scheme=scheme)
        brightness[scheme] = image.imread(io.BytesIO(tab.take_screenshot()))[..., :3].mean()
    assert brightness["dark"] < 0.2 < 0.8 < brightness["light"]


@slow
@pytest.mark.parametrize(("round_count", "size"), [(10, LAPTOP_SIZE), (4, PHONE_SIZE)])
def test_a_backward_step_shows_its_upstream_gradient_and_points_to_a_far_target(
    tab, round_count, size
):
    tab.open_lesson(explain_recurrence(round_count), size)
    steps = [step for step in measure_steps(tab) if "backward" in step["title"]]
    assert all(step["is_upstream_in_view"] for step in steps[1:])
    hidden = [step for step in steps if not step["is_result_in_view"]]
    assert len(hidden) >= round_count / 2
    for step in hidden:
        assert f"←{step['result_text']}" in step["signposts"] and step["are_signposts_in_view"]
    # The view travels back once, with no jump to the weights and back.
    offsets = [step["scroll_left"] for step in steps]
    distance = sum(abs(after - before) for before, after in pairwise(offsets))
    assert distance < 1.25 * max(offsets)


@slow
@on_both_screens
def test_a_signpost_names_hidden_operands_and_leads_to_them(tab, size):
    tab.open_lesson(explain_recurrence(10), size)
    tab.go_to_step(10)
    assert tab.get_texts(".signpost") == ["←w, u"]
    tab.click(".signpost")
    weight = "[...graph.querySelectorAll('.cell')].find((cell) => cell.textContent === 'w = 0.9')"
    assert tab.evaluate(f"{IS_INSIDE}({weight}, stage)")
    assert "→h₁₀" in tab.get_texts(".signpost")


@slow
def test_a_signpost_reveals_no_answer_in_a_quiz(tab):
    tab.open_lesson(explain_recurrence(10))
    tab.go_to_step(12)
    tab.click("#quiz")
    assert tab.get_text("h1").endswith("your turn")
    [signpost] = tab.get_texts(".signpost.new")
    assert signpost.endswith("= ?")


@slow
@pytest.mark.parametrize(
    ("size", "min_matrix_text_size"),
    [(LAPTOP_SIZE, 14), ((860, 453), 10)],
    ids=["laptop", "notebook"],
)
def test_a_layer_is_whole_and_its_update_takes_one_line(tab, size, min_matrix_text_size):
    tab.open_lesson(explain_classifier(), size)
    *steps, _ = measure_steps(tab)  # the last step changes every layer
    assert sum("move W" in step["title"] for step in steps) == 2
    for step in steps:
        assert step["are_nodes_whole"] and step["graph_text_size"] > 11.95, step
        assert step["equation_line_count"] == 1 and step["is_equation_in_view"], step
        assert step["matrix_text_size"] >= min_matrix_text_size, step


@slow
def test_a_phone_shows_each_matrix_of_an_update_at_a_legible_size(tab):
    tab.open_lesson(explain_classifier(), PHONE_SIZE)
    steps = measure_steps(tab)
    assert all(is_step_shown(step) and step["matrix_text_size"] >= 10 for step in steps)
    assert tab.evaluate("panel.scrollWidth <= panel.clientWidth")


@slow
@on_both_screens
def test_the_error_of_ten_classes_is_shown_in_numbers(tab, size):
    explanation = explain_named_program("digits")
    tab.open_lesson(explanation, size)
    tab.go_to_step(6)
    numbers = [float(text.replace("−", "-")) for text in tab.get_texts(".matrix div")]
    delta, p, y = np.reshape(numbers, (3, 10))
    assert delta == pytest.approx(explanation.steps[5].answer, abs=1e-4)
    assert delta == pytest.approx(p - y, abs=1e-4) and y.tolist() == np.eye(10)[3].tolist()
    assert tab.evaluate(f"{IS_INSIDE}(equation, panel)")


@slow
@on_both_screens
def test_the_heatmaps_of_an_equation_share_one_stated_scale(tab, size):
    program = "net = MLP(8, [7, 2], seed=0)\nL = cross_entropy(net([100] * 8), 1)"
    tab.open_lesson(explain_program(program), size)
    tab.go_to_step(1)  # z = W·x + b, in which no weight reaches 2
    z, weights, x, _ = tab.evaluate("""[...equation.querySelectorAll("svg")].map((matrix) =>
        [...matrix.querySelectorAll("[fill]")].map((entry) => entry.getAttribute("fill")))""")
    assert set(weights) == {HEATMAP_COLORS["3"], HEATMAP_COLORS["5"]}
    assert set(x) <= {HEATMAP_COLORS["7"], HEATMAP_COLORS["8"]} and len(z) == 7
    [limit] = re.findall(r"from −(\S+) \(blue\) to \1 \(red\)", tab.get_text("#working"))
    assert 100 <= float(limit) < 400


@slow
@on_both_screens
def test_keys_select_the_entries_of_a_matrix(tab, size):
    tab.open_lesson(explain_named_program("arrays"), size)
    tab.go_to_step(10)
    tab.click("#next")
    tab.evaluate("stage.focus()")
    tab.press_keys("Tab", "Tab", "Enter")  # past x, to W⁽¹⁾ = [[1, 0.5], [−1, 0], [0.5, 0.25]]
    for key, number in [
        ("ArrowUp", "1"),
        ("ArrowDown", "−1"),
        ("ArrowRight", "0"),
        ("ArrowRight", "0"),
        ("ArrowDown", "0.25"),
        ("ArrowLeft", "0.5"),
    ]:
        tab.press_keys(key)
        assert tab.get_text("h1").endswith(f" = {number}")
        assert tab.evaluate(f"{IS_INSIDE}(graph.querySelector(':focus .selected'), stage)")
    tab.press_keys("Escape", "ArrowLeft")
    assert tab.get_text("h1").startswith("Step 10 of")
    tab.press_keys("Home")
    assert "whole chain rule" not in tab.get_text("#working")  # an entry shows one link of it


@slow
@on_both_screens
@pytest.mark.parametrize("digits", [4, 9])
def test_no_number_in_the_table_of_iterations_is_cut(tab, size, digits):
    explanation = explain_named_program(
        "chain", f"update=[w1, w2], lr=0.1, iterations=20, {digits=}"
    )
    tab.open_lesson(explanation, size)
    tab.press_keys("End")
    assert tab.evaluate("""[...document.querySelectorAll("td")].every((cell) =>
        cell.getBoundingClientRect().right <= panel.getBoundingClientRect().right)""")
    last_row = explanation.steps[-1].text.splitlines()[-1].split()
    assert list(dict.fromkeys(tab.get_texts("tr:last-child td"))) == list(dict.fromkeys(last_row))


@slow
@on_both_screens
def test_text_that_the_edge_of_the_view_cuts_is_faded(tab, size):
    tab.open_lesson(explain_classifier(), size)
    faded_count = 0
    for step in range(1, 12):
        tab.go_to_step(step)
        opacities = tab.evaluate("""[...graph.querySelectorAll("text")].filter((text) => {
            const { left, right } = text.getBoundingClientRect();
            return [0, innerWidth].some((edge) => left + 2 < edge && edge < right - 2);
        }).map((text) => Number(getComputedStyle(text).opacity))""")
        assert all(opacity < 0.5 for opacity in opacities)
        faded_count += len(opacities)
    assert faded_count > 0


@slow
@on_both_screens
def test_with_scripts_off_the_page_is_the_working_as_text(browser, tmp_path, chain, size):
    explanation = explain(chain.L)
    explanation.save(path := tmp_path / "page.html")
    viewport = dict(zip(["width", "height"], size))
    with browser.new_page(offline=True, java_script_enabled=False, viewport=viewport) as page:
        page.goto(path.as_uri())
        assert page.locator("pre").inner_text() == str(explanation)
        assert "The stepper needs JavaScript" in page.inner_text("body")
        assert page.locator("button:visible").count() == 0


@slow
def test_the_page_works_with_lazy_imports(tab):
    path = tab.make_html_path()
    program = f"{make_script('chain')}working.save({str(path)!r})"
    environment = os.environ | {"PYTHON_LAZY_IMPORTS": "all"}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    tab.open_html(path.read_text(encoding="utf-8"))
    tab.wait_for("heading.textContent")
    tab.click("#quiz")
    tab.press_keys(*"1/2", "Enter")
    assert tab.get_text("#verdict").startswith("✓ Right.")


@slow
def test_arrowheads_are_painted_after_a_step(tab):
    tab.open_lesson(explain_named_program("chain"))
    tab.go_to_step(7)
    screenshots = []
    for fill in "red", "red", "blue":
        tab.evaluate(f"document.getElementById('active-arrow').style.fill = '{fill}'")
        tab.evaluate(WAIT_FOR_PAINT)
        screenshots.append(tab.take_screenshot())
    assert screenshots[0] == screenshots[1] != screenshots[2]
