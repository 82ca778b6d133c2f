"""Start the sessions in which one submission's notebooks run."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from autograder.assignment.model import Assignment
from autograder.checker.source import statements
from autograder.checker.work.earlier_work import earlier_work
from autograder.checker.work.own_files import code_in
from autograder.checker.work.rebuilt import Rebuilt
from autograder.log import log
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.preload import modules_named
from autograder.sandbox.protocol import Prepare
from autograder.sandbox.session import Session
from autograder.sandbox.time_budget import TimeBudget

Files = Mapping[str, bytes]
INDIRECT_WRITES = re.compile(r"\b(setattr|delattr|patch|vars|exec|__dict__|__builtins__)\b")


@dataclass(frozen=True)
class Runner:
    launcher: Launcher
    assignment: Assignment
    notebooks: Mapping[str, Rebuilt]
    own_files: Files
    budget: TimeBudget
    beside: Mapping[str, Files] = field(default_factory=dict)  # see `Matched.beside`
    handed_in: Sequence[str] = ()  # see `Matched.handed_in`

    def start(self, rebuilt: Rebuilt, files: Files, why: str, strict: bool = False) -> Session:
        log(f"Running {rebuilt.master.name} {why}.")
        assignment = self.assignment
        self.launcher.server.preload(self._modules)
        session = Session(self.launcher, files, assignment.settings.limits, self.budget)
        supplied = sorted(assignment.files.keys() - {*assignment.students_own})
        earlier = earlier_work(self.notebooks.values(), rebuilt) if assignment.suite else []
        tests = (cell for cell in rebuilt.master.cells if cell.is_test)
        can_be_tricked = any(cell.runnable(True) or not cell.exercise for cell in tests)
        watch = any(_may_write_to_a_library(code, can_be_tricked) for code in self.own_code)
        session.tell(Prepare(supplied, assignment.exercises, earlier, watch, strict))
        return session

    def files_beside(self, rebuilt: Rebuilt) -> Files:
        """The files that this notebook has its own copy of. Supplied ones still win."""
        own = self.beside.get(rebuilt.master.name, {})
        files = self.assignment.files_with(own)
        return {name: files[name] for name in own}

    def without_hidden(self, files: Files) -> Files:
        """For a run whose output the student will see."""
        hidden = self.assignment.hidden_files
        own = {name: data for name, data in self.own_files.items() if name in hidden}
        return {name: data for name, data in files.items() if name not in hidden} | own

    @cached_property
    def _modules(self) -> list[str]:
        return modules_named(self.own_code)

    @cached_property
    def own_code(self) -> list[str]:
        """All that the student wrote: cells, modules and helper notebooks."""
        cells = [p.code for each in self.notebooks.values() for p in each.parts if p.own]
        supplied = self.assignment.files.keys() - {*self.assignment.students_own}
        modules = sorted(self.own_files.keys() - supplied)
        folders = [self.own_files, *self.beside.values()]
        found = ((name, files[name]) for files in folders for name in modules if name in files)
        return [*cells, *(source for name, data in found for source in code_in(name, data))]


def code_of(rebuilt: Rebuilt) -> list[str]:
    return [p.source for p in rebuilt.parts if p.code and not p.is_test]


@lru_cache(maxsize=2048)
def _may_write_to_a_library(source: str, on_purpose: bool) -> bool:
    """Watching the libraries takes longer than most notebooks do, so it needs a reason.

    A function's own variable, as in `node.grad = 0`, is never a library by accident.
    """
    for statement in statements(source):
        nodes = [*ast.walk(statement.node)]
        attributes = (node for node in nodes if isinstance(node, ast.Attribute))
        written = [node.value for node in attributes if not isinstance(node.ctx, ast.Load)]
        owners = [owner for owner in written if getattr(owner, "id", "") != "self"]
        is_function = isinstance(statement.node, ast.FunctionDef | ast.ClassDef)
        own = _local_names(nodes) if owners and is_function and not on_purpose else set()
        if any(_first_name(owner) not in own for owner in owners):
            return True
    return bool(INDIRECT_WRITES.search(source))


def _local_names(nodes: list[ast.AST]) -> set[str]:
    """Without any that is imported or declared `global`."""
    names = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    names |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    names -= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    return names.difference(*(node.names for node in nodes if isinstance(node, ast.Global)))


def _first_name(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", "")
