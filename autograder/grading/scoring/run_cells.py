"""Run a rebuilt notebook's cells, each under its time limit."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from autograder.checker.source import defined_functions, dispensable, reachable, reads, uses
from autograder.checker.work.rebuilt import Part, Rebuilt
from autograder.log import log
from autograder.sandbox.cell_run import CellRun
from autograder.sandbox.protocol import RunCell
from autograder.sandbox.session import Session


@dataclass
class Ran:
    cells: dict[int, CellRun] = field(default_factory=dict)  # by the part's number
    first_hidden: int | None = None  # from here on, any output might repeat a hidden test

    def shown(self) -> dict[int, CellRun]:
        """The runs that a student may see."""
        end = self.first_hidden
        return {n: run for n, run in self.cells.items() if end is None or n < end}


def run_cells(
    session: Session,
    rebuilt: Rebuilt,
    hidden: bool,
    before: Ran | None = None,
    order: Sequence[int] = (),
    before_test: Callable[[int], None] = lambda number: None,
    draw: bool = True,
    exploring: Collection[int] = (),
) -> Ran:
    """With or without the hidden tests. Cells that were stopped `before` are not tried again.

    With `exploring`, every cell in `order` is run, and only those cells' figures are drawn.
    """
    ran, parts, exercises = Ran(), rebuilt.parts, rebuilt.master.exercises
    # Functions already waited for in vain. Only a test's wait counts against a cell that earns.
    hung: dict[bool, set[str]] = {True: set(), False: set()}
    code = [(part.code, bool(part.cell and part.cell.explores)) for part in parts]
    skipped = dispensable(code, exercises) if exercises and not exploring else set()
    for number in order or range(len(parts)):
        part, cell = parts[number], parts[number].cell
        if part.is_test:
            before_test(number)
        source = cell.runnable(hidden) if cell and cell.is_code and not part.own else part.code
        if number in skipped or not (source or (cell and cell.is_test and not cell.exercise)):
            continue
        if hidden and cell and cell.hides_something and not part.own and ran.first_hidden is None:
            ran.first_hidden = number
        if before and before.cells.get(number, CellRun()).stopped:
            session.define(source, part.own)
            ran.cells[number] = before.cells[number]
            continue
        # Among exercises, a supplied cell earns nothing: it only shows the student's functions off.
        showing_off = exercises and not (part.own or part.is_test or exploring)
        waited = hung[bool(part.is_test or part.is_answer)]
        brief = showing_off or (waited and waited & _functions_reached(source, parts))
        seconds = session.limits.brief_seconds if brief else session.limits.seconds
        wanted = number in exploring if exploring else draw and ran.first_hidden is None
        ran.cells[number] = session.run_cell(RunCell(source, wanted, part.own), seconds)
        name = cell.id if cell and cell.id else number + 1
        log(f"Cell {name}: {_ending(ran.cells[number])}")
        if ran.cells[number].timed_out:
            for earns in {False, part.is_test}:
                hung[earns] |= _functions_reached(source, parts)
    return ran


def _ending(run: CellRun) -> str:
    return run.stopped or (f"{run.error.kind}: {run.error.message[:200]}" if run.error else "ran.")


def _functions_reached(source: str, parts: list[Part]) -> set[str]:
    """The student's functions that the source calls, directly or not."""
    code = [part.code for part in parts if part.own]
    own = {name for cell in code for name in defined_functions(cell)}
    return own & reachable(reads(source), uses(code))
