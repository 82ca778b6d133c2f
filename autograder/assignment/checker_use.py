"""Whether an assignment is released with the kit's checker."""

import re
from collections.abc import Mapping, Sequence

from autograder.assignment.master_forms import Master, cells_of

IMPORTS_CHECKER = re.compile(r"(?m)^\s*(from|import) checker\b")
LOADER, ARCHIVE = GENERATED = "checker.py", "checker.zip"  # by `autograder build`
GENERATED_START = b'"""The checks of this '


def uses_checker(masters: Sequence[Master], files: Mapping[str, bytes]) -> bool:
    """One without a suite asks for it with an import, unless it has a module of that name."""
    if any(master.exercises for master in masters):
        return True
    if has_own_checker(files):
        return False
    return any(IMPORTS_CHECKER.search(cell.released) for cell in cells_of(masters) if cell.is_code)


def has_own_checker(files: Mapping[str, bytes]) -> bool:
    """Whether the author has a module or a package called `checker`."""
    is_generated = files.get(LOADER, GENERATED_START).startswith(GENERATED_START)
    return not is_generated or any(name.startswith("checker/") for name in files)


def authored(masters: Sequence[Master], files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files without those that a build generates."""
    generated = GENERATED if uses_checker(masters, files) else ()
    return {name: data for name, data in files.items() if name not in generated}
