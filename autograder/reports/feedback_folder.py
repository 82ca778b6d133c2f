"""A student's folder in `feedback/`, with the file names that nbgrader expects."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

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
) -> dict[str, str]:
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
    if feedback_is_current(course, result, grade):
        return
    notebooks, fetched, stamps = inputs = _course_inputs(course, result)
    pages = feedback_files(result, grade, notebooks, fetched)
    files = {f"{name}.html": html.encode() for name, html in pages.items()} | stamps
    files[DIGEST_FILE] = _digest(files, result, grade, inputs)
    write_folder(course.folder("feedback", result.assignment, result.student), files)


def feedback_is_current(course: Course, result: Result, grade: FinalGrade) -> bool:
    folder = course.folder("feedback", result.assignment, result.student)
    files = {path.name: path.read_bytes() if path.is_file() else b"" for path in folder.glob("*")}
    stored = files.pop(DIGEST_FILE, None)
    return bool(stored) and stored == _digest(files, result, grade, _course_inputs(course, result))


def _course_inputs(course: Course, result: Result) -> tuple[list[str], list[str], dict[str, bytes]]:
    """The masters' names, the names that the student will fetch, and nbgrader's own files."""
    where = result.assignment, result.student
    stamps = nbgraders_files(course.folder("autograded", *where))
    # Only work that has a timestamp can get its feedback through nbgrader's exchange.
    handed_in = course.folder("submitted", *where).glob("*.ipynb") if stamps else ()
    fetched = sorted(path.stem for path in handed_in if _can_be_fetched(path.name))
    return _notebooks(course, result), fetched, stamps


def _digest(files: Mapping[str, bytes], *inputs: object) -> bytes:
    """Of the folder's files, and of everything that they were made from."""
    return digest({**files, "": ascii([_renderer_digest(), *inputs]).encode()}).encode()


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
