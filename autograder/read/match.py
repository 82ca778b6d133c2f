"""Find each master's notebook among a student's files, by content rather than by name."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.assignment.model import Assignment, Master
from autograder.read.notebook import HandedCell, NotANotebook, plain, read_cells
from autograder.read.rebuild import Rebuilt, defined_functions, rebuild
from autograder.read.submission import Submission

# Files of these kinds are not a notebook in disguise, so they raise no question by themselves.
BESIDE_THE_WORK = (".png", ".jpg", ".jpeg", ".svg", ".gif", ".csv", ".npy", ".npz", ".pkl")
Clue = tuple[str, str]


@dataclass
class Matched:
    notebooks: dict[str, Rebuilt] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)  # the others, as their code expects them
    repairs: list[str] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)  # by the master that they hold up


def match(assignment: Assignment, submission: Submission) -> Matched:
    matched, clues = Matched(), _telling_clues(assignment.masters)
    candidates: dict[str, dict[str, Rebuilt]] = {master.name: {} for master in assignment.masters}
    doubts = [f"`{name}` is a link, and was not followed" for name in submission.passed_over]
    matched.repairs += [f"{doubt}." for doubt in doubts]
    supplied = {PurePosixPath(name).name for name in assignment.files}
    for name, data in submission.files.items():
        path = PurePosixPath(name)
        try:
            if path.suffix.lower() in BESIDE_THE_WORK or path.name in supplied:
                matched.files[name] = data
            elif master := _master_of(assignment.masters, clues, path, cells := read_cells(data)):
                candidates[master.name][name] = rebuild(master, cells)
            else:
                doubts.append(f"`{name}` is a notebook, but not one of this assignment")
        except NotANotebook as kind:
            matched.files[name] = data
            doubts.append(f"`{name}` is {kind}")

    for notebook, found in candidates.items():
        expected = f"{notebook}.ipynb"
        if best := _choose(expected, found):
            matched.notebooks[notebook] = found[best]
            if best != expected or len(found) > 1:
                others = "".join(f", not `{other}`" for other in found if other != best)
                matched.repairs.append(f"{notebook}: The file that was graded is `{best}`{others}.")
            matched.repairs += (f"{notebook}: {repair}" for repair in found[best].repairs)
            _lift_files(matched.files, PurePosixPath(best).parent)
        elif found:
            names = "`, `".join(found)
            matched.problems[notebook] = f"`{names}` are different versions of {expected}."
        elif doubts or not any(candidates.values()):
            reason = "; ".join(doubts[:5]) or "the hand-in holds no notebook"
            matched.problems[notebook] = f"{notebook} cannot be graded: {reason}."
    return matched


def _clues(cells: Iterable[tuple[str, str, str]]) -> set[Clue]:
    """From each cell's grade_id, text, and code."""
    return {
        clue
        for grade_id, text, code in cells
        for clue in [("id", grade_id), ("text", plain(text))]
        + [("function", name) for name in defined_functions(code)]
        if clue[1]
    }


def _telling_clues(masters: Sequence[Master]) -> dict[str, set[Clue]]:
    """What each master has, and no other."""
    clues = {
        master.name: _clues(
            (c.id * (c.is_answer or c.has_points), c.released, c.solution * c.is_answer)
            for c in master.cells
        )
        for master in masters
    }
    counts = Counter(clue for each in clues.values() for clue in each)
    # Where masters are too alike to tell apart, the file's name decides.
    return {name: {c for c in each if counts[c] == 1} or each for name, each in clues.items()}


def _master_of(
    masters: Sequence[Master],
    clues: dict[str, set[Clue]],
    path: PurePosixPath,
    cells: Sequence[HandedCell],
) -> Master | None:
    theirs = _clues((c.grade_id, c.source, c.source * (c.kind == "code")) for c in cells)

    def likeness(master: Master) -> tuple[float, bool]:
        shared, named = clues[master.name] & theirs, path.stem == master.name
        share = len(shared) / max(len(clues[master.name]), 1)
        telling = any(kind != "text" for kind, _ in shared) or share > (0.1 if named else 0.3)
        return share * telling, named

    best = max(masters, key=likeness)
    return best if likeness(best)[0] else None


def _choose(expected: str, found: dict[str, Rebuilt]) -> str | None:
    """The version with the most answers; among equals, the one with the right name."""
    most = max((rebuilt.answered for rebuilt in found.values()), default=0)
    fullest = [name for name, rebuilt in found.items() if rebuilt.answered == most]
    if expected in fullest:
        return expected
    versions = {tuple(part.source for part in found[name].parts if part.own) for name in fullest}
    return fullest[0] if len(versions) == 1 else None


def _lift_files(files: dict[str, bytes], folder: PurePosixPath) -> None:
    """A notebook runs at the top of its scratch folder, so its neighbours move there too."""
    for name in [name for name in files if PurePosixPath(name).is_relative_to(folder)]:
        files[str(PurePosixPath(name).relative_to(folder))] = files.pop(name)
