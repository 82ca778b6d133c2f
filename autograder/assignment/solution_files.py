"""Tell the files that students need from those that only a solution or a hidden test uses."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from urllib.parse import unquote

from autograder.assignment.checker_use import authored
from autograder.assignment.file_mentions import first_use, may_name, names
from autograder.assignment.master_forms import Cell, Master, cells_of
from autograder.assignment.solution_links import links

PRIVATE = "private/"  # a folder beside the masters, for what only the instructor's code reads
READ_BY_PEOPLE = (".md", ".txt", ".rst")
SUPPLIED = re.compile(rb"\bsupplied\([^()\n]+\)")  # how a suite reads a file
MAX_TEXT = 100_000  # a longer file is data


class Use(Enum):
    """Why a file is not for students."""

    TESTED = "is used only by a hidden test"
    SHOWN = "is shown only by a solution"
    WRITTEN = "is written by a solution"
    PRIVATE = f"is in {PRIVATE}"
    UNCLEAR = "is named only by a solution or a hidden test"
    PASSED_ON = "is written by a solution, and read by another notebook"


@dataclass(frozen=True)
class _Passage:
    text: str
    is_code: bool

    def strength(self, file: str) -> int:
        """2 if it names the file, and 1 if it may mean the file among others."""
        if names(self.text, file) or (not self.is_code and names(unquote(self.text), file)):
            return 2
        return int(may_name(self.text, file, self.is_code))


def hidden_uses(
    masters: Sequence[Master], files: Mapping[str, bytes], suite: Iterable[bytes] = ()
) -> dict[str, Use]:
    """The files that students must not get, or perhaps must not, judging by who names them."""
    cells = cells_of(masters)
    hiding = [cell for cell in cells if cell.is_code and cell.solution != cell.released]
    shown = [_Passage(cell.released, cell.is_code) for cell in cells]
    solutions = [_Passage(cell.solution, True) for cell in hiding if cell.is_answer]
    tests = [_Passage(cell.solution, True) for cell in hiding if not cell.is_answer]
    tests += _supplied_calls(suite)

    files = authored(masters, files)
    texts = _texts(files)
    # A module or a README speaks for whoever names it. One that nobody names is for students.
    modules = {name: text for name, text in texts.items() if text.is_code}
    tests, solutions = _with_named(tests, modules), _with_named(solutions, modules)
    for name, text in texts.items():
        if not (name.startswith(PRIVATE) or _strength(tests + solutions, name)):
            shown.append(text)
    shown = _with_named(shown, texts)

    found = {}
    for file in files:
        by_tests, by_solutions = _strength(tests, file), _strength(solutions, file)
        if not (by_tests or by_solutions or file.startswith(PRIVATE)):
            continue
        by_lesson = _strength(shown, file)
        if written := _written(masters, file):
            found[file] = written
        elif by_lesson >= max(by_tests, by_solutions, 1):
            continue
        elif file.startswith(PRIVATE):
            found[file] = Use.PRIVATE
        elif not by_lesson and not by_solutions:
            found[file] = Use.TESTED
        elif not by_lesson and {first_use(s.text, file) for s in solutions} - {""} == {"shows"}:
            found[file] = Use.SHOWN
        else:
            found[file] = Use.UNCLEAR
    return found


def unnamed_files(
    masters: Sequence[Master], files: Mapping[str, bytes], suite: Iterable[bytes]
) -> dict[str, bytes]:
    """The files that neither the lesson nor any code names, directly or through another file."""
    files = authored(masters, files)
    cells = cells_of(masters)
    start = [_Passage(c.solution if c.is_code else c.released, c.is_code) for c in cells]
    start += _supplied_calls(suite)
    naming = _with_named(start, _texts(files))
    return {
        name: data
        for name, data in files.items()
        if not (name.startswith(PRIVATE) or any(text.strength(name) for text in naming))
    }


def _supplied_calls(suite: Iterable[bytes]) -> list[_Passage]:
    return [_Passage(call.decode(), True) for code in suite for call in SUPPLIED.findall(code)]


def _texts(files: Mapping[str, bytes]) -> dict[str, _Passage]:
    return {
        name: _Passage(data.decode(errors="replace"), name.endswith(".py"))
        for name, data in files.items()
        if name.endswith((".py", *READ_BY_PEOPLE)) and len(data) < MAX_TEXT
    }


def _strength(texts: Sequence[_Passage], file: str) -> int:
    return max((text.strength(file) for text in texts), default=0)


def _with_named(start: Sequence[_Passage], files: Mapping[str, _Passage]) -> list[_Passage]:
    found = list(start)
    for text in found:  # it grows as files are found
        found += [each for name, each in files.items() if each not in found and text.strength(name)]
    return found


def _written(masters: Sequence[Master], file: str) -> Use | None:
    """Running a master leaves its solution's results beside it, even if the lesson names them."""
    name = posixpath.basename(file)
    cells = [(m, cell) for m in masters for cell in m.cells if name in cell.solution]
    if any(file in links(cell.released) for _, cell in cells if not cell.is_code):
        return None  # the lesson shows it on purpose
    code = [(master, cell) for master, cell in cells if cell.is_code and _has_string(cell, name)]
    if not code:
        return None
    master, first = code[0]
    if first_use(first.solution, file) != "writes" or not first.is_answer:
        return None
    return Use.PASSED_ON if any(other is not master for other, _ in code) else Use.WRITTEN


def _has_string(cell: Cell, name: str) -> bool:
    return bool(re.search(rf"""{re.escape(name)}["']""", cell.solution))
