"""Try a release before it is written: the solution must pass, and the blank and junk must not."""

import dataclasses
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from autograder.assignment.master_forms import Cell, Master, cell_label
from autograder.assignment.model import Assignment, digest
from autograder.assignment.suite import suite_of
from autograder.assignment.suite_files import folder_of
from autograder.authoring import given_away
from autograder.authoring.build import Plan
from autograder.authoring.bundle import checker_source
from autograder.authoring.exercise_checks import declaration_fault, unmarked_effects
from autograder.authoring.hidden_names import hidden_names
from autograder.authoring.listed_options import missing_options, offered_lists
from autograder.authoring.release_folder import record_of
from autograder.authoring.trial_steps import (
    BLANK,
    TrialReply,
    TrialStep,
    has_blank_run,
    run_steps,
    trial_steps,
)
from autograder.authoring.unearned import single_case_fault
from autograder.checker.source import defined_functions, reachable, reads, uses
from autograder.course import TEMPLATE, Course
from autograder.errors import UserError
from autograder.files import write_file
from autograder.grading.scoring.assert_tests import judge_test
from autograder.sandbox.cell_run import CellRun

TrialRun = list[tuple[TrialStep, TrialReply]]
MAX_FAULTS = 5


def try_releases(course: Course, plans: Sequence[Plan]) -> list[str]:
    """Raises if an exercise is broken, and returns notes on lesser faults."""
    stamps = {_record(plan): _stamp(plan.assignment) for plan in plans}
    untried = [p.assignment for p in plans if not _was_tried(_record(p), stamps[_record(p)])]
    faults: list[str] = []
    notes: list[str] = []
    with ThreadPoolExecutor() as pool:
        runs = [[_start(pool, each, solved) for solved in (True, False)] for each in untried]
        for assignment, (solved, blank) in zip(untried, runs, strict=True):
            report = _TrialReport(assignment, course.folder("source", assignment.name))
            found = [*report.of_declarations()]
            found = found or [*report.of_solution(solved.result())] or [*report.of_hidden_cases()]
            faults += found or [*report.of_blank(blank.result())] or report.of_supplied_code()
            notes += report.notes
    if faults:
        more = [f"There are {len(faults) - MAX_FAULTS} more."] if faults[MAX_FAULTS:] else []
        raise UserError("\n".join([*faults[:MAX_FAULTS], *more, "Nothing was released."]))
    for record, stamp in stamps.items():
        if not _holds(record, stamp):
            write_file(record, stamp)
    return notes


def _was_tried(record: Path, stamp: bytes) -> bool:
    """An assignment that is still as the kit supplied it was tried with the kit."""
    return _holds(record, stamp) or _holds(TEMPLATE / "release" / record.name, stamp)


def _record(plan: Plan) -> Path:
    return record_of(plan.release, "tried")


def _holds(record: Path, stamp: bytes) -> bool:
    return record.is_file() and record.read_bytes().strip() == stamp.strip()


def _stamp(assignment: Assignment) -> bytes:
    """It changes with the code, data, checker and options, but not with other prose or the seed."""
    settings = dataclasses.replace(assignment.settings, seed="")
    content = dataclasses.replace(assignment, settings=settings).content_digest
    for master in assignment.masters:
        answers = (number for number, cell in enumerate(master.cells) if cell.is_answer)
        content += str([offered_lists(master, number) for number in answers])
    return f"{digest({content: checker_source()})}\n".encode()


def _start(pool: ThreadPoolExecutor, assignment: Assignment, solved: bool) -> Future[TrialRun]:
    has_tests = any(master.tests for master in assignment.masters)
    is_needed = has_tests if solved else has_blank_run(assignment)
    steps = list(trial_steps(assignment, solved)) if is_needed else []

    def run() -> TrialRun:
        replies = run_steps(assignment, steps, solved) if steps else []
        return list(zip(steps, replies, strict=False))

    return pool.submit(run)


class _TrialReport:
    def __init__(self, assignment: Assignment, folder: Path) -> None:
        self._assignment, self._folder = assignment, folder
        self._suite = f"{folder_of(assignment.name)}/"
        self._values: dict[tuple[str, int], str] = {}  # of the cells, with the solutions
        self.notes = [*self._answers_without_markers()]

    def of_declarations(self) -> Iterator[str]:
        for name in self._assignment.exercises:
            suite = suite_of(self._assignment)
            self.notes += (f"Note: {note}" for note in unmarked_effects(suite, name))
            if fault := declaration_fault(suite, name):
                yield fault

    def of_supplied_code(self) -> Iterator[str]:
        suite = suite_of(self._assignment) if self._assignment.suite else None
        for master in self._assignment.masters:
            leaks = given_away.in_cells(suite, master) if suite else ()
            options = missing_options(suite, master) if suite else ()
            for number, fault in [*hidden_names(master), *leaks, *options]:
                yield f"{self._place(master, number)}: {fault}"
        if suite:
            yield from given_away.in_cases(suite)
            yield from filter(None, (single_case_fault(suite, name) for name in suite.exercises))

    def of_solution(self, run: TrialRun) -> Iterator[str]:
        """Only the first failure of the solution, because the later ones may follow from it."""
        earlier, too_easy = "", set()
        for step, reply in run:
            self._values[step.master.name, step.number] = reply.value
            where = self._place(step.master, step.number, reply.line)
            if step.action == "restart":
                earlier = ""
            if reply.status == "ended":
                yield f"{where}: {reply.error}. Fix it, or raise `seconds` in course.toml."
            elif step.junk:
                if not reply.error and step.exercise not in too_easy:
                    too_easy.add(step.exercise)
                    yield self._too_easy(step)
            elif not step.cell.is_test:
                if reply.error and not earlier:
                    label = _cell_label(step.master, step.number, reply.line)
                    earlier = f" The cause may be {label}, which fails with {reply.error}. Fix it."
            elif failure := self._failure(step, reply):
                yield f"{where}: {failure.rstrip('.')}.{earlier or self._advice(step, reply)}"
                return

    def of_hidden_cases(self) -> Iterator[str]:
        assignment = self._assignment
        for name in assignment.exercises:
            suite = suite_of(assignment)
            verdict = suite.judge(suite.key(name, assignment.settings.seed), suite.sources[name])
            if verdict.status != "passed":
                yield (
                    f"{self._suite}: the solution of `{name}` fails at grading: "
                    f"{' '.join(verdict.lines)} Fix the solution, the case or the rule."
                )

    def of_blank(self, run: TrialRun) -> Iterator[str]:
        """An answer is broken if the blank passes all its tests. One such test gets a note."""
        yield from (self._too_easy(step) for step, reply in run if step.junk and not reply.error)
        tests = [(s, r) for s, r in run if s.action == "run" and s.cell.is_test]
        failed = [step for step, reply in tests if step.cell.exercise or self._failure(step, reply)]
        guarded = {(s.master.name, answer.id) for s in failed for answer in _answers_under(s)}
        for step, _ in tests:
            if step in failed or not step.cell.points:
                continue
            where, answers = self._place(step.master, step.number), _answers_under(step)
            if answers and not any((step.master.name, each.id) in guarded for each in answers):
                yield (
                    f"{where}: this test passes while `{answers[-1].id}` is blank. Add an "
                    "`assert` that only a right answer passes."
                )
            else:
                self.notes.append(f"Note: {where} gives its points to a blank notebook.")

    def _answers_without_markers(self) -> Iterator[str]:
        for master in self._assignment.masters:
            for number, cell in enumerate(master.cells):
                lost = sorted(cell.functions.difference(defined_functions(cell.released)))
                if lost and cell.worked == cell.solution.strip():
                    yield (
                        f"Note: {self._place(master, number)} is released without the line that "
                        f"defines `{lost[0]}`. To give students that line, put `### BEGIN "
                        "SOLUTION` and `### END SOLUTION` around the body only."
                    )

    def _too_easy(self, step: TrialStep) -> str:
        fix = (
            f"In {self._suite}, add cases with different results, or give the exercise a rule "
            "that looks at what the answer does."
        )
        if step.junk == BLANK:
            fix = f"Put the whole answer between the solution markers, and check {self._suite}."
        where = self._place(step.master, step.number)
        return f"{where}: {step.junk} passes the check of `{step.exercise}`. {fix}"

    def _failure(self, step: TrialStep, reply: TrialReply) -> str:
        if step.action == "judge" and reply.error:
            return f"the solution of `{step.exercise}` does not pass its check: {reply.error}"
        if reply.error:
            return f"this test fails with the master's own answers: {reply.error}"
        masters = self._values.get((step.master.name, step.number), "")
        verdict = judge_test(step.cell, CellRun(value=reply.value), None, lambda: masters)
        if verdict.status == "passed":
            return ""
        return (
            f"its last line gives the master's own answers {reply.value} of {step.cell.points:g} "
            "points, since nbgrader reads a test's last value as its mark"
        )

    def _advice(self, step: TrialStep, reply: TrialReply) -> str:
        if reply.error.startswith("NameError: name 'check'"):
            return " Add `from checker import check` to a cell above."
        if step.action == "judge":
            return f" Fix the solution, or its cases or rule in {self._suite}."
        return " Fix the test or the solution."

    def _place(self, master: Master, number: int, line: int = 0) -> str:
        return f"{self._folder / master.name}.ipynb, {_cell_label(master, number, line)}"


def _cell_label(master: Master, number: int, line: int) -> str:
    cell = master.cells[number]
    label = cell_label(number, cell.id)
    return f"{label}, line {line}" if line and not cell.exercise else label


def _answers_under(test: TrialStep) -> list[Cell]:
    """The answers that a test uses or, if its code does not show that, the one above it."""
    above = [cell for cell in test.master.cells[: test.number] if cell.is_code]
    graph = uses(cell.solution for cell in above)
    used = reachable([*reads(test.cell.source), test.cell.exercise], graph)
    answers = [cell for cell in above if cell.is_answer]
    return [cell for cell in answers if cell.defines & used] or answers[-1:]
