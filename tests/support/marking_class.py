"""A small class with a marking guide, and a marker who needs no browser."""

import itertools
import json
import re
from dataclasses import replace

from bs4 import BeautifulSoup
from courses import cell, grade, run, submit, tiny_cells, write_master
from exports import final_grades
from marked_classes import work
from pages import HOSTILE_MARKDOWN, png

from autograder.course import Course
from autograder.gradebook.autograded_folder import read_result, write_result
from autograder.gradebook.database import read_marks, save_students

GUIDE = """A product of equal signs is positive.

**Marking guide**

- 1 point: the signs are equal.
- 1 point: zero is not negative.

Take off half a point if it gives no example."""
SIGNS, ZERO, NO_EXAMPLE = "the-signs-are", "zero-is-not", "it-gives-no"
STUDENTS = {
    "zo3141": ("Zoë", "Quillfeather"),
    "ib2718": ("Ibrahim", "Vantongeren"),
    "ph1618": ("Philippa", "Oyelaran"),
}
HELD = "import not_installed_here\ndef square(x):\n    return not_installed_here.square(x)"
CLOCK = itertools.count(1000)


def write_guide(root, guide=GUIDE, points=2):
    write_master(root, [*tiny_cells()[:-1], cell("written", "why", guide, points)])


def graded_class(root):
    """Each has 3 points for `double`. The `square` of the last two is held, and the first has 5."""
    write_guide(root)
    course = Course.open(root)
    named = "By zoe QUILLFEATHER (zo3141), with Ibrahim Vantongeren. Minus times minus is plus."
    named += r" $\text{Quillfeather}$ [My page](https://example.org/quillfeather)"
    submit(course, "zo3141", work(course, why=named) | {"zozo-notes.pdf": b"%PDF"})
    hostile = "\n\n".join(["Hostile. </script><!--<script>", *HOSTILE_MARKDOWN])
    submit(course, "ib2718", work(course, square=HELD, why=hostile))
    submit(course, "ph1618", work(course, square=f"{HELD}  # Philippa's", why="Squares are big."))
    names = {s: {"first_name": first, "last_name": last} for s, (first, last) in STUDENTS.items()}
    save_students(course, names)
    grade(course, "--jobs", "1")
    change_item(course, "ph1618", "why", figures=[png("red")])
    return course


def change_item(course, student, name, **changes):
    result = read_result(course, "tiny", student)
    items = [replace(item, **changes) if item.id == name else item for item in result.items]
    write_result(course, replace(result, items=items))


def page_of(course, marker):
    return course.root / "marking" / "tiny" / "pages" / f"{marker}.html"


def page_data(course, marker):
    source = page_of(course, marker).read_text()
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', source)[1])


def anonymous_ids(course):
    record = json.loads((course.root / "marking/tiny/record.json").read_text())
    return {student: name for name, (_, student) in record["students"].items()}


def whys(course):
    """Each student's manual mark for the written answer."""
    marks = read_marks(course, "tiny").items()
    return {s: c.manual for s, own in marks for c in own.cells if c.id == "why" and c.by_hand}


def comment_of(course, student):
    return read_marks(course, "tiny")[student].comments.get(("sums", "why"))


def finals(course):
    return {student: final.score for student, final in final_grades(course, "tiny").items()}


def feedback_text(course, student):
    page = course.folder("feedback", "tiny", student) / "sums.html"
    return " ".join(BeautifulSoup(page.read_text(), "html.parser").main.get_text(" ").split())


def import_files(course, *arguments):
    return run(course, "import-marks", "tiny", *arguments)


class Marker:
    """Writes the file that their page, as it is now, would save."""

    def __init__(self, course, name):
        self.course, self.name, self.page = course, name, page_data(course, name)
        self.ids, self.changes = anonymous_ids(course), {}
        self.question = next(each for each in self.page["questions"] if each["name"] == "why")

    def answer(self, student):
        return next(each for each in self.question["answers"] if each["id"] == self.ids[student])

    def mark(self, student, *items, **rest):
        shown = {key: self.answer(student)[key] for key in ("id", "version", "base")}
        return self._change("mark", **shown, items=dict.fromkeys(items, 1), **rest)

    def price(self, name, points, text=None):
        base = next((each["item"] for each in self.question["rubric"] if each["id"] == name), None)
        item = {"text": text or base["text"], "points": points}
        return self._change("item", id=name, base=base, item=item)

    def _change(self, kind, **values):
        change = {"type": kind, "question": "why", "time": next(CLOCK), **values}
        self.changes[kind, values["id"]] = change
        return self

    def save(self, **other):
        path = self.course.root / f"{self.name}-{next(CLOCK)}.json"
        about = {key: self.page[key] for key in ("record", "assignment", "marker")}
        changes = list(self.changes.values())
        path.write_text(json.dumps({"format": "marks-1", **about, "changes": changes} | other))
        return path


def two_markers(course):
    """Each has every answer."""
    run(course, "marking", "tiny", "--marker", "ann", "--marker", "bo", "--by", "none")
    return Marker(course, "ann"), Marker(course, "bo")
