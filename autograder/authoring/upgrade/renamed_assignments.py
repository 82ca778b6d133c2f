"""Recognise one of the kit's assignments that the instructor has given another name."""

from contextlib import suppress

from autograder.authoring.cell_merge import best_match
from autograder.authoring.upgrade.kit_files import (
    CourseFiles,
    assignments_in,
    folders_of,
    within,
)
from autograder.authoring.upgrade.match_masters import cell_id
from autograder.authoring.upgrade.merge_files import read_notebooks
from autograder.course import Course
from autograder.errors import UserError


def names_in_course(course: Course, original: CourseFiles, kit: CourseFiles) -> dict[str, str]:
    """From the kit's name to the course's, for each of the kit's assignments that it has."""
    present, given = course.assignments(), assignments_in(original)
    names = {name: name for name in assignments_in(kit) if name in given and name in present}
    for name in sorted({*assignments_in(kit)} - {*names}):
        # One that the course never got counts only if the instructor has copied it in by hand.
        candidates = [n for n in present if n not in {*given, *names.values()}]
        ids = _cell_ids(within(original if name in given else kit, f"source/{name}"))
        theirs = {other: _cell_ids(_masters(course, other)) for other in candidates}
        found = best_match(ids, theirs)
        if found and 2 * len(ids & theirs[found]) > len(ids):
            names[name] = found
    return names


def as_named(files: CourseFiles, old: str, new: str) -> CourseFiles:
    """The files of the assignment `old`, as they would be under the name `new`."""
    call, new_call = (f'marks(\\"{name}\\"'.encode() for name in (old, new))  # as JSON has it
    return {
        new_folder + path.removeprefix(folder): data.replace(call, new_call)
        for folder, new_folder in zip(folders_of(old), folders_of(new), strict=True)
        for path, data in within(files, folder).items()
    }


def _masters(course: Course, name: str) -> CourseFiles:
    paths = course.folder("source", name).glob("*.ipynb")
    return {f"source/{name}/{path.name}": path.read_bytes() for path in paths}


def _cell_ids(files: CourseFiles) -> set[str]:
    with suppress(UserError):  # a damaged notebook of the instructor's own stops nothing
        return {
            cell_id(c) for notebook in read_notebooks(files).values() for c in notebook["cells"]
        }
    return set()
