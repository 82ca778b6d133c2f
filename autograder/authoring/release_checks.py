"""What stops a release. Grading goes on despite these, because students have the files by then."""

import re
from collections.abc import Mapping
from dataclasses import replace

from autograder.assignment.delimiters import delimiters
from autograder.assignment.load import SourceFolder, read_notebook, read_source
from autograder.assignment.master_forms import Cell, cell_label, grade_id
from autograder.assignment.other_solutions import from_other_assignments
from autograder.assignment.solution_files import PRIVATE, Use, unnamed_files
from autograder.authoring import reworded_answers
from autograder.authoring.markers import Markers
from autograder.authoring.student_records import student_records
from autograder.course import Course
from autograder.errors import UserError

CHECK_CALL = re.compile(r"""(?m)^check\(\s*["'](\w+)["']""")
MARKS_CALL = re.compile(r"""(?m)^marks\(\s*["']([^"']+)["'],\s*["'](\w+)["']""")


def read_for_release(course: Course, name: str) -> SourceFolder:
    folder = course.folder("source", name)
    markers = Markers(delimiters(course.directory.config))
    for path in sorted(folder.glob("*.ipynb")):
        for number, cell in enumerate(read_notebook(path).cells):
            if fault := next(markers.faults(cell.source, cell.cell_type == "code"), ""):
                raise UserError(f"{path}, {cell_label(number, grade_id(cell))}: {fault}.")

    source = read_source(course, name)
    marked: set[str] = set()
    for master in source.masters:
        for number, each in enumerate(master.cells):
            fault = next(markers.left_in(each.released, each.solution, each.is_code), "")
            if fault := fault or _wrong_names(each, name, marked):
                path = folder / f"{master.name}.ipynb"
                raise UserError(f"{path}, {cell_label(number, each.id)}: {fault}.")
            marked.add(each.exercise)
    for notebook, fault in source.wrong_points:
        raise UserError(f"{folder / notebook}.ipynb, {fault}.")
    for pasted in source.pasted or reworded_answers.in_plain_cells(source.masters):
        raise UserError(
            f"{folder / pasted.notebook}.ipynb holds a solution or a hidden test in "
            f"{pasted.where}, and students would get it. Delete it, or move the notebook out of "
            f"{folder}. If students should see that text, put it in a read-only cell."
        )
    return _without_strays(course, source)


def _without_strays(course: Course, source: SourceFolder) -> SourceFolder:
    """A file that the lesson names stays: it may supply last week's functions on purpose."""
    unnamed = unnamed_files(source.masters, source.files, source.suite(course).values())
    found = student_records(unnamed) | reworded_answers.in_files(source.masters, unnamed)
    found |= from_other_assignments(course, source.name, source.masters, unnamed)
    files = {name: data for name, data in source.files.items() if name not in found}
    return replace(source, files=files, withheld=source.withheld | found)


def for_grader_only(course: Course, name: str, uses: Mapping[str, Use]) -> dict[str, str]:
    """Why each of these files is not released. Stops if students may need one of them."""
    folder = course.folder("source", name)
    for file, use in uses.items():
        path = folder / file if (folder / file).exists() else course.root / "data" / file
        if use is Use.UNCLEAR:
            raise UserError(
                f"{path} {use.value}, so it is not clear whether students should get it. If they "
                f"need it, write `{file}` in the lesson's text. If they must not see it, move it "
                f"to {folder / PRIVATE}, and change its path in the master."
            )
        if use is Use.PASSED_ON:
            raise UserError(
                f"{path} {use.value}, so it is not clear whether students should get it. If they "
                "make their own, delete it. If they should have yours, give it another name, and "
                "use that name in the other notebook."
            )
    return {file: use.value for file, use in uses.items()}


def _wrong_names(cell: Cell, assignment: str, marked: set[str]) -> str:
    """A check cell is usually a copy of another, and a name in it may not have been changed."""
    if not (exercise := cell.exercise):
        return ""
    for other_assignment, other in MARKS_CALL.findall(cell.source):
        if other_assignment != assignment:
            return (
                f"`marks` names the assignment `{other_assignment}`, but this is `{assignment}`. "
                f'Write `marks("{assignment}", "{other}")`'
            )
        if other != exercise:
            return f"it marks both `{exercise}` and `{other}`. Give each its own check cell"
    checked = CHECK_CALL.findall(cell.source)
    if checked and exercise not in checked:
        return (
            f"`check` names `{checked[0]}`, but `marks` names `{exercise}`. Write this cell's "
            "exercise in both"
        )
    if exercise in marked:
        return (
            f"an earlier cell already marks `{exercise}`. Write this cell's own exercise in "
            "`check` and `marks`, or delete the cell"
        )
    return ""
