"""Draw an explanation, and read back what Graphviz renders."""

import json
import re
import shutil
from importlib.util import find_spec
from xml.etree import ElementTree

import pytest

from autograd.lessons.renderers.graphviz import pictures, slides
from autograd.lessons.renderers.graphviz.styles import YELLOW

SVG = "{http://www.w3.org/2000/svg}"

needs_graphviz = pytest.mark.skipif(
    not (shutil.which("dot") or find_spec("pygraphviz")), reason="Graphviz is not installed"
)


@pytest.fixture(params=["dot", pytest.param("pygraphviz", marks=pytest.mark.slow)])
def each_graphviz(request, monkeypatch):
    """Run a test with the `dot` program, and again with pygraphviz's copy of Graphviz."""
    if not (shutil.which("dot") if request.param == "dot" else find_spec("pygraphviz")):
        pytest.skip(f"{request.param} is not installed")
    if request.param == "pygraphviz":
        monkeypatch.setenv("PATH", "")


def draw_finished(explanation):
    return pictures.draw_lesson(explanation._lesson)


def draw_blank(explanation):
    return pictures.draw_blank_sheet(explanation._lesson)


def draw_slide(explanation, step_index):
    lesson = explanation._lesson
    return slides.draw_slide(lesson, lesson.steps[step_index].number)


def parse_svg(picture):
    return ElementTree.fromstring(picture.to_bytes("svg"))


def get_texts(picture):
    elements = parse_svg(picture).iter(f"{SVG}text")
    return [element.text.replace("\xa0", " ").strip() for element in elements if element.text]


def get_node_sources(picture):
    """Return the line of DOT for each node."""
    return [line for line in picture.body if re.match(r"\tn\d+ \[", line)]


def get_yellow_texts(picture):
    """Return the yellow texts of the graph, without those of its caption."""
    pattern = f'BGCOLOR="{YELLOW}"[^>]*>(?:<[^/][^>]*>|</TD>)*?<B>(.*?)</B>'
    return re.findall(pattern, "".join(get_node_sources(picture)))


def find_node_texts(picture, pattern):
    """Return the texts of the graph that match `pattern`, from the top down."""
    nodes = parse_svg(picture).iterfind(f".//{SVG}g[@class='node']")
    elements = [element for node in nodes for element in node.iter(f"{SVG}text")]
    elements.sort(key=lambda element: float(element.get("y")))
    return [element.text for element in elements if re.fullmatch(pattern, element.text)]


def get_node_bounds(picture):
    """Return the centre and size of each node, in points."""
    objects = json.loads(picture.to_bytes("json0"))["objects"]
    return [
        (*map(float, item["pos"].split(",")), 72 * float(item["width"]), 72 * float(item["height"]))
        for item in objects
        if "pos" in item
    ]
