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
    """Either may have been edited since. Shared ids or supplied code alone prove nothing."""
    if not (_ids(one) and _ids(other)):
        return False
    if _ids(one) & _ids(other) and COPY_WORDS.sub("", one.name) == COPY_WORDS.sub("", other.name):
        numbered = all(re.search(r"\(\d+\)$", master.name) for master in (one, other))
        if not numbered:  # "part (1)" and "part (2)" may be two notebooks
            return True
    if _is_release_of(one, other) or _is_release_of(other, one):
        return True
    return _share_most_cells(one, other)


def _share_most_cells(one: Master, other: Master) -> bool:
    answers = _answers(one), _answers(other)
    tests = _tests(one), _tests(other)
    same_answers, same_tests = len(answers[0] & answers[1]), len(tests[0] & tests[1])
    if 2 * same_answers > max(map(len, answers)) and (same_answers > 1 or not any(tests)):
        return True
    # Otherwise, at least half of the smaller one's answers and tests, and over half in all.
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


def _tests(master: Master) -> set[tuple[str, ...]]:
    tests = (cell for cell in master.cells if cell.has_points and not cell.is_answer)
    return {tuple(cell.solution.split()) for cell in tests}


def _answers(master: Master) -> set[tuple[str, ...]]:
    """A written or blank answer says little by itself, so it goes with the question above it."""
    found, above = set(), ""
    for cell in master.cells:
        if cell.is_answer:
            question = "" if cell.asks_for else above
            found.add(tuple(f"{question} {cell.solution}".split()))
        above = cell.solution
    return found
