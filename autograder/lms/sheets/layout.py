"""Which LMS wrote a sheet, where its header is, and what its columns hold."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from autograder.lms.sheets.dates import read_time
from autograder.lms.sheets.table import Row, number

Lms = Literal["Canvas", "Moodle", "Blackboard", "plain"]
CANVAS_COLUMN = re.compile(r"(.*)[(（]\d+[)）]", re.DOTALL)
BLACKBOARD_COLUMN = re.compile(r"(.*?)(?:\[([^\[\]]*)\])? *\| *\d+", re.DOTALL)
PARTICIPANT = re.compile(r"(\D+)(\d+)")
# Headers, as `squash` leaves them. The first of these that a plain sheet has names its students.
IDS = ("id", "studentid", "username", "userid", "login", "sisloginid", "sisuserid", "idnumber")
EMAILS = ("emailaddress", "email")


@dataclass(frozen=True)
class Layout:
    lms: Lms
    key: int  # what the LMS calls the student in its download
    ids: tuple[int, ...]  # other names for them
    email: int | None = None
    name: int | None = None
    first_name: int | None = None
    last_name: int | None = None
    grade: int | None = None  # these four are Moodle's, whose sheet is for one assignment
    maximum: int | None = None
    status: int | None = None
    handed_in: int | None = None
    groups: tuple[int, ...] = ()  # the columns that may name a student's Moodle group


def squash(text: str) -> str:
    return "".join(words(text))


def words(text: str) -> list[str]:
    """Runs of letters, digits and marks. A pattern's `\\w` would cut a word at each vowel sign."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()


def recognise(header: Row, body: Sequence[Row]) -> Layout | None:
    """The layout, if this row is the header."""
    titles = [squash(title) for title in header.cells]

    def at(*names: str) -> int | None:
        return next((titles.index(name) for name in names if name in titles), None)

    ids = tuple(titles.index(name) for name in IDS if name in titles)
    email, name = at(*EMAILS), at("fullname", "student", "name")
    first, last = at("firstname", "givenname"), at("lastname", "surname")
    canvas = "sisloginid" in titles or any(map(CANVAS_COLUMN.fullmatch, header.cells))
    if canvas and (key := at("id")) is not None and any(row[key][:1].isdigit() for row in body):
        return Layout("Canvas", key, ids, email, name or 0)
    if (key := at("identifier")) is not None and "status" in titles:
        grade, most = at("grade", "mark"), at("maximumgrade", "maximummark")
        times = at("status"), at("lastmodifiedsubmission")
        groups = tuple(index for index, title in enumerate(titles) if title == "group")
        return Layout("Moodle", key, ids, email, name, first, last, grade, most, *times, groups)
    if len(titles) > 3 and any(map(BLACKBOARD_COLUMN.fullmatch, header.cells)):
        if (key := at("username")) is not None:
            return Layout("Blackboard", key, ids, email, name, first, last)
        return Layout("Blackboard", 2, (), first_name=1, last_name=0)  # in another language
    if translated := _translated_moodle(header, body):
        return translated
    key = ids[0] if ids else email
    return None if key is None else Layout("plain", key, ids, email, name, first, last)


def _translated_moodle(header: Row, body: Sequence[Row]) -> Layout | None:
    """Its headers could be in any language, so its columns are known by what they hold."""
    if len(header.cells) < 6 or PARTICIPANT.fullmatch(header[0]):
        return None
    found = [PARTICIPANT.fullmatch(row[0]) for row in body]
    if not all(found) or len({match[1] for match in found if match}) != 1:
        return None
    columns = [{row[column] for row in body} for column in range(len(header.cells))]
    constant = [len(cells) == 1 and bool(number(min(cells))) for cells in columns]
    if not any(constant):
        return None
    # The maximum is the last number that all rows share; the grade comes just before it.
    most = max(column for column, same in enumerate(constant) if same)
    email = next((c for c in range(most) if any("@" in cell for cell in columns[c])), None)
    time = next((c for c in range(most, len(columns)) if any(map(read_time, columns[c]))), None)
    if time is None:
        return None
    groups = tuple(range(2, most - 1))
    return Layout("Moodle", 0, (), email, 1, None, None, most - 1, most, None, time, groups)
