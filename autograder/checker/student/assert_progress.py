"""How a notebook's `assert` tests do. They need a whole run, so the saved file is used."""

import os
from collections.abc import Iterator, Mapping

from ..source import binds, statements
from ..verdict import Status
from ..work.master import Master
from ..work.versions import Version
from . import edition, kernel_state
from .dry_run import GRADING, SECONDS, DryRun, try_notebook
from .saved_answers import best_answers


def hidden_tests(master: Master) -> list[str]:
    """The tests of which students see nothing, so that running their cells proves nothing."""
    plain = (cell for cell in master.cells if cell.is_test and not cell.exercise)
    return [cell.id for cell in plain if not statements(cell.released)]


def statuses_of(version: Version, run: DryRun) -> dict[str, Status]:
    """Each test's status in a run of the saved file."""
    rebuilt = version.rebuilt
    blanks, hidden = rebuilt.blanks, hidden_tests(rebuilt.master)
    unanswered = {name for cell in blanks for name in cell.asks_for}
    statuses: dict[str, Status] = {}
    follows_a_blank = False
    for cell in rebuilt.master.cells:
        if cell.is_answer and cell.is_code:
            follows_a_blank = cell in blanks
        if not cell.is_test:
            continue
        name = cell.test_name
        status = "stopped" if name == run.stuck_at else run.statuses.get(name, "waiting")
        is_blank = name in unanswered if cell.exercise else follows_a_blank
        if (is_blank or not rebuilt.answered) and (status != "passed" or name in hidden):
            status = "not started"
        statuses[name] = status
    return statuses


def with_assert_tests(
    checked: Mapping[str, Status], master: Master, version: Version | None
) -> dict[str, Status]:
    """Every test in order, given this kernel's checks. An `assert` beside a check counts too."""
    if not master.has_plain_tests or GRADING in os.environ:
        return dict(checked)
    if not version:
        return {name: checked.get(name, "waiting") for name in master.tests}
    folder = kernel_state.all_saved_work()
    earlier = folder.edition.masters[: folder.edition.masters.index(master)]
    versions = [answers.version for _, answers in best_answers(folder, earlier) if answers]
    statuses = statuses_of(version, try_notebook(folder, [*versions, version], SECONDS))
    for cell in master.cells:
        if cell.exercise and (checked[cell.exercise] != "passed" or not cell.runnable(False)):
            statuses[cell.exercise] = checked[cell.exercise]
    return statuses


def assert_notes(version: Version) -> Iterator[str]:
    master = version.rebuilt.master
    if not master.has_plain_tests:
        return
    source = (
        "cells as you last ran them" if edition.has_no_file else "notebook as you last saved it"
    )
    yield f"The `assert` tests are run on the {source}."
    names = {name for cell in master.cells for name in cell.asks_for}
    last = {name: text for text in kernel_state.history for name in binds(text) & names}
    if not all(kernel_state.is_saved(text, version) for text in last.values()):
        yield "You have changed an answer since then. Save the notebook, and run this again."
    yield from hidden_note(master)


def hidden_note(master: Master) -> Iterator[str]:
    if hidden := hidden_tests(master):
        yield f"These tests are hidden, so only the grader can run them: `{'`, `'.join(hidden)}`."
