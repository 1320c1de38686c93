"""A notebook's output as plain HTML, as an export holds it, in Chromium, Firefox and WebKit."""

import io
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pypdf import PdfReader

from autograd import explain
from tests.support.browsers import LAPTOP_SIZE, PHONE_SIZE, TIMEOUT_MS, browser, tab  # noqa: F401

# ruff: noqa: F811 (the fixtures are imported)
pytestmark = [
    pytest.mark.slow,
    pytest.mark.parametrize("size", [LAPTOP_SIZE, PHONE_SIZE], ids=["laptop", "phone"]),
]

STEP_TEXT = "∂L/∂h = ∂L/∂ŷ × ∂ŷ/∂h = 0.5 × 3 = 1.5"
HEADING = "document.querySelector('iframe')?.contentDocument?.querySelector('h1')?.textContent"


@pytest.fixture
def document(chain):
    return f'<!doctype html><meta charset="utf-8"><p>Notes</p>{explain(chain.L)._repr_html_()}'


def test_the_stepper_replaces_the_text_with_no_input(tab, document, size):
    tab.open_html(document, size)
    assert tab.wait_for(HEADING) == "9 steps"
    assert tab.evaluate("document.body.innerText").strip() == "Notes"
    tab.evaluate("document.querySelector('iframe').contentDocument.getElementById('next').click()")
    assert tab.evaluate(HEADING).startswith("Step 1 of 9")


def test_without_its_event_handlers_the_output_is_text_and_says_why(tab, document, size):
    """Untrusted notebooks, sanitized exports and marimo all remove them."""
    tab.open_html(re.sub(r' on\w+="[^"]*"', "", document), size)
    text = tab.wait_for("document.body.innerText.includes('Given') && document.body.innerText")
    assert STEP_TEXT in text and "script does not run here" in text
    assert "run the cell again" not in text


@pytest.mark.parametrize("tab", ["chromium"], indirect=True)
def test_printing_gives_the_working_as_text(tab, document, size):
    tab.open_html(document, size)
    tab.wait_for(HEADING)
    pages = PdfReader(io.BytesIO(tab.page.pdf())).pages
    text = "".join("".join(page.extract_text() for page in pages).split())
    assert "".join(STEP_TEXT.split()) in text
    assert "Overview" not in text and "script" not in text


@pytest.fixture(scope="module")
def exported_notebook(tmp_path_factory):
    """The HTML that the manual's command writes."""
    nbformat, nbclient = pytest.importorskip("nbformat"), pytest.importorskip("nbclient")
    pytest.importorskip("nbconvert")
    directory = tmp_path_factory.mktemp("export")
    cell = nbformat.v4.new_code_cell("from autograd import *\nexplain(Value(2) ** 2)")
    notebook = nbclient.NotebookClient(nbformat.v4.new_notebook(cells=[cell])).execute()
    nbformat.write(notebook, directory / "notes.ipynb")
    manual = (Path(__file__).parents[2] / "docs" / "page.md").read_text(encoding="utf-8")
    [command] = re.findall(r"^jupyter (nbconvert .*)", manual, re.MULTILINE)
    subprocess.run([sys.executable, "-m", *command.split()], cwd=directory, check=True)
    return directory / "notes.html"


def test_the_manuals_export_keeps_the_stepper(browser, exported_notebook, size):
    with browser.new_page(offline=True, viewport=dict(zip(["width", "height"], size))) as page:
        page.goto(exported_notebook.as_uri())
        page.frame_locator("iframe").get_by_text("2 steps").wait_for(timeout=TIMEOUT_MS)
