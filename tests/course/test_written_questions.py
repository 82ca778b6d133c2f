"""The lessons explain how to type a written answer."""

import nbformat
import pytest
from learner import ROOT


@pytest.mark.parametrize("path", sorted(ROOT.glob("source/**/*.ipynb")), ids=lambda path: path.stem)
def test_every_written_question_says_how_to_type_its_answer(path):
    """A double click shows a cell's text, but leaves JupyterLab in command mode."""
    cells = nbformat.read(path, as_version=4).cells
    assert not [cell.id for cell in cells if "double-click" in cell.source.lower()]
    for question, cell in zip(cells, cells[1:], strict=False):
        if cell.cell_type == "markdown" and cell.metadata.get("nbgrader", {}).get("solution"):
            assert "once and press **Enter**" in question.source
