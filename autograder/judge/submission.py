"""Grade one submission: a function from bytes to a result, which touches no course folder."""

import mimetypes
import re
import traceback
from dataclasses import dataclass, replace
from functools import partial

from autograder.assignment.model import Assignment
from autograder.judge.blame import masters_value, withhold_doubtful
from autograder.judge.for_marker import marker_notebook
from autograder.judge.items import blank_items, items_of
from autograder.judge.notebook import Marked, Marker
from autograder.read.match import Matched, match
from autograder.read.submission import Submission
from autograder.result import Item, Result
from autograder.run.budget import TimeBudget
from autograder.run.launcher import Launcher
from autograder.run.session import MAX_STOPS, TooManyStops

WAITING = "A person has to look at this before it gets a mark."
ACTIVE = re.compile("html|xml|script")


@dataclass(frozen=True)
class Graded:
    result: Result
    files: dict[str, bytes]  # for autograded/


def grade_submission(launcher: Launcher, assignment: Assignment, submission: Submission) -> Graded:
    """Whatever goes wrong holds up this one student, and is never a zero."""
    result = Result(
        assignment.name,
        submission.student,
        submission_digest=submission.digest,
        assignment_digest=assignment.digest,
    )
    if submission.is_empty:
        return Graded(result, {})
    if submission.held:
        return _held(result, assignment, submission.held)
    try:
        matched = match(assignment, submission)
        return _graded(result, assignment, matched, _mark(launcher, assignment, matched))
    except Exception as error:
        traceback.print_exc()
        where = traceback.extract_tb(error.__traceback__)[-1].name
        fault = f"The grader itself failed, with {type(error).__name__} in {where}."
        # With no digest of the assignment, the next run tries again.
        return _held(replace(result, assignment_digest=""), assignment, fault)


def _mark(launcher: Launcher, assignment: Assignment, matched: Matched) -> dict[str, Marked]:
    value = partial(masters_value, launcher, assignment)
    budget, marked = TimeBudget(assignment.settings.limits), {}
    marker = Marker(launcher, assignment, matched.notebooks, matched.files, value, budget)
    for name, rebuilt in matched.notebooks.items():
        try:
            marked[name] = marker.mark(rebuilt)
        except TooManyStops:
            matched.problems[name] = f"{name}.ipynb had to be stopped {MAX_STOPS} times."
        else:
            withhold_doubtful(launcher, assignment, marked[name])
        if budget.ran_out:
            matched.problems[name] = f"{name}.ipynb was not finished: {budget.reason}"
            marked.pop(name, None)
    return marked


def _held(result: Result, assignment: Assignment, reason: str) -> Graded:
    problems = {master.name: reason for master in assignment.masters}
    return _graded(result, assignment, Matched(problems=problems), {})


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
    inert = {name: data for name, data in matched.files.items() if not _is_active(name)}
    files = assignment.files_with(inert)
    notes = [*problems, *(f"{name}.ipynb was not handed in." for name in gaps), *matched.repairs]
    for master in assignment.masters:
        notebook = marker_notebook(assignment, master, marked.get(master.name), items, notes)
        files[f"{master.name}.ipynb"] = notebook
    return Graded(result, files)


def _is_active(name: str) -> bool:
    return name.lower().endswith(".ipynb") or bool(
        ACTIVE.search(mimetypes.guess_type(name)[0] or "")
    )
