"""What only a solution or a hidden test uses or shows is not released, and the grader has it."""

import nbformat
import pytest
from courses import (
    RIGHT,
    answer,
    cell,
    filled,
    grade,
    items,
    nbgrader,
    released,
    run,
    submit,
    tested,
    tiny_cells,
    tiny_course,
    write_master,
)
from nbformat.v4 import new_code_cell as code
from nbformat.v4 import new_markdown_cell as text
from nbformat.v4 import new_output

from autograder.assignment.load import load_assignment
from autograder.assignment.solution_files import hidden_uses
from autograder.assignment.solution_scan import Solutions
from autograder.authoring.build import plan_build
from autograder.course import Course
from autograder.errors import UserError

HIDDEN = {
    "expected.csv": "8",
    "cases/1.txt": "1",
    "want_2.txt": "2",
    "reference.py": "def double(v):\n    return 2 * v\nTABLE = open('table.txt').read()",
    "table.txt": "3",
    "q3.svg": "<svg/>",
    "result.csv": "8",
    "private/key.txt": "4",
}
NEEDED = {
    "train.csv": "4",
    "visible.csv": "5",
    "helper.py": "NAME = 'lookup.csv'",
    "lookup.csv": "6",
    "parts/a.csv": "7",
    "unnamed.csv": "9",
}
SOLUTION = """### BEGIN SOLUTION
import glob
from IPython.display import SVG
total = int(open("train.csv").read()) + int(open("private/key.txt").read())
parts = glob.glob("parts/*.csv")
with open("result.csv", "w") as file:
    file.write(str(total))
SVG(filename="q3.svg")
### END SOLUTION"""
TEST = """import os, reference
assert double(4) == int(open("expected.csv").read()) == reference.double(4)
assert os.listdir("cases") and open(f"want_{2}.txt") and open("visible.csv") and open("lookup.csv")
"""


def with_output(made):
    made.outputs = [new_output("stream", text=f"output of {made.id}")]
    return made


def solving(source):
    return cell("answer", "total", f"### BEGIN SOLUTION\n{source}\n### END SOLUTION")


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content)


@pytest.fixture(scope="module", params=["autograder", "nbgrader"])
def course(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("hidden")
    tiny_course(root, configured=True)
    with (root / "nbgrader_config.py").open("a") as file:
        file.write("c.ClearOutput.enabled = False\n")
    cells = [
        code("import helper\nprint(open('visible.csv').read())", id="example"),
        answer("double", "return 2 * x"),
        tested("double", "assert double(1) == 2", TEST, 3),
        cell("answer", "total", SOLUTION),
        code("twice = double(total)", id="uses"),
        code("print(twice)", id="shows"),
        code("print(helper.NAME)", id="later"),
    ]
    lesson = text("Read train.csv and the files in `parts/`. Save your total in `result.csv`.")
    write_files(
        write_master(root, [text("# Sums (1 point)"), lesson, *map(with_output, cells)]).parent,
        HIDDEN | NEEDED,
    )
    course = Course.open(root)
    if request.param == "nbgrader":
        nbgrader(course, "generate_assignment", "tiny")
    else:
        run(course, "build")
    return course


@pytest.mark.parametrize("name", HIDDEN)
def test_a_file_that_only_hidden_code_uses_is_withheld(course, name):
    assert not (course.folder("release", "tiny") / name).exists()


@pytest.mark.parametrize("name", NEEDED)
def test_a_file_that_the_lesson_names_is_released(course, name):
    assert (course.folder("release", "tiny") / name).exists()


def test_only_the_outputs_that_no_solution_affects_are_kept(course):
    cells = nbformat.read(course.folder("release", "tiny") / "sums.ipynb", 4).cells
    assert [each.id for each in cells if each.get("outputs")] == ["example", "later"]


def test_a_heading_has_the_points_of_its_cells(course):
    cells = nbformat.read(course.folder("release", "tiny") / "sums.ipynb", 4).cells
    assert cells[0].source == "# Sums (3 points)"


@pytest.mark.parametrize("course", ["autograder"], indirect=True)
def test_the_hidden_tests_still_have_their_files(course):
    submit(course, "ann", {"sums.ipynb": filled(released(course)["sums"], **RIGHT)})
    grade(course)
    assert items(course, "ann")["test_double"].score == 3


@pytest.mark.parametrize("course", ["autograder"], indirect=True)
def test_the_feedback_shows_no_hidden_file(course):
    listing = "import glob\nprint('found', *glob.glob('**/*.*', recursive=True))\n"
    answers = RIGHT | {"double": listing + RIGHT["double"]}
    submit(course, "bo", {"sums.ipynb": filled(released(course)["sums"], **answers)})
    grade(course)
    page = "".join(path.read_text() for path in (course.root / "feedback" / "bo").rglob("*.html"))
    assert "visible.csv" in page.split("found ")[-1]
    assert not [name for name in ("want_2.txt", "table.txt", "key.txt") if name in page]


@pytest.mark.parametrize(
    "cells",
    [
        [solving("total = open('more/a.csv').read()")],
        [text("Use the files in `more/`."), tested("more", "", "assert open('more/a.csv')", 1)],
    ],
    ids=["a solution reads it", "the lesson names its folder"],
)
def test_a_file_that_students_may_or_may_not_need_stops_the_build(tmp_path, cells):
    write_files(write_master(tmp_path, tiny_cells() + cells).parent, {"more/a.csv": "1"})
    with pytest.raises(UserError, match="a.csv is named only by.*lesson's text.*private"):
        plan_build(Course.open(tmp_path), "tiny")
    assert "more/a.csv" in load_assignment(Course.open(tmp_path), "tiny").files


def test_a_solutions_result_that_a_later_notebook_reads_stops_the_build(tmp_path):
    write_master(tmp_path, [solving("table.to_csv('clean.csv')")])
    later = write_master(tmp_path, [text("Go on."), code("open('clean.csv')")], notebook="two")
    write_files(later.parent, {"clean.csv": "1"})
    with pytest.raises(UserError, match="clean.csv is written by a solution.*delete it"):
        plan_build(Course.open(tmp_path), "tiny")


def test_a_hidden_tests_file_in_the_data_folder_is_withheld(tmp_path):
    write_master(tmp_path, [tested("more", "", "assert open('expected.csv')", 1)])
    write_files(tmp_path, {"data/expected.csv": "1"})
    plan = plan_build(Course.open(tmp_path), "tiny")
    assert list(plan.released) == ["sums.ipynb"]
    assert "expected.csv" in plan.assignment.files


SIGMOID = "def logistic(value: float) -> float:\n  '''Doc.'''\n  return 1.0/(1.+numpy.exp(-value))"
COPIES = {
    "renamed": SIGMOID,
    "in Markdown": f"# Notes\n\n```python\n{SIGMOID}\n```",
    "in JSON": nbformat.writes(nbformat.v4.new_notebook(cells=[code(SIGMOID)])),
    "short, under its own name": "def square(number):\n    return (\n  number * number\n)",
    "wrapped": "c = (\n  d\n  - d.mean(\n    axis=0,\n  )  # centre\n)\nout = c / c.std(axis=0)",
}
OTHER_CODE = {
    "another formula": "def f(a, b):\n    return 1 / (1 + np.exp(-a) * b)",
    "other variables": "def f(a, b):\n    return a * a - 4 * b * b",
    "short, under another name": "def area(side):\n    return side * side",
}


@pytest.fixture(scope="module")
def solutions(tmp_path_factory):
    root = tmp_path_factory.mktemp("shapes")
    scale = solving("x = x - x.mean(axis=0)\nscaled = x / x.std(axis=0)")
    more = [answer("sigmoid", "return 1 / (1 + np.exp(-x))"), answer("g", "return x*x - 4*x*x")]
    write_master(root, [*tiny_cells(), *more, scale])
    return Solutions(load_assignment(Course.open(root), "tiny").masters, None)


@pytest.mark.parametrize("source", COPIES.values(), ids=COPIES)
def test_a_rewritten_copy_of_a_solution_is_withheld(solutions, source):
    assert solutions.reason_to_withhold("notes", source.encode())


@pytest.mark.parametrize("source", OTHER_CODE.values(), ids=OTHER_CODE)
def test_similar_code_is_released(solutions, source):
    assert not solutions.reason_to_withhold("notes", source.encode())


def test_a_renamed_solution_in_a_scratch_notebook_stops_the_build(tmp_path):
    write_master(tmp_path, [answer("sigmoid", "return 1 / (1 + np.exp(-x))")])
    write_master(tmp_path, [code(SIGMOID)], notebook="Untitled")
    with pytest.raises(UserError, match="Untitled.ipynb holds a solution"):
        plan_build(Course.open(tmp_path), "tiny")


def test_a_file_that_only_the_suite_reads_is_withheld():
    files = {"answers.csv": b"1", "other.csv": b"2"}
    assert list(hidden_uses([], files, [b'TEXT = supplied("answers.csv")'])) == ["answers.csv"]


def test_a_checker_of_ones_own_is_withheld_if_only_a_hidden_test_imports_it(tmp_path):
    test = tested("double", "", "import checker\nassert double(4) == checker.WANTED", 1)
    master = write_master(tmp_path, [answer("double", "return 2 * x"), test])
    master.with_name("checker.py").write_text("WANTED = 8")
    plan = plan_build(Course.open(tmp_path), "tiny")
    assert plan.withheld == {"checker.py": "is used only by a hidden test"}
    assert list(plan.released) == ["sums.ipynb"] and "checker.py" in plan.assignment.files
    assert "a module of its own" in plan.no_one_file


def test_a_build_does_not_overwrite_a_checker_of_ones_own(tmp_path):
    marks = 'from autograder.hidden import marks\nmarks("tiny", "double")'
    cells = [answer("double", "return 2 * x"), tested("double", 'check("double")', marks, 1)]
    write_master(tmp_path, cells).with_name("checker.py").write_text("WANTED = 8")
    (tmp_path / "suites/tiny").mkdir(parents=True)
    (tmp_path / "suites/tiny/exercises.py").write_text(
        'from autograder.declare import Exercise\nExercise("double", examples=[1, 2, 3])'
    )
    with pytest.raises(UserError, match="a module of your own called `checker`"):
        plan_build(Course.open(tmp_path), "tiny")


def test_a_model_answer_is_recognised_between_a_courses_own_delimiters(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text(
        "c = get_config()\nc.ClearSolutions.begin_solution_delimeter = 'DEBUT REPONSE'\n"
        "c.ClearSolutions.end_solution_delimeter = 'FIN REPONSE'"
    )
    model = "A square is never negative, because two equal signs always give a plus."
    written = cell("written", "why", f"=== DEBUT REPONSE ===\n{model}\n=== FIN REPONSE ===", 2)
    write_master(tmp_path, [written]).with_name("notes.txt").write_text(model)
    assert list(plan_build(Course.open(tmp_path), "tiny").withheld) == ["notes.txt"]
