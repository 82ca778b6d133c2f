"""Sample submissions, made from the right answers and the mistakes that a suite declares."""

import copy
import json
from collections.abc import Iterator, Mapping

from autograder.assignment.master_forms import Cell
from autograder.assignment.model import Assignment
from autograder.assignment.suite import suite_of
from autograder.authoring.sample_outputs import run_samples, saved_after
from autograder.course import Course
from autograder.files import write_folder

WRITTEN = "This is a sample answer. It waits for an instructor's mark in the formgrader."


def sample_submission(
    assignment: Assignment, answers: Mapping[str, str | None]
) -> dict[str, bytes]:
    """The solved notebooks, with these answers in place of the solutions. None is a blank."""
    by_cell = {assignment.answer_cell(name).id: source for name, source in answers.items()}

    def typed(cell: Cell) -> str:
        if not cell.is_answer:
            return cell.released
        solution = cell.worked if cell.is_code else WRITTEN
        return by_cell.get(cell.id, solution) or cell.released

    files = {}
    for master in assignment.masters:
        notebook = copy.deepcopy(master.released)
        for students_cell, cell in zip(notebook["cells"], master.cells, strict=True):
            students_cell["source"] = typed(cell)
        files[f"{master.name}.ipynb"] = json.dumps(notebook, indent=1).encode()
    return files


def sample_class(assignment: Assignment) -> Iterator[tuple[str, dict[str, bytes]]]:
    """Saved after a run, except that the blank one and the one in another style have no outputs."""
    exercises, solved = suite_of(assignment).exercises, sample_submission(assignment, {})
    [run] = run_samples(assignment, [solved])
    right = saved_after(run, solved)
    yield "sample-right", right
    restyled = {
        name: next(iter(each.right_answers.values()))
        for name, each in exercises.items()
        if each.right_answers
    }
    yield "sample-another-style", sample_submission(assignment, restyled)
    for number in (1, 2, 3):
        # A suite lists an exercise's mistakes from the commonest down.
        mistakes = {
            name: each.mistakes[0].source
            for place, (name, each) in enumerate(exercises.items())
            if each.mistakes and place % (number + 1) == 0
        }
        files = sample_submission(assignment, mistakes)
        yield f"sample-mistakes-{number}", saved_after(run, files, mistakes)
    yield (
        "sample-blank",
        {f"{m.name}.ipynb": json.dumps(m.released).encode() for m in assignment.masters},
    )
    (name, first), *others = right.items()
    yield "sample-renamed-file", {f"Copy of {name}": first, **dict(others)}
    yield "sample-broken-file", {name: first[: len(first) // 2], **dict(others)}


def submit(course: Course, assignment: str, student: str, files: dict[str, bytes]) -> None:
    write_folder(course.folder("submitted", assignment, student), files)
