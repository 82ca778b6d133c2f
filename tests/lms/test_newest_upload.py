"""Which of two plain uploads counts, when no LMS gives their times."""

import os
from datetime import datetime
from zipfile import ZipInfo

import pytest
from courses import run, tiny_course
from downloads import Canvas, Sample, download, zipped

DATES = {"old": datetime(2024, 10, 1, 9), "new": datetime(2024, 10, 1, 10)}


@pytest.fixture
def course(tmp_path):
    return tiny_course(tmp_path)


def dated_zip(path, age):
    path.write_bytes(zipped({ZipInfo("ann/sums.ipynb", DATES[age].timetuple()[:6]): age}))


def own_zip(path, age):
    own = zipped({ZipInfo("sums.ipynb", DATES[age].timetuple()[:6]): age})
    path.write_bytes(zipped({"ann.zip": own}))


def undated_zip(path, age):
    path.write_bytes(zipped({ZipInfo("ann/sums.ipynb"): age}))


def copied_folder(path, age):
    (path / "ann").mkdir(parents=True)
    (path / "ann/sums.ipynb").write_text(age)


def dated_folder(path, age):
    copied_folder(path, age)
    os.utime(path / "ann/sums.ipynb", (DATES[age].timestamp(),) * 2)


def collect_in_turn(course, make, order):
    for age in DATES:
        make(course.root / age, age)
    return [run(course, "collect", "tiny", age) for age in order.split()]


def counted(course, student="ann"):
    return (course.folder("submitted", "tiny", student) / "sums.ipynb").read_text()


@pytest.mark.parametrize("make", [dated_zip, own_zip, dated_folder])
@pytest.mark.parametrize("order", ["new old", "new old new", "old new", "old new old"])
def test_the_newer_work_counts_in_any_order(course, make, order):
    said = collect_in_turn(course, make, order)
    assert counted(course) == "new" and "No date shows" not in "".join(said)
    assert [p.read_text() for p in course.root.glob("earlier*/tiny/ann/*/*.ipynb")] == ["old"]


@pytest.mark.parametrize("make", [undated_zip, copied_folder])
def test_without_dates_the_last_collected_counts_and_the_instructor_is_told(course, make):
    said = collect_in_turn(course, make, "new old new")
    assert counted(course) == "new"
    assert all("No date shows which is newer" in each for each in said[1:])


def test_work_that_returns_keeps_the_instructors_fixes(course):
    collect_in_turn(course, undated_zip, "new")
    (course.folder("submitted", "tiny", "ann") / "sums.ipynb").write_text("fixed")
    collect_in_turn(course, undated_zip, "old new")
    assert counted(course) == "fixed"


def test_the_same_lms_download_does_not_undo_work_that_came_another_way(course):
    arguments = download(course.root, Canvas(), [Sample(1, "Ann", "S", {"sums.ipynb": "lms"})])
    run(course, *arguments)
    (course.root / "mail.zip").write_bytes(zipped({"1/sums.ipynb": "mail"}))
    run(course, "collect", "tiny", "mail.zip")
    assert "1 set aside" in run(course, *arguments)
    assert counted(course, "1") == "mail"
