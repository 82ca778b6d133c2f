"""Leads on copying, as a page and as a summary for the terminal."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path

from autograder.assignment.load import load_assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.files import write_file
from autograder.gradebook.database import read_marks
from autograder.reports.class_report import SIMILAR, private_findings
from autograder.reports.templating import render
from autograder.reports.wording import count
from autograder.similarity.compare_class import Findings
from autograder.submissions.archive import printable

LISTED, TITLES = 20, 3  # in the terminal


def write_similar_page(course: Course, assignment: str) -> tuple[Findings, dict[str, str], Path]:
    """The findings, the students' names, and where the page is."""
    loaded = load_assignment(course, assignment)
    name = loaded.name
    if not course.students("submitted", name):
        raise UserError(
            f"There are no submissions in {course.folder('submitted', name, '*')}. "
            "Run `autograder collect` first."
        )
    findings = private_findings(course, loaded)
    students = [student for lead in findings.leads for student in lead.students]
    marks = read_marks(course, name, students) if students else {}
    names = {student: own.full_name for student, own in marks.items()}
    page = render(
        "similar.html", assignment=name, findings=findings, names=names, now=datetime.now()
    )
    path = course.root / SIMILAR / f"{name}.html"
    write_file(path, page)
    return findings, names, path


def summary(findings: Findings, names: Mapping[str, str], path: Path) -> Iterator[str]:
    leads = findings.leads
    found = count(len(leads), "lead") if leads else "no leads"
    yield f"Compared {count(findings.compared, 'submission')}: {found}."
    for number, lead in enumerate(leads[:LISTED], 1):
        labels = ((s, lead.groups.get(s) or names.get(s)) for s in lead.students)
        who = ", ".join(f"{label} ({student})" if label else student for student, label in labels)
        where = ", ".join(lead.titles[:TITLES])
        more = f" and {len(lead.titles) - TITLES} more" if len(lead.titles) > TITLES else ""
        yield printable(f"{number:3}. {who}: score {lead.score}")
        yield printable(f"     Same {', '.join(lead.kinds)} in: {where}{more}")
    if len(leads) > LISTED:
        yield f"The page has {len(leads) - LISTED} more."
    if findings.left_out:
        yield printable(f"No work could be read from: {', '.join(findings.left_out)}.")
    if leads:
        yield "These are leads, not proof, and they change no mark."
        yield f"See them side by side in a browser: {path}"
