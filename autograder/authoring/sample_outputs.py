"""The outputs that a sample notebook has when it is saved after a run, as a real one is."""

import json
import math
import platform
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from autograder.assignment.master_forms import Json
from autograder.assignment.model import Assignment
from autograder.checker.source import binds, reachable, reads, uses
from autograder.checker.work.rebuilt import Rebuilt
from autograder.grading.prepare import modules_of
from autograder.grading.scoring.formgrader_notebook import notebook_output
from autograder.grading.scoring.retry import with_one_retry
from autograder.grading.scoring.run_cells import run_cells
from autograder.grading.scoring.runner import Files, Runner
from autograder.sandbox.cell_run import CellRun
from autograder.sandbox.forkserver_client import ForkServer
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.time_budget import TimeBudget
from autograder.submissions.sort_files import match
from autograder.submissions.submission_files import Submission

SampleRun = dict[str, list[list[Json]]]  # the outputs of each cell, by the notebook's file name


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
                {
                    name: pool.submit(with_one_retry, partial(_run, runner, each))
                    for name, each in notebooks.items()
                }
            )
        return [{f"{name}.ipynb": run.result() for name, run in each.items()} for each in started]


def saved_after(run: SampleRun, files: Files, differing: Collection[str] = ()) -> dict[str, bytes]:
    """The notebooks with the outputs of a run, which can so serve many samples.

    `differing` names the functions whose results are not those of the run. A cell that uses one
    shows nothing, as a lesson's cells draw nothing until the checks that they need have passed.
    """
    notebooks = {name: json.loads(data) for name, data in files.items()}
    cells = (cell for each in notebooks.values() for cell in each["cells"])
    graph = uses(cell["source"] for cell in cells if cell["cell_type"] == "code")
    for name, notebook in notebooks.items():
        language = {"name": "python", "version": platform.python_version()}
        notebook["metadata"]["language_info"] = language
        pairs = zip(notebook["cells"], run[name], strict=True)
        code = [(cell, outputs) for cell, outputs in pairs if cell["cell_type"] == "code"]
        for count, (cell, outputs) in enumerate(code, 1):
            is_the_same = reachable(reads(cell["source"]), graph).isdisjoint(differing)
            cell.update(execution_count=count, outputs=outputs if is_the_same else [])
            if not (is_the_same and binds(cell["source"]).isdisjoint(differing)):
                cell["execution_count"] = None  # or it would claim to have run without an error
    return {name: json.dumps(each, indent=1).encode() for name, each in notebooks.items()}


def _run(runner: Runner, rebuilt: Rebuilt) -> list[list[Json]]:
    numbers = range(len(rebuilt.parts))
    with runner.start(rebuilt, runner.assignment.files, "for a sample's outputs") as session:
        runs = run_cells(session, rebuilt, hidden=False, exploring=numbers).cells
    return [[notebook_output(*each) for each in runs.get(n, CellRun()).outputs] for n in numbers]
