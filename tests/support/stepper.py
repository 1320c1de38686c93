"""Lessons for the tests of the stepper page, and scripts that measure what the page shows."""

from tests.support.gallery import explain_script
from tests.support.programs import PREAMBLE, PROGRAMS

_INPUTS = [1, 2, -1, 0.5, 1, -2, 1, 0.3, 0.2, 1]
_RECURRENCE = """
w, u, h = Value(0.9), Value(0.5), Value(0.1)
for x in {inputs}:
    h = (w * h + u * x).tanh()
L = (h - 0.5) ** 2
"""

# Whether the first element is inside the second, to within a pixel.
IS_INSIDE = """((inner, outer) => {
    const [a, b] = [inner, outer].map((element) => element.getBoundingClientRect());
    return Math.max(b.left - a.left, a.right - b.right, b.top - a.top, a.bottom - b.bottom) < 1.5;
})"""

# In pixels.
GRAPH_TEXT_SIZE = """(graph.getAttribute("font-size")
    * graph.getBoundingClientRect().width / graph.viewBox.baseVal.width)"""

_MEASURE_STEPS = f"""Array.from({{ length: Number(slider.max) }}, () => {{
    document.getElementById("next").click();
    const findAll = (selector) => [...document.querySelectorAll(selector)];
    const getFontSize = (element) => parseFloat(getComputedStyle(element).fontSize);
    const isInView = (element) => {IS_INSIDE}(element, stage);
    const {{ x, y, width }} = graph.getBoundingClientRect();
    const results = findAll("#graph :is(.new, .result)");
    const upstream = findAll("#graph .stored");
    return {{
        title: heading.textContent,
        graph_text_size: {GRAPH_TEXT_SIZE},
        working_text_size: getFontSize(equation),
        matrix_text_size: findAll(".matrix").map(getFontSize)[0] ?? getFontSize(equation),
        equation_line_count: new Set(findAll("#equation > div").map((term) => term.offsetTop)).size,
        is_equation_in_view: {IS_INSIDE}(equation, panel),
        is_result_in_view: results.some(isInView),
        result_text: results.at(-1)?.textContent,
        is_upstream_in_view: upstream.length > 0 ? upstream.some(isInView) : null,
        are_nodes_whole: findAll(".current .border").every(isInView),
        is_graph_in_view: isInView(graph),
        graph_position: [x, y, width].join(),
        scroll_left: stage.scrollLeft,
        signposts: findAll(".signpost").map((signpost) => signpost.textContent),
        has_result_signpost: findAll(".signpost:is(.new, .result)").length > 0,
        has_upstream_signpost: findAll(".signpost.stored").length > 0,
        are_signposts_in_view: findAll(".signpost").every((signpost) =>
            {IS_INSIDE}(signpost, document.body)),
    }};
}})"""


def measure_steps(tab):
    """Press Next from the start to the end, and return a dict of measurements for each step."""
    return tab.evaluate(_MEASURE_STEPS)


def explain_program(source, arguments="L"):
    return explain_script(f"{PREAMBLE}{source}\nworking = explain({arguments})\n")


def explain_recurrence(round_count):
    return explain_program(_RECURRENCE.format(inputs=_INPUTS[:round_count]))


def explain_classifier():
    """A 4-5-3 network with an update."""
    return explain_program(PROGRAMS["classifier"], "L, update=model.parameters(), lr=0.1")
