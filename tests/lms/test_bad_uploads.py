"""Bad files hold only their own student, and a bad download changes nothing."""

import stat
import struct
import zipfile

import pytest
from collecting import LATER, ann, collect_files, files, folder
from courses import run, submit, tiny_course
from downloads import (
    Canvas,
    Sample,
    download,
    zipped,
)

from autograder.errors import UserError
from autograder.gradebook.receipt import read_receipt
from autograder.submissions import archive
from autograder.submissions.submission_files import HOLD_FILE, read_submission


@pytest.fixture
def course(tmp_path):
    return tiny_course(tmp_path)


def test_a_student_cannot_supply_the_graders_own_files(course):
    forged = dict.fromkeys(["timestamp.txt", "TIMESTAMP.TXT.", HOLD_FILE, ".receipt.json"], "2020")
    own_zip = zipped({f"w/{name}": data for name, data in (forged | {"sums.ipynb": "a"}).items()})
    sample = Sample(1, "Ann", "Sample", forged | {"w.zip": own_zip}, time=LATER)
    run(course, *download(course.root, Canvas(), [sample]))
    assert not {"timestamp.txt", HOLD_FILE.lower()} & {
        path.name.lower() for path in folder(course, "1").iterdir()
    }
    assert read_receipt(folder(course, "1")).late and files(course, "1")["sums.ipynb"] == b"a"


def test_names_that_clash_or_are_too_long_lose_nothing(course):
    contents = {
        "a": "1",
        "sums.ipynb": "0",
        "a/b": "2",
        "A.txt": "3",
        "a.txt": "4",
        "é" * 300: "5",
        "d/" * 40 + "e": "6",
    }
    collect_files(course, {"ann.zip": zipped(contents)})
    assert sorted(files(course, "ann").values()) == [b"0", b"1", b"2", b"3", b"4", b"5", b"6"]


def claiming(size):
    """A zip whose one file says that it has this size."""
    data = bytearray(zipped({"sums.ipynb": "x" * 1000}))
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, size)
    return bytes(data)


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else {"sums.ipynb": "x"})


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: zipped({"../../outside.txt": "x"}), "leaves its folder"),
        (lambda: zipped({"..\\outside.txt": "x"}), "leaves its folder"),
        (lambda: zipped({"C:/outside.txt": "x"}), "leaves its folder"),
        (lambda: claiming(2**30), "more than 250 MB"),
        (lambda: claiming(10), "is damaged"),
        (lambda: zipped({f"{n}.ipynb": "" for n in range(2001)}), "more than 2,000 files"),
        (lambda: nested(4), "nested more than 3 deep"),
        (lambda: zipped({"sums.ipynb": "x"}, zipfile.ZIP_BZIP2), "unusual method"),
        (lambda: zipped({"sums.ipynb": "x"})[:40], "is not a zip"),
    ],
    ids=["up", "backslash", "drive", "huge", "wrong size", "many", "nested", "bzip2", "cut short"],
)
def test_a_students_own_bad_zip_holds_only_them(course, make, reason):
    data = make()
    samples = [ann(), Sample(2, "Bo", "Sample", {"work.zip": data})]
    said = run(course, *download(course.root, Canvas(), samples))
    assert "Held for review (1)" in said and reason in said
    assert reason in read_submission("2", folder(course, "2")).held
    assert (folder(course, "2") / "work.zip").read_bytes() == data
    assert files(course, "1") == {"sums.ipynb": b"first"}
    assert not list(course.root.rglob("outside.txt"))


def test_links_are_listed_and_never_followed(course):
    link = zipfile.ZipInfo("answers.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    own = course.root / "class/ann"
    own.mkdir(parents=True)
    (own / "work.zip").write_bytes(zipped({link: "../../source", "sums.ipynb": "a"}))
    (own / "source").symlink_to(course.root / "source")
    assert "Files not placed (2)" in run(course, "collect", "tiny", "class")
    assert files(course, "ann") == {"sums.ipynb": b"a"}


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (zipped({"ann/sums.ipynb": "a", "../b": ""}), "leaves its folder"),
        (zipped(dict.fromkeys("abcd", "")), "more than 3 files"),
        (b"<html>Log in</html>", "is not a zip"),
        (zipped({}), "holds no files"),
    ],
    ids=["path", "count", "page", "empty"],
)
def test_a_bad_download_is_refused_before_anything_is_written(course, monkeypatch, data, reason):
    monkeypatch.setattr(archive, "MAX_ENTRIES", 3)
    (course.root / "download.zip").write_bytes(data)
    with pytest.raises(UserError, match=f"download.zip .*{reason}"):
        run(course, "collect", "tiny", "download.zip")
    assert not (course.root / "submitted").exists()


def test_the_courses_own_folder_is_not_collected(course):
    submit(course, "ann", {"sums.ipynb": "a"})
    with pytest.raises(UserError, match="need no collecting"):
        run(course, "collect", "tiny", "submitted")
