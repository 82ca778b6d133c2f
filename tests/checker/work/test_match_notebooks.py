"""Which master each of a student's files belongs to."""

import pytest
from small_masters import code, right, small_master, solved, submitted, without_ids

from autograder.checker.work.match_notebooks import Matcher

SUMS, ROOTS = small_master(), small_master("roots", ["half", "root"])
FILES = {
    "its own name": ("sums.ipynb", solved(SUMS), "sums"),
    "renamed": ("Untitled.ipynb", solved(SUMS), "sums"),
    "in a folder": ("work/final.ipynb", solved(ROOTS), "roots"),
    "named after the other": ("roots.ipynb", solved(SUMS), "sums"),
    "without ids": ("colab.ipynb", without_ids(solved(ROOTS)), "roots"),
    "only the functions": ("a.ipynb", [code(right("half")), code(right("root"))], "roots"),
    "one function, right name": ("roots.ipynb", [code(right("half"))], "roots"),
    "one function, other name": ("a.ipynb", [code(right("half"))], None),
    "unrelated, right name": ("sums.ipynb", [code("print('hello')")], None),
}


def files_of(master, files, look_in_others=True):
    return [each.file for each in Matcher([SUMS, ROOTS], files).versions(master, look_in_others)]


@pytest.mark.parametrize(("file", "cells", "owner"), FILES.values(), ids=FILES)
def test_a_file_belongs_to_the_master_that_its_content_matches(file, cells, owner):
    assert Matcher([SUMS, ROOTS], {file: cells}).owners == {file: owner}


def test_the_same_grade_ids_alone_do_not_match():
    cells = submitted(SUMS, **{each.id: "last_week = 1" for each in SUMS.cells if each.id})
    del cells[5]  # the question, which has no grade_id
    assert Matcher([SUMS, ROOTS], {"sums.ipynb": cells}).owners == {"sums.ipynb": None}


@pytest.mark.parametrize("file", ["sums.ipynb", "roots.ipynb"])
def test_the_name_decides_between_masters_with_the_same_functions(file):
    twins = [SUMS, small_master("roots")]
    cells = [code(right("double")), code(right("square"))]
    assert Matcher(twins, {file: cells}).owners[file] == file.removesuffix(".ipynb")


def test_the_version_with_the_most_answers_comes_first():
    files = {"sums.ipynb": submitted(SUMS, double=right("double")), "copy.ipynb": solved(SUMS)}
    assert files_of(SUMS, files) == ["copy.ipynb", "sums.ipynb"]


def test_of_identical_versions_only_the_one_with_the_right_name_is_kept():
    assert files_of(SUMS, {"a.ipynb": solved(SUMS), "sums.ipynb": solved(SUMS)}) == ["sums.ipynb"]


def test_a_blank_copy_is_not_a_version():
    assert files_of(SUMS, {"sums.ipynb": submitted(SUMS), "a.ipynb": solved(SUMS)}) == ["a.ipynb"]


@pytest.mark.parametrize(("look_in_others", "expected"), [(True, ["sums.ipynb"]), (False, [])])
def test_a_notebook_pasted_into_another_is_found_on_request(look_in_others, expected):
    files = {"sums.ipynb": solved(SUMS) + solved(ROOTS)}
    assert files_of(ROOTS, files, look_in_others) == expected
