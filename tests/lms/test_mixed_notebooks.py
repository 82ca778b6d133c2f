"""A plain download in which one folder holds several students' copies of a notebook."""

import json

import pytest
from collecting import collect_files
from courses import RIGHT, filled, released, stripped, tiny_course
from downloads import zipped


def collect(tmp_path, names, change=dict):
    course = tiny_course(tmp_path)
    blank = released(course)["sums"]
    files = {
        name: json.dumps(change(filled(blank, **RIGHT | {"why": name})))
        for name in ["ann/sums.ipynb", "bob/sums.ipynb", *(f"{name}.ipynb" for name in names)]
    }
    said = collect_files(course, files)
    return " ".join(said.split()), course.students("submitted", "tiny")


@pytest.mark.parametrize(
    "names",
    [
        ["late/cy", "late/di"],
        ["Monday/sums_cy", "Monday/sums_di"],
        ["late/s1234567", "late/s7654321"],
        ["late/sums", "late/Cy Lee", "late/Di Lee"],
        ["late/sums", "late/cy"],
        ["Monday/sums", "Monday/cy"],
        ["Monday/hw", "Monday/hw cy"],
        ["Monday/sums", "Monday/cy/sums"],
        ["Monday/1", "Monday/2"],
        ["late/sums", "late/sums (1)"],
    ],
)
def test_versions_under_unrelated_names_are_listed_and_not_placed(tmp_path, names):
    said, students = collect(tmp_path, names)
    assert students == ["ann", "bob"] and all(f"{name}.ipynb" in said for name in names)


def test_a_version_in_a_zip_is_noticed(tmp_path):
    course = tiny_course(tmp_path)
    notebook = json.dumps(filled(released(course)["sums"], **RIGHT))
    files = {"Monday/sums.ipynb": notebook, "Monday/cy.zip": zipped({"sums.ipynb": notebook})}
    said = collect_files(course, files | {"ann/sums.ipynb": notebook})
    assert course.students("submitted", "tiny") == ["ann"] and "cy.zip" in said


def test_they_are_recognised_without_their_metadata(tmp_path):
    assert collect(tmp_path, ["late/cy", "late/di"], stripped)[1] == ["ann", "bob"]


@pytest.mark.parametrize(
    "names",
    [
        ["cy/homework", "cy/homework (1)", "cy/homework corrected"],
        ["cy/cy_sums", "cy/final"],
        ["cy/sums", "cy/homework"],
        ["cy/sums", "cy/sums (1)", "cy/old/sums-Copy1", "cy/v2"],
    ],
)
def test_one_students_copies_are_placed(tmp_path, names):
    assert collect(tmp_path, names)[1] == ["ann", "bob", "cy"]
