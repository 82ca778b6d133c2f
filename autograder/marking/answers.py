"""Find the answers that need a person, and prepare each for a marker's page."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.checker.diagnose.effort import WORK
from autograder.gradebook.autograded_folder import read_result
from autograder.gradebook.receipt import read_receipt
from autograder.gradebook.submission_time import work_to_grade
from autograder.marking.figures import FigureStore
from autograder.marking.marked_class import MarkedClass, version_of
from autograder.marking.names import ClassNames, NameHider
from autograder.marking.other_work import WorkPiece, own_cells, own_files
from autograder.marking.questions import MarkedQuestion
from autograder.reports.class_statistics import FAILED
from autograder.reports.rubric_comment import split_comment
from autograder.reports.templating import render
from autograder.result import Item, Result
from autograder.safe_markdown import markdown_html

PICTURE = re.compile(r'<img src="data:image/\w+;base64,([^"]*)"[^>]*>')
BLANK = "No answer"


@dataclass(frozen=True)
class ShownAnswer:
    question: str
    id: str
    version: str
    label: str  # the student's name, if names are shown
    group: str  # answers with the same behaviour are marked together; empty for the others
    html: str
    comment: str  # in the gradebook, apart from the imported mark's own
    hider: NameHider | None


class AnswerReader:
    def __init__(self, work: MarkedClass, show_names: bool) -> None:
        self._work, self._show_names = work, show_names
        self.figures = FigureStore()
        self.ungraded: list[str] = []  # students whose latest work is not on the pages
        self._masters = {master.name: master for master in work.assignment.masters}
        lesson = [cell.solution for master in self._masters.values() for cell in master.cells]
        self._everyone = ClassNames(
            (name for marks in work.marks.values() for name in {marks.name, marks.student}),
            work.marks,
            "\n".join(lesson),
        )

    def answers(self) -> Iterator[ShownAnswer]:
        """A group's work comes once."""
        work = self._work
        course, name = work.course, work.assignment.name
        groups, done = work.groups, set[str]()
        for student in course.students("submitted", name):
            if student in done or student in course.excluded:
                continue
            members = groups[student].members if student in groups else (student,)
            done.update(members)
            submission = work_to_grade(course, name, student)
            graded = [m for m in members if m in work.marks and work.marks[m].cells]
            anonymous = work.anonymous_id(graded) if graded else ""
            result = read_result(course, name, work.students[anonymous]) if graded else None
            if result and result.submission_digest == submission.digest:
                team = groups[student].name if student in groups else ""
                yield from self._answers_of(anonymous, graded, team, result, dict(submission.files))
            elif not submission.is_empty:
                self.ungraded.append(student)

    def _answers_of(
        self, name: str, members: list[str], team: str, result: Result, files: dict[str, bytes]
    ) -> Iterator[ShownAnswer]:
        work = self._work
        supplied = {*work.assignment.files, *(f"{each}.ipynb" for each in self._masters)}
        files = {path: data for path, data in files.items() if path.split("/")[-1] not in supplied}
        hider = None if self._show_names else self._hider(members, team, list(files))
        label = "" if hider else team or work.marks[members[0]].name
        items = result.by_key
        for question in work.questions.values():
            item = items.get(question.key)
            cell = work.cell(question, name)
            is_stale = cell and cell.stale and work.standing(question, name)
            if not (item and (_needs_a_person(item) or is_stale)):
                continue
            cells, attached = self._other_work(question, item, result, files)
            problems = self._problems(item, result)
            group = _group(item, bool(cells or attached or (problems and item.kind == "written")))
            html = self._html(item, problems, cells, attached, hider)
            comment, _ = split_comment(work.comment(question, name))
            if hider:
                group, comment = hider.text(group), hider.text(comment)
            version = version_of(item, result)
            yield ShownAnswer(question.name, name, version, label, group, html, comment, hider)

    def _hider(self, members: list[str], team: str, files: list[str]) -> NameHider:
        work, own = self._work, []
        for student in members:
            marks = work.marks[student]
            receipt = read_receipt(work.course.folder("submitted", work.assignment.name, student))
            own += [student, marks.name, marks.email, receipt.key if receipt else ""]
        return NameHider(self._everyone, own, team, files)

    def _problems(self, item: Item, result: Result) -> list[str]:
        """Why the submission is held, apart from what concerns one test, or another notebook."""
        others = tuple(name for name in self._masters if not item.notebook.startswith(name))
        others += tuple(f"{i.notebook}: `{i.id}`" for i in result.items if i.kind != "written")
        return [problem for problem in result.problems if not problem.startswith(others)]

    def _other_work(
        self, question: MarkedQuestion, item: Item, result: Result, files: dict[str, bytes]
    ) -> tuple[list[WorkPiece], list[WorkPiece]]:
        """A task's work may be anywhere in the notebook, and so may an unread answer."""
        is_task = item.kind == "written" and not question.cell.is_answer
        anywhere = is_task or not item.answer.strip()
        if not (anywhere or item.work_digest):
            return [], []
        folder = self._work.course.folder("autograded", result.assignment, result.student)
        master = self._masters[item.notebook]
        if is_task or (anywhere and item.status == "unjudged"):
            return own_cells(folder, master), own_files(files)
        if anywhere:
            return own_cells(folder, master, added_only=True), own_files(files)
        cells = own_cells(folder, master, below=item.id) if item.kind == "written" else []
        return cells, own_files(files)

    def _html(
        self,
        item: Item,
        problems: list[str],
        cells: list[WorkPiece],
        files: list[WorkPiece],
        hider: NameHider | None,
    ) -> str:
        is_prose = item.answer_type == "markdown"
        own = WorkPiece(
            html=markdown_html(item.answer) if is_prose else "",
            code="" if is_prose else item.answer,
            output=item.output,
            figures=item.figures[:: -1 if is_prose else 1],  # first the one nearest the question
        )
        html = render(
            "answer.html",
            "autograder.marking",
            item=item,
            problems=problems,
            own=own,
            cells=cells,
            files=files,
            figure=self._figure,
            # Code is coloured after its names are gone, since a colour could split one.
            hide=hider.text if hider else str,
            hide_in_html=lambda html: self._prose(html, hider),
        )
        return html.decode().strip()

    def _prose(self, html: str, hider: NameHider | None) -> str:
        html = PICTURE.sub(lambda match: self._figure(match[1]), html)
        return hider.html(html) if hider else html

    def _figure(self, encoded: str) -> str:
        if (number := self.figures.add(encoded)) is None:
            return "<em>[a picture that cannot be shown]</em>"
        picture = self.figures.pictures[number]
        return f'<img data-figure="{number}" width="{picture.width}" height="{picture.height}">'


def _needs_a_person(item: Item) -> bool:
    if item.score != 0 or not item.points:
        return item.score is None
    # An ordinary test has no suite, so the grader does not say whether it met an attempt.
    failed_test = item.kind == "test" and item.status in FAILED
    return item.is_attempt or (failed_test and _computes_something(item.answer))


def _computes_something(code: str) -> bool:
    """A stub or a returned constant does not. Code with a syntax error may."""
    try:
        tree = ast.parse(code.replace("raise NotImplementedError()", "pass"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    return any(isinstance(node, WORK) for node in ast.walk(tree))


def _group(item: Item, has_other_work: bool) -> str:
    if item.status == "to be marked":
        return "" if item.answer.strip() or has_other_work else BLANK
    if item.kind == "written" or has_other_work or not item.answer.strip():
        return ""  # the grader saw no behaviour, so each must be read
    if item.score:
        return f"Now {item.score:g} from the grader"
    if item.score is None:
        return "Held: " + item.message.partition("\n")[0]
    return f"0 points: {(item.mistake or item.behaviour or item.status).replace('_', ' ')}"
