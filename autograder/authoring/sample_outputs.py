"""The outputs that a sample notebook has when it is saved after a run, as a real one is."""

import json
import math
import platform
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from autograder.assignment.master_forms import Json
from autograder.assignment.model import Assignment
from autograder.checker.source import reachable, reads, uses
from autograder.checker.work.rebuilt import Rebuilt
from autograder.grading.scoring.formgrader_notebook import notebook_output
from autograder.grading.scoring.run_cells import run_cells
from autograder.grading.scoring.runner import Runner, code_of
from autograder.grading.workers import modules_of
from autograder.sandbox.cell_run import CellRun
from autograder.sandbox.forkserver_client import ForkServer
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.time_budget import TimeBudget
from autograder.submissions.sort_files import match
from autograder.submissions.submission_files import Submission

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class ShownCell:
    outputs: list[Json]
    names: set[str]  # all that the cell uses, directly or not


SampleRun = dict[str, list[ShownCell]]  # by the notebook's file name


def run_samples(assignment: Assignment, samples: Sequence[Files]) -> list[SampleRun]:
    """Run every cell of each sample. Their code is the course's own, and needs no sandbox."""
    with ForkServer(modules_of(assignment)) as server, ThreadPoolExecutor() as pool:
        started = []
        for files in samples:
            notebooks = match(assignment, Submission("sample", files)).notebooks
            budget = TimeBudget(assignment.settings.limits)
            budget.total = math.inf
            runner = Runner(Launcher(server, None), assignment, notebooks, {}, budget)
            started.append(
                {name: pool.submit(_run, runner, each) for name, each in notebooks.items()}
            )
        return [{f"{name}.ipynb": run.result() for name, run in each.items()} for each in started]


def saved_after(run: SampleRun, files: Files, differing: Collection[str] = ()) -> dict[str, bytes]:
    """The notebooks with the outputs of a run, which can so serve many samples.

    `differing` names the functions whose results are not those of the run. A cell that uses one
    shows nothing, as a lesson's cells draw nothing until the checks that they need have passed.
    """
    saved = {}
    for name, data in files.items():
        notebook = json.loads(data)
        notebook["metadata"]["language_info"] = {
            "name": "python",
            "version": platform.python_version(),
        }
        cells = zip(notebook["cells"], run[name], strict=True)
        code = [(cell, shown) for cell, shown in cells if cell["cell_type"] == "code"]
        for count, (cell, shown) in enumerate(code, 1):
            cell["execution_count"] = count
            cell["outputs"] = shown.outputs if shown.names.isdisjoint(differing) else []
        saved[name] = json.dumps(notebook, indent=1).encode()
    return saved


def _run(runner: Runner, rebuilt: Rebuilt) -> list[ShownCell]:
    numbers = range(len(rebuilt.parts))
    with runner.start(rebuilt, runner.assignment.files, "for a sample's outputs") as session:
        runs = run_cells(session, rebuilt, hidden=False, exploring=numbers).cells
    graph = uses(source for each in runner.notebooks.values() for source in code_of(each))
    return [
        ShownCell(
            [notebook_output(*output) for output in runs.get(number, CellRun()).outputs],
            reachable(reads(part.code), graph),
        )
        for number, part in enumerate(rebuilt.parts)
    ]
