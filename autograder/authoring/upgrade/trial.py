"""Build and audit a merged assignment in a temporary folder, before the course changes."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import matplotlib

from autograder.assignment.load import load_assignment
from autograder.authoring.audit import audit_exercise
from autograder.authoring.build import plan_build
from autograder.authoring.release_trial import try_releases
from autograder.authoring.upgrade.kit_files import CourseFiles
from autograder.course import Course
from autograder.course.nbgrader_settings import copy_directory
from autograder.errors import UserError


def objection(
    course: Course,
    name: str,
    shared: CourseFiles,
    say: Callable[[str], None],
    files: CourseFiles,
    needs_audit: Callable[[str], bool],
) -> str:
    """Why these files cannot become the assignment, or an empty string.

    A fault that the audit also finds in the course as it stands is no objection.
    """
    matplotlib.use("agg")
    say(f"Trying {name} with your edits ...")
    with _trial_course(course, name, shared | files) as trial:
        try:
            plan = plan_build(trial, name)
            try_releases(trial, [plan])
            assignment = plan.assignment
            for exercise in filter(needs_audit, assignment.exercises):
                say(f"  Auditing {exercise} ...")
                faults = audit_exercise(assignment, exercise).faults
                known = _present_faults(course, name, exercise) if faults else []
                if new := [fault for fault in faults if _gist(fault) not in map(_gist, known)]:
                    return f"The audit of `{exercise}` fails: {new[0]}."
        except UserError as error:
            return " ".join(str(error).replace(f"{trial.root}/", "").split())
        except Exception as error:  # a suite is the instructor's own code, and can raise anything
            return f"Its suite fails with {error!r}."
    return ""


def _gist(fault: str) -> str:
    """Without the failing case in brackets, whose numbers change with the kit's cases."""
    return fault.partition("% (")[0]


def _present_faults(course: Course, name: str, exercise: str) -> list[str]:
    try:
        return audit_exercise(load_assignment(course, name), exercise).faults
    except Exception:  # the course has no such exercise yet, or it does not load
        return []


@contextmanager
def _trial_course(course: Course, name: str, files: CourseFiles) -> Iterator[Course]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        for path, data in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(data)
        # The build also looks at what students already have, and at a header or footer notebook.
        links = {root / "release" / name: course.folder("release", name)}
        links |= {root / path.name: path for path in course.root.iterdir() if path.name != "suites"}
        for link, target in links.items():
            with suppress(OSError):  # the trial has its own, or this system has no links
                link.parent.mkdir(exist_ok=True)
                link.symlink_to(target)
        directory = copy_directory(course.directory, course.directory.config)
        directory.root = str(root)
        directory.source_directory, directory.release_directory = "source", "release"
        directory.directory_structure = "{nbgrader_step}/{student_id}/{assignment_id}"
        yield replace(course, directory=directory)
