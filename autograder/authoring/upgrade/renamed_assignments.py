"""Recognise one of the kit's assignments that the instructor has given another name."""

from collections.abc import Sequence
from contextlib import suppress

from autograder.authoring.upgrade.kit_files import (
    CourseFiles,
    assignments_in,
    folders_of,
    outside,
    within,
)
from autograder.authoring.upgrade.match_masters import cell_id
from autograder.authoring.upgrade.merge_files import read_notebooks
from autograder.course import Course
from autograder.errors import UserError

COPIES = "copies"  # in the stored kit: what each of several matching assignments came from


def names_in_course(
    course: Course, original: CourseFiles, kit: CourseFiles, named: Sequence[str]
) -> dict[str, list[str]]:
    """From the kit's name to the course's assignments that match it. The first is upgraded."""
    present, given = course.assignments(), assignments_in(original)
    names = {name: [name] for name in assignments_in(kit) if name in given and name in present}
    for name in sorted({*assignments_in(kit)} - {*names}):
        # One that the course never got counts only if the instructor has copied it in by hand.
        taken = {*given, *(matches[0] for matches in names.values())}
        ids = _cell_ids(within(original if name in given else kit, f"source/{name}"))
        shared = {n: len(ids & _cell_ids(_masters(course, n))) for n in present if n not in taken}
        if found := [other for other in shared if 2 * shared[other] > len(ids)]:
            names[name] = sorted(found, key=lambda other: (other not in named, -shared[other]))
    return names


def origin_of(record: CourseFiles, old: str, name: str) -> CourseFiles:
    """The version of the kit's assignment `old` that the course's `name` came from."""
    folder = f"{COPIES}/{name}"
    own = {p.removeprefix(f"{folder}/"): data for p, data in within(record, folder).items()}
    return within(own, *folders_of(old)) or within(record, *folders_of(old))


def with_origin(record: CourseFiles, name: str, origin: CourseFiles) -> CourseFiles:
    folder = f"{COPIES}/{name}"
    return outside(record, folder) | {f"{folder}/{path}": data for path, data in origin.items()}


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
