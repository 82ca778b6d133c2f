"""`hand_in`, run as a student runs it: in a copy of a release, with no `autograder` to import."""

import shutil
import zipfile

import pytest
from learner import (
    ARRAYS,
    SLOPES,
    add_after,
    autograder,
    cell,
    editing,
    snapshot,
    solve,
    type_in,
    written_question,
)
from nbformat.v4 import new_code_cell, new_output
from student_kernel import last_output

ZIP = "primers-hand-in.zip"


@pytest.fixture
def folder(built_primers, tmp_path):
    return shutil.copytree(built_primers / "release/primers", tmp_path / "my wörk")


def in_kernel(folder, *cells):
    return last_output(folder, "from checker import hand_in", *cells)


def packed(folder):
    with zipfile.ZipFile(folder / ZIP) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_finished_work_is_packed_untouched_and_collected(built_primers, folder, tmp_path):
    solve(folder / ARRAYS)
    solve(folder / SLOPES)
    (folder / "notes.txt").write_text("mine")
    for source, tags in {
        "from checker import hand_in\nhand_in()": [],
        "open('notes.txt', 'w').write('overwritten')": [],
        "%matplotlib inline\n%pip --version": [],
        "while True: pass": ["explore"],
    }.items():
        add_after(folder / SLOPES, "progress", new_code_cell(source, metadata={"tags": tags}))
    before = snapshot(folder)

    said = in_kernel(folder, "hand_in()")["text/plain"]

    assert said.endswith(f"✓ Everything passes. Hand in `{ZIP}`, from this folder.")
    assert snapshot(folder) == before | {folder / ZIP: (folder / ZIP).read_bytes()}
    assert packed(folder) == {name: before[folder / name] for name in (ARRAYS, SLOPES)}

    course = shutil.copytree(built_primers, tmp_path / "course")
    (tmp_path / "download/sample").mkdir(parents=True)
    shutil.copy(folder / ZIP, tmp_path / "download/sample")
    autograder(course, "collect", "primers", str(tmp_path / "download"))
    collected = (course / "submitted/sample/primers").rglob("*.ipynb")
    assert {path.name: path.read_bytes() for path in collected} == packed(folder)


@pytest.fixture(scope="module")
def troubled(built_primers, tmp_path_factory):
    """A folder with many kinds of problem, and what `hand_in` shows there."""
    course = shutil.copytree(built_primers, tmp_path_factory.mktemp("troubled") / "course")
    for name in ("blank", "done"):
        add_after(course / "source/primers" / SLOPES, "recap", written_question(name, "Model."))
    autograder(course, "build")
    folder = course / "release/primers"
    (folder / ARRAYS).write_text("<html>not a notebook")
    leftover = "def error_slope(dial, gain, target):\n    return twice(gain * dial - target) * gain"
    type_in(
        folder / SLOPES,
        slope_between="def slope_between(x1, y1, x2, y2):\n    return (x2 - x1) / (y2 - y1)",
        error_slope=leftover,
    )
    type_in(folder / SLOPES, done="YOUR ANSWER HERE\nIt creeps.")
    add_after(folder / SLOPES, "setup", new_code_cell("print('<b>', gone)"))
    with editing(folder / SLOPES) as notebook:
        passed = new_output("display_data", {"text/plain": "✓ error_slope: passed."})
        cell(notebook, "check_error_slope").outputs = [passed]
    unsaved = "def descend(dial, gain, target, rate, steps):\n    return dial"

    return folder, in_kernel(folder, leftover, unsaved, "hand_in()")


PROBLEMS = {
    "damaged file": f"`{ARRAYS}` cannot be read as a notebook",
    "known mistake": "✗ slope_between: the result is upside down",
    "crash": "NameError: name 'twice' is not defined",
    "unsaved": "✗ descend: the version that you last ran is not the one in the saved file",
    "blank": "○ descend: no answer in the saved file",
    "own cell": "The cell that begins `print('<b>', gone)` fails on a fresh start. NameError",
    "total": "0 of 9 exercises pass",
}


@pytest.mark.parametrize("message", PROBLEMS.values(), ids=PROBLEMS)
def test_each_kind_of_problem_is_named(troubled, message):
    assert message in troubled[1]["text/plain"]


@pytest.mark.parametrize(
    "message",
    [
        "It passed when you last checked it, but not from a fresh start",
        "the version that you last ran",
    ],
)
def test_advice_is_given_only_for_the_exercise_that_needs_it(troubled, message):
    assert troubled[1]["text/plain"].count(message) == 1


def test_only_the_blank_written_question_is_named(troubled):
    said = troubled[1]["text/plain"]
    assert "Written question 2: no answer" in said and "Written question 1" not in said


def test_the_students_code_is_escaped(troubled):
    shown = troubled[1]
    assert "<b>'" not in shown["text/html"] and "&lt;b&gt;" in shown["text/html"]


def test_a_damaged_notebook_is_packed_too(troubled):
    assert list(packed(troubled[0])) == [SLOPES, ARRAYS]


def test_a_renamed_copy_is_found_and_a_crash_is_placed(folder, monkeypatch):
    monkeypatch.setenv("COLD_START", "1")  # as on a student's computer
    (folder / ARRAYS).unlink()
    blank = (folder / SLOPES).read_bytes()
    solve(folder / SLOPES)
    add_after(folder / SLOPES, "check_error_slope", new_code_cell("import os; os._exit(1)"))
    copy = (folder / SLOPES).rename(folder / "Copy of slopes (1).ipynb")
    copy.write_bytes(b"\xef\xbb\xbf" + copy.read_bytes())
    (folder / SLOPES).write_bytes(blank)

    said = in_kernel(folder, "hand_in()")["text/plain"]

    assert f"`{ARRAYS}` is not in this folder" in said
    assert "`Copy of slopes (1).ipynb`, saved just now: 2 of 3 pass" in said
    assert f"`{SLOPES}` is another copy, and is left out" in said
    assert "The cell that begins `import os; os._exit(1)` ended Python" in said
    assert "descend: not checked" in said
    assert packed(folder) == {SLOPES: copy.read_bytes()}


def test_an_endless_loop_is_ended_and_the_work_still_packed(folder):
    (folder / ARRAYS).unlink()
    add_after(folder / SLOPES, "title", new_code_cell("import time\nwhile True: time.sleep(1)"))

    said = in_kernel(folder, "hand_in(seconds=2)")["text/plain"]

    assert "was still running after 2 seconds" in said
    assert list(packed(folder)) == [SLOPES]
