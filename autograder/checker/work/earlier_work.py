"""The code that later notebooks take their functions from."""

from collections.abc import Iterable

from .extract import Extract, without_unused_cells
from .rebuilt import Rebuilt


def extract(rebuilt: Rebuilt) -> Extract:
    """The arguments of `define_at_checks`. They hold no test."""
    cells: list[str] = []
    checks: dict[str, int] = {}
    for part in rebuilt.parts:
        if part.cell and part.cell.exercise:
            checks[part.cell.exercise] = len(cells)
        elif part.code and not part.is_test:
            cells.append(part.code)
    return without_unused_cells(cells, checks)


def earlier_work(notebooks: Iterable[Rebuilt], current: Rebuilt) -> list[Extract]:
    """An extract of each notebook that comes before the current one."""
    extracts = []
    for rebuilt in notebooks:
        if rebuilt.master.name == current.master.name:
            break
        extracts.append(extract(rebuilt))
    return extracts
