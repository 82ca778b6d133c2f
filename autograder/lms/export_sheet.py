"""Write marks into the LMS's sheet, or into a new plain sheet."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.assignment.model import Assignment
from autograder.errors import UserError
from autograder.gradebook.export_marks import ExportedGrade
from autograder.gradebook.outdated import MISSING
from autograder.gradebook.student_ids import name_behind
from autograder.lms.registry import lms_named
from autograder.lms.sheets.column import Column
from autograder.lms.sheets.match_rows import Identity, match_rows, similarity_key
from autograder.lms.sheets.roster import Person, Roster
from autograder.lms.sheets.table import BOM, number
from autograder.reports.csv_file import Value, write_csv

EXCUSED = re.compile(r"ex|excused|exempt|n/a", re.IGNORECASE)
NO_MARK = re.compile(r"-?|needs (grading|marking).*|in progress.*", re.IGNORECASE)
LabelledNote = tuple[str, str]  # a student or a file, and a note about it


@dataclass(frozen=True)
class ExportedSheet:
    data: bytes
    marked: list[str]  # students whose mark is in it
    unmarked: list[LabelledNote]
    notes: list[LabelledNote] = field(default_factory=list)
    # Only the new marks, where the LMS would take every old cell of `data` for a change too.
    upload: bytes | None = None


def plain_sheet(assignment: Assignment, finals: Mapping[str, ExportedGrade]) -> ExportedSheet:
    cells = [(m.name, cell) for m in assignment.masters for cell in m.cells if cell.has_points]
    titles = [cell.exercise or cell.id for _, cell in cells]
    repeated = Counter(titles)
    titles = [
        title if repeated[title] == 1 else f"{notebook}: {title}"
        for title, (notebook, _) in zip(titles, cells, strict=True)
    ]
    totals = ["raw_score", "late_penalty", "score", "max_score", "note"]
    rows: list[list[Value]] = [["student_id", "last_name", "first_name", "email", *titles, *totals]]
    marked, unmarked = [], []
    for student, final in finals.items():
        grade, marks = final.grade, final.grade.marks
        scores = {mark.key: mark.score for mark in marks.cells}
        row: list[Value] = [student, marks.last_name, marks.first_name, marks.email]
        row += [scores.get((notebook, cell.id)) for notebook, cell in cells]
        if grade.score is None:
            unmarked.append((label(marks.name, student), grade.open_reason))
            row += [None, None, None]
        else:
            marked.append(student)
            row += [marks.raw_score, grade.penalty, grade.score]
        rows.append([*row, points(assignment), grade.open_reason or " ".join(grade.warnings)])
    text = BOM + write_csv(rows)  # Excel needs the BOM for é
    return ExportedSheet(text.encode(), marked, unmarked)


def points(assignment: Assignment) -> float:
    cells = (cell for master in assignment.masters for cell in master.cells if cell.has_points)
    return round(sum(cell.points for cell in cells), 4)


def scale_factor(roster: Roster, column: Column, total: float, scale: bool | None) -> float:
    """From a mark to the number in its cell."""
    to_cell = lms_named(roster.layout.lms).points_to_cell(column.title, number(column.maximum))
    return _to_column_points(roster, column, total, scale) * to_cell


def _to_column_points(roster: Roster, column: Column, total: float, scale: bool | None) -> float:
    maximum = number(column.maximum)
    if scale is False or maximum == total or (not column.maximum and not scale):
        return 1
    where = f"{roster.table.path}: {column.title!r} is out of {column.maximum or 'nothing stated'}"
    if not maximum or not total:
        raise UserError(
            f"{where}, which gives no clear scale for marks out of {total:g}. Set its points in "
            "the LMS, or add --no-scale to write the marks as they are."
        )
    if not scale:
        raise UserError(
            f"{where}, but the assignment is out of {total:g}. Check that it is the right column; "
            "then add --scale to convert the marks, or --no-scale to write them as they are."
        )
    return maximum / total


def filled_sheet(
    roster: Roster, column: Column, factor: float, finals: Mapping[str, ExportedGrade]
) -> ExportedSheet:
    owners, unmarked = _students_by_row(roster, finals)
    lms, values, marked, notes, rows = lms_named(roster.layout.lms), {}, [], [], []
    for person in roster.people:
        own, old = owners.get(person.key, []), person.row[column.index]
        who = label(person.name, own[0] if own else person.id)
        grade = finals[own[0]].grade if len(own) == 1 else None
        if EXCUSED.fullmatch(old):
            unmarked.append((who, f"The sheet says {old}."))
        elif not grade or grade.score is None:
            reason = f"Has submissions as {' and '.join(own)}. Remove one." if own else MISSING
            kept = "" if NO_MARK.fullmatch(old) else f" The sheet keeps its {old}."
            unmarked.append((who, (grade.open_reason if grade else reason) + kept))
        else:
            marked.append(own[0])
            rows.append(person.row)
            mark = round(grade.score * factor, 2)
            if number(old.removesuffix(column.unit).strip()) != mark:
                new = column.format(mark)
                values[person.row.line] = new
                if not NO_MARK.fullmatch(old):
                    notes.append((who, f"{new} replaces the sheet's {old}."))
            if warning := lms.mark_warning(mark, number(column.maximum)):
                notes.append((who, warning))
    if not owners and any(f.grade.open_reason != MISSING for f in finals.values()):
        advice = next(filter(None, map(_anonymous_note, finals.values())), "")
        raise UserError(
            f"{roster.table.path} has a row for none of the students who submitted. "
            + (advice or "Give this class's sheet, or collect again with it as --roster.")
        )
    data = roster.table.with_column(column.index, values)
    if columns := lms.student_columns(roster):
        above = [row for row in roster.other_rows if row.line < roster.people[0].row.line]
        upload = roster.table.cut_down(
            [roster.header, *above, *rows], columns, column.index, values
        )
        return ExportedSheet(data, sorted(set(marked)), unmarked, notes, upload)
    if any(any(row.cells) for row in roster.table.rows if row.line < roster.header.line):
        notes.append((str(roster.table.path), "The LMS may refuse the rows above the header."))
    return ExportedSheet(data, sorted(set(marked)), unmarked, notes)


def _students_by_row(
    roster: Roster, finals: Mapping[str, ExportedGrade]
) -> tuple[dict[str, list[str]], list[LabelledNote]]:
    """The students who submitted, by their row's key, and a note on each who has no row."""
    owners, unmarked, rows = defaultdict(list), [], _rows(roster, finals)
    for student, final in finals.items():
        grade = final.grade
        if grade.state == "missing":
            continue
        if person := rows.get(student):
            owners[person.key].append(student)
        else:
            mark = grade.open_reason or f"Their mark is {grade.score:g}."
            note = _anonymous_note(final) or f"Has no row in the sheet. {mark}"
            unmarked.append((label(grade.marks.name, student), note))
    return owners, unmarked


def _anonymous_note(final: ExportedGrade) -> str:
    lms = lms_named(final.receipt.lms if final.receipt else "")
    return lms.anonymous_note if lms.is_anonymous(final.grade.marks.student) else ""


def _rows(roster: Roster, finals: Mapping[str, ExportedGrade]) -> dict[str, Person]:
    """Students with no submission are matched too, so that nobody else gets their row."""
    by_name, by_key = {}, {}
    for student, final in finals.items():
        receipt, marks = final.receipt, final.grade.marks
        name = name_behind(student, receipt.key) if receipt else student
        by_name[student] = Identity(name, False, marks.email, marks.full_name)
        if receipt and roster.uses_key_of(receipt):
            by_key[student] = Identity(receipt.key, True, marks.email, marks.full_name)
    identities = by_name | by_key
    found = match_rows(roster, identities.values())
    rows = {student: found[each] for student, each in identities.items() if each in found}
    if lms_named(roster.layout.lms).key_kind == "participant number":
        named = match_rows(roster, by_name.values())
        for student, own in by_key.items():
            person = named.get(by_name[student])
            if person and person.key != own.name:
                raise UserError(
                    f"{roster.table.path} is another assignment's worksheet: {student} submitted "
                    f"as participant {own.name}, not {person.key}. Download this assignment's."
                )
    repeated = {key for key, n in Counter(person.key for person in roster.people).items() if n > 1}
    unplaced = {similarity_key(each.name): s for s, each in identities.items() if s not in rows}
    for key in sorted(repeated):
        if student := unplaced.get(similarity_key(key), ""):
            raise UserError(
                f"{roster.table.path} has several rows for {key}, and none for {student}. A "
                "spreadsheet may have dropped leading zeros. Fix the id, or export the sheet again."
            )
    return rows


def label(name: str, student: str) -> str:
    return student if name in ("", student) else f"{name} ({student})"
