"""A student's feedback: one page with their marks, their work, and what to do next."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from autograder.course import Course
from autograder.files import write_folder
from autograder.gradebook.final_grade import FinalGrade
from autograder.gradebook.marks import CellMark
from autograder.gradebook.outdated import RESUBMITTED
from autograder.reports.templating import render
from autograder.reports.thumbnails import Picture, read_figure
from autograder.result import Item, Result
from autograder.submissions.submission_files import nbgraders_files

LABELS = {
    "passed": "Passed",
    "wrong": "Not right yet",
    "crashed": "Raised an error",
    "stopped": "Did not finish",
    "not started": "Not started",
    "not handed in": "Not handed in",
}


@dataclass(frozen=True)
class Part:
    """An item beside the mark that the gradebook now holds for it."""

    item: Item
    mark: CellMark
    comments: list[str]
    figures: list[Picture | None]

    @property
    def anchor(self) -> str:
        return anchor(self.item.notebook, self.item.id)

    @property
    def question(self) -> str:
        """From the last heading on: the cell above an answer may begin by ending another topic."""
        return re.split(r"(?m)^(?=#{2,6} )", self.item.prompt)[-1]

    @property
    def is_blank(self) -> bool:
        """Whether it is a written answer that a marker found missing, and gave nothing."""
        asked = (
            self.item.status == "to be marked" and self.item.answer_ids and not self.mark.is_task
        )
        return bool(asked) and self.mark.score == 0 and not self.item.answer.strip()

    @property
    def tone(self) -> str:
        if self.mark.score is None:
            return "open"
        by_hand = self.mark.manual is not None or self.item.status == "passed"
        full = self.mark.score >= self.mark.points and (self.mark.points or by_hand)
        return "full" if full else "lost"

    @property
    def sign(self) -> str:
        if self.tone != "lost":
            return "✓" if self.tone == "full" else "…"
        if self.mark.score:
            return "◐"
        return "○" if self.item.status in ("not started", "not handed in") else "✗"

    @property
    def label(self) -> str:
        if self.mark.score is None:
            return "Not marked yet"
        if self.mark.manual is not None:
            return "Marked by hand"
        if self.item.status == "wrong" and self.mark.auto:
            return "Partly right"
        return LABELS.get(self.item.status, "Marked")


def anchor(*names: str) -> str:
    """The id of a notebook's section of the page, or of an item in it."""
    return "/".join(quote(name, safe="") for name in names)


def marked_items(result: Result, standing: FinalGrade) -> list[tuple[Item, CellMark]]:
    """Each item with the gradebook's mark, or its own where the gradebook has none."""
    if not (result.items or result.problems):  # of another grader's work, only the marks are known
        return [(_bare_item(mark), mark) for mark in standing.marks.cells]
    marks = {
        (i.notebook, i.id): CellMark(i.notebook, i.id, i.points, i.score) for i in result.items
    }
    marks |= {(mark.notebook, mark.id): mark for mark in standing.marks.cells}
    return [(item, marks[item.notebook, item.id]) for item in result.items]


def feedback_page(result: Result, standing: FinalGrade) -> str:
    comments = {key: text for key, text in standing.marks.comments.items() if text.strip()}
    notebooks: dict[str, list[Part]] = {}
    for item, mark in marked_items(result, standing):
        cells = [(item.notebook, name) for name in [*item.answer_ids, item.id]]
        notebooks.setdefault(item.notebook, []).append(
            Part(
                item,
                mark,
                [comments.pop(cell) for cell in cells if cell in comments],
                [read_figure(figure) for figure in item.figures],
            )
        )
    parts = [part for own in notebooks.values() for part in own]
    return render(
        "feedback.html",
        result=result,
        standing=standing,
        held=bool(standing.problems),
        resubmitted=standing.outdated == RESUBMITTED,
        notebooks=notebooks,
        parts=parts,
        marks=[part.mark for part in parts] or standing.marks.cells,
        other_comments=comments,
        anchor=anchor,
    )


def _bare_item(mark: CellMark) -> Item:
    item = Item(mark.notebook, mark.id, mark.id, "test", mark.points, mark.auto, "")
    return replace(item, kind="written", status="to be marked") if mark.auto is None else item


def feedback_files(
    result: Result, standing: FinalGrade, notebooks: Sequence[str] = (), fetched: Sequence[str] = ()
) -> dict[str, str]:
    """HTML for each notebook, as nbgrader expects: the page itself, or a pointer into it.

    `notebooks` adds the names of those that the result does not mention. `fetched` has the
    student's own names for their notebooks: `nbgrader fetch_feedback` brings only those.
    """
    names = [*(i.notebook for i in result.items), *notebooks]
    names += sorted(mark.notebook for mark in standing.marks.cells)
    page, home = feedback_page(result, standing), _home(result, names)
    if not result.items:  # the page is short, and nobody knows which notebooks will be fetched
        return dict.fromkeys([home, *names, *fetched], page)
    target = home if home in fetched else min(fetched, key=names.__contains__, default=home)
    pointers = {
        name: render(
            "forward.html", result=result, home=target, to=f"{anchor(target)}.html#{anchor(name)}"
        )
        for name in dict.fromkeys([*names, *fetched])
    }
    return pointers | {home: page, target: page}


def page_path(course: Course, result: Result) -> Path:
    home = _home(result, [] if result.items else _notebooks(course, result))
    return course.folder("feedback", result.assignment, result.student) / f"{home}.html"


def write_feedback(course: Course, result: Result, standing: FinalGrade) -> None:
    folder, files = _folder(course, result, standing)
    if not _holds(folder, files):
        write_folder(folder, files)


def feedback_is_current(course: Course, result: Result, standing: FinalGrade) -> bool:
    return _holds(*_folder(course, result, standing))


def _folder(course: Course, result: Result, standing: FinalGrade) -> tuple[Path, dict[str, bytes]]:
    where = result.assignment, result.student
    stamps = nbgraders_files(course.folder("autograded", *where))
    # Only work that came with a time can get its feedback through nbgrader's exchange.
    handed_in = course.folder("submitted", *where).glob("*.ipynb") if stamps else ()
    fetched = sorted(path.stem for path in handed_in if _can_be_fetched(path.name))
    pages = feedback_files(result, standing, _notebooks(course, result), fetched)
    files = {f"{name}.html": html.encode() for name, html in pages.items()}
    return course.folder("feedback", *where), files | stamps


def _can_be_fetched(name: str) -> bool:
    return not name.startswith(".") and name.encode(errors="replace").decode() == name


def _holds(folder: Path, files: dict[str, bytes]) -> bool:
    return files == {path.name: path.is_file() and path.read_bytes() for path in folder.glob("*")}


def _home(result: Result, notebooks: Sequence[str]) -> str:
    """The page's name: that of the first master whose notebook was handed in."""
    items = sorted(result.items, key=lambda item: item.status == "not handed in")
    return [*(item.notebook for item in items), *notebooks, result.assignment][0]


def _notebooks(course: Course, result: Result) -> list[str]:
    return sorted(path.stem for path in course.folder("source", result.assignment).glob("*.ipynb"))
