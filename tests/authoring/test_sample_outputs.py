"""Sample notebooks are saved as real ones are, with only what their own code would show."""

import json

import pytest
from courses import answer, cell, write_master

from autograder.assignment.load import load_assignment
from autograder.authoring.sample_class import sample_submission
from autograder.authoring.sample_outputs import run_samples, saved_after
from autograder.course import Course


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A function that gives a sample's cells, where these of its answers differ from the run's."""
    root = tmp_path_factory.mktemp("course")
    cells = [
        answer("double", "return 2 * x"),
        answer("square", "return x * x"),
        cell("locked", "keep", "doubled = double(4)"),
        cell("locked", "show_double", "print(doubled)"),
        cell("locked", "show_square", "print(square(3))"),
    ]
    write_master(root, cells)
    assignment = load_assignment(Course.open(root), "tiny")
    files = sample_submission(assignment, {})
    [run] = run_samples(assignment, [files])
    return lambda *names: json.loads(saved_after(run, files, names)["sums.ipynb"])["cells"]


def printed(cells):
    return [output["text"] for each in cells for output in each["outputs"]]


def test_a_sample_has_its_outputs_and_execution_counts(saved):
    assert printed(saved()) == ["8\n", "9\n"]
    assert [each["execution_count"] for each in saved()] == [1, 2, 3, 4, 5]


def test_a_cell_shows_nothing_that_came_from_another_answer(saved):
    assert printed(saved("double")) == ["9\n"]
