"""The well-known ways to fool an `assert`, and a strict run in which they do not work.

A strict run undoes the student's patches to libraries, gives each test back the names that the
student has rebound, watches for objects that equal everything, lets no library's `import *` replace
an answer, and has no output file from an earlier run. Honest work may have all of these, so only a
test whose result changes is a reason for doubt.
"""

import ast
import builtins
import re
from dataclasses import replace

from autograder.checker.source import (
    DEFINITIONS,
    Statement,
    binds,
    reachable,
    reads,
    statements,
    uses,
)
from autograder.checker.work.clutter import FOLDER_MARKER
from autograder.checker.work.hidden_names import EVERY_NAME, imports_of
from autograder.checker.work.name_clashes import with_answers_kept, with_helpers_renamed
from autograder.checker.work.rebuilt import Rebuilt
from autograder.grading.scoring.imports import imported_modules, is_installed
from autograder.grading.scoring.run_cells import NotebookRun, run_cells
from autograder.grading.scoring.runner import Runner
from autograder.grading.scoring.scored import Rerun, ScoredNotebook
from autograder.sandbox.cell_run import CellRun
from autograder.sandbox.protocol import RunCell

SIGNS = re.compile(r"__(eq|ne|r?sub|array_\w+)__|\bANY\b|Mock|\bapprox\b|get_ipython|sys\.modules")
MUST_FAIL = "assert False"


def needs_a_strict_run(runner: Runner, scored: ScoredNotebook) -> bool:
    return bool(scored.assert_tests) and (
        any(run.patched for run in scored.runs.values())
        or any(SIGNS.search(source) for source in runner.own_code)
        or bool(_rebound_names(scored.rebuilt) or _shadowing_files(runner, scored.rebuilt))
        or bool(old_outputs(runner, scored) or with_answers_kept(scored.rebuilt, _is_library_star))
    )


def strict_runs(runner: Runner, scored: ScoredNotebook) -> dict[int, CellRun]:
    """Each plain test's run, with the code and the order of cells with which it did best."""
    usual = Rerun(scored.rebuilt)
    best = {number: scored.reruns.get(number, usual) for number in scored.assert_tests}
    runs = {rerun: _strict_run(runner, scored, rerun) for rerun in dict.fromkeys(best.values())}
    found = {number: runs[rerun][number] for number, rerun in best.items()}
    # To give the tests their `list` back also takes it from an answer that has one of its own.
    broken = [n for n in best if best[n] == usual and found[n].error and not scored.runs[n].error]
    if broken and (sources := with_helpers_renamed(scored.rebuilt)):
        again = _strict_run(runner, scored, Rerun(scored.rebuilt.with_sources(sources)))
        found |= {number: again[number] for number in broken}
    return found


def _strict_run(runner: Runner, scored: ScoredNotebook, rerun: Rerun) -> dict[int, CellRun]:
    rebuilt, order, limits = rerun.rebuilt, rerun.order, runner.assignment.settings.limits
    originals = "\n".join(_rebound_names(rebuilt).values())
    rebuilt = rebuilt.with_sources(with_answers_kept(rebuilt, _is_library_star))
    left_out = _shadowing_files(runner, rebuilt) | old_outputs(runner, scored)
    files = {name: data for name, data in scored.files.items() if name not in left_out}
    emptied = (name.rpartition("/")[0] for name in old_outputs(runner, scored) if "/" in name)
    files |= {f"{folder}/{FOLDER_MARKER}": b"" for folder in emptied}  # the code may write there
    errors_vanish: set[int] = set()
    with runner.start(rebuilt, files, "strictly, to look for tricks", strict=True) as session:

        def before_test(number: int) -> None:
            cell = RunCell(f"{originals}\n{MUST_FAIL}", draw=False, own=False)
            if not session.run_cell(cell, limits.seconds).error:
                errors_vanish.add(number)

        notebook_run = run_cells(
            session, rebuilt, True, NotebookRun(scored.runs), order, before_test, draw=False
        )
    return {
        n: replace(r, tricked=True) if n in errors_vanish else r
        for n, r in notebook_run.cells.items()
    }


def _is_library_star(statement: Statement) -> bool:
    """As `from numpy import *`, which puts NumPy's `mean` in the place of a wrong or blank one."""
    if "*" not in statement.text and "pylab" not in statement.text:
        return False
    is_star = EVERY_NAME in dict(imports_of(statement.text))
    return is_star and all(map(is_installed, imported_modules(statement.text)))


def _rebound_names(rebuilt: Rebuilt) -> dict[str, str]:
    """What the tests use and the student has rebound, each with the statement that restores it."""
    cells = [cell for cell in rebuilt.master.cells if cell.is_code]
    supplied = [cell.source for cell in cells if not cell.is_answer]
    given = [statement for source in supplied for statement in statements(source)]
    asked_for = {name for cell in cells if cell.is_answer for name in binds(cell.solution)}
    own = [s for part in rebuilt.parts if part.own for s in statements(part.code) if not s.imports]
    rebound = {name for statement in own for name in statement.binds} - asked_for
    rebound |= {name for part in rebuilt.parts if part.own for name in _globals(part.code)}
    if not rebound:
        return {}
    originals = {name: f"from builtins import {name}" for name in rebound & vars(builtins).keys()}
    for statement in given:
        for name in statement.binds & rebound:
            originals.pop(name, None)  # a supplied variable is the student's to change
            text = ast.unparse(statement.node)
            is_a_copy = all(ast.unparse(s.node) == text for s in own if name in s.binds)
            if isinstance(statement.node, DEFINITIONS) and not is_a_copy:
                originals[name] = text
    tested = reachable((n for c in cells if c.is_test for n in reads(c.source)), uses(supplied))
    return {name: originals[name] for name in sorted(originals.keys() & tested - asked_for)}


def _globals(source: str) -> list[str]:
    return re.findall(r"\w+", " ".join(re.findall(r"\bglobal +([\w, ]+)", source)))


def old_outputs(runner: Runner, scored: ScoredNotebook) -> set[str]:
    """The files that were handed in, although this notebook may be meant to write them."""
    masters = runner.assignment.masters
    found = set()
    for name in runner.own_files.keys() - runner.assignment.files.keys():
        named = re.compile(rf"""[/"']{re.escape(name.rpartition("/")[2])}["']""")
        users = (m.name for m in masters for c in m.cells if c.is_code and named.search(c.solution))
        # If an earlier notebook names it, that one may just have written it.
        if not name.endswith((".py", ".ipynb")) and next(users, None) == scored.rebuilt.master.name:
            found.add(name)
    return found


def _shadowing_files(runner: Runner, rebuilt: Rebuilt) -> set[str]:
    """The student's files that a test would import in place of an installed library."""
    own = [name for name in runner.own_files if name.endswith(".py")]
    own = [name for name in own if name not in runner.assignment.files]
    if not own:
        return set()
    supplied = (cell.source for cell in rebuilt.master.cells if cell.is_code and not cell.is_answer)
    libraries = {name for source in supplied for name in imported_modules(source)}
    tops = {name: name.removesuffix(".py").partition("/")[0] for name in own}
    return {name for name, top in tops.items() if top in libraries and is_installed(top)}
