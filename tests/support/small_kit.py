"""A kit that is small enough to build and audit in a moment, and that a test can change."""

from datetime import datetime

import nbformat
from courses import REPOSITORY, answer, cell, submit, tiny_cells, write_master
from exports import give_mark, record
from marked_classes import work
from nbformat.v4 import new_markdown_cell

from autograder.authoring import new_course
from autograder.authoring.upgrade import kit_files
from autograder.course import Course
from autograder.gradebook.database import open_gradebook

MASTER, SUITE = "source/twice/twice.ipynb", "suites/twice/twice.py"
TINY = "source/tiny/sums.ipynb"
CHECK = """\
check("double")
### BEGIN HIDDEN TESTS
from autograder.hidden import marks

marks("twice", "double")
### END HIDDEN TESTS"""
MISTAKE = """\
# A mistake that beginners make.
double.edit(
    "squared",
    {"2 * x": "x * x"},
    "That is the square.",
    credit=0.5,
)
"""
DECLARED = f"""\
from autograder.declare import Case, Exercise

double = Exercise(
    "double",
    hints=[
        "Think of addition.",
        "Add it to itself.",
        "Multiply by two.",
    ],
)


@double.cases
def cases(rng, hidden):
    yield Case("a number", float(rng.uniform(3, 9)))
    yield Case("a negative number", float(rng.uniform(-9, -3)))


@double.right
def added(x):
    return x + x


@double.right
def divided(x):
    return x / 0.5


{MISTAKE}"""


def write(root, path, text):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text)


def change(root, path, old, new):
    """Replace text in a file, or in the cells of a notebook."""
    if not path.endswith(".ipynb"):
        assert old in (root / path).read_text()
        return write(root, path, (root / path).read_text().replace(old, new))
    notebook = nbformat.read(root / path, as_version=4)
    assert any(old in each.source for each in notebook.cells)
    for each in notebook.cells:
        each.source = each.source.replace(old, new)
    nbformat.write(notebook, root / path)


def course_and_kit(folder, monkeypatch, suite=False):
    """A course from `init`, and the installed kit's folder. It has `tiny`, or else `twice`."""
    kit = folder / "kit"
    write(kit, "nbgrader_config.py", (REPOSITORY / "nbgrader_config.py").read_text())
    write(kit, "data/table.csv", "a\n1\n")
    write(kit, "suites/__init__.py", "")
    if suite:
        write(kit, SUITE, DECLARED)
        cells = [
            new_markdown_cell("Double a number.", id="title"),
            cell("locked", "setup", "from checker import check"),
            answer("double", "return 2 * x"),
            cell("test", "check_double", CHECK, 2),
        ]
        write_master(kit, cells, "twice", "twice")
    else:
        write_master(kit, tiny_cells())
    for module in (new_course, kit_files):
        monkeypatch.setattr(module, "TEMPLATE", kit)
    new_course.copy_course(folder / "course")
    return Course.open(folder / "course"), kit


def marked_submission(course, student, time):
    """A right submission of `tiny` with all its 10 points, as if it had been graded and marked."""
    submit(course, student, work(course))
    record(course, student)
    give_mark(course, student, "why", 2)
    with open_gradebook(course) as gradebook:
        gradebook.find_submission("tiny", student).timestamp = datetime.fromisoformat(time)
        gradebook.db.commit()


def interrupt_at(monkeypatch, module, name, number):
    """Stop the program, as Ctrl+C would, at this call of the module's function."""
    real, calls = getattr(module, name), []

    def stopping(*arguments):
        calls.append(arguments)
        if len(calls) == number:
            raise InterruptedError
        return real(*arguments)

    monkeypatch.setattr(module, name, stopping)
