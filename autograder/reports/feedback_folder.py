"""A student's folder in `feedback/`, with the file names that nbgrader expects."""

from collections.abc import Sequence
from pathlib import Path

from autograder.course import Course
from autograder.files import write_folder
from autograder.gradebook.final_grade import FinalGrade
from autograder.reports.feedback import anchor, feedback_page
from autograder.reports.templating import render
from autograder.result import Result
from autograder.submissions.submission_files import nbgraders_files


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
    folder, files = _folder(course, result, grade)
    if not _holds(folder, files):
        write_folder(folder, files)


def feedback_is_current(course: Course, result: Result, grade: FinalGrade) -> bool:
    return _holds(*_folder(course, result, grade))


def _folder(course: Course, result: Result, grade: FinalGrade) -> tuple[Path, dict[str, bytes]]:
    where = result.assignment, result.student
    stamps = nbgraders_files(course.folder("autograded", *where))
    # Only work that has a timestamp can get its feedback through nbgrader's exchange.
    handed_in = course.folder("submitted", *where).glob("*.ipynb") if stamps else ()
    fetched = sorted(path.stem for path in handed_in if _can_be_fetched(path.name))
    pages = feedback_files(result, grade, _notebooks(course, result), fetched)
    files = {f"{name}.html": html.encode() for name, html in pages.items()}
    return course.folder("feedback", *where), files | stamps


def _can_be_fetched(name: str) -> bool:
    return not name.startswith(".") and name.encode(errors="replace").decode() == name


def _holds(folder: Path, files: dict[str, bytes]) -> bool:
    return files == {path.name: path.is_file() and path.read_bytes() for path in folder.glob("*")}


def _home(result: Result, notebooks: Sequence[str]) -> str:
    """The page's name: that of the first master whose notebook was handed in."""
    items = sorted(result.items, key=lambda item: item.status == "not handed in")
    return [*(item.notebook for item in items), *notebooks, result.assignment][0]


def _notebooks(course: Course, result: Result) -> list[str]:
    return sorted(path.stem for path in course.folder("source", result.assignment).glob("*.ipynb"))
