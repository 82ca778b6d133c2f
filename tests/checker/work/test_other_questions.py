"""Last week's notebook, made from the same template, is not this week's."""

from dataclasses import replace

import pytest
from courses import cell
from nbformat.v4 import new_markdown_cell
from small_masters import solved, submitted, without_ids

from autograder.assignment.master_forms import master_of
from autograder.checker.work.match_notebooks import Matcher
from autograder.checker.work.other_questions import tests_of_other_questions as other_tests


def week(*names, text="Write {}.", test="assert {}", answer="def {}(x):\n    {}"):
    def notebook(body):
        cells = [new_markdown_cell(f"Header {n}", id=f"header{n}") for n in range(5)]
        for n, name in enumerate(names):
            cells.append(new_markdown_cell(text.format(name), id=f"text{n}"))
            cells.append(cell("answer", f"q{n}", answer.format(name, body)))
            cells.append(cell("test", f"test{n}", test.format(name), 1))
        return {"cells": cells}

    return master_of("homework", notebook("1"), notebook("..."), notebook("..."))


def handed_in(master):
    return [replace(each, untouched=each.grade_id.startswith("test")) for each in solved(master)]


THIS = week("shout", "reverse")
LAST = handed_in(week("add", "multiply"))
OTHERS = {
    "as saved": LAST,
    "without metadata": without_ids(LAST),
    "with the same text": handed_in(week("add", "multiply", text="Write shout. Write reverse.")),
}
SAME = {
    "earlier tests": handed_in(week("shout", "reverse", test="assert callable({})")),
    "earlier text": handed_in(week("shout", "reverse", text="Now define this function")),
    "tests erased": submitted(THIS, test0="pass", test1=""),
    "all code erased": submitted(THIS, q0="", q1="", test0="pass", test1="pass"),
}


@pytest.mark.parametrize("file", ["homework.ipynb", "week1.ipynb"])
@pytest.mark.parametrize("cells", OTHERS.values(), ids=OTHERS)
def test_another_weeks_notebook_has_no_master(file, cells):
    matcher = Matcher([THIS], {file: cells})
    assert matcher.owners == {file: None} and not matcher.versions(THIS, look_in_others=True)


@pytest.mark.parametrize("cells", SAME.values(), ids=SAME)
def test_an_earlier_release_or_a_changed_test_is_graded(cells):
    assert Matcher([THIS], {"a.ipynb": cells}).owners == {"a.ipynb": "homework"}
    assert not list(other_tests(THIS, cells))


def test_only_the_question_that_differs_is_in_doubt():
    assert list(other_tests(THIS, handed_in(week("shout", "add")))) == ["test1"]


def test_the_text_tells_apart_questions_with_the_same_variable():
    texts = ("How many rows are there?", "Find the largest price.")
    last, this = (week("answer", text=text, answer="{} = {}") for text in texts)
    assert list(other_tests(this, handed_in(last))) == ["test0"]
