"""A change to the checker's code changes one text file, which git stores once."""

import os
import shutil
import subprocess
import sys

import pytest
from learner import ROOT, snapshot

COMMENT = "# A new comment in the checker."


def named(name, course):
    return {p.relative_to(course): data for p, data in snapshot(course).items() if p.name == name}


@pytest.fixture(scope="module")
def rebuilt(built_primers, tmp_path_factory):
    """A copy of the course, rebuilt by a copy of the engine with one changed checker module."""
    root = tmp_path_factory.mktemp("changed")
    course = shutil.copytree(built_primers, root / "course")
    for package in ("autograder", "suites"):
        shutil.copytree(ROOT / package, root / package)
    with (root / "autograder/checker/compare.py").open("a") as module:
        print(COMMENT, file=module)
    command = [sys.executable, "-m", "autograder", "build"]
    subprocess.run(command, cwd=course, env=os.environ | {"PYTHONPATH": str(root)}, check=True)
    return course


def test_a_change_to_a_checker_module_leaves_every_zip_as_it_was(built_primers, rebuilt):
    before = named("checker.zip", built_primers)
    assert {path.parts[0] for path in before} == {"source", "release", "notebooks"}
    assert named("checker.zip", rebuilt) == before


def test_the_change_reaches_every_checker_py_and_they_stay_identical(rebuilt):
    (content,) = set(named("checker.py", rebuilt).values())
    assert COMMENT.encode() in content


def test_all_checker_py_files_of_the_repository_are_one_blob():
    folders = [ROOT / name for name in ("source", "release", "notebooks")]
    copies = [path.read_bytes() for folder in folders for path in folder.rglob("checker.py")]
    assert len(copies) > len(folders) and len(set(copies)) == 1
