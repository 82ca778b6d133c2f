"""`hand_in`, run as a student runs it: in a copy of a release, with no `autograder` to import."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from learner import (
    ARRAYS,
    SLOPES,
    add_after,
    autograder,
    blank_edition,
    cell,
    editing,
    snapshot,
    solve,
    type_in,
    written_question,
)
from nbformat.v4 import new_code_cell, new_output

ZIP = "primers-hand-in.zip"
KERNEL = """
import json, sys
sys.modules["autograder"] = None
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
shell = InteractiveShell.instance()
with capture_output() as seen:
    for source in ["from checker import hand_in", *sys.argv[1:]]:
        shell.run_cell(source).raise_error()
print(json.dumps(seen.outputs[-1].data))
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return blank_edition(tmp_path_factory.mktemp("course")).parent


@pytest.fixture
def folder(course, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    return shutil.copytree(course / "release/primers", tmp_path / "my wörk")


def in_kernel(folder, *cells):
    """What the last of these cells shows in the end."""
    command = [sys.executable, "-c", KERNEL, *cells]
    return json.loads(subprocess.check_output(command, cwd=folder))


def packed(folder):
    with zipfile.ZipFile(folder / ZIP) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_finished_work_is_packed_untouched_and_collected(course, folder, tmp_path):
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

    (tmp_path / "download/sample").mkdir(parents=True)
    shutil.copy(folder / ZIP, tmp_path / "download/sample")
    autograder(course, "collect", "primers", str(tmp_path / "download"))
    collected = (course / "submitted/sample/primers").rglob("*.ipynb")
    assert {path.name: path.read_bytes() for path in collected} == packed(folder)


def test_each_kind_of_trouble_is_named(course, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    course = shutil.copytree(course, tmp_path / "course")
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

    shown = in_kernel(folder, leftover, unsaved, "hand_in()")

    said = shown["text/plain"]
    assert f"`{ARRAYS}` cannot be read as a notebook" in said
    assert "✗ slope_between: the fraction is upside down" in said
    assert "NameError: name 'twice' is not defined" in said
    assert said.count("It passed when you last checked it, but not from a fresh start") == 1
    assert "✗ descend: the version that you last ran is not the one in the saved file" in said
    assert said.count("the version that you last ran") == 1
    assert "○ descend: no answer in the saved file" in said
    assert "The cell that begins `print('<b>', gone)` fails on a fresh start. NameError" in said
    assert "Written question 2: no answer" in said and "Written question 1" not in said
    assert "0 of 9 exercises pass" in said
    assert "<b>'" not in shown["text/html"] and "&lt;b&gt;" in shown["text/html"]
    assert list(packed(folder)) == [SLOPES]


def test_a_renamed_copy_is_found_and_a_crash_is_placed(folder):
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
