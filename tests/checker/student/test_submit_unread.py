"""`hand_in` names and packs a file that may hold work, although it is not a readable notebook."""

import shutil
import zipfile

import pytest
from learner import ANSWER, ARRAYS, SLOPES, solve
from student_kernel import last_output


@pytest.fixture(scope="module")
def packed(built_primers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unread") / "primers"
    shutil.copytree(built_primers / "release/primers", folder)
    shutil.copy(folder / ARRAYS, folder / ARRAYS.replace(".ipynb", "-Copy1.ipynb"))
    solve(folder / ARRAYS)
    (folder / ARRAYS).write_bytes((folder / ARRAYS).read_bytes()[:-300])
    (folder / "mine.py").write_text(ANSWER)
    (folder / "taxes.py").write_text("def owed(): pass")
    (folder / "diary.ipynb").write_text('{"cells": [')
    said = last_output(folder, "from checker import hand_in", "hand_in()")["text/plain"]
    with zipfile.ZipFile(folder / "primers-hand-in.zip") as archive:
        return folder, said, {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("file", [ARRAYS, "mine.py"])
def test_it_is_named_and_packed(packed, file):
    folder, said, files = packed
    assert f"! `{file}` is " in said and (folder / file).read_bytes() in files.values()


def test_files_of_other_work_stay_out(packed):
    assert set(packed[2]) == {ARRAYS, f"unreadable {ARRAYS}", SLOPES, "mine.py"}
