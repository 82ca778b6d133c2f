"""Run a rebuilt notebook's cells, each under its time limit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from autograder.checker.source import binds, dispensable, reachable, reads, uses
from autograder.read.rebuild import Part, Rebuilt, defined_functions
from autograder.run.session import CellRun, Session

SHORT = 0.1  # of the time limit, for a cell that is likely to repeat a hang


@dataclass
class Ran:
    cells: dict[int, CellRun] = field(default_factory=dict)  # by the part's number
    first_hidden: int | None = None  # from here on, any output might repeat a hidden test

    def shown(self) -> dict[int, CellRun]:
        """The runs that a student may see."""
        end = self.first_hidden
        return {n: run for n, run in self.cells.items() if end is None or n < end}


def run_cells(
    session: Session, rebuilt: Rebuilt, hidden: bool, stopped: Mapping[int, CellRun] | None = None
) -> Ran:
    """With or without the hidden tests. Cells that were `stopped` before are not tried again."""
    ran, parts = Ran(), rebuilt.parts
    hung: set[str] = set()  # the functions that a test has already waited for in vain

    def run(number: int) -> CellRun:
        part, cell = parts[number], parts[number].cell
        source = cell.test_source(hidden) if cell and cell.is_test else part.source
        if stopped and number in stopped:
            session.define(source)
            return stopped[number]
        # Among exercises, a supplied cell earns nothing: it only shows the student's functions off.
        showing_off = bool(rebuilt.master.exercises and cell and not part.own and not cell.is_test)
        brief = showing_off or bool(hung and hung & _functions_reached(source, parts))
        seconds = session.limits.seconds * (SHORT if brief else 1)
        done = session.run_cell(source, max(seconds, 1), draw=ran.first_hidden is None)
        if done.timed_out and cell and cell.is_test:
            hung.update(_functions_reached(source, parts))
        return done

    code = [(p.source * (p.kind == "code"), bool(p.cell and p.cell.explores)) for p in parts]
    skipped = dispensable(code, exercises) if (exercises := rebuilt.master.exercises) else set()
    for number, part in enumerate(parts):
        cell = part.cell
        if part.kind != "code" or number in skipped:
            continue
        if cell and cell.exercise:
            session.tell(["desk", "reach_check", cell.exercise])
            if not cell.test_source(hidden):
                continue
        if hidden and cell and cell.hides_something and ran.first_hidden is None:
            ran.first_hidden = number
        ran.cells[number] = run(number)
        for test in _tests_to_repeat(parts, number, ran):
            if not (again := run(test)).error and not again.stopped:
                ran.cells[test] = again
    return ran


def _tests_to_repeat(parts: list[Part], number: int, ran: Ran) -> Iterator[int]:
    """The failed tests above an added cell that may hold their answer, or a piece of it."""
    failed = [n for n, run in ran.cells.items() if run.error and (c := parts[n].cell) and c.is_test]
    if parts[number].cell or not failed:
        return
    answers = [p.cell.solution for p in parts[:number] if p.cell and p.cell.is_answer]
    needed = {name for source in answers for name in binds(source)}
    graph = uses(part.source for part in parts[: number + 1] if part.own)
    supplies = binds(parts[number].source) & reachable(needed, graph)
    for test in failed:
        if supplies & reachable(reads(parts[test].source), graph):
            yield test


def _functions_reached(source: str, parts: list[Part]) -> set[str]:
    """The student's functions that the source calls, directly or not."""
    code = [part.source for part in parts if part.kind == "code" and part.own]
    own = {name for cell in code for name in defined_functions(cell)}
    return own & reachable(reads(source), uses(code))
