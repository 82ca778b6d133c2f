"""Remove the outputs that come from a solution, in a course that releases its outputs."""

import builtins
from typing import Any

from autograder.assignment.master_forms import grade_id, sources_by_id
from autograder.checker.source import statements

FROM_OTHER_NOTEBOOKS = {"use_earlier_work", "check", "progress", "hand_in"}
BUILT_IN = {*vars(builtins), "display", "get_ipython"}


def drop_solution_outputs(notebook: Any, written: Any) -> None:
    """Those of answers and hidden tests, and of each cell that uses a name of theirs."""
    sources = sources_by_id(written)
    secret: set[str] = set(FROM_OTHER_NOTEBOOKS)
    libraries: set[str] = set()
    for cell in notebook["cells"]:
        if cell["cell_type"] != "code":
            continue
        source = "".join(cell["source"])
        whole = sources.get(grade_id(cell), source)
        parts = statements(whole)
        libraries |= {name for part in parts if part.imports for name in part.binds}
        code = [part for part in parts if not part.imports]
        hides = whole != source or cell["metadata"].get("nbgrader", {}).get("solution")
        if hides or any(part.reads & secret for part in code):
            cell.update(outputs=[], execution_count=None)
            notebook["metadata"].pop("widgets", None)  # a widget keeps its outputs there
            for part in code:
                # A statement such as `table.dropna(inplace=True)` changes what it reads.
                changed = set() if part.binds else part.reads - libraries - BUILT_IN
                secret |= part.binds | changed
