"""The functions in a student's saved notebooks, and which version of each notebook counts."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ..figures import recording
from ..source import last_to_bind
from ..verdict import Status, Verdict
from ..work.earlier_work import extract
from ..work.experiments import without_experiments
from ..work.extract import define, define_at_checks, run_needed
from ..work.master import Master
from ..work.rebuilt import Rebuilt
from ..work.versions import MAX_VERSIONS, Version, best, earned
from . import edition
from .dry_run import SECONDS, try_notebook
from .examine import examine
from .saved_notebooks import SavedFolder


@dataclass(frozen=True)
class Answers:
    version: Version
    functions: dict[str, Any]
    verdicts: dict[str, Verdict]


def answers_of(
    version: Version,
    known: dict[str, Any],
    names: Sequence[str] = (),
    starting: Callable[[str], None] = lambda name: None,
) -> Answers:
    """Each answer as its check saw it, as the notebook leaves it, or without the experiments.

    The grader tries the same. `known` holds the functions of earlier notebooks.
    """
    rebuilt = version.rebuilt
    functions, verdicts = _tried(rebuilt, known, names, starting)
    failed = {
        part.cell.exercise: number
        for number, part in enumerate(rebuilt.parts)
        if part.cell and part.cell.exercise in verdicts
        if verdicts[part.cell.exercise].status not in ("passed", "stopped")
    }
    for reduced in without_experiments(rebuilt) if failed else ():
        affected = [name for name, number in failed.items() if reduced.may_affect(number)]
        if reduced.is_guess or not affected:
            continue
        found, again = _tried(reduced.rebuilt, known, affected, starting)
        for name in (name for name in affected if again[name].status == "passed"):
            functions |= {name: found[name]} if name in found else {}
            verdicts[name] = again[name]
            del failed[name]
    return Answers(version, functions, verdicts)


def _tried(
    rebuilt: Rebuilt, known: dict[str, Any], names: Sequence[str], starting: Callable[[str], None]
) -> tuple[dict[str, Any], dict[str, Verdict]]:
    cells, checks = extract(rebuilt)
    with recording():
        functions = define_at_checks(cells, checks, known)
    verdicts, final = {}, None
    for name in names or checks:
        starting(name)
        if edition.key(name).kind == "variable":
            verdicts[name] = _of_variable(name, cells, checks[name], known)
            continue
        verdicts[name] = examine(name, functions)
        if verdicts[name].status not in ("passed", "stopped") and any(cells[checks[name] :]):
            with recording():
                final = final or define(cells, checks, known)
            if (verdict := examine(name, final)).status == "passed":
                functions[name], verdicts[name] = final[name], verdict
    return functions, verdicts


def _of_variable(name: str, cells: list[str], check: int, known: dict[str, Any]) -> Verdict:
    """As its check saw it or, if it was not set by then, as the notebook leaves it."""
    cells = cells[:check] if last_to_bind(name, cells[:check]) else cells
    with recording():
        namespace, _ = run_needed(cells, [name], known)
    return examine(name, namespace, cell=last_to_bind(name, cells))


def best_answers(
    folder: SavedFolder,
    masters: Sequence[Master],
    starting: Callable[[str], None] = lambda name: None,
) -> Iterator[tuple[Master, Answers | None]]:
    """For each notebook in turn, the answers of the version with the most points on its checks."""
    known: dict[str, Any] = {}
    chosen: list[Version] = []
    for master in masters:
        versions = folder.versions(master)[:MAX_VERSIONS]
        if len(versions) > 1 and master.has_plain_tests:  # which only a whole run can judge
            runs = {each: try_notebook(folder, [*chosen, each], SECONDS) for each in versions}
            versions = [best({each: earned(master, run.statuses) for each, run in runs.items()})]
        tried = {}
        for version in versions:
            with _modules_of(folder, version):
                tried[version] = answers_of(version, known, starting=starting)
        if not tried:
            yield master, None
            continue
        chosen.append(best({v: earned(master, _statuses(each)) for v, each in tried.items()}))
        known |= tried[chosen[-1]].functions
        yield master, tried[chosen[-1]]


@contextmanager
def _modules_of(folder: SavedFolder, version: Version) -> Iterator[None]:
    """For a while, a notebook in a subfolder imports the modules that are beside it."""
    if "/" not in version.file:
        yield
        return
    home = folder.folder_of(version.file)
    names = {path.stem for path in home.glob("*.py")} - {"checker", *sys.stdlib_module_names}
    names -= {name.removesuffix(".py") for name in folder.edition.supplied}
    outer = {name: sys.modules.pop(name) for name in names & sys.modules.keys()}
    sys.path.insert(0, str(home))
    try:
        yield
    finally:
        sys.path.remove(str(home))
        for name in names:
            sys.modules.pop(name, None)
        sys.modules.update(outer)


def _statuses(answers: Answers) -> Mapping[str, Status]:
    return {name: verdict.status for name, verdict in answers.verdicts.items()}
