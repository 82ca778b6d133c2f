"""`autograder new`: a small working assignment, to edit into one's own."""

import re
from pathlib import Path

import nbformat

from autograder.assignment.suite_files import folder_of
from autograder.authoring.build import notebook_bytes
from autograder.authoring.bundle import INTEGRITY_TAG
from autograder.course import TEMPLATE, Course
from autograder.course.git_ignore import for_new_course, with_private_patterns
from autograder.errors import UserError
from autograder.files import remove_folder, write_file

STARTER = Path(__file__).with_name("starter")
PLACEHOLDER = "ASSIGNMENT_NAME"
MAX_LENGTH = 60
RESERVED_BY_WINDOWS = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d")


def write_assignment(course: Course, name: str) -> list[Path]:
    """Returns the master and the suite's file. A course's first also sets up its .gitignore."""
    name = name.rstrip("/\\")
    _require_usable(name)
    source, suite = course.folder("source", name), course.root / folder_of(name)
    _require_course(course)
    _require_free([source, suite, course.folder("release", name)])
    files = {
        source / f"{name}.ipynb": _master(name, source.parent / "integrity.md"),
        suite / "exercises.py": (STARTER / "exercises.txt").read_bytes(),
    }
    if not course.assignments():
        ignore = course.root / ".gitignore"
        rules = with_private_patterns(course) if ignore.exists() else for_new_course().encode()
        write_file(ignore, rules)
    try:
        for path, data in files.items():
            write_file(path, data)
    except OSError:
        for folder in (source, suite):  # or the next try would find half an assignment
            remove_folder(folder)
        raise
    return list(files)


def _require_usable(name: str) -> None:
    """It names folders on any system, and is typed in commands."""
    simple = "-".join(re.findall(r"[^\W_]+", name)).lower()[:MAX_LENGTH]
    is_simple = re.fullmatch(r"[^\W_][\w-]*", name) and len(name) <= MAX_LENGTH
    if not is_simple or RESERVED_BY_WINDOWS.fullmatch(name):
        example = simple if simple and not RESERVED_BY_WINDOWS.fullmatch(simple) else "week-1"
        raise UserError(
            f"{name!r} cannot be an assignment's name, because its folders must work on every "
            f"system. Use up to {MAX_LENGTH} letters, digits, `-` and `_`, such as "
            f"`autograder new {example}`."
        )


def _require_course(course: Course) -> None:
    marks = (course.root / name for name in ("course.toml", "nbgrader_config.py"))
    is_course = course.folder("source", "").is_dir() or any(path.exists() for path in marks)
    if not is_course and any(not path.name.startswith(".") for path in course.root.iterdir()):
        raise UserError(
            f"{course.root} is not a course folder, and is not empty. Run this in a course or in "
            "an empty folder. To start a course here anyway, run `mkdir source` first."
        )
    kits = [TEMPLATE / folder_of(name) for name in course.assignments()]
    borrowed = [str(folder) for folder in kits if folder.is_dir()]
    if borrowed and not (course.root / "suites").exists():
        raise UserError(
            "This course uses the kit's suites, which it can do only while it has none of its "
            f"own. First copy {' and '.join(borrowed)} into {course.root / 'suites'}."
        )


def _require_free(folders: list[Path]) -> None:
    """Some systems ignore capitals, and `a-b` would share its suite with `a_b`."""

    def spelling(path: Path) -> str:
        return path.name.casefold().replace("-", "_")

    for folder in folders:
        for other in folder.parent.glob("*"):
            if spelling(other) == spelling(folder):
                raise UserError(f"{other} already exists. Choose another name, or move it away.")


def _master(name: str, statement: Path) -> bytes:
    text = (STARTER / "master.json").read_text("utf-8").replace(PLACEHOLDER, name)
    notebook = nbformat.reads(text, as_version=4)
    if not statement.is_file():
        notebook.cells = [
            c for c in notebook.cells if INTEGRITY_TAG not in c.metadata.get("tags", [])
        ]
    return notebook_bytes(notebook)
