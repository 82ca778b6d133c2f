"""Find each master's notebook among a student's files, by content rather than by name."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.assignment.master import Master
from autograder.assignment.model import Assignment
from autograder.checker.source import defined_functions
from autograder.checker.work.notebook import HandedCell, NotANotebook, plain, read_cells
from autograder.checker.work.parts import Rebuilt
from autograder.checker.work.rebuild import is_idle, rebuild
from autograder.read.archive import Refused, Unpacker
from autograder.read.submission import Submission

# Files of these kinds are not a notebook in disguise, so they raise no question by themselves.
BESIDE_THE_WORK = re.compile(r"(?i)\.(png|jpe?g|svg|gif|csv|np[yz]|pkl|txt|md|json)")
MAX_PATH_BYTES = 200
Clue = tuple[str, str]


@dataclass
class Matched:
    notebooks: dict[str, Rebuilt] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)  # the others, as their code expects them
    repairs: list[str] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)  # by the master that they hold up


def match(assignment: Assignment, submission: Submission) -> Matched:
    matched, masters = Matched(), assignment.masters
    links = [f"`{name}` is a link, and was not followed" for name in submission.passed_over]
    matched.repairs += [f"{link}." for link in links]
    handed, doubts = _sort_files(assignment, submission, matched.files)
    doubts += links
    clues = _telling_clues(masters)
    idle = {plain(cell.released) for each in masters for cell in each.cells if is_idle(cell)}
    theirs = {
        name: _clues((c.grade_id, c.source, c.code) for c in cells)
        for name, cells in handed.items()
    }
    owners = {name: _master_of(clues, PurePosixPath(name).stem, theirs[name]) for name in handed}
    doubts += [
        f"`{name}` is a notebook, but not one of this assignment"
        for name in handed
        if not owners[name]
    ]

    for master in masters:
        notebook, expected = master.name, f"{master.name}.ipynb"
        found = {n: rebuild(master, handed[n], idle) for n in handed if owners[n] == notebook}
        if not any(rebuilt.answered for rebuilt in found.values()) and not doubts:
            # It may have been pasted into another of the notebooks.
            hosts = [name for name in handed if _holds_answers(clues[notebook], theirs[name])]
            found |= {name: rebuild(master, handed[name], idle) for name in hosts}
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
        elif doubts or not handed:
            reason = "; ".join(doubts[:5]) or "the hand-in holds no notebook"
            matched.problems[notebook] = f"{notebook} cannot be graded: {reason}."
    matched.files = _without_clashes(
        matched.files, [*assignment.files, *(f"{m.name}.ipynb" for m in masters)]
    )
    return matched


def _sort_files(
    assignment: Assignment, submission: Submission, others: dict[str, bytes]
) -> tuple[dict[str, list[HandedCell]], list[str]]:
    """The notebooks, and what each file is that may have been meant as one."""
    notebooks, doubts, files, unpacker = {}, [], {}, Unpacker()
    for name, data in submission.files.items():
        try:
            unpacked = list(unpacker.open(tuple(name.split("/")), data, 1))
        except Refused as reason:
            doubts.append(f"`{name}` {reason}")
            continue
        for parts, content in unpacked:  # under its zip's name, if the plain one is taken
            inner = "/".join(parts)
            taken = inner != name and (inner in files or inner in submission.files)
            files[f"{name}/{inner}" if taken else inner] = content
    supplied = {PurePosixPath(name).name for name in assignment.files}
    for name, data in files.items():
        path = PurePosixPath(name)
        try:
            notebooks[name] = read_cells(data)
        except NotANotebook as kind:
            others[name] = data
            if not BESIDE_THE_WORK.fullmatch(path.suffix) and path.name not in supplied:
                doubts.append(f"`{name}` is {kind}")
    return notebooks, doubts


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


def _share(ours: set[Clue], theirs: set[Clue], kind: str) -> float:
    of_kind = {clue for clue in ours if clue[0] == kind}
    return len(of_kind & theirs) / max(len(of_kind), 1)


def _holds_answers(ours: set[Clue], theirs: set[Clue]) -> bool:
    """Ids alone do not count: last week's assignment may have had a `q1` too."""
    return _share(ours, theirs, "function") > 0.5 or _share(ours, theirs, "text") > 0.3


def _master_of(clues: dict[str, set[Clue]], stem: str, theirs: set[Clue]) -> str | None:
    """The master that the file is named after, if it is at all like it; else the most alike."""

    def likeness(name: str) -> float:
        return len(clues[name] & theirs) / max(len(clues[name]), 1)

    alike = [name for name in clues if _holds_answers(clues[name], theirs)]
    if stem in alike:
        return stem
    if not alike and any(kind != "id" for kind, _ in clues.get(stem, set()) & theirs):
        return stem
    return max(alike, key=likeness, default=None)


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


def _without_clashes(files: dict[str, bytes], reserved: Sequence[str]) -> dict[str, bytes]:
    """Those that fit beside the reserved ones: no file where a folder is, or under a file."""
    is_file: dict[str, bool] = {}

    def fits(name: str) -> bool:
        path = PurePosixPath(name.casefold())
        kinds = {str(path): True} | {str(folder): False for folder in path.parents}
        too_long = len(name.encode()) > MAX_PATH_BYTES
        if too_long or any(is_file.get(each, kind) != kind for each, kind in kinds.items()):
            return False
        is_file.update(kinds)
        return True

    return {name: files[name] for name in [*reserved, *files] if fits(name) and name in files}
