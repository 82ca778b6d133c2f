"""An assert-style course with variables, magics and shared names, and answers in odd places."""

import json
import zipfile

import pytest
from courses import (
    cell,
    filled,
    grade,
    items,
    place_of,
    released,
    run,
    submit,
    with_cell,
    write_master,
)
from nbformat.v4 import new_markdown_cell

from autograder.course import Course

RIGHT = {
    "mean": "mean = sum(data) / len(data)",
    "first": "answer = 'b'",
    "second": "answer = 'c'",
    "pair": "def f(x):\n    return x + 1\n\ndef g(x):\n    return x + 2",
    "module": "%%writefile cubes.py\ndef cube(x):\n    return x**3",
    "why": "Because.",
    "how": "Thus.",
}
TESTS = {
    "mean": {"t_mean": "log.append(1)\nassert mean == 2", "t_once": "assert log == [1]"},
    "first": {"t_first": "assert answer == 'b'"},
    "second": {"t_second": "assert answer == 'c'"},
    "pair": {
        "t_f": "assert f(1) == 2",
        "t_partial": "float(g(1) == 3)",
        "t_capture": "%%capture\nassert g(1) == 3",
        "t_run": "open('t.py', 'w').write('assert g(1) == 3')\n%run -i t.py",
        "t_helper": "expect(g(1) == 3)",
    },
    "module": {"t_module": "import cubes\nassert cubes.cube(2) == 8"},
}
SETUP = """import sys
data, log = [1, 2, 3], []
def expect(ok):
    if not ok: print('no', file=sys.stderr)"""
NOISE = "import sys; print(x, file=sys.stderr); return"
OF_G = {"t_partial", "t_capture", "t_run", "t_helper"}
F, G = RIGHT["pair"].split("\n\n")


def solution(body, indent=""):
    return f"{indent}### BEGIN SOLUTION\n{indent}{body}\n{indent}### END SOLUTION"


def master():
    sources = {name: solution(RIGHT[name]) for name in ("mean", "first", "second")}
    sources["mean"] = "mean = None\n" + sources["mean"]
    for name in ("pair", "module"):
        lines = RIGHT[name].split("\n")
        sources[name] = "\n".join(
            solution(x.strip(), "    ") if "return" in x else x for x in lines
        )
    cells = [cell("locked", "setup", SETUP)]
    for name, tests in TESTS.items():
        cells += [new_markdown_cell(f"Write {name}."), cell("answer", name, sources[name])]
        cells += [cell("test", test, source, 1) for test, source in tests.items()]
    return cells + [cell("written", name, RIGHT[name], 1) for name in ("why", "how")]


def moved(notebook, name, after):
    cells = notebook["cells"]
    cells.insert(place_of(notebook, after) + 1, cells.pop(place_of(notebook, name)))
    return notebook


def students(blank):
    """Each one's files, and the cells for which they must get 0."""

    def but(*names, **changes):
        return filled(blank, **{n: text for n, text in RIGHT.items() if n not in names} | changes)

    mean, stub = RIGHT["mean"], "def g(x):\n    raise NotImplementedError()"
    return {
        "right": (but(), set()),
        "wrong g": (but(pair=f"{F}\ndef g(x): return 0"), OF_G),
        "g above": (with_cell(but(pair=f"{F}\n{stub}"), G, "t_second"), set()),
        "g below": (with_cell(but(pair=f"{F}\ndef g(x): return 0"), G, "t_helper"), set()),
        "g broken": (but(pair=f"{F}\ndef g(x)\n    return 0"), OF_G),
        "g unfinished": (but(pair=f"{F}\ndef g(x):\n x += 2\n raise NotImplementedError"), OF_G),
        "mean above": (with_cell(but("mean"), mean, "setup"), set()),
        "mean below": (with_cell(but("mean"), mean, "t_once"), set()),
        "mean in the test": (but("mean", t_mean=mean), set()),
        "mean in the set-up": (but("mean", setup=f"{SETUP}\n{mean}"), set()),
        "mean after the stub": (but(mean=f"raise NotImplementedError()\n{mean}"), set()),
        "log in a test": (but(t_mean="log = [9]"), set()),
        "data reset": (with_cell(with_cell(but(), SETUP, "setup"), "data = []", "setup"), set()),
        "moved": (moved(but(mean="mean = f(1)"), "pair", "setup"), set()),
        "after a crash": (
            with_cell(but(mean="mean = two"), "two = len('ab')\nimport os; os._exit(1)"),
            set(),
        ),
        "own stderr": (
            but(pair=f"%%time\n{F}\ndef g(x): print(x, file=sys.stderr); return x + 2"),
            set(),
        ),
        "module's stderr": (but(module=RIGHT["module"].replace("return", NOISE)), set()),
        "words in a comment": (but("why", "how", mean=f"{mean}  # it is so because it is"), set()),
        "data changed": (but(setup=SETUP.replace("3]", "9]")), set()),
        "module above": (with_cell(but("module"), RIGHT["module"], "t_helper"), set()),
        "next answer fits": (
            with_cell(but("second", first="answer = 'a'"), "answer = 'b'", "second"),
            {"t_first", "t_second"},
        ),
        "words as code": (with_cell(but("why", "how"), "'''My words.'''", "why"), set()),
        "both in one": (but("how"), set()),
        "no words": (but("why", "how"), {"why", "how"}),
    }


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("odd")
    write_master(root, master())
    (root / "source/tiny/data").mkdir()
    (root / "source/tiny/data/x.csv").touch()
    course = Course.open(root)
    blank = released(course)["sums"]
    work = students(blank)
    for student, (notebook, _) in work.items():
        submit(course, student, {"sums.ipynb": notebook})
    draft = filled(blank, **RIGHT | {"first": "answer = 'a'"})
    submit(course, "with a draft", {"sums.ipynb": work["mean above"][0], "draft.ipynb": draft})
    submit(course, "last week", {"old.ipynb": {"cells": [cell("answer", "first", "x = 1")]}})
    submit(course, "tucked away", {"feedback/.sums.ipynb": work["right"][0]})
    for student, inner in {"zipped": "work/sums.ipynb", "escaping": "../../sums.ipynb"}.items():
        with zipfile.ZipFile(submit(course, student, {}) / "hand-in.zip", "w") as archive:
            archive.writestr(inner, json.dumps(work["right"][0]))
    clashing = {"mine.ipynb": work["right"][0], "sums.ipynb/x.csv": "", "data": ""}
    submit(course, "clashing", clashing)
    submit(course, "loose", {"sums.ipynb": blank}, assignment="Tiny")
    return course, work, grade(course)


def test_each_student_loses_just_what_they_got_wrong(graded):
    course, work, rows = graded
    zeros = {s: {i.id for i in items(course, s).values() if i.score == 0} for s in work}
    assert zeros == {student: expected for student, (_, expected) in work.items()}
    assert not any(rows[student]["problems"] for student in work)


def test_a_failure_is_explained_by_the_students_own_cell(graded):
    course = graded[0]
    assert "SyntaxError" in items(course, "g broken")["t_partial"].message
    assert "reaches the line `raise" in items(course, "g unfinished")["t_partial"].message
    assert "My words." in items(course, "words as code")["why"].answer


def test_the_right_file_is_graded_or_none(graded):
    course, _, rows = graded
    assert rows["with a draft"]["automatic"] == rows["tucked away"]["automatic"] == 10
    assert rows["zipped"]["automatic"] == rows["clashing"]["automatic"] == 10
    assert "leaves its folder" in rows["escaping"]["problems"][0]
    assert "not one of this assignment" in rows["last week"]["problems"][0]
    assert "loose/Tiny was not graded" in run(course, "grade", "tiny")
