"""One assignment's marking: its record, and the gradebook's marks under anonymous ids."""

import secrets
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import msgspec
import sqlalchemy as sql
from nbgrader import api

from autograder.assignment.model import Assignment, digest
from autograder.course import Course
from autograder.files import write_file
from autograder.gradebook.autograded_folder import read_result
from autograder.gradebook.database import open_gradebook, read_marks
from autograder.gradebook.groups import Group, read_groups, with_group_marks
from autograder.gradebook.marks import CellMark, StudentMarks, same_score
from autograder.gradebook.unsettled_marks import (
    MARKING,
    WATCHED_FILE,
    WatchedMark,
    read_watched,
    submission_owners,
)
from autograder.marking.questions import MarkedQuestion, questions_of
from autograder.marking.record import (
    RECORD_FILE,
    ImportedMark,
    MarkingRecord,
    mark_key,
    marking_folder,
    read_record,
    write_record,
)
from autograder.marking.rubric import write_rubrics
from autograder.result import Item, Result

CellPlace = tuple[str, str, str]  # a student, a notebook and a grade_id


class MarkedClass:
    """Use it only while the course is locked. Nothing is written before `save`."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.course, self.assignment = course, assignment
        self.folder = marking_folder(course, assignment.name)
        self.questions = questions_of(assignment)
        rows = submission_owners(course, assignment.name)
        self._rows = {student: row for row, student in rows.items()}
        found = read_record(self.folder) or self._record_under_an_earlier_name()
        self.is_new, self.record = not found, found or MarkingRecord()
        known = self.record.students
        # A new gradebook has new rows, and then the student's id is all there is to go by.
        self._ids = {student: name for name, (_, student) in known.items()}
        self._ids |= {rows[row]: name for name, (row, _) in known.items() if row in rows}
        self.students = {
            name: student
            for student, name in self._ids.items()
            if student in self._rows and rows.get(known[name][0], student) == student
        }
        self._ids = {student: name for name, student in self.students.items()}
        known |= {name: (self._rows[student], student) for name, student in self.students.items()}
        self.disputed: set[tuple[str, str]] = set()  # each a question and an anonymous id
        self._versions: dict[str, dict[tuple[str, str], str]] = {}
        self._grades: dict[CellPlace, dict[str, Any]] = {}
        self._comments: dict[CellPlace, str] = {}

    def _record_under_an_earlier_name(self) -> MarkingRecord | None:
        current, rows = self.course.assignments(), set(self._rows.values())
        for path in (self.course.root / MARKING).glob(f"*/{RECORD_FILE}"):
            record = None if path.parent.name in current else read_record(path.parent)
            if record and rows.intersection(row for row, _ in record.students.values()):
                path.parent.rename(self.folder)
                return record
        return None

    def anonymous_id(self, members: Iterable[str]) -> str:
        """For a student, or for the one member of a group who holds its marks. It is random."""
        members = [student for student in members if student in self._rows]
        if known := [self._ids[student] for student in members if student in self._ids]:
            return known[0] if len(known) == 1 else min(known, key=[*self.students].index)
        while (name := secrets.token_hex(3)) in self.record.students:
            pass
        self.students[name], self._ids[members[0]] = members[0], name
        self.record.students[name] = self._rows[members[0]], members[0]
        return name

    @cached_property
    def marks(self) -> dict[str, StudentMarks]:
        """With those that a student has through their group."""
        own = read_marks(self.course, self.assignment.name)
        return own | {
            student: with_group_marks(own[student], [own[m] for m in group.members if m in own])
            for student, group in self.groups.items()
            if student in own
        }

    @cached_property
    def groups(self) -> dict[str, Group]:
        return read_groups(self.course, self.assignment.name)

    def version(self, question: MarkedQuestion, name: str) -> str:
        """Of the answer that is graded now. It is empty if there is none."""
        if name not in self._versions and name in self.students:
            result = read_result(self.course, self.assignment.name, self.students[name])
            items = result.by_key if result else {}
            self._versions[name] = {
                key: version_of(item, result) for key, item in items.items() if result
            }
        return self._versions.get(name, {}).get(question.key, "")

    def cell(self, question: MarkedQuestion, name: str) -> CellMark | None:
        """As it was read from the gradebook."""
        marks = self.marks.get(self.students.get(name, ""))
        cells = marks.cells if marks else []
        return next((cell for cell in cells if cell.key == question.key), None)

    def score(self, question: MarkedQuestion, name: str) -> float | None:
        if written := self._grades.get((self.students.get(name, ""), *question.key)):
            return written["manual_score"]
        cell = self.cell(question, name)
        return cell.manual if cell else None

    def standing(self, question: MarkedQuestion, name: str) -> ImportedMark | None:
        """The imported mark, unless somebody has changed it in the formgrader since."""
        imported = self.record.imported.get(mark_key(question.name, name))
        is_same = imported and same_score(imported.score, self.score(question, name))
        return imported if is_same else None

    def state(self, question: MarkedQuestion, name: str) -> str:
        """Changes when a person changes the mark, but not when it moves with the rubric."""
        imported = self.record.imported.get(mark_key(question.name, name))
        if imported and self.standing(question, name):
            return f"imported {imported.marker} {imported.decision.time}"
        if (score := self.score(question, name)) is not None:
            return f"formgrader {score}"
        return f"cleared {imported.decision.time}" if imported else ""

    def comment(self, question: MarkedQuestion, name: str) -> str:
        student, key = self.students[name], (question.notebook, question.comment_cell)
        return self._comments.get((student, *key), self.marks[student].comments.get(key, ""))

    def set_score(self, question: MarkedQuestion, name: str, score: float | None) -> None:
        self._grades.setdefault((self.students[name], *question.key), {})["manual_score"] = score

    def resolve(self, question: MarkedQuestion, name: str, score: float | None) -> None:
        """As the formgrader saves a mark: a person has looked at the current answer."""
        cell = self.cell(question, name)
        is_open = score is None and not (cell and cell.auto is not None)
        values = {"manual_score": score, "needs_manual_grade": is_open}
        self._grades[self.students[name], *question.key] = values

    def set_comment(self, question: MarkedQuestion, name: str, text: str) -> None:
        if text != self.comment(question, name):
            self._comments[self.students[name], question.notebook, question.comment_cell] = text

    def save(self) -> set[str]:
        """Returns the students whose marks or comments have changed.

        The gradebook comes first, in one transaction. If the run stops there, the next one finds
        marks that agree with the markers' files, and adopts them.
        """
        comments = {place: {"manual_comment": t or None} for place, t in self._comments.items()}
        with open_gradebook(self.course) as gradebook:
            for table, changes in ((api.Grade, self._grades), (api.Comment, comments)):
                ids = self._row_ids(gradebook, table) if changes else {}
                if rows := [{"id": ids[p]} | values for p, values in changes.items() if p in ids]:
                    gradebook.db.execute(sql.update(table), rows)
            gradebook.db.commit()
        write_rubrics(self.folder, self.record, self.questions)
        write_record(self.folder, self.record)
        students = {place[0] for place in (*self._grades, *self._comments)}
        students |= self._save_watched()
        if students:
            self.__dict__.pop("marks", None)
            self._grades, self._comments = {}, {}
        groups = [self.groups[student].members for student in students & self.groups.keys()]
        return students.union(*groups)

    def _save_watched(self) -> set[str]:
        """Returns the students for whom a disagreement has begun or ended."""
        tests = {name for name, question in self.questions.items() if question.cell.is_test}
        decisions = [each.decision for each in self.record.imported.values()]
        places = self.disputed | {(d.question, d.id) for d in decisions if d.question in tests}
        watched = []
        for place in sorted(places):
            question, name, is_disputed = self.questions[place[0]], place[1], place in self.disputed
            if is_disputed or self.standing(question, name):
                student, score = self.students[name], self.score(question, name)
                members = self.groups[student].members if student in self.groups else [student]
                rows = [self._rows[member] for member in members if member in self._rows]
                watched += [WatchedMark(row, question.name, score, is_disputed) for row in rows]
        if changes := {*watched} ^ {*read_watched(self.folder)}:
            write_file(self.folder / WATCHED_FILE, msgspec.json.encode(watched))
        changed = {each.submission for each in changes if each.is_disputed}
        return {student for student, row in self._rows.items() if row in changed}

    def _row_ids(self, gradebook: Any, table: Any) -> dict[CellPlace, str]:
        submission, submitted = api.SubmittedAssignment, api.SubmittedNotebook
        query = (
            sql.select(submission.student_id, api.Notebook.name, api.BaseCell.name, table.id)
            .select_from(table)
            .join(api.BaseCell, api.BaseCell.id == table.cell_id)
            .join(submitted, submitted.id == table.notebook_id)
            .join(submission, submission.id == submitted.assignment_id)
            .join(api.Notebook, api.Notebook.id == submitted.notebook_id)
            .join(api.Assignment, api.Assignment.id == submission.assignment_id)
            .where(api.Assignment.name == self.assignment.name)
        )
        return {(row[0], row[1], row[2]): row[3] for row in gradebook.db.execute(query)}


def version_of(item: Item, result: Result) -> str:
    """Changes when `Item.is_new_work` says that a manual mark is no longer for this answer."""
    anywhere = result.submission_digest if item.score is None and not item.answer else ""
    return digest({"": ascii([item.score, item.answer, item.work_digest, anywhere]).encode()})[:10]
