"""What IPython is given to show. test_jupyterlab.py checks how that looks."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import graphviz
import pytest

from autograd import Value, draw, explain
from tests.support.programs import explain_named_program

formatters = pytest.importorskip("IPython.core.formatters")


@pytest.fixture
def format_output(capsys):
    yield lambda result: formatters.DisplayFormatter().format(result)[0]
    assert capsys.readouterr() == ("", "")  # no traceback


@pytest.mark.parametrize(
    ("image_format", "signature"), [("png", b"\x89PNG"), ("jpeg", b"\xff\xd8")]
)
def test_set_jupyter_format(chain, format_output, image_format, signature):
    previous_format = graphviz.set_jupyter_format(image_format)
    try:
        bundle = format_output(draw(chain.L))
    finally:
        assert graphviz.set_jupyter_format(previous_format) == image_format
    assert set(bundle) == {f"image/{image_format}", "text/plain"}
    assert bundle[f"image/{image_format}"].startswith(signature)


@pytest.mark.slow
def test_a_refused_picture_gives_its_reason_and_an_excerpt_of_the_working(format_output):
    bundle = format_output(explain_named_program("digits", 'view="full"'))
    assert "would be unreadable" in bundle["text/html"] and "Given" in bundle["text/html"]
    assert len(bundle["text/html"]) < 2000


def test_without_graphviz_a_notebook_says_how_to_install_it(chain, format_output, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("autograd.utils.graphviz.find_spec", lambda name: None)
    assert "Install Graphviz" in format_output(draw(chain.L))["text/plain"]
    assert "∂L/∂w₁" in format_output(explain(chain.L))["text/html"]


def test_a_graphviz_timeout_is_reported(chain, format_output, monkeypatch):
    picture = draw(chain.L)
    monkeypatch.setattr("autograd.utils.graphviz.TIMEOUT_SECONDS", 0)
    assert "did not finish" in format_output(picture)["text/plain"]


@pytest.mark.slow
def test_no_label_adds_a_tag(hard_labels, format_output):
    html = format_output(explain(sum(Value(1, label=label) for label in hard_labels)))["text/html"]
    assert html.count("<") == format_output(explain(Value(1) + 1))["text/html"].count("<")


@pytest.mark.slow
def test_the_line_in_the_guide_exports_a_picture_to_latex(tmp_path):
    nbformat, nbclient = pytest.importorskip("nbformat"), pytest.importorskip("nbclient")
    pytest.importorskip("nbconvert")
    if not shutil.which("pandoc"):
        pytest.skip("pandoc is not on the PATH")
    cell = nbformat.v4.new_code_cell("from autograd import *\ndraw(Value(2) ** 2)")
    notebook = nbclient.NotebookClient(nbformat.v4.new_notebook(cells=[cell])).execute()
    nbformat.write(notebook, tmp_path / "notes.ipynb")
    guide = (Path(__file__).parents[2] / "docs" / "pictures.md").read_text(encoding="utf-8")
    [line] = re.findall(r"`jupyter (nbconvert .*?)`", guide)
    subprocess.run([sys.executable, "-m", *line.split()], cwd=tmp_path, check=True)
    [picture] = re.findall(r"\{(notes_files/.*?)\}", (tmp_path / "notes.tex").read_text("utf-8"))
    assert (tmp_path / picture).read_bytes().startswith(b"\x89PNG")
