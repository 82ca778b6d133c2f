"""A student's folder in `feedback/`, with the file names that nbgrader expects."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from zlib import crc32

from autograder.assignment.model import digest
from autograder.course import PACKAGE, Course
from autograder.files import write_folder
from autograder.gradebook.final_grade import FinalGrade
from autograder.reports.feedback import anchor, feedback_page
from autograder.reports.templating import render
from autograder.result import Result
from autograder.submissions.submission_files import nbgraders_files

DIGEST_FILE = ".digest"
RENDERER = "reports/*.py", "reports/templates/*.*", "safe_markdown.py", "gradebook/marks.py"


def feedback_files(
    result: Result, grade: FinalGrade, notebooks: Sequence[str] = (), fetched: Sequence[str] = ()
) -> dict[str, bytes]:
    """HTML for each notebook, as nbgrader expects: the page itself, or a link to its section.

    `notebooks` adds the names of those that the result does not mention. `fetched` has the
    student's own names for their notebooks: `nbgrader fetch_feedback` brings only those.
    """
    names = [*(i.notebook for i in result.items), *notebooks]
    names += sorted(mark.notebook for mark in grade.marks.cells)
    page, home = feedback_page(result, grade), _home(result, names)
    if not result.items:  # the page is short, and nobody knows which notebooks will be fetched
        return dict.fromkeys([home, *names, *fetched], page)
    target = home
    if fetched and home not in fetched:  # the page must be in a file that the student will fetch
        renamed = [name for name in fetched if name not in names]
        target = (renamed or fetched)[0]
    pointers = {
        name: render(
            "forward.html", result=result, home=target, to=f"{anchor(target)}.html#{anchor(name)}"
        )
        for name in dict.fromkeys([*names, *fetched])
    }
    return pointers | {home: page, target: page}


def page_path(course: Course, result: Result) -> Path:
    home = _home(result, [] if result.items else _notebooks(course, result))
    return course.folder("feedback", result.assignment, result.student) / f"{home}.html"


def write_feedback(course: Course, result: Result, grade: FinalGrade) -> None:
    """Pages that are up to date are not rendered again."""
    folder = course.folder("feedback", result.assignment, result.student)
    notebooks, fetched, stamps = others = _course_inputs(course, result)
    inputs = _digest_of_inputs(result, grade, others)
    if not _is_made_from(folder, inputs):
        pages = feedback_files(result, grade, notebooks, fetched)
        files = {f"{name}.html": html for name, html in pages.items()} | stamps
        write_folder(folder, files | {DIGEST_FILE: inputs + _checksums(files)})


def feedback_is_current(course: Course, result: Result, grade: FinalGrade) -> bool:
    folder = course.folder("feedback", result.assignment, result.student)
    return _is_made_from(folder, _digest_of_inputs(result, grade, _course_inputs(course, result)))


def _is_made_from(folder: Path, inputs: bytes) -> bool:
    """False too if a file has since been changed, added or removed."""
    path = folder / DIGEST_FILE
    if not (path.is_file() and (stored := path.read_bytes()).startswith(inputs)):
        return False
    paths = (each for each in folder.iterdir() if each != path)
    files = {each.name: each.read_bytes() if each.is_file() else b"" for each in paths}
    return stored == inputs + _checksums(files)


def _checksums(files: Mapping[str, bytes]) -> bytes:
    return ascii({name: crc32(files[name]) for name in sorted(files)}).encode()


def _course_inputs(course: Course, result: Result) -> tuple[list[str], list[str], dict[str, bytes]]:
    """The masters' names, the names that the student will fetch, and nbgrader's own files."""
    where = result.assignment, result.student
    stamps = nbgraders_files(course.folder("autograded", *where))
    # Only work that has a timestamp can get its feedback through nbgrader's exchange.
    handed_in = course.folder("submitted", *where).glob("*.ipynb") if stamps else ()
    fetched = sorted(path.stem for path in handed_in if _can_be_fetched(path.name))
    return _notebooks(course, result), fetched, stamps


def _digest_of_inputs(result: Result, grade: FinalGrade, others: object) -> bytes:
    """Figures are nearly all of a result, and a checksum of them costs far less than a digest."""
    figures = [[crc32(each.encode(errors="replace")) for each in i.figures] for i in result.items]
    items = [replace(item, figures=[]) if item.figures else item for item in result.items]
    text = ascii([replace(result, items=items), figures, grade, others])
    return digest({_renderer_digest(): text.encode()}).encode()


@cache
def _renderer_digest() -> str:
    paths = [path for pattern in RENDERER for path in PACKAGE.glob(pattern)]
    return digest({path.name: path.read_bytes() for path in paths})


def _can_be_fetched(name: str) -> bool:
    return not name.startswith(".") and name.encode(errors="replace").decode() == name


def _home(result: Result, notebooks: Sequence[str]) -> str:
    """The page's name: that of the first master whose notebook was handed in."""
    items = sorted(result.items, key=lambda item: item.status == "not handed in")
    return [*(item.notebook for item in items), *notebooks, result.assignment][0]


def _notebooks(course: Course, result: Result) -> list[str]:
    return sorted(path.stem for path in course.folder("source", result.assignment).glob("*.ipynb"))
