"""Run a rebuilt notebook's cells, each under its time limit."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from autograder.checker.source import defined_functions, dispensable, reachable, reads, uses
from autograder.checker.work.hidden_names import hidden_names
from autograder.checker.work.rebuilt import Part, Rebuilt
from autograder.log import log
from autograder.sandbox.cell_run import CellRun
from autograder.sandbox.protocol import RunCell
from autograder.sandbox.session import Session


@dataclass
class NotebookRun:
    """What the cells of a notebook did in one session."""

    cells: dict[int, CellRun] = field(default_factory=dict)  # by the part's number
    first_hidden: int | None = None  # from here on, any output might repeat a hidden test

    @property
    def error_lines(self) -> dict[int, int]:
        """The line at which each failed cell stopped; 0 if it did not start."""
        return {number: run.error.line for number, run in self.cells.items() if run.error}

    def shown(self) -> dict[int, CellRun]:
        """The runs that a student may see."""
        end = self.first_hidden
        return {n: run for n, run in self.cells.items() if end is None or n < end}


def run_cells(
    session: Session,
    rebuilt: Rebuilt,
    hidden: bool,
    before: NotebookRun | None = None,
    order: Sequence[int] = (),
    before_test: Callable[[int], None] = lambda number: None,
    draw: bool = True,
    exploring: Collection[int] = (),
    drawn: Collection[int] = (),
) -> NotebookRun:
    """With or without the hidden tests. Cells that were stopped `before` are not tried again.

    With `exploring`, every cell in `order` is run, and only those cells' figures are drawn.
    The cells in `drawn` have their figures from another run.
    """
    notebook_run, parts, exercises = NotebookRun(), rebuilt.parts, rebuilt.master.exercises
    # The student's functions that were running when a cell timed out.
    hung_in_a_test: set[str] = set()
    hung_anywhere: set[str] = set()
    code = [(part.code, bool(part.cell and part.cell.explores)) for part in parts]
    skipped = dispensable(code, exercises) if exercises and not exploring else set()
    names = hidden_names(rebuilt)
    for number in order or range(len(parts)):
        part, cell = parts[number], parts[number].cell
        if part.is_test:
            before_test(number)
        source = cell.runnable(hidden) if cell and cell.is_code and not part.own else part.code
        if number in skipped or not (source or (cell and cell.is_test and not cell.exercise)):
            continue
        if (
            hidden
            and cell
            and cell.hides_something
            and not part.own
            and notebook_run.first_hidden is None
        ):
            notebook_run.first_hidden = number
        if before and before.cells.get(number, CellRun()).stopped:
            session.define(source, part.own)
            notebook_run.cells[number] = before.cells[number]
            continue
        # In a notebook with exercises, a supplied cell earns nothing: it is only a demonstration.
        is_demonstration = bool(exercises) and not (part.own or part.is_test or exploring)
        # Only a timeout in a test shortens the limit of a cell that earns marks.
        hung = hung_in_a_test if part.is_test or part.is_answer else hung_anywhere
        if is_demonstration or (hung and hung & _functions_reached(source, parts)):
            seconds = session.limits.brief_seconds
        else:
            seconds = session.limits.seconds
        may_be_shown = notebook_run.first_hidden is None or not part.own  # see feedback_outputs.py
        draws = number in exploring if exploring else draw and may_be_shown
        draws = draws and number not in drawn
        request = RunCell(source, draws, part.own, names)
        notebook_run.cells[number] = session.run_cell(request, seconds)
        name = cell.id if cell and cell.id else number + 1
        log(f"Cell {name}: {_ending(notebook_run.cells[number])}")
        if notebook_run.cells[number].timed_out:
            reached = _functions_reached(source, parts)
            hung_anywhere |= reached
            if part.is_test:
                hung_in_a_test |= reached
    return notebook_run


def _ending(run: CellRun) -> str:
    if run.stopped:
        return run.stopped
    return f"{run.error.kind}: {run.error.message[:200]}" if run.error else "ran."


def _functions_reached(source: str, parts: list[Part]) -> set[str]:
    """The student's functions that the source calls, directly or not."""
    code = [part.code for part in parts if part.own]
    own = {name for cell in code for name in defined_functions(cell)}
    return own & reachable(reads(source), uses(code))
