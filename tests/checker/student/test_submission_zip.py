"""`hand_in` never overwrites the last copy of any work."""

import json

import pytest
from courses import RIGHT, cell, filled, tiny_cells, tiny_course, write_master

from autograder.assignment.load import load_assignment
from autograder.checker.student.submission_zip import pack


@pytest.fixture(scope="module")
def masters(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    course = tiny_course(root)
    write_master(root, [tiny_cells()[0], cell("written", "essay", "Model.", 1)], notebook="words")
    return load_assignment(course, "tiny").masters


def files(masters, **changes):
    answers = RIGHT | {"essay": "Words."} | changes
    notebooks = {f"{m.name}.ipynb": json.dumps(filled(m.released, **answers)) for m in masters}
    return {name: text.encode() for name, text in notebooks.items()} | {"mine.py": b"K = 1"}


@pytest.mark.parametrize("lost", ["words.ipynb", "mine.py", "square"])
def test_a_zip_with_work_that_the_new_one_lacks_is_kept(masters, tmp_path, lost):
    path = tmp_path / "tiny-hand-in.zip"
    pack(path, files(masters), masters)
    old = path.read_bytes()
    new = files(masters, **{lost: ""})
    new.pop(lost, None)

    said = pack(path, new, masters)

    (kept,) = tmp_path.glob("*/*.zip")
    assert kept.read_bytes() == old != path.read_bytes()
    assert kept.name in said and f"`{lost}`" in said


def test_a_zip_is_replaced_when_work_was_only_added(masters, tmp_path):
    path = tmp_path / "tiny-hand-in.zip"
    pack(path, files(masters, square=""), masters)
    assert not pack(path, files(masters, essay="Words. More words."), masters)
    assert list(tmp_path.iterdir()) == [path]


def test_a_kept_zip_is_never_overwritten(masters, tmp_path):
    path = tmp_path / "tiny-hand-in.zip"
    for damaged in (b"one", b"two"):
        path.write_bytes(damaged)
        pack(path, files(masters), masters)
    assert {kept.read_bytes() for kept in tmp_path.glob("*/*.zip")} == {b"one", b"two"}
