"""A student's copy of a supplied file never earns marks. If it would have, a person decides."""

from dataclasses import dataclass, field

from autograder.checker.work.rebuilt import Rebuilt
from autograder.grading.scoring.master_trial import MasterTrial
from autograder.grading.scoring.runner import Files, Runner
from autograder.grading.scoring.score_notebook import NotebookScorer
from autograder.grading.scoring.scored import ScoredNotebook
from autograder.submissions.other_work import CHECKER_FILES


@dataclass(frozen=True)
class _WithOwnCopies(Runner):
    files: Files = field(default_factory=dict)

    def files_beside(self, rebuilt: Rebuilt) -> Files:
        return self.files


def hold_for_changed_files(runner: Runner, trial: MasterTrial, scored: ScoredNotebook) -> None:
    """Run the notebook again with the student's copies, and hold each test that does better."""
    lost = {
        grade_id: verdict
        for grade_id, verdict in scored.verdicts.items()
        if verdict.status not in ("passed", "unjudged")
    }
    if not lost or not (changed := _changed_files(runner, scored.rebuilt)):
        return
    second = _WithOwnCopies(
        runner.launcher,
        runner.assignment,
        runner.notebooks,
        runner.own_files,
        runner.budget,
        files={**scored.files, **changed},
    )
    again = NotebookScorer(second, trial.value).score(scored.rebuilt).verdicts
    names = "`, `".join(sorted(changed)[:5])
    says = f"it does better with your changed `{names}`, but the grader uses the course's own copy."
    for grade_id, verdict in lost.items():
        if again[grade_id].credit > verdict.credit:
            scored.withhold(grade_id, says, verdict.says)
        elif runner.budget.ran_out:
            scored.withhold(grade_id, runner.budget.reason, verdict.says)


def _changed_files(runner: Runner, rebuilt: Rebuilt) -> dict[str, bytes]:
    assignment = runner.assignment
    own = {**runner.own_files, **runner.beside.get(rebuilt.master.name, {})}
    names = own.keys() & assignment.for_students.keys()
    return {
        name: own[name]
        for name in names - {*assignment.students_own, *CHECKER_FILES}
        if own[name].splitlines() != assignment.files[name].splitlines()
    }
