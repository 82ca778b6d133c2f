"""Report cells that were deleted, changed to another type or not run, and restore deleted ones."""

import ast
import itertools
from collections.abc import Iterable, Iterator

from IPython.core.getipython import get_ipython
from IPython.display import Markdown, display

from .. import views
from ..source import binds, reads, statements
from ..work.master import Cell, Master
from ..work.rebuilt import Rebuilt
from . import edition, kernel_state


def restore(cell: str = "", notebook: str = "") -> None:
    """Turn this cell into the supplied cell of that name. With no name, list the missing ones.

    No file is changed, so it is safe while the notebook is open.
    """
    cell = getattr(cell, "__name__", cell)
    masters = [m for m in kernel_state.masters_by_likelihood() if notebook in ("", m.name)]
    missing = [(master, place) for master in masters for place in _missing(master)]
    if not cell:
        notes = [f"In `{m.name}`: {missing_note(m, place)}" for m, place in missing]
        views.show_note("\n".join(notes) or "No cell is missing from your saved notebooks.")
        return
    everything = [(master, place) for master in masters for place in range(len(master.cells))]
    found = [(m, place) for m, place in missing + everything if _label(m, place) == cell]
    if not found:
        views.show_note(f"No supplied cell is called `{cell}`. `restore()` lists the missing ones.")
        return
    master, place = found[0]
    original, shell = master.cells[place], get_ipython()
    if not original.is_code and original.is_answer:
        views.show_note("Add a Markdown cell just below the question, and write your answer there.")
    elif not original.is_code:
        display(Markdown(original.released))
    elif shell:
        shell.set_next_input(original.released, replace=_only_restores(kernel_state.running))
        views.show_note(f"The cell `{cell}` of `{master.name}` is back. Run it, and save.")


def cell_notes(rebuilt: Rebuilt) -> Iterator[str]:
    """What has happened to a notebook's supplied cells. The grader repairs all of it."""
    master = rebuilt.master
    for place, cell in enumerate(master.cells):
        if cell.id in rebuilt.retyped and (cell.is_code or cell.is_answer):
            yield retyped_note(cell, rebuilt.retyped[cell.id])
        if cell.id in rebuilt.repeated:
            yield f"The cell `{cell.id}` is there more than once. Keep one, and delete the others."
        if place in rebuilt.missing and (cell.is_answer or cell.is_test or _does_something(cell)):
            yield missing_note(master, place)


def retyped_note(cell: Cell, kind: str) -> str:
    right = "Code" if cell.is_code else "Markdown"
    return (
        f"The cell `{cell.id}` has been turned into {'Markdown' if kind == 'markdown' else kind}. "
        f"Click it, choose {right} in the toolbar, run it, and save."
    )


def missing_note(master: Master, place: int) -> str:
    label = _label(master, place)
    where = "at the top"
    if place:
        where = f"below the one that begins {beginning(master.cells[place - 1].released)}"
    return (
        f"The cell `{label}` is missing. To get it back, add a cell {where}, "
        f'and run this in it: `from checker import restore; restore("{label}")`'
    )


def explain_name(name: str, master: Master, cells: Iterable[Cell]) -> str:
    """Which of these supplied cells should have defined a name, and why it has not, if any."""
    version = kernel_state.own_version(master)
    retyped = version.rebuilt.retyped if version else {}
    sources = [cell for cell in cells if cell.is_code and name in _names_from(cell)]
    for cell in sources:
        if (place := master.cells.index(cell)) in _missing(master):
            return f"`{name}` is not defined. {missing_note(master, place)}"
        if cell.id in retyped:
            return f"`{name}` is not defined. {retyped_note(cell, retyped[cell.id])}"
    if sources:
        cell = sources[0]
        source = f"`{name}` comes from the cell that begins {beginning(cell.released)}."
        if "use_earlier_work" in reads(cell.released) and name in edition.outline():
            return f"{source} Finish {edition.where(name)}, save it, and run that cell again."
        if "ready" in reads(cell.released):
            return (
                f"{source} That cell waits until the exercises that it needs pass, and has not "
                "run to its end yet. Run it again, or choose Run > Run All Above Selected Cell."
            )
        return f"{source} Run that cell first, or choose Run > Run All Above Selected Cell."
    return ""


def cells_for(exercise: str) -> list[Cell]:
    """The cells that an answer may use. Any other name is more likely a typing mistake."""
    cells = edition.outline()[exercise].cells
    above = itertools.takewhile(lambda cell: cell.exercise != exercise, cells)
    return [cell for cell in above if not cell.explores]


def beginning(source: str) -> str:
    first_line = source.strip().partition("\n")[0].replace("`", "'")
    return f"`{first_line[:60]}`"


def _does_something(cell: Cell) -> bool:
    return cell.is_code and bool(statements(cell.released))


def _names_from(cell: Cell) -> set[str]:
    if cell.is_answer:  # not the solution's own helpers, which the student need not have
        return binds(cell.released) | (cell.asks_for & edition.outline().keys())
    fetches = "use_earlier_work" in reads(cell.released)
    fetched = {name for name in edition.outline() if fetches and name in _strings(cell.released)}
    return binds(cell.released) | fetched


def _strings(source: str) -> set[object]:
    nodes = (node for statement in statements(source) for node in ast.walk(statement.node))
    return {node.value for node in nodes if isinstance(node, ast.Constant)}


def _missing(master: Master) -> list[int]:
    version = kernel_state.own_version(master)
    return list(version.rebuilt.missing) if version else []


def _label(master: Master, place: int) -> str:
    cell = master.cells[place]
    return cell.id or cell.graded.get("id") or f"cell-{place}"


def _only_restores(source: str) -> bool:
    """Whether the cell holds nothing else, so that nothing is lost when it is replaced."""
    lines = [line.strip() for line in source.replace(";", "\n").splitlines() if line.strip()]
    calls = [line for line in lines if line != "from checker import restore"]
    return len(calls) == 1 and calls[0].startswith("restore(") and calls[0].endswith(")")
