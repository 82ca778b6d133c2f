"""A pasted solution or a mistyped marker stops a release, and an ordinary lesson does not."""

import pytest
from courses import (
    RIGHT,
    cell,
    nbgrader,
    run,
    tiny_cells,
    tiny_course,
    write_master,
)
from nbformat.v4 import new_code_cell as code
from nbformat.v4 import new_markdown_cell as text
from nbformat.v4 import new_output

from autograder.assignment.delimiters import delimiters
from autograder.assignment.load import load_assignment
from autograder.authoring.build import plan_build
from autograder.authoring.markers import Markers
from autograder.course import Course
from autograder.errors import UserError

HIDDEN = "assert square(1234) == 1522756"
ONE_LINE = "largest = max(measurements, key=abs) / len(measurements)"
STEPS = ["centred = measurements - measurements.mean()", "scaled = centred / centred.std()"]


def lesson():
    answers = {"largest": ONE_LINE, "scaled": "\n".join(STEPS)}
    return tiny_cells() + [
        cell("answer", name, f"### BEGIN SOLUTION\n{source}\n### END SOLUTION")
        for name, source in answers.items()
    ]


def course_with(root, notebook, cells):
    """The cells go at the end of the master `sums`, or into another notebook."""
    write_master(root, lesson() + cells if notebook == "sums" else lesson())
    if notebook != "sums":
        write_master(root, cells, notebook=notebook)
    return Course.open(root)


def printing(source):
    return code("show()", outputs=[new_output("stream", text=source)])


QUESTION = cell("written", "more", "Yes.", 1)
PASTED = {
    "a function": ("Untitled", [code("1"), code(RIGHT["square"])], 2),
    "a hidden test": ("solutions", [text("# Notes"), code(HIDDEN)], 2),
    "a one-line answer": ("Untitled", [code(ONE_LINE)], 1),
    "a line in each cell": ("Untitled", [code(line) for line in STEPS], 1),
    "Markdown": ("notes", [text(f"```python\n{RIGHT['square']}\n```")], 1),
    "another master": ("part2", [QUESTION, code(RIGHT["square"])], 2),
    "its own master": ("sums", [code(RIGHT["square"])], 10),
}
SHOWN = {
    "a line, in its own master": ("sums", [text(f"Try `{ONE_LINE}`.")]),
    "lines in two cells of a master": ("sums", [code(line) for line in STEPS]),
    "a line, in a reading": ("reading", [text("# Scaling"), code(STEPS[0]), code(ONE_LINE)]),
    "a read-only cell": ("part2", [cell("locked", "given", RIGHT["square"]), QUESTION]),
    "an output that is cleared": ("reading", [printing(RIGHT["square"])]),
}


@pytest.mark.parametrize(("notebook", "cells", "number"), PASTED.values(), ids=PASTED)
def test_a_pasted_solution_stops_the_build(tmp_path, notebook, cells, number):
    course = course_with(tmp_path, notebook, cells)
    with pytest.raises(UserError, match=f"{notebook}.ipynb holds a solution .* in cell {number},"):
        run(course, "build")
    assert not (tmp_path / "release").exists()


@pytest.mark.parametrize(("notebook", "cells"), SHOWN.values(), ids=SHOWN)
def test_what_a_lesson_shows_on_purpose_is_released(tmp_path, notebook, cells):
    released = plan_build(course_with(tmp_path, notebook, cells), "tiny").released
    assert f"{notebook}.ipynb" in released
    assert b'"output_type"' not in released[f"{notebook}.ipynb"]


def test_a_saved_output_stops_a_course_that_keeps_outputs(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text(
        "from nbgrader.converters import GenerateAssignment\n"
        "steps = GenerateAssignment.preprocessors.default()\n"
        "kept = [step for step in steps if step.__name__ != 'ClearOutput']\n"
        "get_config().GenerateAssignment.preprocessors = kept"
    )
    course = course_with(tmp_path, "reading", [printing(RIGHT["square"])])
    with pytest.raises(UserError, match="reading.ipynb holds a solution"):
        plan_build(course, "tiny")


def test_a_scratch_notebook_does_not_make_a_file_of_solutions_public(tmp_path):
    course = course_with(tmp_path, "solutions", [code(RIGHT["square"])])
    (course.folder("source", "tiny") / "solutions.py").write_text(RIGHT["square"])
    assert "solutions.py" not in load_assignment(course, "tiny").files


def mistyped(old="HIDDEN TESTS", new="HIDDEN TEST"):
    cells = tiny_cells()
    cells[4].source = cells[4].source.replace(old, new)
    return cells


@pytest.mark.parametrize(
    ("notebook", "cells", "says"),
    [
        ("Untitled", [code(HIDDEN)], "Untitled.ipynb holds a solution or a hidden test in cell 1"),
        ("sums", mistyped(), "sums.ipynb, cell 5 (`test_square`): `### BEGIN HIDDEN TEST` is"),
    ],
    ids=["pasted", "mistyped"],
)
def test_plain_nbgrader_stops_too(tmp_path, notebook, cells, says):
    course = tiny_course(tmp_path, configured=True)
    write_master(tmp_path, cells, notebook=notebook)
    assert says in nbgrader(course, "generate_assignment", "tiny", check=False)
    assert not list(tmp_path.glob("release/**/*.ipynb"))


@pytest.mark.parametrize("word", ["BEGIN", "END"])
def test_a_mistyped_marker_stops_the_build(tmp_path, word):
    write_master(tmp_path, mistyped(f"{word} HIDDEN TESTS", f"{word} HIDDEN TEST"))
    with pytest.raises(UserError, match=rf"sums.ipynb, cell 5 .* Write `{word} HIDDEN TESTS`"):
        run(Course.open(tmp_path), "build")


def test_a_mistyped_marker_does_not_stop_grading(tmp_path):
    write_master(tmp_path, mistyped())
    assert load_assignment(Course.open(tmp_path), "tiny").masters


@pytest.mark.parametrize(
    ("source", "is_code", "right"),
    [
        ("### Begin Hidden Tests", True, "BEGIN HIDDEN TESTS"),
        ("### BEGIN  HIDDEN\u00a0TESTS", True, "BEGIN HIDDEN TESTS"),
        ("#BEGIN_HIDDEN_TESTS", True, "BEGIN HIDDEN TESTS"),
        ("### BEGIN HIDEN TEST (2 points)", True, "BEGIN HIDDEN TESTS"),
        ("### BEGIN HIDDEN", True, "BEGIN HIDDEN TESTS"),
        ("### START SECRETS\nassert x\n### END HIDDEN TESTS", True, "BEGIN HIDDEN TESTS"),
        ("    ### BEGIN SOULTION", True, "BEGIN SOLUTION"),
        ("x = 1  # begin solution", True, "BEGIN SOLUTION"),
        ("=== BEGIN MARKING SCHEME ===", False, "BEGIN MARK SCHEME"),
        ("<!-- end markscheme -->", False, "END MARK SCHEME"),
    ],
)
def test_the_right_spelling_is_named(source, is_code, right):
    assert f"Write `{right}`" in next(Markers(delimiters()).faults(source, is_code))


@pytest.mark.parametrize(
    ("source", "is_code"),
    [
        ("## Solution", False),
        ("### Hidden tests", False),
        ("Begin solutions with a comment.", False),
        ("# Find solution", True),
        ("# 2nd solution", True),
        ("# Begin your solution here", True),
        ("end_solution = solve(x)", True),
        ("### BEGIN SOLUTIONS\nx = 1\n### END SOLUTIONS", True),  # nbgrader accepts these
    ],
)
def test_ordinary_text_is_no_marker(source, is_code):
    assert list(Markers(delimiters()).faults(source, is_code)) == []


@pytest.mark.parametrize("line", ["# debut reponse", "### BEGIN SOLUTION"])
def test_a_courses_own_delimiters_are_the_right_ones(tmp_path, line):
    (tmp_path / "nbgrader_config.py").write_text(
        "get_config().ClearSolutions.begin_solution_delimeter = 'DEBUT REPONSE'"
    )
    write_master(tmp_path, [cell("answer", "x", f"{line}\nx = 1\n### END SOLUTION")])
    with pytest.raises(UserError, match="Write `DEBUT REPONSE`"):
        plan_build(Course.open(tmp_path), "tiny")
