"""Find a suite's files, and import them."""

import importlib.machinery
import importlib.util
import sys
import tempfile
from functools import cache
from pathlib import Path

from autograder.assignment.model import Assignment
from autograder.course import TEMPLATE
from autograder.declare.loading import LOADING, SUITE_FILES, Loading, SuiteFile, located
from autograder.errors import UserError


def folder_of(assignment: str) -> str:
    return f"suites/{assignment.replace('-', '_')}"


def suite_files(root: Path, assignment: str, quiet: bool = False) -> dict[str, bytes]:
    """The course's own suite. Only a course with no `suites/` at all may use the kit's."""
    own, kits = root / folder_of(assignment), TEMPLATE / folder_of(assignment)
    paths = sorted(own.glob("*.py"))
    if not paths and kits.is_dir() and not own.parent.exists():
        paths = sorted(kits.glob("*.py"))
        if not quiet:
            _say_once(f"{root} has no suites/, so {assignment} is marked by the kit's: {kits}")
    if not paths:
        fix = f"Restore it, or copy the kit's from {kits}" if kits.is_dir() else "Add it"
        raise UserError(f"{assignment} calls `marks`, but has no suite in {own}. {fix}.")
    return {path.name: path.read_bytes() for path in paths}


def import_suite(assignment: Assignment, loading: Loading) -> str:
    """Import every module but the pictures, as one package, and return that package's name."""
    package, label = f"suite_{assignment.content_digest[:16]}", folder_of(assignment.name)
    for name in [name for name in sys.modules if name.partition(".")[0] == package]:
        del sys.modules[name]  # from an earlier try that failed
    LOADING.set(loading)
    with tempfile.TemporaryDirectory() as folder:
        for name, data in assignment.suite.items():
            Path(folder, name).write_bytes(data)
            SUITE_FILES[str(Path(folder, name))] = SuiteFile(f"{label}/{name}", data)
        spec = importlib.machinery.ModuleSpec(package, None, is_package=True)
        spec.submodule_search_locations = [folder]
        sys.modules[package] = importlib.util.module_from_spec(spec)
        for name in sorted(assignment.suite.keys() - {"__init__.py", "pictures.py"}):
            with located(f"{label}/{name}"):
                importlib.import_module(f"{package}.{Path(name).stem}")
    return package


@cache
def _say_once(note: str) -> None:
    print(note, file=sys.stderr)
