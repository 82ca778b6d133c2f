"""Whether an assignment is released with the kit's checker."""

import re
from collections.abc import Mapping, Sequence

from autograder.assignment.master_forms import Master

IMPORTS_CHECKER = re.compile(r"(?m)^\s*(from|import) checker\b")
GENERATED_START = b'"""The checks of this '


def uses_checker(masters: Sequence[Master], files: Mapping[str, bytes]) -> bool:
    """One without a suite asks for it with an import, unless it has a module of that name."""
    if any(master.exercises for master in masters):
        return True
    is_own = not files.get("checker.py", GENERATED_START).startswith(GENERATED_START)
    if is_own or any(name.startswith("checker/") for name in files):
        return False
    cells = (cell for master in masters for cell in master.cells if cell.is_code)
    return any(IMPORTS_CHECKER.search(cell.released) for cell in cells)
