"""Find a master that is only a copy of another, whose points would otherwise count twice."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from autograder.assignment.master_forms import Master
from autograder.errors import UserError

COPY_WORDS = re.compile(r"(?i)^copy of |[-_ ]+(copy|backup|old) ?\d*$| ?\(\d+\)$|-checkpoint$")


def refuse_copies(masters: Sequence[Master], source: Path, release: Path) -> None:
    """Of two that are alike, the original is the one that was released, or else the older name."""

    def newness(master: Master) -> tuple[bool, bool, int]:
        released = (release / f"{master.name}.ipynb").exists()
        longer = any(o.name in master.name for o in masters if o is not master)
        return not released, longer, (source / f"{master.name}.ipynb").stat().st_mtime_ns

    for pair in itertools.combinations(masters, 2):
        if _are_copies(*pair):
            original, copy = sorted(pair, key=newness)
            raise UserError(
                f"{source / copy.name}.ipynb is a copy of {original.name}.ipynb, so its points "
                f"would count twice. Move the one that you do not want out of {source}."
            )


def _are_copies(one: Master, other: Master) -> bool:
    """Either may have been edited since. Shared ids or supplied code alone make no copy."""
    if not (_ids(one) and _ids(other)):
        return False
    if _ids(one) & _ids(other) and COPY_WORDS.sub("", one.name) == COPY_WORDS.sub("", other.name):
        numbered = all(re.search(r"\(\d+\)$", master.name) for master in (one, other))
        if not numbered:  # "part (1)" and "part (2)" may be two notebooks
            return True
    if _is_release_of(one, other) or _is_release_of(other, one):
        return True
    answers, tests = ([_cells(m, kind) for m in (one, other)] for kind in ("answers", "tests"))
    same_answers, same_tests = (len(first & second) for first, second in (answers, tests))
    if 2 * same_answers > max(map(len, answers)) and (same_answers > 1 or not any(tests)):
        return True
    fewer_answers, fewer_tests = min(map(len, answers)), min(map(len, tests))
    return (
        (same_answers > 0 or not any(answers))
        and 2 * same_answers >= fewer_answers
        and 2 * same_tests >= fewer_tests > 0
        and 2 * (same_answers + same_tests) > fewer_answers + fewer_tests
    )


def _ids(master: Master) -> set[str]:
    return {cell.id for cell in master.cells if cell.has_points or cell.is_answer}


def _is_release_of(one: Master, other: Master) -> bool:
    return [cell.solution for cell in one.cells] == [cell.released for cell in other.cells]


def _cells(master: Master, kind: str) -> set[tuple[str, ...]]:
    """A written or blank answer says little by itself, so it goes with the question above it."""
    found, above = set[tuple[str, ...]](), ""
    for cell in master.cells:
        if kind == "tests" and cell.has_points and not cell.is_answer:
            found.add(tuple(cell.solution.split()))
        elif kind == "answers" and cell.is_answer:
            found.add(tuple(f"{'' if cell.asks_for else above} {cell.solution}".split()))
        above = cell.solution
    return found
