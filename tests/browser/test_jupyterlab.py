"""Notebooks in a real JupyterLab on localhost: keys, trust, export, sliders and Markdown."""

import io
import json
import os
import secrets
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from pypdf import PdfReader

from autograd import Value, explain, save_paper
from tests.support.browsers import TIMEOUT_MS, browser, expect, wait_until  # noqa: F401
from tests.support.programs import PREAMBLE, PROGRAMS, explain_named_program
from tests.support.stepper import measure_steps

pytest.importorskip("jupyterlab")
nbformat = pytest.importorskip("nbformat")
nbclient = pytest.importorskip("nbclient")

pytestmark = pytest.mark.slow

TOUR_PATH = Path(__file__).parents[2] / "demos" / "tour.ipynb"
VIEWPORT = {"width": 1366, "height": 650}
CELLS = [PREAMBLE + PROGRAMS["chain"], "draw(L)", "explain(L)", "'the cell below'"]
CELLS.append(
    "explain(cross_entropy(MLP(9, [4, 2], seed=0)(range(9)), 0), digits=9)"
)  # whose lines are long
STEP_TEXT = "∂L/∂h = ∂L/∂ŷ × ∂ŷ/∂h = 0.5 × 3 = 1.5"


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):  # noqa: F811
    directory, jupyter_directory = (
        tmp_path_factory.mktemp("notebooks"),
        tmp_path_factory.mktemp("jupyter"),
    )
    variable_names = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    token = secrets.token_hex()
    server = subprocess.Popen(
        [
            *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
            *("--ip=127.0.0.1", "--port=0", f"--IdentityProvider.token={token}"),
            # It must ask nothing of the internet.
            *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.expose_app_in_browser=True",
        ],
        cwd=directory,
        env=os.environ | dict.fromkeys(variable_names, str(jupyter_directory)),
    )
    try:
        # That file is written after the .json, or never if the server exits.
        wait_until(
            lambda: (
                server.poll() is not None or any(jupyter_directory.glob("jpserver-*-open.html"))
            ),
            "JupyterLab",
        )
        assert server.poll() is None, "JupyterLab did not start"
        url = json.loads(next(jupyter_directory.glob("jpserver-*.json")).read_text())["url"]
        with browser.new_context(viewport=VIEWPORT) as context:
            context.set_default_timeout(TIMEOUT_MS)
            context.route(lambda address: not address.startswith(url), lambda route: route.abort())
            page = context.new_page()
            page.goto(f"{url}lab?token={token}")
            page.wait_for_selector(".jp-Launcher")
            yield SimpleNamespace(page=page, directory=directory)
    finally:
        server.terminate()
        server.wait()


def run_command(lab, name, **arguments):
    script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
    lab.page.evaluate(script, [name, arguments])


def make_notebook(sources):
    kernel = {"name": "python3", "display_name": "Python 3"}
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


def open_notebook(lab, name, notebook):
    nbformat.write(notebook, lab.directory / name)
    run_command(lab, "docmanager:open", path=name)
    lab.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.ready")
    return lab.page.get_by_role("tabpanel", name=name)


def scroll_to(element):
    """JupyterLab renders only what is in view."""
    element.evaluate("element => element.scrollIntoView()")


def assert_fits(picture, cell):
    expect(picture).to_be_visible()
    inner, outer = picture.bounding_box(), cell.bounding_box()
    assert inner["width"] > outer["width"] / 2
    assert inner["x"] + inner["width"] <= outer["x"] + outer["width"]


def assert_scrolls(cell):
    """The rows of a matrix would wrap into each other."""
    scroll_to(cell)
    rows = cell.locator("code", has_text="⎡")
    expect(rows.first).to_be_attached()
    assert set(rows.evaluate_all("rows => rows.map(row => row.getClientRects().length)")) == {1}
    widest = max(rows.all(), key=lambda row: row.bounding_box()["width"])
    start = widest.bounding_box()["x"]
    widest.evaluate("row => row.scrollIntoView({inline: 'end'})")
    assert widest.bounding_box()["x"] < start


@pytest.fixture(scope="module")
def unsigned_notebook():
    """A notebook with outputs, which this JupyterLab has not signed."""
    return nbclient.NotebookClient(make_notebook(CELLS)).execute()


def test_the_picture_fits_and_keys_go_to_the_stepper_or_the_notebook(lab):
    panel = open_notebook(lab, "keys.ipynb", make_notebook(CELLS))
    cells, keyboard = panel.locator(".jp-Cell"), lab.page.keyboard
    for _ in range(3):
        run_command(lab, "notebook:run-cell-and-select-next")
    assert_fits(panel.locator(".jp-RenderedSVG img"), cells.nth(1))
    frame = panel.locator("iframe")
    stepper = frame.content_frame
    cells.first.locator(".jp-InputPrompt").click()  # so that another cell is the active one
    stepper.locator("#next").click()
    assert frame.bounding_box()["height"] < panel.locator(".jp-Notebook").bounding_box()["height"]
    for key in ["ArrowRight", "ArrowRight", "ArrowLeft"]:
        keyboard.press(key)
    expect(stepper.locator("h1")).to_contain_text("Step 2 of")

    keyboard.press("Control+Enter")
    expect(cells.nth(2).locator(".jp-InputPrompt")).to_have_text("[4]:")
    stepper.locator("#next").click()
    keyboard.press("Shift+Enter")
    expect(cells.nth(2).locator(".jp-InputPrompt")).to_have_text("[5]:")
    keyboard.press("Shift+Enter")
    expect(cells.nth(3).locator(".jp-OutputArea")).to_contain_text("the cell below")

    saved = lab.directory / "keys.ipynb"
    assert "data-page" not in saved.read_text("utf-8")
    stepper.locator("#next").click()
    with lab.page.expect_response(
        lambda reply: reply.request.method == "PUT" and saved.name in reply.url
    ):
        keyboard.press("Control+s")
    assert "data-page" in saved.read_text("utf-8")
    keyboard.press("b")  # which in Jupyter would insert a cell
    expect(stepper.locator("h1")).to_contain_text("Step 4 of 9, backward")
    assert lab.page.evaluate("jupyterapp.shell.currentWidget.model.cells.length") == len(CELLS)


def test_a_layer_and_its_update_fit_in_the_stepper(lab):
    source = PREAMBLE + PROGRAMS["classifier"] + "explain(L, update=model.parameters(), lr=0.1)"
    panel = open_notebook(lab, "layers.ipynb", make_notebook([source]))
    run_command(lab, "notebook:run-all-cells")
    expect(panel.frame_locator("iframe").locator("h1")).to_contain_text("steps")
    *steps, _ = measure_steps(panel.locator("iframe").element_handle().content_frame())
    for step in steps:
        assert step["are_nodes_whole"], step
        assert step["equation_line_count"] == 1 and step["is_equation_in_view"], step


def test_an_untrusted_notebook_shows_the_working_until_it_is_trusted(lab, unsigned_notebook):
    panel = open_notebook(lab, "untrusted.ipynb", unsigned_notebook)
    cells = panel.locator(".jp-Cell")
    assert_fits(panel.locator(".jp-RenderedImage img"), cells.nth(1))
    output = cells.nth(2).locator(".jp-OutputArea-output")
    scroll_to(cells.nth(2))
    output.hover()  # which would bring in the stepper, if the handler had survived
    expect(output).to_contain_text(STEP_TEXT)
    expect(output).to_contain_text("trust the notebook")
    expect(panel.locator("iframe")).to_have_count(0)
    assert_scrolls(cells.nth(4))

    lab.page.evaluate("() => { jupyterapp.commands.execute('notebook:trust') }")
    lab.page.locator(".jp-Dialog .jp-mod-accept").click()
    scroll_to(cells.nth(2))
    expect(panel.frame_locator("iframe").first.locator("h1")).to_contain_text("9 steps")


@pytest.mark.parametrize("is_sanitized", [True, False])
def test_export_to_html(lab, unsigned_notebook, is_sanitized, tmp_path):
    open_notebook(lab, f"export-{is_sanitized}.ipynb", unsigned_notebook)
    lab.page.evaluate(
        "() => { jupyterapp.commands.execute('notebook:export-to-format', {format: 'html'}) }"
    )
    lab.page.locator(".jp-Dialog input[type=checkbox]").set_checked(is_sanitized)
    with lab.page.expect_download() as download:
        lab.page.locator(".jp-Dialog .jp-mod-accept").click()
    download.value.save_as(tmp_path / "export.html")
    with lab.page.context.browser.new_page(offline=True, viewport=VIEWPORT) as page:
        page.goto((tmp_path / "export.html").as_uri())
        cells = page.locator(".jp-Cell")
        assert_fits(cells.nth(1).locator("img"), cells.nth(1))
        scroll_to(cells.nth(2))
        if is_sanitized:
            text = page.inner_text("body")
            assert STEP_TEXT in text and '.save("working.html")' in text
            assert len(cells.nth(2).inner_text()) < 2000 and "<" not in text
            assert_scrolls(cells.nth(4))
        else:
            expect(page.frame_locator("iframe").first.locator("h1")).to_contain_text("9 steps")
        printed = "".join(sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf())).pages)
        assert "".join(STEP_TEXT.split()) in "".join(printed.split())


def test_the_sliders_of_the_tour_redraw_the_working(lab):
    sources = [
        cell.source for cell in nbformat.read(TOUR_PATH, 4).cells if cell.cell_type == "code"
    ]
    [sliders] = [source for source in sources if "ipywidgets" in source]
    panel = open_notebook(lab, "sliders.ipynb", make_notebook([sources[0], sliders]))
    run_command(lab, "notebook:run-all-cells")
    scroll_to(panel.locator(".noUi-handle").first)
    expect(panel.get_by_text("0.5 − 0.1 × 1.5 = 0.35")).to_be_visible()
    panel.locator(".noUi-handle").first.press("ArrowRight")
    expect(panel.get_by_text("0.6 − 0.1 × 2.4 = 0.36")).to_be_visible()
    panel.locator(".noUi-handle").last.press("ArrowRight")
    expect(panel.get_by_text("0.6 − 0.11 × 2.4 = 0.336")).to_be_visible()


def test_markdown_is_typeset_and_its_labels_stay_text(lab, hard_labels):
    labels = [*hard_labels, "my_w₁", "#5%^`~*"]
    labelled = explain(sum(Value(1, label=label) ** 2 for label in labels))
    questions = [("", explain_named_program(name)) for name in ("logistic", "arrays")]
    questions.append((" ".join(hard_labels) + " $1", labelled))
    save_paper(lab.directory / "key.md", questions)
    save_paper(lab.directory / "blank.md", questions[1:2], blank=True)
    source = "\n".join((lab.directory / name).read_text("utf-8") for name in ("key.md", "blank.md"))
    (lab.directory / "both.md").write_text(source, "utf-8")
    run_command(lab, "docmanager:open", path="both.md", factory="Markdown Preview")
    preview = lab.page.locator(".jp-MarkdownViewer .jp-RenderedMarkdown")
    formula_count = source.count("$") // 2
    expect(preview.locator("mjx-container")).to_have_count(formula_count)
    expect(preview).to_contain_text(questions[-1][0])
    assert preview.locator("mjx-merror, [mathcolor=red], img, script, b, em").count() == 0
