"""A student's feedback: one page with their marks, their work, and what to do next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from html import escape
from typing import Literal
from urllib.parse import quote

from markupsafe import Markup

from autograder.gradebook.final_grade import FinalGrade
from autograder.gradebook.marks import CellMark
from autograder.gradebook.outdated import RESUBMITTED
from autograder.reports.rubric_comment import RubricLine, split_comment
from autograder.reports.templating import render
from autograder.reports.thumbnails import HEADER_CHARACTERS, Picture, read_figure
from autograder.reports.wording import last_section, number
from autograder.result import Item, Result

LABELS = {
    "passed": "Passed",
    "wrong": "Not right yet",
    "crashed": "Raised an error",
    "stopped": "Did not finish",
    "not started": "Not started",
    "not handed in": "Not handed in",
}


@dataclass(frozen=True)
class FeedbackItem:
    """An item together with the mark that the gradebook now holds for it."""

    item: Item
    mark: CellMark
    comments: list[str]
    figures: list[Picture | None]  # only their starts, for their sizes
    rubric: list[RubricLine]  # the items that applied

    @property
    def adjustment(self) -> float:
        """How far the mark is from the sum of its rubric items."""
        return round((self.mark.manual or 0) - sum(line.earned for line in self.rubric), 2)

    @cached_property
    def anchor(self) -> str:
        return anchor(self.item.notebook, self.item.id)

    @property
    def question(self) -> str:
        return last_section(self.item.prompt)

    @property
    def is_blank(self) -> bool:
        """Whether it is an empty written answer to which a marker gave 0."""
        asked = (
            self.item.status == "to be marked" and self.item.answer_ids and not self.mark.is_task
        )
        return bool(asked) and self.mark.score == 0 and not self.item.answer.strip()

    @cached_property
    def tone(self) -> Literal["open", "full", "lost"]:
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

    @cached_property
    def status(self) -> Markup:
        sign = f'<span aria-hidden="true">{self.sign}&nbsp;</span>'
        return Markup(f'<span class="status {self.tone}">{sign}{escape(self.label)}</span>')


def subtotal(marks: Sequence[CellMark]) -> str:
    given = [mark for mark in marks if mark.score is not None]
    earned = number(sum(mark.score or 0 for mark in given)) if given else "–"
    so_far = " so far" if 0 < len(given) < len(marks) else ""
    return f"{earned} / {number(sum(mark.points for mark in given or marks))}{so_far}"


@lru_cache(maxsize=1024)
def anchor(*names: str) -> str:
    """The id of a notebook's section of the page, or of an item in it."""
    return "/".join(quote(name, safe="") for name in names)


def marked_items(result: Result, grade: FinalGrade) -> list[tuple[Item, CellMark]]:
    """Each item with the gradebook's mark, or its own where the gradebook has none."""
    if not (result.items or result.problems):  # another grader left only marks
        return [(_bare_item(mark), mark) for mark in grade.marks.cells]
    marks = {
        (i.notebook, i.id): CellMark(i.notebook, i.id, i.points, i.score) for i in result.items
    }
    marks |= {mark.key: mark for mark in grade.marks.cells}
    return [(item, marks[item.notebook, item.id]) for item in result.items]


def feedback_page(result: Result, grade: FinalGrade) -> bytes:
    comments = {}
    rubrics: dict[tuple[str, str], list[RubricLine]] = {}
    for key, comment in grade.marks.comments.items():
        text, lines = split_comment(comment)
        rubrics |= {(key[0], name): own for name, own in lines.items()}
        if text:
            comments[key] = text
    notebooks: dict[str, list[FeedbackItem]] = {}
    for item, mark in marked_items(result, grade):
        cells = [(item.notebook, name) for name in [*item.answer_ids, item.id]]
        counts = mark.manual is not None and mark.score is not None
        notebooks.setdefault(item.notebook, []).append(
            FeedbackItem(
                item,
                mark,
                [comments.pop(cell) for cell in cells if cell in comments],
                [_figure_start(figure) for figure in item.figures],
                rubrics.get((item.notebook, item.id), []) if counts else [],
            )
        )
    parts = [part for own in notebooks.values() for part in own]
    return render(
        "feedback.html",
        result=result,
        grade=grade,
        held=bool(grade.problems),
        resubmitted=grade.outdated == RESUBMITTED,
        notebooks=notebooks,
        parts=parts,
        marks=[part.mark for part in parts] or grade.marks.cells,
        other_comments=comments,
        anchor=anchor,
        subtotal=subtotal,
    )


def _figure_start(figure: str) -> Picture | None:
    """None if it has markup. The page can then hold it unescaped, which is much faster."""
    has_markup = any(sign in figure for sign in "<>&\"'")
    return None if has_markup else read_figure(figure[:HEADER_CHARACTERS])


def _bare_item(mark: CellMark) -> Item:
    item = Item(mark.notebook, mark.id, mark.id, "test", mark.points, mark.auto, "")
    return replace(item, kind="written", status="to be marked") if mark.auto is None else item
