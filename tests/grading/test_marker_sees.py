"""The formgrader shows the figures that a question asks about, and a held submission's files."""

import json

import pytest
from courses import grade, items, kit_course, place_of, submit, tiny_course
from pages import HOSTILE_HTML, png

from autograder.assignment.load import load_assignment
from autograder.authoring.sample_class import sample_submission

NAME, THIRD = "deep-network", "3_train_and_evaluate.ipynb"


def shown(course, student, assignment, notebook):
    return json.loads((course.folder("autograded", assignment, student) / notebook).read_text())


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = kit_course(tmp_path_factory.mktemp("kit"))
    files = sample_submission(load_assignment(course, NAME), {})
    submit(course, "cleared", files, NAME)
    third = json.loads(files[THIRD])
    slider = {"text/html": f'<img alt="a" src="data:image/png;base64,{png("red")}">{HOSTILE_HTML}'}
    for name, data in {"layer_sizes": {"image/png": png("blue")}, "threshold": slider}.items():
        third["cells"][place_of(third, name)]["outputs"] = [
            {"output_type": "stream", "name": "stdout", "text": ["as I saw it"]},
            {"output_type": "display_data", "data": data, "metadata": {}},
        ]
    submit(course, "saved", files | {THIRD: third}, NAME)
    grade(course, assignment=NAME)
    return course


def pictures(course, student, cell):
    notebook = shown(course, student, NAME, THIRD)
    outputs = notebook["cells"][place_of(notebook, cell)]["outputs"]
    return [each["data"]["image/png"] for each in outputs if "image/png" in each.get("data", {})]


@pytest.mark.parametrize(("cell", "colour"), [("layer_sizes", "blue"), ("threshold", "red")])
def test_the_figure_that_the_student_saved_is_shown(course, cell, colour):
    assert pictures(course, "saved", cell) == [png(colour)]
    assert "onerror" not in json.dumps(shown(course, "saved", NAME, THIRD))


@pytest.mark.parametrize("cell", ["recipes", "layer_sizes", "threshold"])
def test_with_no_saved_outputs_the_figure_is_drawn(course, cell):
    assert len(pictures(course, "cleared", cell)) == 1


def test_a_questions_figures_and_counts_go_with_its_answer(course):
    found = items(course, "cleared", NAME)
    assert "Validation set: accuracy" in found["answer_3"].output and found["answer_3"].figures
    assert not found["predict"].figures


@pytest.mark.parametrize(
    ("name", "content", "copy", "words"),
    [
        ("sums.pdf", "%PDF-1.4", "1-sums.pdf", "sums.pdf"),
        ("my sums.py", "def double(x): return 2 * x", "1-my_sums.py.txt", "def double(x)"),
        ("sums.html", f"<html>{HOSTILE_HTML}", "1-sums.html.txt", "&lt;script&gt;"),
        ("sums.ipynb", '{"cells": [{"source": "my answer', "1-sums.ipynb.txt", "my answer"),
    ],
)
def test_a_held_submission_shows_its_real_file(tmp_path, name, content, copy, words):
    course = tiny_course(tmp_path)
    submit(course, "s", {name: content})
    grade(course)
    text = "\n".join(cell["source"] for cell in shown(course, "s", "tiny", "sums.ipynb")["cells"])
    assert words in text and f'href="submitted-files/{copy}"' in text
    assert "YOUR CODE HERE" not in text and "<script" not in text
    assert (tmp_path / "autograded/s/tiny/submitted-files" / copy).read_text() == content
