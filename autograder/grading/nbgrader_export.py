"""`nbgrader export`, with its own columns and the marks that `autograder export` gives."""

from pathlib import Path
from typing import Any

from nbgrader.plugins import ExportPlugin

from autograder.assignment.load import load_assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.files import write_file
from autograder.gradebook.export_marks import final_marks
from autograder.gradebook.outdated import MISSING
from autograder.reports.csv_file import Value, write_csv

COLUMNS = [
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
]


class SafeCsvExport(ExportPlugin):
    """A CSV file that is safe in a spreadsheet. Unmarked or missing work is blank, never 0."""

    def export(self, gradebook: Any) -> None:
        rows: list[list[Value]] = [[*COLUMNS]]
        try:
            course = Course.of(self.parent.coursedir)
            for assignment in gradebook.assignments:
                if not self.assignment or assignment.name in map(str, self.assignment):
                    rows += self._rows(course, assignment)
        except UserError as error:
            self.parent.fail("%s", error)
        path = Path(self.to or "grades.csv")
        write_file(path, write_csv(rows).encode())
        self.log.info("Exported grades to %s", path)

    def _rows(self, course: Course, assignment: Any) -> list[list[Value]]:
        name, most, wanted = assignment.name, assignment.max_score, set(map(str, self.student))
        try:
            source = load_assignment(course, name)
        except UserError:  # gone from source/, or in another language: its marks stay valid
            source = None
        rows: list[list[Value]] = []
        for student, final in final_marks(course, name, source).items():
            if wanted and student not in wanted:
                continue
            grade, marks = final.grade, final.grade.marks
            scores: list[Value] = [marks.raw_score, grade.penalty, grade.score]
            if grade.score is None:
                scores = [None, None, None]
                log = self.log.info if grade.open_reason == MISSING else self.log.warning
                log("%s, %s is left blank. %s", name, student, grade.open_reason)
            for warning in grade.warnings:
                self.log.warning("%s, %s: %s", name, student, warning)
            times = [str(time or "") for time in (assignment.duedate, marks.timestamp)]
            person = [student, marks.last_name, marks.first_name, marks.email]
            rows.append([name, *times, *person, *scores, most])
        return rows
