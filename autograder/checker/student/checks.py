"""The functions that a student calls: check, hint, ready, progress and use_earlier_work."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import Any

from .. import views
from ..verdict import Verdict
from ..work.versions import Version
from . import edition, kernel_state
from .assert_progress import assert_notes, hidden_tests, with_assert_tests
from .current_verdict import current_verdict, saved_verdict
from .examine import examine
from .restore_cells import cell_notes
from .saved_answers import best_answers

_hints_given: Counter[str] = Counter()


def check(name: str) -> None:
    """Try your answer to the exercise `name`, and say what is wrong with it, if anything."""
    name = exercise_name(name)
    verdict = current_verdict(name, again=True)
    views.show_verdict(verdict, edition.key(name))
    # Only `nbgrader validate` gets an error: in a notebook, one would stop Run All.
    if verdict.status != "passed" and os.environ.get("NBGRADER_EXECUTION") == "validate":
        raise AssertionError(views.verdict_text(verdict))


def hint(name: str) -> None:
    """Show the hints for an exercise: one more each time that you run this."""
    key = edition.key(exercise_name(name))
    _hints_given[key.name] += 1
    steps = [f"Hint {n} of {len(key.hints)}: {text}" for n, text in enumerate(key.hints, 1)]
    if key.solution:
        steps.append(f"Worked solution:\n{key.solution}\n{key.explanation}")
    views.show_note("\n".join(steps[: _hints_given[key.name]]) or "This exercise has no hints.")


def ready(*names: str) -> bool:
    """Whether these exercises pass. If not, say which one the cell is waiting for."""
    for name in map(exercise_name, names):
        if examine(name, kernel_state.namespace()).status != "passed":
            views.show_note(f"This cell will run once {edition.where(name)} passes its check.")
            return False
    return True


def progress(notebook: str = "") -> None:
    """Check every exercise of a notebook, and show the results in a table."""
    masters = kernel_state.masters_by_likelihood()
    master = next((each for each in masters if each.name == notebook), masters[0])
    version = kernel_state.own_version(master)
    checked = {name: _as_graded(name, version).status for name in master.exercises}
    statuses, hidden = with_assert_tests(checked, master, version), hidden_tests(master)
    rows = [
        [f"`{name}`", _result(name, status, hidden), f"{master.tests[name]:g}"]
        for name, status in statuses.items()
    ]
    visible = [status for name, status in statuses.items() if name not in hidden]
    done = visible.count("passed")
    advice = "Save the notebook." if done == len(visible) else "The check under each one says more."
    lines = [f"{done} of {len(visible)} pass. {advice}", *(_notes(version) if version else ())]
    header = ["Exercise", "Result"] if edition.is_self_study() else ["Exercise", "Result", "Points"]
    views.show_table([row[: len(header)] for row in rows], header, "\n".join(lines))


def use_earlier_work(*names: str) -> None:
    """Bring these functions here from your earlier notebooks, as you last saved them."""
    names, folder = tuple(map(exercise_name, names)), kernel_state.all_saved_work()
    masters = folder.edition.masters
    last = max(masters.index(edition.outline()[name]) for name in names)
    notes, unfinished, reasons = [], [], []
    for master, answers in best_answers(folder, masters[: last + 1]):
        wanted = [name for name in names if name in master.exercises]
        if not answers:
            if wanted:
                notes.append(folder.missing_message(master))
            unfinished += wanted
            continue
        kernel_state.namespace().update({n: f for n, f in answers.functions.items() if n in wanted})
        failing = [answers.verdicts[n] for n in wanted if answers.verdicts[n].status != "passed"]
        unfinished += [verdict.exercise for verdict in failing]
        reasons += [views.verdict_text(each) for each in failing if each.status != "not started"]
        if wanted and answers.version.file != f"{master.name}.ipynb":
            notes.append(f"Your work on `{master.name}` is taken from `{answers.version.file}`.")
    if unfinished:
        notes += [
            f"Not passing yet: {', '.join(map(edition.where, unfinished))}.",
            *reasons[:1],
            "You can keep reading. When those exercises pass, save their notebook. Then run this "
            "cell and the cells below it again.",
        ]
    else:
        notes.insert(0, f"✓ Your own work is here: `{'`, `'.join(names)}`.")
    views.show_note("\n".join(notes))


def exercise_name(given: Any) -> str:
    """The name of an exercise, also from the function itself: `hint(sigmoid)`."""
    name = given
    if not isinstance(given, str):
        holders = (
            each for each in edition.outline() if kernel_state.namespace().get(each) is given
        )
        name = next(holders, getattr(given, "__name__", ""))
    if not name:
        example = next(iter(edition.outline()), "")
        raise ValueError(f'Give the name of an exercise in quotes, such as "{example}".')
    return edition.key(name).name


def _result(name: str, status: str, hidden: list[str]) -> str:
    is_secret = name in edition.outline() and edition.key(name).is_secret
    if status == "passed" and (name in hidden or is_secret):
        return "… answered, and marked later"
    return f"{views.sign(status)[0]} {status}"


def _as_graded(name: str, version: Version | None) -> Verdict:
    """The saved answer counts if it has not been run here, or an experiment has replaced it."""
    verdict = current_verdict(name)
    if (
        verdict.status in ("passed", "stopped")
        or not version
        or kernel_state.is_unsaved(name, version)
    ):
        return verdict
    run = kernel_state.failed.get(name)
    if run and not kernel_state.is_saved(run.source, version):
        return verdict
    saved = saved_verdict(name, version)
    return saved if saved.status == "passed" or verdict.status == "not started" else verdict


def _notes(version: Version) -> Iterator[str]:
    yield from assert_notes(version)
    yield from cell_notes(version.rebuilt)
    versions = kernel_state.all_saved_work().versions(version.rebuilt.master)
    if others := [each.file for each in versions if each.work != version.work]:
        counts = "that gets furthest counts"
        counts = counts if edition.is_self_study() else "with the most points is graded"
        yield (
            f"There is another version of this notebook in `{'`, `'.join(others)}`. "
            f"The version {counts}."
        )
