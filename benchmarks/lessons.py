"""What a student waits for: each solved notebook in a real kernel, its checks and its sliders."""

import json
import shutil
import tempfile
import time
from pathlib import Path

import nbformat
import typer
from nbclient import NotebookClient

from autograder.assignment.load import load_assignment
from autograder.authoring.sample_class import sample_submission
from autograder.course import Course
from benchmarks.measure import compile_everything, header, row

# Run before and after the notebook's own cells, in its kernel.
BEFORE = """
import time, checker
_times = {"check": {}, "slider": {}}
def _timed(kind, name, work):
    began = time.perf_counter()
    work()
    _times[kind][name] = max(_times[kind].get(name, 0), time.perf_counter() - began)
checker.check = lambda name, check=checker.check: _timed("check", name, lambda: check(name))
"""
AFTER = """
import gc, json, ipywidgets
for _slider in [each for each in gc.get_objects() if type(each) is ipywidgets.SelectionSlider]:
    for _index in (0, len(_slider.options) // 2, len(_slider.options) - 1):
        _timed("slider", _slider.description, lambda: setattr(_slider, "index", _index))
print(json.dumps(_times))
"""


def main(edition: str = "release") -> None:
    """`--edition notebooks` times the self-study edition, whose checks run the full tests."""
    compile_everything()
    course = Course.open(Path.cwd())
    header("Notebook", "Run All", "Checks (ms)", "Sliders (ms)")
    for name in course.assignments():
        with tempfile.TemporaryDirectory() as scratch:
            folder = shutil.copytree(Path(edition, name), Path(scratch, name))
            for file, data in sample_submission(load_assignment(course, name), {}).items():
                (folder / file).write_bytes(data)
                row(Path(file).stem, *timings(folder, data))


def timings(folder: Path, data: bytes) -> list[str]:
    notebook, began = nbformat.reads(data.decode(), 4), time.perf_counter()
    first, last = nbformat.v4.new_code_cell(BEFORE), nbformat.v4.new_code_cell(AFTER)
    notebook.cells = [first, *notebook.cells, last]
    starts: list[float] = []
    client = NotebookClient(
        notebook, on_cell_start=lambda **cell: starts.append(time.perf_counter())
    )
    client.extra_arguments = ["--log-level=ERROR"]
    client.execute(cwd=str(folder))
    times = json.loads("".join(output.get("text", "") for output in last.outputs))
    listed = (", ".join(f"{n} {1000 * t:.0f}" for n, t in kind.items()) for kind in times.values())
    return [f"{starts[-1] - began:.1f} s", *listed]


if __name__ == "__main__":
    typer.run(main)
