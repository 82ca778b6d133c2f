"""Right answers that another name, a leftover line or a merge spoils, and old output files."""

import json
import shutil

import pytest
from courses import (
    answer,
    cell,
    filled,
    grade,
    items,
    place_of,
    released,
    run,
    submit,
    write_master,
)
from courses import tested as with_hidden_part
from nbformat.v4 import new_code_cell
from student_kernel import run_cells

from autograder.course import Course

RIGHT = {
    "counter": "class Counter:\n    start = 0",
    "mean": "mean = sum(rain) / len(rain)",
    "year": "def year(x): return int(x[:4])",
    "write": "import os\nos.makedirs('out', exist_ok=True)\nopen('out/a.txt', 'w').write('a')",
}
SETUP = "import math\nfrom checker import hand_in"
DATED = "from datetime import datetime\ndef year(x): return datetime.fromisoformat(x).year"
HIDDEN = """import datetime
digits = math.floor(2.5)
re = None  # which the question forbids
assert year(str(datetime.date(1999, 1, digits))) == 1999"""
HELD = None
LOST = {
    "import over a class": {},
    "star over a value": {},
    "star over a wrong value": {"t_mean": 0},
    "hidden import": {},
    "hidden variable": {},
    "hidden variable and a wrong answer": {"test_year": 0},
    "built-in below a function": {},
    "built-in in another answer": {},
    "built-in hidden and called in one answer": {"t_mean": 0},
    "built-in hidden inside a function": {"test_year": 0},
    "built-in as an answer's constant": {},
    "built-in as a wrong answer's constant": {"test_year": 0},
    "built-in that passes a wrong answer": {"test_year": HELD},
    "built-in that another test needs": {},
    "helper named like a supplied import": {},
    "class completed below its test": {},
    "class completed in its test": {},
    "sample above a function": {},
    "sample that a function uses": {"t_rain": 0},
    "forbidden library": {"test_year": 0},
    "raise in a function": {"test_year": HELD},
    "raise in a wrong function": {"test_year": 0},
    "old output": {},
    "old output and a blank": {"t_write": HELD},
    "old output and another name": {"t_write": HELD},
    "merged and edited": {"t_mean": HELD},
    "merged, edited and wrong": {"t_mean": 0},
}


def master():
    def value(name):
        return cell("answer", name, f"### BEGIN SOLUTION\n{RIGHT[name]}\n### END SOLUTION")

    return [
        cell("locked", "setup", SETUP),
        value("counter"),
        cell("locked", "data", "rain = [1, 2, 3]"),
        value("mean"),
        answer("year", "return int(x[:4])"),
        cell("test", "t_counter", "assert Counter.start == 0", 1),
        cell("test", "t_mean", "assert mean == 2", 1),
        with_hidden_part("year", "assert year('2020-01-02')", HIDDEN, 1),
        cell("test", "t_rain", "assert len(rain) == 3", 1),
        value("write"),
        cell("test", "t_write", "assert open('out/a.txt').read() == 'a'", 1),
    ]


def students(blank):
    def but(**changes):
        return filled(blank, **{k: v for k, v in (RIGHT | changes).items() if v})

    def merged(mean):
        notebook = but(data=f"rain = [1, 2] + [3]\n{mean}")
        cells = notebook["cells"]
        data = cells.pop(place_of(notebook, "data"))
        del cells[place_of(notebook, "mean")]
        cells[0]["source"] = "\n".join([SETUP, RIGHT["counter"], "".join(data["source"])])
        del cells[place_of(notebook, "counter")]
        return notebook

    below_the_test = but(counter="class Counter: ...")
    below_the_test["cells"].append(new_code_cell("Counter.start = 0"))
    star, leftover = "from numpy import *\n", "def year(x):\n    raise NotImplementedError()\n"
    return {
        "import over a class": but(year=f"from collections import Counter\n{RIGHT['year']}"),
        "star over a value": but(year=star + RIGHT["year"]),
        "star over a wrong value": but(mean="mean = 3", year=star + RIGHT["year"]),
        "hidden import": but(year=DATED),
        "hidden variable": but(year="digits = 4\ndef year(x): return int(x[:digits])"),
        "hidden variable and a wrong answer": but(year="digits = 3\nyear = lambda x: x[:digits]"),
        "built-in below a function": but(year=RIGHT["year"] + "\nfor int in rain: print(int)"),
        "built-in in another answer": but(mean="int = sum(rain)\nmean = int / 3"),
        "built-in hidden and called in one answer": but(mean="sum = 0\n" + RIGHT["mean"]),
        "built-in hidden inside a function": but(
            year="def year(x):\n    int = 4\n    return int(x[:4])\nint = 4"
        ),
        "built-in as an answer's constant": but(year="str = 4\nyear = lambda x: int(x[:str])"),
        "built-in as a wrong answer's constant": but(year="str = 3\nyear = lambda x: int(x[:str])"),
        "built-in that passes a wrong answer": but(
            year="def str(x): return 1999\ndef year(x): return str(x) and x"
        ),
        "built-in that another test needs": but(year="len = 4\nyear = lambda x: int(x[:len])"),
        "helper named like a supplied import": but(
            year="def math(x): return x[:4]\ndef year(x): return int(math(x))"
        ),
        "class completed below its test": below_the_test,
        "class completed in its test": but(
            counter="class Counter: ...",
            t_counter="zero = 0\nCounter.start = zero\nassert Counter.start == 0",
        ),
        "sample above a function": but(year="rain = [9]\n" + RIGHT["year"]),
        "sample that a function uses": but(year="rain = [4]\nyear = lambda x: int(x[: rain[0]])"),
        "forbidden library": but(year="import re\nyear = lambda x: int(re.split('-', x)[0])"),
        "raise in a function": but(year=leftover + "    return int(x[:4])"),
        "raise in a wrong function": but(year=leftover + "    return 1"),
        "old output": but(write="open('out/a.txt', 'w').write('a')"),
        "old output and a blank": but(write=""),
        "old output and another name": but(write="open('other.txt', 'w').write('a')"),
        "merged and edited": merged(RIGHT["mean"]),
        "merged, edited and wrong": merged("mean = sum(rain)"),
    }


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("clashes")
    write_master(root, master())
    course = Course.open(root)
    run(course, "build")
    for student, notebook in students(released(course)["sums"]).items():
        old = {"out/a.txt": "a"} if student.startswith("old output") else {}
        submit(course, student, {"sums.ipynb": notebook} | old)
    grade(course)
    return course


@pytest.mark.parametrize("student", LOST)
def test_only_a_wrong_answer_gets_a_zero(course, student):
    lost = {item.id: item.score for item in items(course, student).values() if item.score != 1}
    assert lost == LOST[student]


@pytest.mark.parametrize(
    ("student", "test", "reason"),
    [
        ("raise in a function", "test_year", "raise NotImplementedError()"),
        ("old output and a blank", "t_write", "`out/a.txt` that you handed in"),
        ("merged and edited", "t_mean", "just as you saved it"),
    ],
)
def test_a_hold_gives_its_reason(course, student, test, reason):
    assert reason in items(course, student)[test].message


def test_a_star_import_does_not_answer_for_the_student(tmp_path):
    test = cell("test", "t_mean", "assert mean([1, 2]) == 1.5", 1)
    write_master(tmp_path, [answer("mean", "return sum(x) / len(x)"), test])
    course = Course.open(tmp_path)
    run(course, "build")
    blank, right = released(course)["sums"], "def mean(x): return sum(x) / len(x)"
    cases = {
        "blank": ({}, "statistics", HELD),
        "wrong": ({"mean": "def mean(x): return 0"}, "statistics", HELD),
        "right": ({"mean": right}, "statistics", 1),
        "own module": ({}, "mine", 1),
    }
    for student, (answers, module, _) in cases.items():
        notebook = filled(blank, **answers)
        star = new_code_cell(f"from {module} import *")
        notebook["cells"].insert(place_of(notebook, "t_mean"), star)
        submit(course, student, {"sums.ipynb": notebook, "mine.py": right})
    grade(course)
    for student, (*_, score) in cases.items():
        assert items(course, student)["t_mean"].score == score, student


def test_the_tally_is_in_the_plural(course):
    assert "5 need a person" in run(course, "grade", "tiny")


@pytest.mark.long
def test_hand_in_agrees_with_the_grader(course, tmp_path):
    folder = shutil.copytree(course.folder("release", "tiny"), tmp_path / "home")
    notebook = students(released(course)["sums"])["import over a class"]
    (folder / "sums.ipynb").write_text(json.dumps(notebook))
    *_, handed = run_cells(folder, SETUP, "hand_in()", notebook="sums.ipynb")
    assert "5 of 5 pass" in handed
