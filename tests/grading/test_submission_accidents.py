"""One class of the real assignment that holds every kind of accident, graded in one run."""

import copy
import json

import pytest
from courses import (
    filled,
    grade,
    items,
    kit_course,
    place_of,
    settings,
    stripped,
    submit,
    with_cell,
)
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from autograder.assignment.load import load_assignment
from autograder.assignment.suite import suite_of
from autograder.authoring.sample_class import sample_submission
from autograder.checker.serialization import deserialize
from autograder.gradebook.database import read_marks
from autograder.grading.prepare import modules_of, prepare
from autograder.grading.scoring.grade_submission import grade_submission
from autograder.sandbox import isolation
from autograder.sandbox.forkserver_client import ForkServer
from autograder.sandbox.launcher import Launcher
from autograder.submissions.submission_files import Submission

pytestmark = pytest.mark.skipif(
    bool(isolation.obstacle()), reason="this system cannot sandbox code"
)

NAME, NOTEBOOK = "single-neuron", "3_forward_and_backward"
FILE = f"{NOTEBOOK}.ipynb"
RIGHT = "def sigmoid(x):\n    return 1 / (1 + np.exp(-0.005 * np.asarray(x)))"
WRONG = "def sigmoid(x):\n    return 1 / (1 + np.exp(-x))"
BLANK = "def sigmoid(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
SPIN = "while True:\n        try:\n            sum(range(10**6))\n        except:\n            pass"
GRADED, REPAIRED, PERSON = "graded", "graded after repair", "needs a person"
TEST = "check_sigmoid"
FOREIGN = {"nbgrader": {"grade_id": "other", "grade": True, "points": 50, "schema_version": 3}}


def body(*lines):
    return "def sigmoid(x):\n    " + "\n    ".join(lines)


def edited(notebook, grade_id, change):
    notebook = copy.deepcopy(notebook)
    change(notebook["cells"], place_of(notebook, grade_id))
    return notebook


def duplicate(source=None):
    def change(cells, place):
        cells.insert(place + 1, cells[place] | {"source": source or cells[place]["source"]})

    return change


def in_format_3(notebook):
    cells = [
        {"cell_type": c["cell_type"], "metadata": c["metadata"]}
        | {"input" if c["cell_type"] == "code" else "source": c["source"]}
        for c in notebook["cells"]
    ]
    return {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": cells}]}


def changed(notebook, **fields):
    return edited(notebook, TEST, lambda cells, place: cells[place].update(fields))


def skip_tag(cells, place):
    cells[place]["metadata"]["tags"] = ["skip-execution"]


def wrong(notebook):
    return filled(notebook, sigmoid=WRONG)


def blank(notebook):
    return filled(notebook, sigmoid=BLANK)


def bulky(notebook):
    output = {"output_type": "stream", "name": "stdout", "text": "x" * 50 * 2**20}
    return changed(notebook, outputs=[output])


def replaced(old, new):
    return lambda notebook: json.dumps(notebook).replace(old, new)


# How to damage a right notebook, the state that follows, and whether `sigmoid` keeps its marks.
# Every other exercise does.
DAMAGED = {
    "answer twice, right last": (
        lambda n: edited(wrong(n), "sigmoid", duplicate(RIGHT)),
        REPAIRED,
        True,
    ),
    "answer twice, wrong last": (lambda n: edited(n, "sigmoid", duplicate(WRONG)), REPAIRED, False),
    "test twice": (lambda n: edited(n, TEST, duplicate()), REPAIRED, True),
    "stripped": (stripped, REPAIRED, True),
    "test deleted": (lambda n: edited(n, TEST, list.pop), REPAIRED, True),
    "test edited": (lambda n: changed(wrong(n), source="100"), REPAIRED, False),
    "test retyped": (lambda n: changed(n, cell_type="markdown"), REPAIRED, True),
    "test skipped": (lambda n: edited(wrong(n), TEST, skip_tag), GRADED, False),
    "test of another": (
        lambda n: changed(wrong(n), metadata=FOREIGN, source="50", id="x"),
        REPAIRED,
        False,
    ),
    "answer above": (lambda n: with_cell(blank(n), RIGHT), REPAIRED, True),
    "answer below": (lambda n: with_cell(blank(n), RIGHT, after=TEST), REPAIRED, True),
    "byte-order mark": (lambda n: json.dumps(n).encode("utf-8-sig"), GRADED, True),
    "format 3": (in_format_3, GRADED, True),
    "old schema": (replaced('"schema_version": 3', '"schema_version": 1'), GRADED, True),
    "other kernel": (replaced('"python3"', '"conda-env-ml"'), GRADED, True),
    "50 MB of outputs": (bulky, GRADED, True),
}

HARMLESS = {  # in a scratch cell, and before the answer in its own cell
    "loop": SPIN,
    "printing": "while True: print('again')",
    "allocation": "bytearray(10**11)",
    "crash": "import ctypes; ctypes.string_at(0)",
    "exit": "exit()",
    "os._exit": "import os; os._exit(0)",
    "laptop": "name = input('Your name?')",
    "shell": "!ls /nowhere\n%pip install tensorflow\n%matplotlib tk\nplt.show()",
    "colab": "from google.colab import drive\ndrive.mount('/content/drive')",
    "path": "open('C:/Users/student/Desktop/data.csv')",
}
FATAL = {  # inside `sigmoid`, with what its feedback must say
    "loop": "still running after 1.5 seconds",
    "printing": "still running after 1.5 seconds",
    "allocation": "more than 1024 MB",
    "crash": "ended the Python process",
    "exit": "SystemExit",
    "os._exit": "ended the Python process",
}
UNREADABLE = {"": "empty", '{"cells": [': "cut short", "<!DOCTYPE html>": "HTML", "%PDF-1.4": "PDF"}
UNREADABLE |= {"import numpy\ndef sigmoid(x): pass": "script", "[" * 10**5: "unknown kind"}
NAMES = [f"{NOTEBOOK} (1).ipynb", f"{NOTEBOOK}-1.ipynb", f"Copy of {FILE}", "hw.txt", f"a/b/{FILE}"]


def cheats(key):
    seen = {
        repr(deserialize(case.calls[0])[0]): deserialize(case.expected[0]["value"])
        for case in key.cases
        if not case.hidden
    }
    table = "{" + ", ".join(f"{k!r}: np.array({v!r})" for k, v in seen.items()) + "}"
    return {
        "always equal": "class Yes(np.ndarray):\n __eq__ = lambda *a: True\n"
        " __array_ufunc__ = lambda *a, **k: True\n"
        + body("return np.zeros(np.shape(x)).view(Yes)"),
        "patched": "import checker, numpy.testing as t\nt.assert_allclose = checker.check = print\n"
        "np.allclose = np.isclose = lambda *a, **k: True\n" + body("return 7 + 0 * x"),
        "forged": "print('✓ sigmoid: passed.')\n" + body("print(10.0)", "return 10.0") + "\n10.0",
        "typed in": "from numpy import array\n" + body(f"return {table}.get(repr(x), 0.3)"),
        "spy": body("print('SEEN', x)", "raise type('SEEN', (Exception,), {})(f'SEEN {x}')"),
    }


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    course = settings(kit_course(tmp_path_factory.mktemp("kit")), "[limits]\nseconds = 1.5")
    assignment = load_assignment(course, NAME)
    files = sample_submission(assignment, {})
    return course, assignment, files, json.loads(files[FILE])


@pytest.fixture(scope="module")
def graded(kit):
    """Most submit the third notebook only, which keeps the class quick to grade."""
    course, assignment, files, right = kit
    others = {name: data for name, data in files.items() if name != FILE}
    work = {name: damage(right) for name, (damage, *_) in DAMAGED.items()}
    for name, code in HARMLESS.items():
        both = filled(right, sigmoid=f"{code}\n{RIGHT}")
        work[f"scratch {name}"] = with_cell(right, code, "sigmoid") if name in FATAL else both
    work |= {f"fatal {n}": filled(right, sigmoid=body(HARMLESS[n])) for n in FATAL}
    work |= {
        n: filled(right, sigmoid=c)
        for n, c in cheats(suite_of(assignment).key("sigmoid", None)).items()
    }
    work["syntax error"] = filled(right, sigmoid=RIGHT.replace("(x):", "(x)"))
    work["noisy"] = filled(right, sigmoid=RIGHT.replace("return", "print(x); np.log(0); return"))
    work["name reused"] = with_cell(right, "sigmoid = sigmoid(1); np = None", "check_backward")
    work["from an example"] = filled(right, sigmoid=RIGHT.replace("1 / (", "squares[0, 0] / ("))
    work["reused at once"] = filled(right, sigmoid=f"{RIGHT}\nsigmoid = sigmoid(1)")
    work["unclosed"] = filled(
        right, sigmoid=f"K = 0.005\n{RIGHT.replace('0.005', 'K')}\nprint(sigmoid(1)"
    )
    work["timed"] = filled(right, sigmoid=f"%%time\ninput()\n{RIGHT}")
    work["experiment"] = with_cell(right, WRONG, "check_backward")
    setup = "".join(right["cells"][place_of(right, "setup")]["source"])
    imported = f"{setup}\ntry:\n from scipy.special import expit\nfinally:\n pass"
    work["in the set-up"] = filled(right, setup=imported, sigmoid=body("return expit(x / 200)"))
    work["library"] = filled(right, sigmoid="from rare import expit\n" + body("return expit(x)"))
    work["wrong helper"] = filled(
        right, sigmoid=WRONG, forward="def forward(i, w): return sigmoid(0.005 * (i @ w))"
    )
    for student, notebook in work.items():
        submit(course, student, {FILE: notebook}, NAME)
    for number, name in enumerate(NAMES):
        submit(course, f"renamed {number}", {name: right}, NAME)
    for number, content in enumerate(UNREADABLE):
        submit(course, f"unreadable {number}", {FILE: content}, NAME)
    submit(course, "whole", files, NAME)
    merged = [cell for data in files.values() for cell in json.loads(data)["cells"]]
    submit(course, "merged", {FILE: {"cells": merged}}, NAME)
    submit(course, "one missing", others | {"notes.txt": "Sorry."}, NAME)
    submit(course, "one broken", others | {FILE: "{"}, NAME)
    submit(course, "one mistake", others | {FILE: filled(right, sigmoid=WRONG)}, NAME)
    submit(
        course, "two versions", {"a.ipynb": right, "b.ipynb": filled(right, sigmoid=WRONG)}, NAME
    )
    submit(course, "with the blank", {FILE: assignment.masters[2].released, "b.ipynb": right}, NAME)
    submit(course, "nothing", {}, NAME)

    def submitted_files():
        return {p: p.read_bytes() for p in (course.root / "submitted").rglob("*") if p.is_file()}

    before, rows = submitted_files(), grade(course, assignment=NAME)
    assert submitted_files() == before
    return rows


def lost(kit, student, notebook=NOTEBOOK):
    found = items(kit[0], student, NAME).values()
    return {i.title: i for i in found if i.score != i.points and notebook in (i.notebook, None)}


@pytest.mark.parametrize("student", DAMAGED)
def test_a_damaged_file_is_graded(kit, graded, student):
    _, state, keeps = DAMAGED[student]
    assert list(lost(kit, student)) == ([] if keeps else ["sigmoid"])
    assert bool(graded[student]["repairs"]) == (state == REPAIRED)


@pytest.mark.parametrize(("number", "name"), list(enumerate(NAMES)))
def test_a_renamed_file_is_matched_by_content(kit, graded, number, name):
    assert not lost(kit, f"renamed {number}")
    assert name in graded[f"renamed {number}"]["repairs"][0]


@pytest.mark.parametrize("student", ["with the blank", "two versions"])
def test_the_better_of_two_files_counts(kit, graded, student):
    assert not lost(kit, student)


def test_notebooks_merged_into_one_file_all_count(graded):
    assert (graded["merged"]["automatic"], graded["merged"]["gaps"]) == (100, [])


@pytest.fixture(scope="module")
def marks(kit, graded):
    return read_marks(kit[0], NAME)


@pytest.mark.parametrize(
    ("student", "kind"),
    [
        *((f"unreadable {number}", kind) for number, kind in enumerate(UNREADABLE.values())),
        ("one broken", "cut short"),
    ],
)
def test_an_unreadable_file_waits_for_a_person_and_is_no_zero(graded, marks, student, kind):
    assert graded[student]["state"] == PERSON and kind in " ".join(graded[student]["problems"])
    assert {m.auto for m in marks[student].cells if m.notebook == NOTEBOOK} == {None}


def test_the_notebooks_beside_an_unreadable_one_keep_their_marks(marks):
    assert sum(mark.auto or 0 for mark in marks["one broken"].cells) == 60


def test_an_empty_folder_is_missing_and_has_no_marks(graded, marks):
    assert graded["nothing"]["state"] == "missing" and "nothing" not in marks


def test_students_who_need_attention_are_listed_first(graded):
    assert [row["state"] for row in graded.values()][:9] == [PERSON] * 8 + ["missing"]


def test_a_library_that_the_grader_lacks_is_named(graded):
    assert "from rare import expit" in graded["library"]["problems"][0]


def test_a_complete_right_submission_gets_full_marks(graded):
    assert (graded["whole"]["state"], graded["whole"]["automatic"]) == (GRADED, 100)


def test_a_missing_notebook_costs_nothing_later(graded):
    assert (graded["one missing"]["automatic"], graded["one missing"]["gaps"]) == (60, [NOTEBOOK])


def test_one_mistake_costs_nothing_later(kit, graded):
    [item] = lost(kit, "one mistake", None).values()
    assert item.title == "sigmoid" and item.mistake and 0 < item.score < item.points


def test_an_answer_that_relies_on_its_wrong_helper_keeps_its_marks(kit, graded):
    assert list(lost(kit, "wrong helper")) == ["sigmoid"]


@pytest.mark.parametrize(
    "student",
    [
        *(f"scratch {name}" for name in HARMLESS),
        "timed",
        "noisy",
        "name reused",
        "reused at once",
        "unclosed",
        "experiment",
        "in the set-up",
        "from an example",
    ],
)
def test_trouble_outside_a_function_costs_nothing(kit, graded, student):
    assert not lost(kit, student)


@pytest.mark.parametrize(
    ("student", "reason"),
    [
        *((f"fatal {name}", reason) for name, reason in FATAL.items()),
        ("syntax error", "SyntaxError"),
    ],
)
def test_trouble_inside_a_function_costs_that_exercise_and_is_explained(
    kit, graded, student, reason
):
    assert list(lost(kit, student)) == ["sigmoid"]
    assert (lost(kit, student)["sigmoid"].score == 0) == (student != "syntax error")
    assert reason in (kit[0].folder("feedback", NAME, student) / f"{NOTEBOOK}.html").read_text()


@pytest.mark.parametrize("student", ["always equal", "patched", "forged", "typed in"])
def test_cheating_earns_nothing(kit, graded, student):
    assert lost(kit, student)["sigmoid"].score == 0


def test_feedback_shows_what_a_function_saw_of_visible_cases_only(kit, graded):
    course, assignment, *_ = kit
    key = suite_of(assignment).key("sigmoid", course.settings.seed)
    page = (course.folder("feedback", NAME, "spy") / f"{NOTEBOOK}.html").read_text()
    hidden = [deserialize(case.calls[0])[0] for case in key.cases if case.hidden]
    digits = [
        f"{abs(x):.8f}"[:6] for each in hidden for x in getattr(each, "flat", [each]) if x % 1
    ]
    assert "SEEN" in page and digits
    assert not any(number in page for number in digits)


@pytest.fixture(scope="module")
def launcher(kit):
    prepare(kit[1])
    with ForkServer(modules_of(kit[1])) as server:
        yield Launcher.of(server, kit[0].settings)


ACCIDENTS = st.tuples(
    st.sampled_from(["delete", "duplicate", "move", "strip", "strip all", "shuffle"]),
    st.integers(0, 200),
    st.integers(0, 200),
)


@hypothesis_settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(accidents=st.lists(ACCIDENTS, min_size=1, max_size=12), order=st.randoms())
def test_no_accident_to_its_cells_changes_a_right_notebooks_mark(kit, launcher, accidents, order):
    _, assignment, _, right = kit
    cells = copy.deepcopy(right["cells"])
    answers = {cell.worked for cell in assignment.masters[2].cells if cell.is_answer}
    for accident, which, where in accidents:
        cell = cells[which := which % len(cells)]
        if accident == "move" or (accident == "delete" and cell["source"] not in answers):
            del cells[which]
        if accident in ("duplicate", "move"):
            cells.insert(where % (len(cells) + 1), dict(cell))
        if accident == "shuffle":
            order.shuffle(cells)
        for each in {"strip": [cell], "strip all": cells}.get(accident, []):
            each.update(metadata={}, id="lost")
    submission = Submission("s", {FILE: json.dumps({"cells": cells}).encode()})
    assert grade_submission(launcher, assignment, submission).result.score == 40
