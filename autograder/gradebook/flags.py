"""Which marks a person must look at once a result is recorded: nbgrader's "needs manual grade"."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from autograder.gradebook.marks import CellKey, CellMark, flag_holds_mark, same_score
from autograder.result import Item, Result


def flags_after(
    cells: Sequence[CellMark],
    result: Result,
    before: Result | None,
    old_time: datetime | None,
    new_time: datetime | None,
) -> tuple[Result, set[CellKey]]:
    """The result to store, and the cells to flag. `cells` are as the gradebook has them now.

    A manual mark is flagged if its work has changed, and the result says whether it was for an
    earlier submission. Any other cell is flagged while it has no automatic mark.
    """
    resubmitted = _resubmitted(result, before, old_time, new_time)
    same_time = bool(new_time and new_time == old_time)
    items, old = result.by_key, before.by_key if before else {}
    restored = {c.key for c in cells if _is_restored(c, items[c.key], old.get(c.key))}
    flagged = set()
    for cell in cells:
        key = cell.key
        item, was = items[key], old.get(key)
        earlier, flag = False, item.score is None
        if cell.by_hand:
            earlier = cell.flagged and flag_holds_mark(before, key)
            earlier |= bool(resubmitted and item.is_new_work(was))
            earlier |= bool(restored) and not same_time
            changed = item.is_judged_differently(was) if was else cell.auto != item.score
            flag = cell.flagged or earlier or changed or key in restored or resubmitted is None
        if flag:
            flagged.add(key)
        if earlier != item.earlier_work:
            items[key] = replace(item, earlier_work=earlier)
    return replace(result, items=list(items.values())), flagged


def _resubmitted(
    result: Result, before: Result | None, was: datetime | None, now: datetime | None
) -> bool | None:
    """None if it is unknown: the earlier work is gone, and a timestamp is missing."""
    if not before:
        return False
    if before.submission_digest:
        return before.submission_digest != result.submission_digest
    return was != now if was and now else None


def _is_restored(cell: CellMark, item: Item, was: Item | None) -> bool:
    """Whether the mark is from some other grading, whose submission is not known."""
    if not was or (cell.auto is None and cell.manual is None):
        return False
    known = was.score, item.score
    return cell.auto not in known and not any(same_score(cell.auto, each) for each in known)
