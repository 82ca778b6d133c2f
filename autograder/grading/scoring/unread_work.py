"""No mark is lost automatically while the work may be in a file that the grader did not read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.checker.work.unread_files import UnreadFile
from autograder.grading.scoring.scored import ScoredNotebook
from autograder.result import Item
from autograder.submissions.sort_files import Matched

MAX_NAMED = 5
PRINTOUT = re.compile(  # the kinds of file that a whole notebook may have been turned into
    r"(?i)\.(txt|[rq]?md|rst|tex|rtf|pdf|docx?|odt|pages|pptx?|html?|png|jpe?g|heic|webp|zip|ipynb)"
)


def hold_for_unread_work(matched: Matched, scored: ScoredNotebook) -> list[UnreadFile]:
    """Withhold the tests that lost marks, and say why. Returns the files for the marker to see."""
    rebuilt, master = scored.rebuilt, scored.rebuilt.master
    work, graded = matched.other_work[master.name], matched.file_of(master.name)
    maybe_later = [*work.versions, *(f for f in work.documents if _may_be_later(f, graded, scored))]
    lost = [
        cell.id
        for cell in master.cells
        if cell.is_test and scored.verdicts[cell.id].score(cell.points) < cell.points
    ]
    shown: list[UnreadFile] = []
    if maybe_later and lost:
        says = (
            f"{_remarks(maybe_later)}. It may hold later work than `{graded}`, which does not earn "
            "full marks."
        )
        for grade_id in lost:
            if (verdict := scored.verdicts[grade_id]).status != "unjudged":
                scored.withhold(grade_id, says, verdict.says)
        earlier = matched.problems.get(master.name, "")
        matched.problems[master.name] = f"{earlier} {master.name}: {says}".strip()
        shown = maybe_later
    by_hand = [cell for cell in master.cells if cell.has_points and not cell.is_test]
    if any(cell in by_hand for cell in rebuilt.blanks):
        unseen = [*work.versions, *work.documents]
    else:
        unseen = work.versions if by_hand else []
    if unseen := [file for file in unseen if file not in shown]:
        matched.repairs.append(f"{master.name}: A written answer may be in {_names(unseen)}.")
    return [*shown, *unseen]


def waiting_for_a_marker(items: Iterable[Item], files: Sequence[UnreadFile]) -> Iterator[Item]:
    """Beside these files, only a person may give a blank written answer 0."""
    for item in items:
        if files and item.kind == "written" and not item.answer and item.status == "not started":
            message = f"The answer's cell is empty. The answer may be in {_names(files)}."
            item = replace(item, score=None, status="to be marked", message=message)
        yield item


def _may_be_later(document: UnreadFile, graded: str, scored: ScoredNotebook) -> bool:
    """Many students add a report or a printout. That alone casts no doubt on their notebook."""
    master, stem = scored.rebuilt.master, PurePosixPath(graded).stem
    if not PRINTOUT.fullmatch(PurePosixPath(document.name).suffix):
        return False
    if scored.rebuilt.answers and not scored.rebuilt.answered:
        return True
    is_printout = stem in (master.name, PurePosixPath(document.name).stem)
    return bool(document.named_after([master])) and not is_printout


def _remarks(files: Sequence[UnreadFile]) -> str:
    return "; ".join(file.remark for file in files[:MAX_NAMED])


def _names(files: Sequence[UnreadFile]) -> str:
    return " or ".join(f"`{file.name}`" for file in files[:MAX_NAMED])
