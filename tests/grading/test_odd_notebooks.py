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
    """Each one's notebook."""

    def but(*names, **changes):
        return filled(blank, **{n: text for n, text in RIGHT.items() if n not in names} | changes)

    mean, stub = RIGHT["mean"], "def g(x):\n    raise NotImplementedError()"
    return {
        "right": but(),
        "wrong g": but(pair=f"{F}\ndef g(x): return 0"),
        "g above": with_cell(but(pair=f"{F}\n{stub}"), G, "t_second"),
        "g below": with_cell(but(pair=f"{F}\ndef g(x): return 0"), G, "t_helper"),
        "g broken": but(pair=f"{F}\ndef g(x)\n    return 0"),
        "g unfinished": but(pair=f"{F}\ndef g(x):\n x += 2\n raise NotImplementedError"),
        "mean above": with_cell(but("mean"), mean, "setup"),
        "mean below": with_cell(but("mean"), mean, "t_once"),
        "mean in the test": but("mean", t_mean=mean),
        "mean in the set-up": but("mean", setup=f"{SETUP}\n{mean}"),
        "mean after the stub": but(mean=f"raise NotImplementedError()\n{mean}"),
        "log in a test": but(t_mean="log = [9]"),
        "data reset": with_cell(with_cell(but(), SETUP, "setup"), "data = []", "setup"),
        "moved": moved(but(mean="mean = f(1)"), "pair", "setup"),
        "after a crash": with_cell(
            but(mean="mean = two"), "two = len('ab')\nimport os; os._exit(1)"
        ),
        "own stderr": but(pair=f"%%time\n{F}\ndef g(x): print(x, file=sys.stderr); return x + 2"),
        "module's stderr": but(module=RIGHT["module"].replace("return", NOISE)),
        "words in a comment": but("why", "how", mean=f"{mean}  # it is so because it is"),
        "data changed": but(setup=SETUP.replace("3]", "9]")),
        "module above": with_cell(but("module"), RIGHT["module"], "t_helper"),
        "next answer fits": with_cell(
            but("second", first="answer = 'a'"), "answer = 'b'", "second"
        ),
        "words as code": with_cell(but("why", "how"), "'''My words.'''", "why"),
        "both in one": but("how"),
        "no words": but("why", "how"),
    }


# The cells for which each student must get 0.
ZEROS = {
    "right": set(),
    "wrong g": OF_G,
    "g above": set(),
    "g below": set(),
    "g broken": OF_G,
    "g unfinished": OF_G,
    "mean above": set(),
    "mean below": set(),
    "mean in the test": set(),
    "mean in the set-up": set(),
    "mean after the stub": set(),
    "log in a test": set(),
    "data reset": set(),
    "moved": set(),
    "after a crash": set(),
    "own stderr": set(),
    "module's stderr": set(),
    "words in a comment": set(),
    "data changed": set(),
    "module above": set(),
    "next answer fits": {"t_first", "t_second"},
    "words as code": set(),
    "both in one": set(),
    "no words": {"why", "how"},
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
    assert work.keys() == ZEROS.keys()
    for student, notebook in work.items():
        submit(course, student, {"sums.ipynb": notebook})
    draft = filled(blank, **RIGHT | {"first": "answer = 'a'"})
    submit(course, "with a draft", {"sums.ipynb": work["mean above"], "draft.ipynb": draft})
    submit(course, "last week", {"old.ipynb": {"cells": [cell("answer", "first", "x = 1")]}})
    submit(course, "tucked away", {"feedback/.sums.ipynb": work["right"]})
    for student, inner in {"zipped": "work/sums.ipynb", "escaping": "../../sums.ipynb"}.items():
        with zipfile.ZipFile(submit(course, student, {}) / "submission.zip", "w") as archive:
            archive.writestr(inner, json.dumps(work["right"]))
    clashing = {"mine.ipynb": work["right"], "sums.ipynb/x.csv": "", "data": ""}
    submit(course, "clashing", clashing)
    submit(course, "loose", {"sums.ipynb": blank}, assignment="Tiny")
    return course, grade(course)


@pytest.mark.parametrize("student", ZEROS)
def test_a_student_loses_just_what_they_got_wrong(graded, student):
    course, rows = graded
    assert {i.id for i in items(course, student).values() if i.score == 0} == ZEROS[student]
    assert not rows[student]["problems"]


@pytest.mark.parametrize(
    ("student", "says"), [("g broken", "SyntaxError"), ("g unfinished", "reaches the line `raise")]
)
def test_a_failure_is_explained_by_the_students_own_cell(graded, student, says):
    assert says in items(graded[0], student)["t_partial"].message


def test_a_written_answer_in_a_code_cell_reaches_the_marker(graded):
    assert "My words." in items(graded[0], "words as code")["why"].answer


@pytest.mark.parametrize("student", ["with a draft", "tucked away", "zipped", "clashing"])
def test_the_right_file_is_graded(graded, student):
    assert graded[1][student]["automatic"] == 10


@pytest.mark.parametrize(
    ("student", "says"),
    [("escaping", "leaves its folder"), ("last week", "not one of this assignment")],
)
def test_a_file_that_cannot_count_is_held_with_the_reason(graded, student, says):
    assert says in graded[1][student]["problems"][0]


def test_a_folder_with_a_misspelt_assignment_is_reported(graded):
    assert "loose/Tiny was not graded" in run(graded[0], "grade", "tiny")
