"""A solution's pictures and files go with it, and a marker in other words stops a release."""

import nbformat
import pytest
from courses import cell, nbgrader, run, tiny_cells, tiny_course, write_master
from nbformat.v4 import new_code_cell as code
from nbformat.v4 import new_markdown_cell as text

from autograder.authoring.build import plan_build
from autograder.course import Course
from autograder.errors import UserError

LINKS = {
    "q3.png": "![](q3.png)",
    "answers/plot.png": '![A plot](./answers/plot.png "Title")',
    "my plot.png": "![](my%20plot.png)",
    "two words.png": "![](<two words.png>)",
    "plot(1).png": "![](plot(1).png)",
    "tag.svg": "<img width=9 src='tag.svg'>",
    "proof.pdf": "[The proof][1]\n\n[1]: proof.pdf#page=2",
}
KEPT = ["plot.png", "both.png", "data.csv", "named.csv", "unlinked.csv"]


@pytest.fixture(scope="module", params=["autograder", "nbgrader"])
def release(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("leftovers")
    course = tiny_course(root, configured=True)
    hidden = [
        *LINKS.values(),
        "![](attachment:image.png) ![](both.png) [a](data.csv) [b](named.csv)",
    ]
    shown = "![](attachment:the%20axes.png) ![](plot.png) ![](both.png) Open `named.csv`."
    shown += " Your code reads data.csv."
    source = "\n".join([shown, "=== BEGIN SOLUTION ===", *hidden, "=== END SOLUTION ==="])
    written = cell("written", "sketch", source, 1)
    written.attachments = {name: {"image/png": "AAAA"} for name in ("image.png", "the axes.png")}
    reads = cell("answer", "reads", "### BEGIN SOLUTION\nopen('data.csv')\n### END SOLUTION")
    folder = write_master(root, [*tiny_cells(), reads, written]).parent
    for name in [*LINKS, *KEPT]:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("content")
    if request.param == "nbgrader":
        nbgrader(course, "generate_assignment", "tiny")
    else:
        run(course, "build")
    return course.folder("release", "tiny")


def test_only_the_questions_picture_stays_attached(release):
    attached = nbformat.read(release / "sums.ipynb", 4).cells[-1].attachments
    assert list(attached) == ["the axes.png"]


@pytest.mark.parametrize("name", LINKS)
def test_a_file_that_only_a_solution_links_to_is_withheld(release, name):
    assert not (release / name).exists()


@pytest.mark.parametrize("name", KEPT)
def test_a_file_that_students_may_need_is_released(release, name):
    assert (release / name).exists()


def marked(begin, end):
    return [*tiny_cells(), cell("test", "more", f"{begin}\nassert double(5) == 10\n{end}", 1)]


@pytest.mark.parametrize(
    "cells",
    [
        marked("### START HIDDEN TESTS", "### STOP HIDDEN TESTS"),
        marked("### HIDDEN TESTS BEGIN", "### HIDDEN TESTS END"),
        marked("# hidden tests start here", "# hidden tests stop here"),
        marked("# <HIDDEN_TEST>", "# </HIDDEN_TEST>"),
        marked("### Open hidden tests", "### Close hidden tests"),
        [*tiny_cells(), code("x = 1  # SOLUTION")],
        [*tiny_cells(), text("=== Marking scheme ===\nOne point for the sign.")],
    ],
    ids=lambda cells: cells[-1].source.partition("\n")[0],
)
def test_a_marker_in_other_words_stops_the_build(tmp_path, cells):
    write_master(tmp_path, cells)
    with pytest.raises(UserError, match="sums.ipynb, cell 8.* is not a marker"):
        plan_build(Course.open(tmp_path), "tiny")


def test_a_marker_in_other_words_stops_plain_nbgrader(tmp_path):
    course = tiny_course(tmp_path, configured=True)
    write_master(tmp_path, marked("### START HIDDEN TESTS", "### STOP HIDDEN TESTS"))
    assert "is not a marker" in nbgrader(course, "generate_assignment", "tiny", check=False)
    assert not list(tmp_path.glob("release/**/*.ipynb"))


def test_ordinary_comments_and_removed_ones_are_released(tmp_path):
    cells = [
        text("## Solution\n### Hidden tests\nBegin solutions with a comment."),
        code("# Find solution\n# YOUR SOLUTION HERE\n# HIGH RESOLUTION\nSOLUTION = 1"),
        code("# The HIDDEN TESTS will also try negative numbers."),
        cell("answer", "x", "### BEGIN SOLUTION\n# SOLUTION 2\nx = 1\n### END SOLUTION"),
    ]
    write_master(tmp_path, tiny_cells() + cells)
    assert "sums.ipynb" in plan_build(Course.open(tmp_path), "tiny").released
