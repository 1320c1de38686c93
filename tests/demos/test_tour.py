"""The tour notebook runs from top to bottom."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

TOUR = Path(__file__).parents[2] / "demos" / "tour.ipynb"


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_the_tour_stores_no_outputs():
    notebook = nbformat.read(TOUR, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.outputs or cell.execution_count for cell in code_cells(notebook))


@pytest.mark.slow
def test_the_tour_shows_a_picture_steppers_and_plots(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)  # so that plots show inline, as for a user
    notebook = nbformat.read(TOUR, as_version=4)
    cells = code_cells(notebook)
    # After the last cell, a reader goes back to those that show the working.
    again = [cell for cell in cells if re.match(r"(draw|explain)\(L", cell.source)]
    repeats = [nbformat.v4.new_code_cell(cell.source) for cell in again]
    notebook.cells += repeats
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in cells for output in cell.outputs]
    assert len(again) == 2
    for first, second in zip(again, repeats):
        assert first.outputs[0].data == second.outputs[0].data

    def shown(kind):
        return [output.data[kind] for output in outputs if kind in output.get("data", {})]

    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    [picture] = shown("image/svg+xml")
    assert "∂L/∂w₁" in picture
    chain, paths, network = shown("text/html")
    assert "∂L/∂w₁" in chain and "∂e/∂b" in paths and "∂J/∂z" in network
    assert all("quiz" in stepper.lower() for stepper in (chain, paths, network))
    assert len(shown("image/png")) == 3  # the picture, and two plots
    assert "(1.5, 0.25)" in shown("text/plain")
    assert "(5.5, -0.25)" in shown("text/plain")
    assert "unstable: " in shown("text/plain")[-1]
    printed = "".join(output.get("text", "") for output in outputs)
    assert int(re.search(r"Held-out accuracy: (\d+)%", printed)[1]) >= 90
