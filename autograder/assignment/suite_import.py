"""Import a suite from the text of its files."""

import importlib.machinery
import importlib.util
import sys
import tempfile
from pathlib import Path

from autograder.assignment.model import Assignment
from autograder.assignment.suite_files import folder_of
from autograder.declare.loading import LOADING, SUITE_FILES, Loading, SuiteFile, located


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
