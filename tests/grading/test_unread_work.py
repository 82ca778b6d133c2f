"""Work may be in a file that the grader cannot read, beside a notebook that it can."""

import gzip
import json

import pytest
from courses import RIGHT, filled, grade, items, mark_by_hand, released, submit, tiny_course
from downloads import zipped
from marked_classes import copy_of

SCRIPT = f"{RIGHT['double']}\n{RIGHT['square']}"
WRONG = "def square(x):\n    return x + x"
HELD = {
    "cut short": "sums.ipynb",
    "cut beside blank": "sums (1).ipynb",
    "cut and renamed": "final.ipynb",
    "conflict": "sums.ipynb",
    "empty": "sums.ipynb",
    "script": "sums.py",
    "code as text": "code.txt",
    "zip": "final.zip",
    "tar": "final.tar.gz",
    "rar": "final.rar",
    "gzip with no ending": "final",
    "renamed zip": "final.dat",
    "archive in a zip": "all.zip",
    "pdf beside blank": "work.pdf",
    "pdf beside old": "sums.pdf",
}
NOT_HELD = {
    "stale": 8,
    "old archive": 8,
    "printout": 3,
    "report": 3,
    "exported": 3,
    "other script": 3,
}
WAITING = {"text": "answers.txt", "photo": "IMG_1.jpg", "form": "README.md", "cut": "b.ipynb"}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = tiny_course(tmp_path_factory.mktemp("unread"))
    (course.root / "source/tiny/README.md").write_text("Read me.\n")
    blank = released(course)["sums"]
    right, early = filled(blank, **RIGHT), filled(blank, **RIGHT | {"square": WRONG})
    text = json.dumps(right, indent=1)
    silent = filled(blank, double=RIGHT["double"], square=RIGHT["square"])
    writes = filled(silent, double=f"{RIGHT['double']}\nopen('log.txt', 'w').close()")
    students = {
        "cut short": {"sums.ipynb": text[:-200], "sums-old.ipynb": early},
        "cut beside blank": {"sums (1).ipynb": text[:-200], "sums.ipynb": blank},
        "cut and renamed": {"final.ipynb": text[:20], "sums.ipynb": early},
        "conflict": {"sums.ipynb": f"<<<<<<< HEAD\n{text}", "sums-Copy1.ipynb": early},
        "empty": {"sums.ipynb": "", "sums-old.ipynb": early},
        "script": {"sums.py": SCRIPT, "sums.ipynb": blank},
        "code as text": {"code.txt": SCRIPT, "sums.ipynb": early},
        "zip": {"final.zip": "PK", "sums.ipynb": early},
        "tar": {"final.tar.gz": gzip.compress(text.encode()), "sums.ipynb": early},
        "rar": {"final.rar": b"Rar!\x1a\x07", "sums.ipynb": early},
        "gzip with no ending": {"final": gzip.compress(text.encode()), "sums.ipynb": early},
        "renamed zip": {"final.dat": zipped({"sums.ipynb": text}), "sums.ipynb": early},
        "archive in a zip": {"all.zip": zipped({"final.7z": "7z"}), "sums.ipynb": early},
        "old archive": {"old.tgz": gzip.compress(b"old"), "sums.ipynb": right},
        "pdf beside blank": {"work.pdf": "%PDF", "sums.ipynb": blank},
        "pdf beside old": {"sums.pdf": "%PDF", "sums-old.ipynb": early},
        "stale": {"sums-old.ipynb": text[:-200], "sums.ipynb": right},
        "printout": {"sums.pdf": "%PDF", "sums.ipynb": early},
        "report": {"report.docx": "PK", "sums.ipynb": early},
        "exported": {"sums.py": f"{RIGHT['double']}\n# In[2]:\n{WRONG}", "sums.ipynb": early},
        "other script": {"plot.py": "def draw(): pass", "Untitled.ipynb": "", "sums.ipynb": early},
        "text": {"answers.txt": "Because of signs.", "sums.ipynb": silent},
        "photo": {"IMG_1.jpg": b"\xff\xd8\0", "sums.ipynb": silent},
        "form": {"README.md": "Read me.\nBecause.", "sums.ipynb": silent},
        "cut": {"b.ipynb": text[:-200], "sums.ipynb": silent},
        "none": {"README.md": "Read me.\r\n", "log.txt": "1", ".env": "A=1", "sums.ipynb": writes},
    }
    for student, files in students.items():
        submit(course, student, files)
    return course, grade(course)


@pytest.mark.parametrize(("student", "file"), HELD.items())
def test_lost_marks_are_held_and_the_file_is_named(graded, student, file):
    row = graded[1][student]
    assert (row["state"], row["final"]) == ("needs a person", None)
    assert len(row["problems"]) == 1 and f"`{file}` is " in row["problems"][0]


@pytest.mark.parametrize(("student", "score"), NOT_HELD.items())
def test_a_file_that_cannot_add_marks_holds_nobody(graded, student, score):
    assert (graded[1][student]["automatic"], graded[1][student]["problems"]) == (score, [])


def test_marking_the_written_answer_does_not_release_the_early_copys_mark(graded, tmp_path):
    course = copy_of(graded[0], tmp_path)
    mark_by_hand(course, "cut short", 2)
    assert grade(course, "--student", "cut short")["cut short"]["final"] is None
    mark_by_hand(course, "cut short", 5, "test_square")
    assert grade(course, "--student", "cut short")["cut short"]["final"] == 10


@pytest.mark.parametrize(("student", "file"), WAITING.items())
def test_a_blank_written_answer_beside_a_document_waits(graded, student, file):
    row = graded[1][student]
    assert items(graded[0], student)["why"].status == "to be marked"
    assert (row["automatic"], row["final"]) == (8, None) and file in " ".join(row["repairs"])


def test_the_marker_sees_the_document(graded):
    page = graded[0].folder("autograded", "tiny", "text") / "sums.ipynb"
    assert "Because of signs." in page.read_text()


def test_supplied_files_outputs_and_settings_are_not_documents(graded):
    assert (graded[1]["none"]["final"], graded[1]["none"]["repairs"]) == (8, [])
