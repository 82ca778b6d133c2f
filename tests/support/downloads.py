"""Downloads and sheets as Canvas, Moodle and Blackboard write them, for a sample class."""

import csv
import io
import json
import zipfile
from dataclasses import dataclass, field
from datetime import datetime

from autograder.gradebook.database import open_gradebook

ON_TIME = datetime(2026, 10, 5, 18, 30)
DUE = datetime(2026, 10, 5, 23, 59, 59)
RULES = """
[late.tiny]
due = 2026-10-05 23:59:59
timezone = "America/New_York"
grace_minutes = 15
percent_per_day = 10
"""


@dataclass
class Sample:
    number: int
    first: str
    last: str
    files: dict = field(default_factory=dict)
    time: datetime = ON_TIME
    mark: str = ""  # already in the sheet

    @property
    def login(self):
        return f"s_{self.number}"

    @property
    def email(self):
        return f"{self.login}@example.edu"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content) if isinstance(content, dict) else content)
    return data.getvalue()


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def rows_of(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **options))


class Canvas:
    column = 6

    def id(self, sample):
        return str(sample.number)

    def files(self, sample):
        name = "".join(filter(str.isalpha, sample.last + sample.first)).lower()
        start = f"{name}{'_LATE' * (sample.time > DUE)}_{sample.number}"
        serial = f"{sample.time:%d%H%M}{sample.number}"
        return {f"{start}_{serial}_{name}": content for name, content in sample.files.items()}

    def sheet(self, samples):
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (7)", "Tiny (8)"]
        return [
            [*header, "Tiny Current Score"],
            ["", "", "", "", "", "", "Manual Posting", ""],
            ["    Points Possible", "", "", "", "", "5.00", "10.00", "(read only)"],
            *(
                [f"{s.last}, {s.first}", self.id(s), f"00{s.number}9", s.login, "A", "4.50"]
                + [s.mark, ""]
                for s in samples
            ),
        ]


class Moodle:
    column = 4

    def __init__(self, separator="/", offset=5000):
        self.separator, self.offset = separator, offset

    def id(self, sample):
        return sample.email

    def files(self, sample):
        start = f"{sample.first} {sample.last}_{self.offset + sample.number}_assignsubmission_file"
        return {start + self.separator + name: content for name, content in sample.files.items()}

    def sheet(self, samples):
        header = (
            "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed"
        )
        header += ",Last modified (submission),Last modified (grade),Feedback comments"
        rows = [header.split(",")]
        for s in samples:
            status = "Submitted for grading" + " - 2 hours late" * (s.time > DUE)
            time = f"{s.time:%A}, {s.time.day} {s.time:%B %Y, %I:%M %p}"
            status, time = (status, time) if s.files else ("No submission", "-")
            who = [f"Participant {self.offset + s.number}", f"{s.first} {s.last}", s.email]
            rows.append([*who, status, s.mark, "10.00", "Yes", time, "-", 'Said "hi",\nthen left'])
        return rows


class Blackboard:
    column = 5

    def id(self, sample):
        return sample.login

    def files(self, sample):
        start = f"Tiny_sums_{sample.login}_attempt_{sample.time:%Y-%m-%d-%H-%M-%S}"
        receipt = f"Name: {sample.first} {sample.last} ({sample.login})\nAssignment: Tiny_sums\n"
        files = {f"{start}_{name}": content for name, content in sample.files.items()}
        return files and files | {f"{start}.txt": receipt}

    def sheet(self, samples):
        header = ["Last Name", "First Name", "Username", "Student ID"]
        return [
            [*header, "Total [Total Pts: up to 15 Score] |1", "Tiny [Total Pts: 10 Score] |2"],
            *([s.last, s.first, s.login, "", "4.50", s.mark] for s in samples),
        ]


FORMATS = [Canvas(), Moodle(), Blackboard()]


def download(folder, lms, samples, more=None):
    """Write `download.zip` and `sheet.csv`, and give the arguments of `collect` for them."""
    files = {name: data for sample in samples for name, data in lms.files(sample).items()}
    (folder / "download.zip").write_bytes(zipped(files | (more or {})))
    (folder / "sheet.csv").write_bytes(as_csv(lms.sheet(samples)).encode())
    return "collect", "tiny", "download.zip", "--roster", "sheet.csv"


def name_of(lms):
    return type(lms).__name__


def give_mark(course, student, cell, mark, extra=None):
    """As the formgrader does."""
    with open_gradebook(course) as gradebook:
        grade = gradebook.find_grade(cell, "sums", "tiny", student)
        grade.manual_score, grade.extra_credit = mark, extra
        grade.needs_manual_grade = mark is None and grade.auto_score is None
        gradebook.db.commit()
