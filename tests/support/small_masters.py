"""Masters and submitted cells built in memory, for direct tests of matching and rebuilding."""

from dataclasses import replace

from courses import cell
from nbformat.v4 import new_markdown_cell

from autograder.assignment.master_forms import master_of
from autograder.checker.work.read_notebook import SubmittedCell


def right(name):
    return f"def {name}(x):\n    return x"


def small_master(name="sums", functions=("double", "square")):
    """The cells: setup, an answer and its test for each function, a question, and `why`."""

    def notebook(body, written):
        cells = [cell("locked", "setup", "import math")]
        for function in functions:
            cells.append(cell("answer", function, f"def {function}(x):\n    {body}"))
            cells.append(cell("test", f"test_{function}", f"assert {function}(1)", 1))
        cells.append(new_markdown_cell(f"Why does {name} matter?", id="question"))
        return {"cells": [*cells, cell("written", "why", written, 1)]}

    released = notebook("raise NotImplementedError()", "YOUR ANSWER HERE")
    return master_of(name, notebook("return x", "A model answer."), released, released)


def submitted(master, **typed):
    """The released cells, with new text in those that are named."""
    return [
        SubmittedCell(
            each.graded["cell_type"], typed.get(each.id, each.released), each.id, each.graded["id"]
        )
        for each in master.cells
    ]


def solved(master):
    return submitted(master, **{each.id: each.solution for each in master.cells if each.is_answer})


def without_ids(cells):
    return [replace(each, grade_id="", id="") for each in cells]


def code(source):
    return SubmittedCell("code", source)
