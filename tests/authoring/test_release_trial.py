"""`build` tries each release as a student would, and writes nothing if an exercise is broken."""

import pytest
from courses import answer, cell, every_file, run, tested, tiny_cells, tiny_course, write_master

from autograder.authoring import release_trial
from autograder.course import Course
from autograder.errors import UserError

SUITE = """from autograder.declare import Case, Exercise
from .rules import *
half = Exercise("half", hints=[], rule={rule})
@half.cases
def cases(rng, hidden):
    for x in {cases}:
        yield Case("a number", x)
"""
MARKS = 'from autograder.hidden import marks\nmarks("{}", "half")'
RULES = """from autograder.checker.compare import Wrong
def anything(trial):
    pass
def small(trial):
    if trial.got != trial.expected or trial.got > 9:
        raise Wrong("too large.")
"""


def with_suite(root, name, body="return x / 2", **changes):
    suite = {"rule": "small", "cases": "[2, 6]"} | changes
    cells = [
        cell("locked", "setup", "from checker import check"),
        answer("half", body),
        tested("half", 'check("half")', MARKS.format(name), 1),
    ]
    write_master(root, cells, assignment=name)
    (root / "suites" / name).mkdir(parents=True)
    (root / "suites" / name / "half.py").write_text(SUITE.format(**suite))
    (root / "suites" / name / "rules.py").write_text(RULES)


def with_value(root, name, source, setup=""):
    cells = [
        cell("locked", "setup", f"import numpy as np\nfrom checker import check\n{setup}"),
        cell(
            "answer",
            "half",
            source.replace("<", "### BEGIN SOLUTION\n").replace(">", "\n### END SOLUTION"),
        ),
        tested("half", 'check("half")', MARKS.format(name), 1),
    ]
    write_master(root, cells, assignment=name)
    (root / "suites" / name).mkdir(parents=True)
    (root / "suites" / name / "half.py").write_text(
        'from autograder.declare import Variable\nVariable("half")'
    )


def with_asserts(root, name, *cells):
    write_master(root, [answer("half", "return x / 2"), *cells], assignment=name)


SAYS = {
    "junk": '(`half`): `print("hi")` passes the check of `half`. In suites/junk/',
    "constant": "always returns the same result passes the check",
    "fails": "cell 3 (`test_half`): the solution of `half` does not pass its check: too large.",
    "hidden": "the solution of `half` fails at grading: too large.",
    "given": "the blank answer passes the check of `half`. Put the whole answer between",
    "wrong": "cell 2 (`test_half`), line 3: this test fails with the master's own answers",
    "cause": "The cause may be cell 2 (`data`), line 2, which fails with FileNotFoundError",
    "vacuous": "cell 2 (`test_half`): this test passes while `half` is blank",
    "value": "its last line gives the master's own answers 1.0 of 5 points",
    "ends": "cell 2 (`test_half`): it ends Python",
}


@pytest.fixture(scope="module")
def refused(tmp_path_factory):
    """The error for a course with a broken assignment of each kind, and whether it wrote."""
    root = tmp_path_factory.mktemp("broken")
    with_suite(root, "junk", rule="anything")
    with_suite(root, "constant", body="return x % 2")
    with_suite(root, "fails", cases="[2, 60]")
    with_suite(root, "hidden", cases="[60] if hidden else [2, 6]")
    with_value(root, "given", "half = np.arange(20) / 2\n<half>")
    seeded = "rng = np.random.default_rng(1)"
    with_value(root, "sound", "drawn = rng.random(20)\n<half = drawn / 2>", setup=seeded)
    with_asserts(root, "wrong", tested("half", "assert half(2) == 1", "assert half(4) == 3", 1))
    data = cell("locked", "data", "import math\nx = open('gone.csv')")
    with_asserts(root, "cause", data, tested("half", "assert half(x)", "", 1))
    with_asserts(root, "vacuous", tested("half", "assert half", "", 1))
    with_asserts(root, "value", tested("half", "half(2)", "", 5))
    with_asserts(root, "ends", tested("half", "import os; os._exit(0)", "", 1))
    course = Course.open(root)
    before = every_file(course)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(UserError) as error:
        patch.setattr(release_trial, "MAX_FAULTS", 99)
        run(course, "build")
    after = {path: data for path, data in every_file(course).items() if path in before}
    return str(error.value).splitlines(), after != before or (root / "release").exists()


@pytest.mark.parametrize("name", SAYS)
def test_a_broken_exercise_is_named(refused, name):
    (line,) = [line for line in refused[0] if f"/{name}/" in line]
    assert SAYS[name] in line


def test_trying_the_blank_does_not_disturb_the_solution(refused):
    assert not [line for line in refused[0] if "/sound/" in line]


def test_nothing_is_written(refused):
    assert not refused[1]


def test_a_master_is_tried_again_only_when_its_code_changes(tmp_path):
    course, log = tiny_course(tmp_path / "course"), tmp_path / "log"
    cells = tiny_cells()
    cells[0].source = f"print('run', file=open({str(log)!r}, 'a'), flush=True)\n1 / 0"
    cells.append(tested("named", "assert square.__name__", "", 1))
    write_master(course.root, cells)
    assert "(`test_named`) gives its points to a blank notebook" in run(course, "build")
    cells[5].source = "Other words."
    write_master(course.root, cells)
    run(course, "build")
    assert log.read_text().split() == ["run", "run"]  # once solved, and once blank
    cells[4].source = cells[4].source.replace("1522756", "1522757")
    write_master(course.root, cells)
    run(course, "build", "--check")
    with pytest.raises(UserError, match="test_square"):
        run(course, "build")
