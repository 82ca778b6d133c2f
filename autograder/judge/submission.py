"""Grade one submission: a function from bytes to a result, which touches no course folder."""

import ast
import mimetypes
import threading
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, replace

from autograder.assignment.model import Assignment
from autograder.checker.source import reachable, reads, statements, uses
from autograder.checker.verdict import Verdict
from autograder.judge.for_marker import marker_notebook
from autograder.judge.items import blank_items, items_of
from autograder.judge.notebook import Marked, Marker
from autograder.read.match import Matched, match
from autograder.read.parts import Part, Rebuilt
from autograder.read.submission import Submission
from autograder.result import Item, Result
from autograder.run.launcher import Launcher
from autograder.run.session import MAX_STOPS, TooManyStops

WAITING = "A person has to look at this before it gets a mark."
_TRIALS: dict[str, dict[str, Marked]] = {}
_TRIAL_LOCK = threading.Lock()


@dataclass(frozen=True)
class Graded:
    result: Result
    files: dict[str, bytes]  # for autograded/


def grade_submission(launcher: Launcher, assignment: Assignment, submission: Submission) -> Graded:
    """Whatever goes wrong holds up this one student, and is never a zero."""
    result = Result(assignment.name, submission.student)
    result = replace(result, submission_digest=submission.digest)
    result = replace(result, assignment_digest=assignment.digest)
    if submission.is_empty:
        return Graded(result, {})
    names = [master.name for master in assignment.masters]
    try:
        if submission.held:
            return _graded(
                result, assignment, Matched(problems=dict.fromkeys(names, submission.held)), {}
            )
        matched = match(assignment, submission)
        marked = dict(_mark(launcher, assignment, matched))
        return _graded(result, assignment, matched, marked)
    except Exception as error:
        where = traceback.extract_tb(error.__traceback__)[-1]
        fault = f"The grader itself failed, with {type(error).__name__} in {where.name}."
        traceback.print_exc()
        # With no digest of the assignment, the next run tries again.
        unfinished = replace(result, assignment_digest="")
        return _graded(unfinished, assignment, Matched(problems=dict.fromkeys(names, fault)), {})


def _mark(
    launcher: Launcher, assignment: Assignment, matched: Matched
) -> Iterator[tuple[str, Marked]]:
    def masters_value(notebook: str, grade_id: str) -> str:
        trial = _trial(launcher, assignment)[notebook]
        cells = ((trial.rebuilt.parts[number].cell, run) for number, run in trial.runs.items())
        return next((run.value for cell, run in cells if cell and cell.id == grade_id), "")

    marker = Marker(launcher, assignment, matched.notebooks, matched.files, masters_value)
    for name, rebuilt in matched.notebooks.items():
        try:
            marked = marker.mark(rebuilt)
        except TooManyStops:
            matched.problems[name] = f"{name}.ipynb had to be stopped {MAX_STOPS} times."
            continue
        for grade_id, verdict in marked.verdicts.items():
            if _is_fault(verdict) and (library := _missing_library(marked, verdict)):
                says = f"it needs {library}, which the grader does not have."
                marked.verdicts[grade_id] = Verdict(grade_id, "unjudged", says=says)
            elif _is_fault(verdict) and not verdict.mistake:
                masters = _trial(launcher, assignment)[name].verdicts[grade_id]
                if _is_fault(masters) and masters.credit <= verdict.credit:
                    says = (
                        "the course's own answer fails this test too, so it says nothing of yours."
                    )
                    detail = f"The master's answer: {masters.says}"
                    marked.verdicts[grade_id] = Verdict(
                        grade_id, "unjudged", says=says, detail=detail
                    )
        yield name, marked


def _is_fault(verdict: Verdict) -> bool:
    return verdict.status in ("wrong", "crashed", "stopped")


def _missing_library(marked: Marked, verdict: Verdict) -> str:
    """An answer that works on its student's machine is not wrong for what is installed here."""
    kind = verdict.crash and verdict.crash.kind
    if kind == "ModuleNotFoundError":
        return "a module"
    parts = marked.rebuilt.parts
    test = next(
        p.source
        for p in parts
        if p.cell and verdict.exercise in (p.cell.exercise, p.cell.id) and p.is_test
    )
    needed = reachable([verdict.exercise, *reads(test)], uses(p.code for p in parts if p.own))
    for number, run in marked.runs.items():
        if kind == "NameError" and run.error and run.error.kind == "ModuleNotFoundError":
            for statement in statements(parts[number].code):
                if statement.node.lineno == run.error.line and statement.binds & needed:
                    return f"`{ast.unparse(statement.node)}`"
    return ""


def _trial(launcher: Launcher, assignment: Assignment) -> dict[str, Marked]:
    """The masters' own answers, graded once, when first needed.

    A test that they fail is broken, or needs something that a contained process does not have.
    """
    with _TRIAL_LOCK:
        if assignment.digest not in _TRIALS:
            notebooks = {
                master.name: Rebuilt(
                    master,
                    [Part(c.graded["cell_type"], c.solution, c, c.is_answer) for c in master.cells],
                    [],
                )
                for master in assignment.masters
            }
            marker = Marker(launcher, assignment, notebooks, {}, lambda notebook, cell: "")
            _TRIALS[assignment.digest] = {n: marker.mark(each) for n, each in notebooks.items()}
        return _TRIALS[assignment.digest]


def _graded(
    result: Result, assignment: Assignment, matched: Matched, marked: dict[str, Marked]
) -> Graded:
    items: list[Item] = []
    problems, gaps = list(dict.fromkeys(matched.problems.values())), []
    for master in assignment.masters:
        if master.name in marked:
            items += items_of(assignment, marked[master.name])
            for grade_id, verdict in marked[master.name].verdicts.items():
                if verdict.status == "unjudged":
                    problems.append(f"{master.name}: `{grade_id}` has no mark: {verdict.says}")
        elif master.name in matched.problems:
            items += blank_items(master, "unjudged", None, WAITING)
        else:
            gaps.append(master.name)
            items += blank_items(master, "not handed in", 0.0, "This notebook was not handed in.")
    result = replace(result, items=items, problems=problems, gaps=gaps, repairs=matched.repairs)

    # The formgrader serves this folder, so a student's page or picture with scripts stays out.
    files = {name: data for name, data in matched.files.items() if not _is_active(name)}
    files |= {
        n: d
        for n, d in assignment.files.items()
        if not (n in files and n in assignment.students_own)
    }
    notes = [*problems, *(f"{name}.ipynb was not handed in." for name in gaps), *matched.repairs]
    for master in assignment.masters:
        notebook = marker_notebook(assignment, master, marked.get(master.name), items, notes)
        files[f"{master.name}.ipynb"] = notebook
    return Graded(result, files)


def _is_active(name: str) -> bool:
    kind = mimetypes.guess_type(name)[0] or ""
    return name.lower().endswith(".ipynb") or any(
        word in kind for word in ("html", "xml", "script")
    )
