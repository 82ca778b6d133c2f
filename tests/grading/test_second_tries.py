"""A failed exercise is judged again at its check only if a later cell could have made it fail."""

import logging

import pytest
from courses import grade, items, kit_course, submit

from autograder.assignment.load import load_assignment
from autograder.authoring.sample_class import sample_submission
from autograder.log import LOGGER

NAME = "single-neuron"
KNOWN_MISTAKE = "def accuracy(p, y): return np.mean(p * y)"
# The lesson's own cell `short_run` sets `first_losses`, and then this makes the same mistake.
DISTURBED = """first_losses = []
def accuracy(p, y): return np.mean(p * y if len(first_losses) else p == y)"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = kit_course(tmp_path_factory.mktemp("kit"))
    assignment = load_assignment(course, NAME)
    for student, answer in {"wrong": KNOWN_MISTAKE, "disturbed": DISTURBED}.items():
        submit(course, student, sample_submission(assignment, {"accuracy": answer}), NAME)
    return course


@pytest.mark.parametrize(
    ("student", "mistake", "tries_again"),
    [("wrong", "true_positives_only", False), ("disturbed", None, True)],
)
def test_a_lessons_cell_leads_to_a_second_try_only_if_it_reaches_the_answer(
    course, caplog, student, mistake, tries_again
):
    with caplog.at_level(logging.DEBUG, LOGGER.name):
        grade(course, "--student", student, assignment=NAME)
    item = items(course, student, NAME)["accuracy"]
    assert (item.mistake, item.score == item.points) == (mistake, tries_again)
    assert ("at their checks" in caplog.text) == tries_again
